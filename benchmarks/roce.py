"""Speed and memory of RoCE, and DCQCN's published tests.

The speed is that of `photonic run` on permutation.toml with PFC and 1,024-byte packets, beside
stock ns-3 with nix-vector routing. Stock ns-3 sends less, since its cost per byte is the same.
"""

import argparse
import tempfile
from pathlib import Path

from measure import ROOT, print_table, run_scenario
from network import SCENARIO, SMALLEST, run_stock

import ns3_photonic as photonic

INCAST = ROOT / "experiments" / "scenarios" / "roce-incast.toml"
ROCE = {"transport.kind": "roce", "transport.pfc": "true", "transport.packet_size": 1024}
WIRE_BITS_PER_BYTE = 8 * (1024 + 82) / 1024
# The settings with which the paper's two flows do not converge.
STRAWMAN = {
    "network.ecn_threshold": "40KB",
    "network.ecn_max_threshold": "40KB",
    "transport.dcqcn_gain": 1 / 16,
    "transport.dcqcn_increase_period": "1.5ms",
    "transport.dcqcn_increase_bytes": "150KB",
}


def speed(options: argparse.Namespace) -> None:
    """Print the CPU time for each byte."""
    stock = run_stock("nix", SMALLEST, options.stock_bytes)
    rows = [("stock-nix", stock.process.cpu_s, stock.ns_per_byte, 1.0)]
    for control in ("dcqcn", "none"):
        settings = ROCE | {"transport.congestion_control": control}
        cost, summary = run_scenario(SCENARIO, settings | {"workload.message_size": options.bytes})
        per_byte = cost.cpu_s / summary["bytes_delivered"] * 1e9
        rows.append((f"roce, {control}", cost.cpu_s, per_byte, stock.ns_per_byte / per_byte))
    print_table(["Case", "CPU s", "ns per byte", "Gain on nix"], rows)


def memory(options: argparse.Namespace) -> None:
    """Print what a queue pair takes: the growth from one to eight for each pair of hosts."""
    runs = []
    for count in (1, 8):
        settings = ROCE | {
            "transport.packet_size": 64,
            "transport.queue_pairs": count,
            "transport.connections": "pair",
            "workload.pattern": "uniform",
            "workload.load": 0.02,
            "workload.messages_per_rank": 300,
            "workload.message_size": 8 * 64,
        }
        _, summary = run_scenario(SCENARIO, settings)
        runs.append((summary["queue_pairs"], summary["run"]["peak_memory_bytes"]))
    (few, least), (many, most) = runs
    print_table(
        ["Queue pairs, nearly all idle", "Bytes each"], [(many, (most - least) / (many - few))]
    )


def _settled(senders: int, changes: dict[str, object], start: float = 0) -> tuple[float, ...]:
    """Gb/s, kB of queue and share of marks from 20 to 60 ms, and least over most bytes by then."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [f"{host},0,1000000000,{start * (host - 1)}\n" for host in range(1, senders + 1)]
        (folder / "flows.csv").write_text("src,dst,bytes,start\n" + "".join(rows))
        tables = photonic.Scenario.load(INCAST).to_dict() | {"workload": {"trace": "flows.csv"}}
        scenario = photonic.Scenario.from_tables(tables, folder)
        settings = changes | {"network.hosts_per_tor": senders + 1, "record.queues": True}
        early, late = (
            photonic.run(
                scenario,
                settings | {"time_limit": limit},
                out=folder / limit,
                allow_incomplete=True,
                progress=False,
            )
            for limit in ("20ms", "60ms")
        )
        marks, packets = (
            late.summary[figure] - early.summary[figure]
            for figure in ("ecn_marks", "packets_delivered")
        )
        links = late.table("links")
        sent = (links["bytes"] - early.table("links")["bytes"])[links["src"].between(1, senders)]
        queues = late.table("queues").query("time_s > 0.02 and link not in @sent.index")
        rate = packets * 1024 * WIRE_BITS_PER_BYTE / 0.04 / 1e9
        queue = float(queues["bytes"].max()) if len(queues) else 0.0
        return rate, queue / 1e3, 100 * marks / packets, float(sent.min() / sent.max())


def dcqcn(options: argparse.Namespace) -> None:
    """Print the paper's incasts, and its two flows with both sets of parameters."""
    rows = [(f"{count} to 1", *_settled(count, {})) for count in (1, 2, 4, 8, 12, 16, 19)]
    rows.append(("2 to 1, one 5 ms late", *_settled(2, {}, 5e-3)))
    rows.append(("The same, strawman", *_settled(2, dict(STRAWMAN), 5e-3)))
    print_table(["Flows", "Gb/s", "Longest queue, kB", "Marked, %", "Least / most"], rows)


def main() -> None:
    """Run the benchmarks that the command line asks for."""
    parts = {"speed": speed, "memory": memory, "dcqcn": dcqcn}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, default=16_000_000, help="what each host sends")
    parser.add_argument("--stock-bytes", type=int, default=1_000_000, help="the same for stock")
    parser.add_argument("--only", choices=parts, help="run one part")
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options)
            print()


if __name__ == "__main__":
    main()

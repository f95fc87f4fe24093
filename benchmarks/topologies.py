"""Speed and memory of a network from a file, beside the same network from its generator.

A fat tree of 4,096 hosts is written out as a table of links. Building and routing is a whole
`photonic run` in which each host sends one byte. A hop's cost is what a longer run adds to that.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, print_table, run_scenario

SCENARIO = ROOT / "experiments" / "scenarios" / "permutation.toml"
PACKET_BYTES = 1500


def tree_links(arity: int) -> Iterator[tuple[str, str]]:
    """The links of a fat tree with `arity` pods, ToRs and aggregation switches in each."""
    for host in range(arity**3):
        yield f"h{host}", f"tor{host // arity}"
    for pod in range(arity):
        for a in range(arity):
            for b in range(arity):
                yield f"tor{pod * arity + a}", f"agg{pod * arity + b}"
                yield f"agg{pod * arity + b}", f"core{a * arity + b}"


def main() -> None:
    """Print the costs of both networks under each transport."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arity", type=int, default=16, help="the tree has its cube of hosts")
    parser.add_argument("--bytes", type=int, default=300_000, help="what each host sends")
    parser.add_argument("--transports", nargs="+", default=["lossless", "tcp"])
    parser.add_argument("--repeat", type=int, default=1, help="take the quickest of so many runs")
    options = parser.parse_args()
    sides = ("pods", "tors_per_pod", "hosts_per_tor", "aggs_per_pod")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "tree.csv"
        table.write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in tree_links(options.arity)))
        networks: dict[str, dict[str, object]] = {
            "generated": {f"network.{side}": options.arity for side in sides},
            "file": {"network.topology": "file", "network.file": table},
        }
        for transport in options.transports:
            costs = {}
            for name, network in networks.items():
                settings = network | {"transport.kind": transport}
                if transport != "tcp":
                    settings["transport.packet_size"] = PACKET_BYTES
                (start, short), (_, long) = (
                    run_scenario(
                        SCENARIO, settings | {"workload.message_size": size}, repeat=options.repeat
                    )
                    for size in (1, options.bytes)
                )
                hops = long["bytes_delivered"] / PACKET_BYTES * (long["mean_switch_hops"] + 1)
                costs[name] = (long["run"]["cpu_time_s"] - short["run"]["cpu_time_s"]) / hops * 1e9
                memory = max(start.peak_mb, short["run"]["peak_memory_bytes"] / 1e6)
                ratio = costs[name] / costs["generated"]
                rows.append((transport, name, start.cpu_s, memory, costs[name], ratio))
    header = ["Transport", "Network", "Built and routed, CPU s", "MB", "ns per hop", "Ratio"]
    print_table(header, rows)


if __name__ == "__main__":
    main()

"""Speed and memory of the packet fabric, side by side with stock ns-3.

Every host of a fat tree sends one message to a host in another pod, across six links. Costs are
those of the whole process: for this project, `photonic run` with Python and the results folder.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from measure import ROOT, Measurement, build, measure, print_table, run_scenario

SCENARIO = ROOT / "experiments" / "scenarios" / "permutation.toml"
LINKS_CROSSED = 6
PACKET_BYTES = 1500


@dataclass(frozen=True)
class Tree:
    """A fat tree whose switches have `arity` links down."""

    pods: int
    arity: int

    @property
    def hosts(self) -> int:
        """The number of hosts."""
        return self.pods * self.arity**2

    @property
    def settings(self) -> dict[str, object]:
        """The scenario keys that describe it."""
        counts = ("tors_per_pod", "hosts_per_tor", "aggs_per_pod")
        return {"network.pods": self.pods, **{f"network.{key}": self.arity for key in counts}}


TREES = {tree.hosts: tree for tree in (Tree(8, 4), Tree(16, 8), Tree(17, 17))}
SMALLEST, LARGEST = TREES[min(TREES)], TREES[max(TREES)]


@dataclass(frozen=True)
class Cost:
    """A run and the work that it did."""

    process: Measurement
    delivered: int
    simulator_cpu_s: float
    simulator_mb: float

    @property
    def ns_per_byte(self) -> float:
        """The whole process's CPU time for each delivered byte."""
        return self.process.cpu_s / self.delivered * 1e9

    @property
    def ns_per_hop(self) -> float:
        """The simulator's CPU time for each link that 1,500 bytes of payload cross."""
        return self.simulator_cpu_s / (self.delivered / PACKET_BYTES * LINKS_CROSSED) * 1e9


def run_program(name: str, **options: object) -> Cost:
    """Run one of the C++ programs in this folder."""
    process = measure([build(name), *(f"--{key}={value}" for key, value in options.items())])
    delivered = json.loads(process.stdout)["bytes_delivered"]
    return Cost(process, delivered, process.cpu_s, process.peak_mb)


def run_stock(routing: str, tree: Tree, size: int) -> Cost:
    """Run the fat tree of the ns-3 tutorial."""
    return run_program("stock-fat-tree", k=tree.pods, routing=routing, bytes=size)


def run_floor(name: str, tree: Tree, size: int) -> Cost:
    """Run the hosts' TCP stacks on direct wires."""
    return run_program(name, hosts=tree.hosts, bytes=size)


def run_ours(transport: str, tree: Tree, size: int) -> Cost:
    """Run `photonic run`."""
    process, summary = run_scenario(
        SCENARIO,
        {
            **tree.settings,
            "transport.kind": transport,
            "transport.packet_size": f"{PACKET_BYTES}B",
            "workload.message_size": f"{size}B",
        },
    )
    usage = summary["run"]
    return Cost(
        process, summary["bytes_delivered"], usage["cpu_time_s"], usage["peak_memory_bytes"] / 1e6
    )


Case = Callable[[Tree, int], Cost]
# Each case, and the most hosts that it runs without --slow and with it.
CASES: dict[str, tuple[Case, int, int]] = {
    "stock-global": (partial(run_stock, "global"), 128, 128),
    "stock-nix": (partial(run_stock, "nix"), 128, 1024),
    "stock-floor": (partial(run_floor, "stock-floor"), 1024, 4913),
    "tuned-floor": (partial(run_floor, "tuned-floor"), 4913, 4913),
    "tcp": (partial(run_ours, "tcp"), 4913, 4913),
    "lossless": (partial(run_ours, "lossless"), 4913, 4913),
}


def compare(options: argparse.Namespace) -> None:
    """Print the cost of each case at each size."""
    rows = []
    for tree in (TREES[hosts] for hosts in options.hosts):
        cases = {
            name: case
            for name, (case, quick, slow) in CASES.items()
            if name in options.cases and tree.hosts <= (slow if options.slow else quick)
        }
        # Rounds of all cases, so that a busy spell on the machine does not fall on one alone.
        rounds = [
            {name: case(tree, options.bytes) for name, case in cases.items()}
            for _ in range(options.repeat)
        ]
        best = {name: min((r[name] for r in rounds), key=lambda c: c.ns_per_byte) for name in cases}
        for name, cost in best.items():
            gain = best["stock-nix"].ns_per_byte / cost.ns_per_byte if "stock-nix" in best else None
            per_hop = None if name.endswith("floor") else cost.ns_per_hop
            costs = (cost.process.cpu_s, cost.simulator_cpu_s, cost.simulator_mb, cost.ns_per_byte)
            rows.append((tree.hosts, name, *costs, gain, per_hop))
    header = ["CPU s", "Simulator s", "Simulator MB", "ns per byte", "Gain on nix", "ns per hop"]
    print_table(["Hosts", "Case", *header], rows)


def check_growth(options: argparse.Namespace) -> None:
    """Print how the cost of TCP grows with what ought not to raise it."""
    rows = []
    for label, tree, size in (
        ("The scenario", SMALLEST, options.bytes),
        ("Ten times as long", SMALLEST, 10 * options.bytes),
        ("Set-up and one byte per host", LARGEST, 1),
    ):
        runs = [run_ours("tcp", tree, size) for _ in range(options.repeat)]
        cost = min(runs, key=lambda run: run.simulator_cpu_s)
        rows.append((label, tree.hosts, cost.simulator_cpu_s, cost.simulator_mb))
    print_table(["Run", "Hosts", "Simulator s", "Simulator MB"], rows)
    print()

    command = [build("tuned-floor"), "--hosts=2", "--bytes=73000000"]
    segments = 100_000
    flows = []
    for label, extra in (
        ("128 KiB window", []),
        ("1,000 more connections on the host", ["--idle=1000"]),
        ("4 MB window", ["--rate=1600Gbps", "--delay=5us"]),
    ):
        outputs = [json.loads(measure([*command, *extra]).stdout) for _ in range(options.repeat)]
        flows.append((label, min(output["run_s"] for output in outputs) / segments * 1e6))
    print_table(["Two hosts on a wire", "us per segment"], flows)


def main() -> None:
    """Run the benchmarks that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", choices=TREES, default=list(TREES))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--bytes", type=int, default=1_000_000, help="what each host sends")
    parser.add_argument("--repeat", type=int, default=1, help="take the quickest of so many runs")
    parser.add_argument("--slow", action="store_true", help="run stock ns-3 on larger trees too")
    parser.add_argument("--only", choices=["compare", "growth"], help="run one of the two parts")
    options = parser.parse_args()
    if options.only != "growth":
        compare(options)
        print()
    if options.only != "compare":
        check_growth(options)


if __name__ == "__main__":
    main()

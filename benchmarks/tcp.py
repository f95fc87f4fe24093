"""Speed and memory of TCP: the gain on stock ns-3, growth with the network, and all-to-all.

Costs are CPU time. The gain is that of the whole `photonic run`, for each delivered byte, over
stock ns-3 with nix-vector routing, which gets messages of 1 MB so that it ends in seconds.
"""

import argparse

from measure import print_table, run_scenario
from network import LARGEST, LINKS_CROSSED, PACKET_BYTES, SCENARIO, SMALLEST, TREES, run_stock

PATHS = {
    "plain frames": {},
    "real packets": {"transport.packets": "true"},
    "ns-3's recovery": {"transport.recovery": "ns3"},
}


def gain() -> None:
    """Print each path's cost beside that of stock ns-3."""
    stock = run_stock("nix", SMALLEST, 1_000_000).ns_per_byte
    rows: list[tuple[object, ...]] = [("stock ns-3", None, stock, None)]
    for path, keys in PATHS.items():
        process, summary = run_scenario(SCENARIO, {"workload.message_size": "16MB", **keys})
        cost = process.cpu_s / summary["bytes_delivered"] * 1e9
        rows.append((path, process.cpu_s, cost, stock / cost))
    print_table(["128 hosts, 16 MB each", "CPU s", "ns per byte", "Gain"], rows)


def growth() -> None:
    """Print what a hop costs in a small and in a large network."""
    rows = []
    for tree in (SMALLEST, LARGEST):
        _, summary = run_scenario(SCENARIO, tree.settings)
        hops = summary["bytes_delivered"] / PACKET_BYTES * LINKS_CROSSED
        usage = summary["run"]
        rows.append(
            (tree.hosts, usage["cpu_time_s"] / hops * 1e9, usage["peak_memory_bytes"] / 1e6)
        )
    print_table(["Hosts, 1 MB each", "ns per hop", "MB"], rows)


def all_to_all() -> None:
    """Print the cost of a million connections."""
    workload = {"workload.pattern": "all-to-all", "workload.message_size": "1KB"}
    _, summary = run_scenario(SCENARIO, TREES[1024].settings | workload)
    usage = summary["run"]
    row = (summary["connections"], usage["cpu_time_s"], usage["peak_memory_bytes"] / 1e6)
    print_table(["Connections among 1,024 hosts", "CPU s", "MB"], [row])


def main() -> None:
    """Run the parts that the command line asks for."""
    parts = {"gain": gain, "growth": growth, "all-to-all": all_to_all}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one of the parts")
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()
            print()


if __name__ == "__main__":
    main()

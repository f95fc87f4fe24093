"""The fluid transport on a permutation among 101,306 hosts."""

from measure import ROOT, print_table, run_scenario

SCENARIO = ROOT / "experiments/scenarios/permutation.toml"
SETTINGS = {
    "network.pods": 74,
    "network.tors_per_pod": 37,
    "network.hosts_per_tor": 37,
    "network.aggs_per_pod": 37,
    "transport.kind": "fluid",
    "workload.pattern": "permutation",
}
CASES = [
    ("packet", 1, "none", "1GB"),
    ("packet", 4, "none", "1GB"),
    ("packet", 4, "max-weight", "1GB"),
    ("flow", 1, "none", "1MB"),
    ("flow", 1, "none", "1GB"),
    ("flow", 1, "none", "1TB"),
]


def main() -> None:
    keys = ["network.routing_unit", "network.taper", "steering.policy", "workload.message_size"]
    rows = []
    for case in CASES:
        cost, summary = run_scenario(SCENARIO, SETTINGS | dict(zip(keys, case, strict=True)))
        rows.append((*case, summary["completion_time_s"], cost.cpu_s, cost.peak_mb))
    print_table(["Unit", "Taper", "Policy", "Messages", "Simulated s", "CPU s", "MB"], rows)


if __name__ == "__main__":
    main()

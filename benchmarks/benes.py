"""The speed of the Benes switch: the bundled sweep, and single runs that stress its controller."""

import tempfile
from pathlib import Path

from measure import PHOTONIC, measure, print_table, run_scenario

from ns3_photonic import example

_HEAVY = {"workload.pattern": "randomapp", "workload.flows": 20_000}
_CASES: dict[str, dict[str, object]] = {
    "allreduce, as bundled": {},
    "20,000 flows, TDM": _HEAVY,
    "20,000 flows, circuits": _HEAVY | {"network.switching": "circuit"},
    "20,000 flows, matching": _HEAVY | {"network.arbiter": "matching"},
    "20,000 flows, 64 ports": _HEAVY | {"network.ports": 64},
    "allreduce over TCP, TDM": {"transport.kind": "tcp"},
    "allreduce over TCP, circuits": {"transport.kind": "tcp", "network.switching": "circuit"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "sweep"
        sweep = measure([PHOTONIC, "sweep", example("benes-sweep"), "--jobs=2", "--out", out])
    rows: list[list[object]] = [["benes-sweep.toml, 400 runs", sweep.cpu_s, sweep.wall_s, None]]
    for name, settings in _CASES.items():
        cost, summary = run_scenario(example("benes"), settings, repeat=3)
        rows.append([name, cost.cpu_s, cost.wall_s, summary["paths_lit"]])
    print_table(["Case", "CPU s", "Wall s", "Paths lit"], rows)


if __name__ == "__main__":
    main()

"""Opera's network over TCP: 648 hosts in 108 racks, at 10 Gb/s and 25% load, for 50 ms.

The budget is 60 CPU seconds and 1 GB, and 3 seconds to set it up.
"""

import tempfile
from pathlib import Path

from measure import print_table, run_scenario

SCENARIO = """
[network]
topology = "rotor"
racks = 108
hosts_per_rack = 6
rotors = 6
routing = "opera"
slot = "590us"

[steering]
outage_time = "10us"

[workload]
trace = "sizes.csv"
load = 0.25
duration = "50ms"
"""
SIZES = "bytes,cdf\n500,0\n2000,0.5\n30000,0.8\n1000000,0.95\n10000000,0.99\n30000000,1\n"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "opera.toml")
        scenario.write_text(SCENARIO)
        Path(folder, "sizes.csv").write_text(SIZES)
        for name, settings in {
            "Set-up": {"workload.duration": "1us", "workload.load": 10},
            "All flows": {},
        }.items():
            cost, summary = run_scenario(scenario, settings)
            facts = [summary[key] for key in ("bytes_delivered", "end_time_s", "mean_switch_hops")]
            rows.append([name, *facts, cost.cpu_s, cost.peak_mb])
    print_table(["Run", "Bytes", "Simulated s", "Switches crossed", "CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    main()

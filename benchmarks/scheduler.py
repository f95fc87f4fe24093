"""The cost of a day of jobs on 2,744 hosts, and whether memory follows the jobs that run."""

import tempfile
from pathlib import Path

from measure import print_table, run_scenario

from ns3_photonic import Scenario
from ns3_photonic.studies.job_arrivals import _scenario, _steering
from ns3_photonic.study import SUMMARY_ONLY

STEERED = {"network.taper": 4} | _steering("max-weight", "20us")
CASES: dict[str, dict[str, object]] = {
    "a tenth of a day, steered, taper 4": STEERED | {"scheduler.jobs": 508},
    "a day, steered, taper 4": STEERED,
    "a day, plain, taper 16": {"network.taper": 16},
}


def run_case(changes: dict[str, object]) -> tuple[int, int, float, float]:
    """Return the jobs, the messages, the CPU seconds and the simulator's peak MB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.toml")
        path.write_text(Scenario(_scenario()).with_values(SUMMARY_ONLY | changes).to_toml())
        cost, summary = run_scenario(path)
    peak = summary["run"]["peak_memory_bytes"] / 1e6
    return summary["jobs_completed"], summary["messages_delivered"], cost.cpu_s, peak


if __name__ == "__main__":
    print_table(
        ["Case", "Jobs", "Messages", "CPU s", "Peak MB"],
        [(name, *run_case(changes)) for name, changes in CASES.items()],
    )

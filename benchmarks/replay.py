"""The cost of the replay alone: all ranks share a host, so no message enters the network."""

import json
import tempfile
from pathlib import Path

from measure import measure, print_table

from ns3_photonic import native_files

NETWORK = "[network]\npods=2\ntors_per_pod=1\nhosts_per_tor=1\naggs_per_pod=1\n"
CASES = {
    "start-up: 2 ranks, a message each": "ranks=2",
    "3D stencil, 512 ranks, 50 iterations": "ranks=512 pattern=stencil iterations=50",
    "the same, 500 iterations": "ranks=512 pattern=stencil iterations=500",
    "all-to-all, 256 ranks": "ranks=256 pattern=all-to-all",
    "all-to-all, 1,024 ranks": "ranks=1024 pattern=all-to-all",
    "ring all-reduce, 1,024 ranks": "ranks=1024 pattern=training",
}


def run_case(keys: str) -> tuple[int, float, float, float, float]:
    """Return the messages, CPU seconds, microseconds a message, peak MB and estimated MB."""
    job = f"{keys} ranks_per_host=4096 local_delay=1us compute_time=1us".replace(" ", "\n")
    settings = f"{NETWORK}[record]\nmessages=false\n[workload]\n{job}\n"
    program = native_files.simulator()
    estimate = json.loads(measure([program, "--check"], stdin=settings).stdout)["memory_bytes"]
    with tempfile.TemporaryDirectory() as folder:
        cost = measure([program, "--out", folder], stdin=settings, repeat=3)
        messages = json.loads(Path(folder, "summary.json").read_text())["messages_delivered"]
    peak = int(cost.stdout.split("memory ")[1].split()[0])
    return messages, cost.cpu_s, 1e6 * cost.cpu_s / messages, peak / 1e6, estimate / 1e6


if __name__ == "__main__":
    print_table(
        ["Workload", "Messages", "CPU s", "us a message", "Peak MB", "Estimated MB"],
        [(name, *run_case(keys)) for name, keys in CASES.items()],
    )

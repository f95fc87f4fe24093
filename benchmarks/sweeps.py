"""What Python adds to a run: start-up, a sweep's cost per run, policies, and loading results."""

import sys
import tempfile
from pathlib import Path

from measure import PHOTONIC, Measurement, measure, print_table, run_scenario

TINY = """\
[network]
topology = "benes"
ports = 4

[transport]
kind = "lossless"

[workload]
pattern = "shift"
message_size = "1KB"
"""
STEERED = """\
[network]
pods = 16
tors_per_pod = 4
hosts_per_tor = 1
aggs_per_pod = 4
ocs_radix = 16

[steering]
policy = "policy.py:choose"

[transport]
kind = "lossless"

[workload]
pattern = "shift"
message_size = "1KB"
"""
POLICY = """\
import time

starts = []


def choose(problem, calls=0):
    starts.append(time.process_time())
    if len(starts) == calls:
        print(starts[-1] - starts[0])
    return problem.current
"""
RUNS = 1000
CALLS = 2000
MESSAGES = 1_000_000


def sweep(folder: Path, name: str, text: str, *options: str) -> Measurement:
    file = folder / f"{name}.toml"
    file.write_text(text)
    return measure([PHOTONIC, "sweep", file, "--out", folder / name, *options])


def tiny_runs(folder: Path) -> list[tuple[str, float]]:
    (folder / "tiny.toml").write_text(TINY)
    one = measure([PHOTONIC, "run", folder / "tiny.toml", "--out", folder / "one"])
    seeds = f'scenario = "tiny.toml"\nseeds = {RUNS}\n'
    points = f'scenario = "tiny.toml"\n[vary]\nworkload.message_size = {list(range(1, RUNS + 1))}\n'
    costs = {
        f"Sweep of {RUNS:,} seeds": sweep(folder, "seeds", seeds),
        f"Sweep of {RUNS:,} points": sweep(folder, "points", points),
        "The same again, with nothing to do": sweep(folder, "points", points),
    }
    return [
        ("A trivial `photonic run`, CPU seconds", one.cpu_s),
        ("A trivial `photonic run`, peak MB", one.peak_mb),
        *((f"{name}, CPU ms a run", 1000 * cost.cpu_s / RUNS) for name, cost in costs.items()),
    ]


def policies(folder: Path) -> list[tuple[str, float]]:
    """The policy decides nothing, so this is the cost of reaching it, in both processes."""
    (folder / "policy.py").write_text(POLICY)
    (scenario := folder / "steered.toml").write_text(STEERED)
    often = {
        "steering.trigger": "times",
        "steering.times": [f"{100 * call + 100}ns" for call in range(CALLS)],
        "steering.demand": "declared",
        "steering.outage_time": "0s",
        "steering.parameters.calls": CALLS,
        "workload.message_size": "300KB",
    }
    cost, summary = run_scenario(scenario, often)
    _, unasked = run_scenario(scenario, often | {"steering.times": ["100ns"]})
    call_s = (
        float(cost.stdout.split()[0]) + summary["run"]["cpu_time_s"] - unasked["run"]["cpu_time_s"]
    )
    runs = RUNS // 5
    swept = sweep(folder, "policies", f'scenario = "steered.toml"\nseeds = {runs}\n')
    return [
        ("A call of a policy in Python, 16 pods and 16 OCSs, CPU ms", 1000 * call_s / CALLS),
        (f"Sweep of {runs} such networks with one, CPU ms a run", 1000 * swept.cpu_s / runs),
    ]


def long_runs(folder: Path) -> list[tuple[str, float]]:
    text = 'scenario = "permutation.toml"\nseeds = 8\n[fixed]\nworkload.message_size = "4MB"\n'
    measure([PHOTONIC, "examples", folder])
    one, two = (sweep(folder, f"jobs-{jobs}", text, f"--jobs={jobs}") for jobs in (1, 2))
    return [
        ("8 long runs on one core, wall seconds", one.wall_s),
        ("Speed-up on two cores", one.wall_s / two.wall_s),
    ]


def loading(folder: Path) -> list[tuple[str, float]]:
    (folder / "tiny.toml").write_text(TINY)
    many = ["--set=workload.pattern=uniform", f"--set=workload.messages_per_rank={MESSAGES // 4}"]
    measure([PHOTONIC, "run", folder / "tiny.toml", *many, "--out", folder / "many"])
    code = f"import sys, ns3_photonic as p; assert len(p.load(sys.argv[1]).messages) == {MESSAGES}"
    cost = measure([sys.executable, "-c", code, folder / "many"], repeat=3)
    return [(f"Loading {MESSAGES:,} messages, imports included, CPU seconds", cost.cpu_s)]


def main() -> None:
    """Runs the parts named as arguments, or all."""
    parts = {part.__name__: part for part in (tiny_runs, policies, long_runs, loading)}
    rows = []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            rows += parts[name](Path(folder))
    print_table(["Measure", "Value"], rows)


if __name__ == "__main__":
    main()

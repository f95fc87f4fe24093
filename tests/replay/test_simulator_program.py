"""photonic-sim's side of its contract with the Python package."""

import json
import os
import resource
import select
import subprocess
import sys

import pytest

from ns3_photonic import native_files

NETWORK = "[network]\npods=2\ntors_per_pod=2\nhosts_per_tor=2\naggs_per_pod=2\n"
ENDLESS = NETWORK + "[workload]\nmessage_size=1000000000000\n"


def simulate(settings, *arguments, **options):
    command = [native_files.simulator(), *map(str, arguments)]
    return subprocess.run(
        command, input=settings, capture_output=True, text=True, timeout=60, **options
    )


def test_check_gives_the_shape_and_writes_nothing(tmp_path):
    done = simulate(NETWORK, "--check", "--out", tmp_path / "out")
    facts = json.loads(done.stdout)
    assert (facts["hosts"], facts["hosts_per_rack"], facts["hosts_per_pod"]) == (8, 2, 4)
    assert not list(tmp_path.iterdir())


def test_one_jobs_keys_do_not_reach_the_next(tmp_path):
    jobs = "[workload]\nmessage_size=10\nranks=2\nstart=1ms\n[workload]\npattern=incast\n"
    done = simulate(NETWORK + jobs, "--out", tmp_path)
    assert done.stdout.splitlines()[-1].startswith("events ")
    found = json.loads((tmp_path / "summary.json").read_text())["jobs"]
    assert [(job["name"], job["start_s"], job["bytes_delivered"]) for job in found] == [
        ("shift", 1e-3, 20),
        ("incast", 0, 5_000_000),
    ]


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ("seed\n", "settings: line 1: expected key=value"),
        ("seed=1\nseed=2\n", "settings: line 2: seed is set twice"),
        ("time_limit=5\n", "time_limit: "),
        ("[netwrk]\npods=2\n", "netwrk.pods: "),
        (NETWORK, "workload: there is no job"),
        (NETWORK + "[workload]\nranks=9\n", "workload.ranks: 9 ranks need 9 hosts"),
        (NETWORK + "[workload]\nmessage_size=-1\n", "workload.message_size: "),
        (NETWORK + "[workload]\npattern=training\niterations=100000000\n", "workload: has about"),
    ],
)
def test_bad_input_gives_one_error(settings, error):
    done = simulate(settings)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {error}")
    assert done.stderr.count("\n") == 1


def test_a_run_beyond_the_memory_is_refused_with_the_estimate():
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))

    job = "[workload]\npattern=all-to-all\nranks_per_host=2048\n"
    done = simulate(NETWORK + job, preexec_fn=limit_memory)
    assert done.returncode == 2
    needed = float(done.stderr.removeprefix("error: workload: needs about ").split()[0])
    assert 50 < needed < 200
    assert "allows 2 GB" in done.stderr


def test_the_time_limit_leaves_the_results_so_far(tmp_path):
    done = simulate("time_limit=1ms\n" + ENDLESS, "--out", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert done.returncode == 3
    assert done.stderr == f"error: workload: {summary['reason']}\n"
    assert (summary["completed"], summary["completion_time_s"]) == (False, None)
    assert (summary["end_time_s"], summary["bytes_delivered"]) == (1e-3, 0)
    assert summary["network_bytes"] > 0
    assert len((tmp_path / "waiting.csv").read_text().splitlines()) == 1 + 8


def test_it_shows_progress_and_dies_with_its_parent():
    parent = (
        "import subprocess, sys\n"
        "child = subprocess.Popen([sys.argv[1], '--progress'])\n"
        "print('child', child.pid, flush=True)\n"
        "child.wait()"
    )
    command = [sys.executable, "-c", parent, native_files.simulator()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            child = os.pidfd_open(int(process.stdout.readline().split()[1]))
            process.stdin.write(ENDLESS)
            process.stdin.close()
            word, share, seconds = process.stdout.readline().split()
        finally:
            process.kill()
        # The pipe is still open, so it is not a failed write that ends the child.
        assert select.select([child], [], [], 20)[0]
        os.close(child)
    assert word == "progress"
    assert 0 < float(share) < 1
    assert float(seconds) > 0

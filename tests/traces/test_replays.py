"""Every trace replays to its end over TCP, and delivers what the converter counted."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import photonic_traces as traces

NETWORK = """
[network]
topology = "fat-tree"
pods = 4
tors_per_pod = 4
hosts_per_tor = 4
aggs_per_pod = 2

[transport]
kind = "tcp"
"""
OWN = ["zoo-8", "zoo-8-mpich", "zoo-8-nostatus", "bridges-7", "gaps-4"]


@pytest.fixture
def replay(tmp_path):
    def run(trace, *settings):
        scenario, out = tmp_path / "scenario.toml", tmp_path / "out"
        scenario.write_text(NETWORK)
        options = [f"--set=workload.{setting}" for setting in (f"trace={trace}", *settings)]
        command = [Path(sys.executable).with_name("photonic"), "run", scenario, "--out", out]
        process = subprocess.run([*command, *options], capture_output=True, text=True)
        assert process.returncode in (0, 3), process.stderr
        return process.returncode, json.loads((out / "summary.json").read_text())

    return run


def check_replays(replay, trace, *settings):
    status, summary = replay(trace, *settings)
    facts = traces.info(trace)
    assert (status, summary["reason"]) == (0, None)
    assert summary["messages_delivered"] == facts["messages"]
    assert summary["bytes_delivered"] == facts["bytes"]
    assert summary["completion_time_s"] >= facts["compute_s"] * (1 - 1e-9)
    assert len(summary["warnings"]) == len(facts["warnings"])


@pytest.mark.parametrize(
    ("name", "placement"), list(zip(OWN, ["linear", "random"] * 3, strict=False))
)
def test_own_traces(replay, recorded, name, placement):
    check_replays(replay, recorded / name, f"placement={placement}")


@pytest.mark.skipif(
    "PHOTONIC_REPLAY_ALL" not in os.environ, reason="takes minutes; set PHOTONIC_REPLAY_ALL"
)
@pytest.mark.parametrize("placement", ["linear", "random"])
@pytest.mark.parametrize("number", range(14))
def test_all_traces(replay, data, number, placement):
    check_replays(replay, sorted(data.glob("dumpi/*/*/"))[number], f"placement={placement}")


def test_the_partial_trace(replay, data):
    check_replays(replay, data / "dumpi/public/designforward-amg-27", "placement=random")


def test_exported_goal(replay, recorded, tmp_path):
    traces.convert(recorded / "bridges-7", tmp_path / "bridges.goal")
    check_replays(replay, tmp_path / "bridges.goal")


def test_goal_overlaps_what_does_not_depend(replay, saved):
    text = """num_ranks 1
    rank 0 {
    a: calc 1000
    b: calc 3000 cpu 1
    c: calc 500 cpu 2
    c requires a
    d: calc 700
    d irequires c
    e: send 8b to 0 tag 4000000000
    f: recv 8b from 0 tag 4000000000
    }"""
    assert replay(saved(text))[1]["completion_time_s"] == pytest.approx(3e-6)


def test_a_trace_that_cannot_finish_names_ranks_and_calls(replay, dumpi):
    status, summary = replay(dumpi(["Recv source=1", "Send dest=1"], ["Recv", "Send"]))
    assert status == 3
    assert all(word in summary["reason"] for word in ("rank 0", "rank 1", "MPI_Recv"))

"""Traces and patterns replayed over TCP, against what the programs really sent."""

import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ns3_photonic

NETWORK = {"pods": 4, "tors_per_pod": 4, "hosts_per_tor": 4, "aggs_per_pod": 4}
# The sizes of the larger traces are scaled down to keep the tests short.
TRACES = {
    "own/gaps-4": 1,
    "own/toroidal-32": 0.01,
    "own/zoo-8": 1,
    "own/zoo-8-mpich": 1,
    "own/zoo-8-nostatus": 1,
    "apps/comd-32": 0.01,
    "apps/gtcp-32": 0.001,
    "apps/lulesh-64": 0.01,
    "apps/miniamr-16": 0.01,
    "public/designforward-amg-27": 0.1,
    "public/sst-testbgp-7": 1,
    "public/sst-testtrace-4": 1,
    "public/sst-unittest-1": 1,
    "public/taufer-alltoall-4": 1,
}


@pytest.fixture
def replay(tmp_path):
    def run(**workload):
        scenario = {"network": NETWORK, "workload": workload}
        return ns3_photonic.run(scenario, out=tmp_path / "run", force=True, progress=False)

    return run


def point_to_point(run):
    sent = run.messages.query("kind == 'p2p'").groupby(["src", "dst"])["bytes"]
    return sent.agg(messages="size", bytes="sum").reset_index().to_numpy().tolist()


def expected(trace):
    table = pd.read_csv(trace / "expected-p2p.csv").sort_values(["src", "dst"])
    return table[["src", "dst", "messages", "bytes"]].to_numpy().tolist()


@pytest.mark.parametrize("placement", ["linear", "random"])
@pytest.mark.parametrize(("name", "scale"), TRACES.items())
def test_a_real_trace_replays_to_its_end(replay, data, name, scale, placement):
    trace = data / "dumpi" / name
    run = replay(trace=str(trace), placement=placement, size_scale=scale)
    assert run.summary["messages_delivered"] == run.summary["messages_offered"]
    if name in ("own/gaps-4", "public/designforward-amg-27"):
        assert run.summary["warnings"]
    elif (trace / "expected-p2p.csv").exists():
        columns = 4 if scale == 1 else 3
        assert [row[:columns] for row in point_to_point(run)] == [
            row[:columns] for row in expected(trace)
        ]


def photonic(*arguments):
    command = [Path(sys.executable).with_name("photonic"), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_replay_sends_what_the_traces_matrix_says(replay, data):
    trace = data / "dumpi/own/zoo-8"
    matrix = pd.read_csv(io.StringIO(photonic("trace", "matrix", trace)))
    sent = replay(trace=str(trace)).messages.groupby(["src", "dst"])["bytes"].agg(["size", "sum"])
    assert sent.reset_index().to_numpy().tolist() == matrix.to_numpy().tolist()


def test_a_stuck_schedule_names_its_ranks_and_lines(replay, tmp_path):
    rank = "rank {0} {{\na: recv 8b from {1} tag 3\nb: send 8b to {1} tag 3\nb requires a\n}}\n"
    path = tmp_path / "stuck.goal"
    path.write_text("num_ranks 2\n" + rank.format(0, 1) + rank.format(1, 0))
    reason = r"rank 0 waits in recv \(record 3\) for a message from rank 1 with tag 3; rank 1 "
    with pytest.raises(ns3_photonic.IncompleteRunError, match=reason):
        replay(trace=str(path))


def test_the_toroidal_pattern_sends_what_the_program_did(replay, data):
    run = replay(pattern="toroidal", ranks=32, iterations=5, ranks_per_host=32)
    assert point_to_point(run) == expected(data / "dumpi/own/toroidal-32")


def test_the_tables_agree_with_the_summary(replay):
    run = replay(pattern="stencil", message_size="5KB", iterations=3, compute_time="20us")
    total = 64 * 6 * 3 * 5000
    assert run.summary["bytes_delivered"] == run.summary["network_bytes"] == total
    assert run.messages["bytes"].sum() == run.goodput["bytes"].sum() == total
    assert run.ranks["bytes_sent"].sum() == run.ranks["bytes_received"].sum() == total
    assert run.ranks["end_s"].max() == run.completion_time
    assert list(run.ranks["compute_s"]) == pytest.approx([60e-6] * 64)
    busy = (run.timeline["end_s"] - run.timeline["start_s"]).groupby(run.timeline["rank"]).sum()
    assert list(busy) == pytest.approx(list(run.ranks["end_s"]))
    times = run.messages["end_s"] - run.messages["start_s"]
    assert run.summary["message_time_mean_s"] == pytest.approx(times.mean())
    p99 = times.quantile(0.99, interpolation="higher")
    assert run.summary["message_time_p99_s"] == pytest.approx(p99, rel=0.004)

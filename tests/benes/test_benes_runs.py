"""The Benes switch and its workloads, from scenario to results."""

import io
import itertools
import json
import math
import subprocess
from collections import Counter

import pandas as pd
import pytest

import ns3_photonic as photonic
import photonic_plots as plots
from ns3_photonic.studies.benes import PAPER_TIMES_US

BENES = photonic.example("benes")
FLOW_S = 15.625e-6
PATTERN, SWITCHING, ARBITER = "workload.pattern", "network.switching", "network.arbiter"


@pytest.fixture
def run(tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    return lambda changes: photonic.run(BENES, changes, out=next(folders), progress=False)


def pairs(result):
    return Counter(zip(result.messages["src"], result.messages["dst"], strict=True))


def means(programs, cases):
    """Means over seeds, for rows of pattern, arbiter, switching, routing and seed count."""
    lines = "\n".join(" ".join(map(str, case)) for case in cases)
    output = subprocess.check_output([programs / "benes-seeds"], input=lines, text=True)
    return pd.read_csv(io.StringIO(output)).to_dict("records")


@pytest.mark.parametrize(
    ("arbiter", "routing"), [("random", "m_b"), ("random", "rnd"), ("round-robin", "m_xb")]
)
def test_means_agree_with_the_reference_and_the_paper(root, programs, arbiter, routing):
    rows = json.loads((root / "tests/reference/benes-times.json").read_text())
    rows = [row for row in rows if (row["arbiter"], row["routing"]) == (arbiter, routing)]
    assert len(rows) == 18
    cases = [
        (row["pattern"], arbiter, row["switching"], routing, 100 if row["flows"] < 200 else 20)
        for row in rows
    ]
    for row, case, ours in zip(rows, cases, means(programs, cases), strict=True):
        sampling = 3 * row["sd_us"] * math.sqrt(1 / case[-1] + 1 / 100)
        tolerances = {
            "mean_us": 0.005 * row["mean_us"] + sampling,
            "contended_pct": 3 + 48 / row["flows"],
            "mean_crossings": 0.3,
            "mean_bar_states": 0.15,
        }
        for column, tolerance in tolerances.items():
            assert ours[column] == pytest.approx(row[column], abs=tolerance), (case, column)
        if arbiter == "random" and row["pattern"] in PAPER_TIMES_US:
            low, high = PAPER_TIMES_US[row["pattern"]][row["switching"]]
            slack = 0.03 if row["switching"] == "circuit" else 0.1
            assert low * (1 - slack) < ours["mean_us"] < high * (1 + slack), case


def test_matching_beats_the_paper_on_torus3d(programs):
    cases = [("torus3d", "matching", "tdm", routing, 100) for routing in ["looping", "m_b"]]
    looping, fewest_bars = means(programs, cases)
    assert looping["mean_us"] == pytest.approx(93.75)
    assert fewest_bars["mean_us"] < 0.9 * 129.6


@pytest.mark.parametrize(
    ("pattern", "steps"),
    [("bisection", 1), ("allreduce", 4), ("torus3d", 6), ("nbodies", 8), ("nbodies-ring", 8)],
)
def test_unblocked_time_is_the_chain_of_dependencies(run, pattern, steps):
    result = run({PATTERN: pattern, ARBITER: "matching", "network.routing": "looping"})
    assert result.completion_time == pytest.approx(steps * FLOW_S)


def test_who_sends_to_whom(run):
    assert pairs(run({PATTERN: "nbodies"})) == Counter(
        (rank, (rank + step) % 16) for rank in range(16) for step in range(1, 9)
    )
    torus = pairs(run({PATTERN: "torus3d"}))
    assert {to: n for (rank, to), n in torus.items() if rank == 0} == {1: 1, 3: 1, 4: 2, 8: 2}
    assert pairs(run({PATTERN: "torus3d-repeated"})).total() == 1000
    for pattern, share in [("torlocal", 0.2), ("torremote", 0.9)]:
        messages = run({PATTERN: pattern}).messages
        assert set(messages["src"]) == set(range(12))
        assert not any(messages["src"] == messages["dst"])
        assert (messages["dst"] >= 12).mean() == pytest.approx(share, abs=0.04)


def test_workloads_take_any_rank_count(tmp_path):
    flows = {
        "bisection": lambda n: n // 2 * 2,
        "torus3d": {5: 10, 6: 24, 27: 162}.get,
        "nbodies": lambda n: n // 2 * n,
        "allreduce": {5: 10, 6: 12, 27: 86}.get,
        "mapreduce": lambda n: (n + 2) * (n - 1),
        "torremote": lambda n: 1000,
    }
    vary = {PATTERN: list(flows), "workload.ranks": [5, 6, 27]}
    fixed = {"network.ports": 32, "workload.message_size": "1KB", "workload.iterations": 2}
    sweep = photonic.sweep(BENES, vary, fixed=fixed, out=tmp_path, progress=False)
    for row in sweep.results.to_dict("records"):
        assert row["completed"]
        assert row["messages_delivered"] == 2 * flows[row[PATTERN]](row["workload.ranks"]), row


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {SWITCHING: "circuit", "network.tuning_time": "3ns"},
        {PATTERN: "nbodies", ARBITER: "matching"},
        {"network.segment_size": "1KB", "network.link_delay": "50ns"},
    ],
)
def test_tcp_loses_nothing(run, changes):
    summary = run({"transport.kind": "tcp", "workload.message_size": "100KB"} | changes).summary
    assert summary["bytes_delivered"] == summary["messages_offered"] * 100_000 > 0
    assert summary["frames_dropped"] == summary["retransmissions"] == summary["timeouts"] == 0
    assert summary["completion_time_s"] > 4 * FLOW_S / 10


def test_a_dumpi_trace_runs_over_both_transports(run, data):
    trace = {"workload.trace": data / "dumpi/own/zoo-8"}
    lossless, tcp = (run(trace | {"transport.kind": kind}).summary for kind in ["lossless", "tcp"])
    assert lossless["bytes_delivered"] == tcp["bytes_delivered"] == tcp["bytes_offered"] > 0


def test_energy_and_loss_follow_from_the_lit_paths(run):
    result = run({PATTERN: "bisection", "network.ports": 2})
    summary = result.summary
    # One crossed MZI carries both flows.
    assert summary["switching_energy_per_bit_j"] == pytest.approx(15.7e-3 / (2 * 512e9), 1e-9, 0)
    assert summary["max_insertion_loss_db"] == pytest.approx(0.84)
    assert summary["laser_power_w"] == pytest.approx(64 * 4e-3 * 10 ** (-1.416))
    assert summary["static_power_w"] == summary["laser_power_w"]
    assert summary["utilization"] == pytest.approx({"host-benes": 1, "benes-host": 1})
    assert len(result.table("lit_paths")) == summary["paths_lit"] == 20


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network.ports": 12}, "ports.*power of two"),
        ({"network.segment_size": "0KB"}, "segment_size"),
        ({"network.tuning_time": "2us"}, "tuning_time.*leaves nothing of a slot"),
        ({"workload.ranks": 17}, "17.*16"),
        ({"network.routing": "looping", SWITCHING: "circuit"}, "routing.*tdm"),
        ({PATTERN: "torlocal", "network.ports": 2}, "at least 4"),
    ],
)
def test_bad_input_is_refused(run, changes, cause):
    with pytest.raises(photonic.InputError, match=cause):
        run(changes)


@pytest.mark.parametrize("ports", [2, 16, 64])
def test_drawn_paths_join_their_ports(run, ports):
    result = run({PATTERN: "bisection", "network.ports": ports})
    lit = result.table("lit_paths").query("start_s == 0")
    lines = plots.benes_fabric(result, 0).axes[0].collections[-1].get_segments()
    assert [[line[0][1], line[-1][1]] for line in lines] == lit[["input", "output"]].values.tolist()


def test_the_drawing_refuses_what_was_not_recorded(run):
    with pytest.raises(plots.ResultsError, match="recorded_paths"):
        plots.benes_fabric(run({"network.recorded_paths": 1}), 20e-6)
    with pytest.raises(plots.NothingToPlotError):
        plots.benes_fabric(run({"network.recorded_paths": 0}))

"""Jobs that come and go."""

import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic
from ns3_photonic import schema

LOG = Path(__file__).with_name("jobs.swf")
HOSTS = 16
NETWORK = {"pods": 4, "tors_per_pod": 2, "hosts_per_tor": 2}
TRANSPORTS = schema.keys_of_any_mode("transport")["kind"][0].choices
SHORT = {"min_run_time": "10us", "max_run_time": "1ms", "interval": "30us"}


@pytest.fixture(scope="module")
def schedule(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler") / "run"

    def run(jobs, top=None, /, **scheduler):
        shutil.rmtree(folder, ignore_errors=True)
        scenario = {"network": NETWORK, "transport": {"kind": "lossless", "packet_size": "4KB"}}
        scenario |= {"scheduler": {"policy": "fcfs"} | scheduler, "workload": jobs} | (top or {})
        return ns3_photonic.run(scenario, out=folder, progress=False, allow_incomplete=True)

    return run


def computing(submit, ranks, seconds, **more):
    return {"pattern": "compute", "start": f"{submit}s", "ranks": ranks} | (
        {"compute_time": f"{seconds}s"} | more
    )


def warnings(run):
    return "\n".join(run.summary["warnings"])


def assert_no_host_is_shared(run):
    held = run.ranks[["job", "host"]].drop_duplicates().merge(run.jobs, on="job")
    for _, jobs in held.sort_values("start_s").groupby("host"):
        assert (jobs["start_s"].to_numpy()[1:] >= jobs["end_s"].to_numpy()[:-1]).all()


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("policy", ["fcfs", "easy"])
def test_the_example_runs_under_every_transport(policy, transport, tmp_path):
    changes = {"scheduler.policy": policy, "transport.kind": transport}
    run = ns3_photonic.run(ns3_photonic.example("arrivals"), changes, out=tmp_path, progress=False)
    jobs = run.jobs
    assert run.summary["bytes_delivered"] == 120e6
    assert list(jobs["wait_s"]) == pytest.approx(list(jobs["start_s"] - jobs["submit_s"]))
    assert jobs["start_s"].is_monotonic_increasing == (policy == "fcfs")
    assert run.summary["reconfigurations"] > 0
    assert_no_host_is_shared(run)


def earliest_start(jobs, among, ranks, since):
    """When so many hosts would first be free, if the machine ran only some of the jobs."""
    others = jobs[among]
    times = sorted({since, *others["end_s"][others["end_s"] > since]})
    return next(t for t in times if others["ranks"][others["end_s"] > t].sum() + ranks <= HOSTS)


@settings(max_examples=16)
@given(
    st.lists(
        st.tuples(st.integers(0, 6), st.integers(1, HOSTS), st.integers(1, 30)),
        min_size=8,
        max_size=25,
    ),
    st.sampled_from(["fcfs", "easy"]),
    st.sampled_from(["linear", "random", "fragmented", "packed"]),
)
def test_no_later_job_delays_the_first_in_the_queue(schedule, drawn, policy, placement):
    submits = np.cumsum([gap for gap, _, _ in drawn])
    tables = [
        computing(submit, ranks, seconds, placement=placement)
        for submit, (_, ranks, seconds) in zip(submits, drawn, strict=True)
    ]
    run = schedule(tables, policy=policy)
    jobs = run.jobs
    assert_no_host_is_shared(run)
    first_since = 0
    for job in jobs.itertuples():
        first_since = max(first_since, job.submit_s)
        if job.start_s >= first_since:
            # The later jobs that were backfilled before it came first count too.
            ahead = (jobs["job"] < job.job) | (jobs["start_s"] < first_since)
            assert job.start_s == earliest_start(jobs, ahead, job.ranks, first_since)
        else:
            assert policy == "easy"
        first_since = max(first_since, job.start_s)


def test_backfilling_takes_the_jobs_that_are_short_or_fit_beside(schedule):
    tables = [(0, 10, 100), (1, 14, 50), (2, 4, 200), (3, 4, 90), (4, 2, 500)]
    jobs = [computing(*table) for table in tables]
    assert list(schedule(jobs).jobs["start_s"]) == [0, 100, 150, 150, 150]
    run = schedule(jobs, policy="easy")
    assert list(run.jobs["start_s"]) == [0, 100, 150, 3, 4]
    figures = run.summary
    assert figures["job_wait_mean_s"] == (99 + 148) / 5
    assert figures["job_wait_max_s"] == 148
    assert figures["job_slowdown_mean"] == pytest.approx((3 + 149 / 50 + 348 / 200) / 5)
    used = sum(ranks * seconds for _, ranks, seconds in tables)
    assert figures["machine_utilization"] == pytest.approx(used / (HOSTS * 504))
    machine = pd.read_csv(run.folder / "machine.csv")
    assert (machine["busy_hosts"] * machine["time_s"].diff().shift(-1)).sum() == used
    assert list(machine["waiting_jobs"][:5]) == [0, 1, 2, 2, 2]

    jobs[2]["time_estimate"] = "20s"
    run = schedule(jobs, policy="easy")
    assert list(run.jobs["start_s"][:3]) == [0, 202, 2]
    assert "1 backfilled jobs outlasted their estimates" in warnings(run)


def test_packing_spans_fewer_pods(schedule):
    def spread(placement):
        sizes = [3, 4, 2, 6]
        jobs = schedule([computing(0, size, 1, placement=placement) for size in sizes]).jobs
        return list(jobs["pods"]), list(jobs["fragmentation"])

    assert spread("linear") == ([1, 2, 2, 2], [1, 2, 2, 1])
    assert spread("packed") == ([1, 1, 1, 2], [1, 1, 1, 1])


def test_a_job_waits_for_the_hosts_of_its_file_or_is_warned_of(schedule, tmp_path):
    (tmp_path / "hosts.csv").write_text("rank,host\n0,5\n1,3\n")
    pinned = {"placement": tmp_path / "hosts.csv"}
    jobs = [computing(0, 2, 10, **pinned), computing(4, 2, 10, **pinned)]
    assert list(schedule(jobs, policy="easy").jobs["start_s"]) == [0, 10]
    assert "jobs 0 and 1 share host 5" in warnings(schedule(jobs, policy="static"))
    jobs[1]["start"] = "11s"
    assert "share host" not in warnings(schedule(jobs, policy="static"))


def test_a_drawn_stream_follows_its_settings(schedule):
    mix = [
        {"pattern": "stencil", "message_size": 100, "iterations": 3, "share": 3},
        {"pattern": "compute", "compute_time": "10us"},
    ]
    run = schedule(mix, policy="easy", jobs=600, min_ranks=1, max_ranks=7, **SHORT)
    jobs = run.jobs
    assert run.summary["jobs_completed"] == len(jobs) == 600
    assert_no_host_is_shared(run)
    assert jobs["submit_s"].diff().mean() == pytest.approx(30e-6, rel=0.12)
    assert (jobs["name"] == "stencil").mean() == pytest.approx(0.75, abs=0.06)
    assert (jobs["ranks"] < 4).mean() == pytest.approx(2 / 3, abs=0.06)
    assert set(jobs["ranks"]) == set(range(1, 8))
    computed = np.log(run.ranks.groupby("job")["compute_s"].max())
    assert computed.mean() == pytest.approx(math.log(100e-6), abs=0.2)
    assert (jobs.query("name == 'stencil' and ranks == 5")["messages"] == 3 * 10).all()
    submits = list(jobs["submit_s"])
    assert list(schedule(mix, jobs=600, **SHORT).jobs["submit_s"]) == submits
    assert list(schedule(mix, {"seed": 2}, jobs=600, **SHORT).jobs["submit_s"]) != submits


def test_a_trace_in_the_mix_keeps_its_size_and_may_leave_messages(schedule, tmp_path):
    path = tmp_path / "lost.goal"
    path.write_text("num_ranks 3\nrank 0 {\na: send 8b to 1 tag 0\nb: calc 5000\n}\n")
    run = schedule([{"trace": path}], jobs=40, **SHORT)
    assert set(run.jobs["ranks"]) == {3}
    assert run.summary["messages_delivered"] == 40
    assert "no rank received them" in warnings(run)


def test_a_log_gives_sizes_and_times_and_counts_what_it_leaves_out(schedule):
    mix = [{"message_size": 1000}]
    run = schedule(mix, policy="easy", log=LOG, processors_per_rank=4)
    assert list(run.jobs["ranks"]) == [12, 16, 4, 1]
    assert list(run.jobs["submit_s"]) == [0, 10, 20, 30]
    # The third would fit, but its user asked for 200 s.
    assert list(run.jobs["start_s"]) == pytest.approx([0, 100, 150, 30], abs=1e-3)
    assert list(run.jobs["messages"]) == [12, 16, 4, 0]
    assert run.summary["jobs_left_out"] == 3
    assert "3 of 7 jobs are left out: 2 cancelled or without" in warnings(run)
    assert "1 larger than the machine" in warnings(run)
    assert len(schedule(mix, log=LOG, processors_per_rank=4, jobs=2).jobs) == 2


def test_a_run_that_is_cut_short_counts_the_jobs_that_still_wait(schedule):
    run = schedule([computing(0, 16, 10)] * 3, {"time_limit": "15s"})
    assert run.summary["reason"].endswith("1 jobs have not started")
    assert [job["completed"] for job in run.summary["jobs"]] == [True, False, False]
    assert run.summary["machine_utilization"] == 1
    assert list(run.jobs["start_s"].isna()) == [False, False, True]


@pytest.mark.parametrize(
    ("jobs", "scheduler", "cause"),
    [
        ([{"ranks": 2}, {"ranks": 17}], {}, r"17 ranks need 17 hosts.*job 1"),
        ([{"share": 0}], {"jobs": 5}, "the mix is empty"),
        ([{}], {"jobs": 5, "min_ranks": 17}, "no job that can be run: 5 larger than the machine"),
        ([{}], {"jobs": 5, "policy": "static"}, "has to be fcfs or easy"),
        ([{}], {"jobs": 5, "min_ranks": 5, "max_ranks": 4}, "scheduler.max_ranks"),
        ([{}], {"jobs": 5, "max_run_time": "1s"}, "scheduler.max_run_time"),
        ([{"ranks": 4, "distance": 4}], {"jobs": 5}, "workload.distance"),
        ([{"compute_time": "1ns"}], {"jobs": 5}, "the limit (of|is) 4000000000"),
    ],
)
def test_bad_input_is_refused(schedule, jobs, scheduler, cause):
    with pytest.raises(ns3_photonic.InputError, match=cause):
        schedule(jobs, **scheduler)


@pytest.mark.parametrize(
    ("table", "unread"),
    [
        ({}, set()),
        ({"share": 2}, {"workload.share"}),
        ({"ranks": 4}, {"scheduler.max_ranks"}),
        ({"pattern": "stencil", "grid": [2, 2]}, {"scheduler.max_ranks"}),
        ({"time_estimate": "1s"}, {"scheduler.estimate_factor"}),
        (
            {"trace": LOG.parents[1] / "effects" / "flows.csv"},
            {f"scheduler.{key}" for key in ("max_ranks", "min_run_time", "max_run_time")}
            | {"scheduler.estimate_factor"},
        ),
    ],
)
def test_what_a_mix_does_not_take_from_the_stream_is_warned_of(schedule, table, unread):
    keys = SHORT | {"policy": "easy", "jobs": 3, "max_ranks": 8, "estimate_factor": 3}
    given = schedule([table | {"size_scale": 0.01}], **keys).summary["warnings"]
    assert {text.split()[0] for text in given if "has no effect" in text} == unread


def test_sizes_that_a_pattern_refuses_are_counted(schedule):
    run = schedule([{"distance": 3, "message_size": 10}], jobs=30, **SHORT)
    small = run.jobs["ranks"] <= 3
    assert f"{small.sum()} jobs only compute" in warnings(run)
    assert list(run.jobs["messages"] == 0) == list(small)


def test_collectives_of_any_size_run_in_a_stream(schedule):
    mix = [{"pattern": "collective", "collective": "allgather", "message_size": 10}]
    jobs = schedule(mix, jobs=20, max_ranks=HOSTS, **SHORT).jobs
    assert list(jobs["bytes"]) == list(10 * jobs["ranks"] * (jobs["ranks"] - 1))

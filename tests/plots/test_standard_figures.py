import functools
import math
import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import colormaps

import photonic_plots as plots
from photonic_plots import _arrivals
from photonic_plots._over_time import over_time

MESSAGES = "job,src,dst,src_host,dst_host,bytes,kind,start_s,end_s,ideal_s,slowdown "


@pytest.fixture
def thousands(write_run):
    """1,000 small messages that take 1 to 1,000 s, and 1,000 later large ones that take 2 s."""
    rows = [f"0,0,1,0,2,100,p2p,0,{n},1,{n}" for n in range(1, 1001)]
    rows += ["0,0,1,0,2,9000,p2p,5,7,1,2"] * 1000 + ["0,0,0,0,0,100,p2p,5,5,0,"]
    return lambda **summary: plots.Run(
        write_run(f"run{len(summary)}", summary, messages=MESSAGES + " ".join(rows))
    )


def test_slowdown_by_size(thousands):
    table = plots.slowdown_table(thousands())
    columns = ["largest_bytes", "messages", *(f"slowdown_{p}" for p in ("p50", "p99", "p999"))]
    assert table[columns].values.tolist() == [[100, 1000, 500, 990, 999], [9000, 1000, 2, 2, 2]]


def test_slowdown_is_drawn_from_its_table(thousands):
    median, p99 = plots.slowdown(thousands()).axes[0].lines
    assert median.get_xydata().tolist() == [[100, 500], [9000, 2]]
    assert p99.get_ydata().tolist() == [990, 2]


def test_a_warm_up_is_the_runs_unless_another_is_given(thousands):
    run = thousands(warm_up_s=3)
    assert plots.tails_table(run)["message_time_max_s"].tolist() == [2]
    assert plots.tails_table(run, warm_up=0)["messages"].tolist() == [2001]
    assert plots.slowdown_table(run)["smallest_bytes"].tolist() == [9000]
    assert plots.message_times(run).axes[0].lines[0].get_xdata().max() == 2


def test_a_warm_up_counts_from_the_first_start(write_run):
    rows = " ".join(f"0,0,1,0,2,100,p2p,{start},9,1,1" for start in (2, 2.1, 2.3, 3))
    run = plots.Run(write_run(summary={"first_start_s": 2}, messages=MESSAGES + rows))
    counted = [plots.tails_table(run, warm_up=each)["messages"][0] for each in (None, 0, 0.1, 0.5)]
    assert counted == [4, 4, 3, 1]


def test_the_tail_ends_at_the_slowest_message_and_marks_the_percentiles(thousands):
    ax = plots.message_tails(thousands(), "slowdown").axes[0]
    curve, p99, p999 = (line.get_xydata().tolist() for line in ax.lines)
    assert ax.get_yscale() == "log" and curve[-1] == [1000, pytest.approx(1 / 2000)]
    assert (p99, p999) == ([[980, 0.01]], [[998, 0.001]])


def test_a_queues_mean_is_over_time(write_run):
    run = plots.Run(
        write_run(queues="time_s,link,bytes,mean_bytes 0,4,100,80 1,4,0,0 2,0,30,30 3,0,10,10")
    )
    assert plots.queue_table(run).values.tolist() == [
        [4, "tor 4 → OCS 0", 100, 0, 20],
        [0, "host 0 → tor 4", 30, 2, 10],
    ]
    assert plots.queue_table(run, warm_up=2)["mean_bytes"].tolist() == [20, 0]
    (line,) = plots.queue_depth(run, links=[0]).axes[0].lines
    assert line.get_xydata().tolist() == [[0, 0], [2, 30], [3, 10], [4, 10]]


def test_the_sequence_is_of_the_connection_that_lost_and_spans_its_outage(write_run):
    events = """time_s,src_host,dst_host,connection,event,sequence 0,1,3,0,send,0
        0,0,2,1,send,0 0.9,0,2,1,ack,10 1,0,2,1,send,10 1.1,0,2,1,send,20 2.5,0,2,1,timeout,10
        2.5,0,2,1,retransmit,10 2.9,0,2,1,ack,30 4,0,2,1,ack,99"""
    run = plots.Run(write_run(sequence=events))
    assert plots.retransmission_table(run).iloc[0].tolist() == [0, 2, 1, 1, 1, 2.5, 2.5]
    ax = plots.sequence(run).axes[0]
    assert ax.get_xlim() == pytest.approx((0.4, 3.4))
    drawn = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert (drawn["sent"], drawn["sent again"]) == ([[1, 10], [1.1, 20]], [[2.5, 10]])


def test_a_lump_of_goodput_is_drawn_when_the_links_carried_it(write_run):
    links = "link,layer,src,dst,ocs,rate_bps,bytes,utilization"
    links += " 0,down,4,2,-1,8000,0,0 1,down,4,1,-1,8000,0,0"
    run = write_run(
        links=links,
        messages=MESSAGES + "0,0,1,0,2,1900,p2p,0,4,1,4",
        goodput="time_s,width_s,bytes 0,1,100 3,1,1800",
        throughput="time_s,width_s,layer,bytes 0,1,down,1000 3,1,down,1000",
    )
    rates = plots.goodput(plots.Run(run)).axes[0].lines[0].get_ydata()
    assert rates.tolist() == [7200, 0, 0, 8000, 8000]


@given(st.lists(st.tuples(st.floats(0, 30), st.floats(0, 30)), min_size=1, max_size=12))
def test_moving_bytes_back_keeps_them_all_and_overfills_no_bin(pairs):
    carried, room = np.array(pairs).T
    moved = _arrivals._moved_back(carried, np.full(len(pairs), 10.0), room)
    assert moved.sum() == pytest.approx(carried.sum())
    assert (moved <= np.maximum(carried, 10) + 1e-9).all()
    assert (moved.cumsum() >= carried.cumsum() - 1e-9).all()


def test_a_gantt_chart_has_a_block_for_each_range_of_hosts(write_run):
    ranks = "job,rank,host,start_s,end_s,compute_s,wait_s,bytes_sent,bytes_received "
    ranks += " ".join(f"{job},0,{host},0,0,0,0,0,0" for job, host in ["00", "01", "03", "11", "20"])
    jobs = "job,name,ranks,start_s,end_s,messages,bytes 0,a,3,0,1,0,0 1,b,1,1,,0,0 2,c,1,,,0,0"
    blocks = plots.job_gantt(plots.Run(write_run(ranks=ranks, jobs=jobs))).axes[0].collections[0]
    assert [tuple(path.get_extents().extents) for path in blocks.get_paths()] == [
        (0, -0.5, 1, 1.5),
        (0, 2.5, 1, 3.5),
        (1, 0.5, 4, 1.5),
    ]


def test_pairing_by_seed_cancels_what_the_seed_decides():
    luck, gain = [10, 20, 30, 40], [0.9, 0.91, 0.89, 0.9]
    ours = [a * b for a, b in zip(luck, gain, strict=True)]
    frame = pd.DataFrame({"policy": ["old"] * 4 + ["new"] * 4, "seed": [1, 2, 3, 4] * 2})
    frame = frame.assign(t=luck + ours).iloc[[7, 0, 1, 4, 2, 3, 6, 5]]
    (row,) = plots.relative_means(frame, {"policy": "old"}, "t").to_dict("records")
    ratio = sum(ours) / sum(luck)
    residuals = [y - ratio * x for x, y in zip(luck, ours, strict=True)]
    half = 3.182446 * statistics.stdev(residuals) / math.sqrt(4) / 25
    assert (row["policy"], row["t"], row["t_ci95"]) == ("new", *map(pytest.approx, (ratio, half)))
    unpaired = plots.means(frame, "policy", "t").iloc[0]
    assert row["t_ci95"] < unpaired["t_ci95"] / 25 / 20


def test_a_baseline_with_another_setting_warns_unless_it_is_named():
    frame = pd.DataFrame({"policy": ["old", "new", "new"], "taper": [8, 8, 2], "t": [4, 2, 1]})
    frame["seed"] = 1
    with pytest.warns(plots.ResultsWarning, match="its runs all have taper = 8"):
        plots.relative_means(frame, {"policy": "old"}, "t", by="taper")
    named = plots.relative_means(frame, {"policy": "old", "taper": 8}, "t", by="taper")
    assert dict(zip(named["taper"], named["t"], strict=True)) == {8: 0.5, 2: 0.25}


def test_runs_pair_although_each_point_has_a_label_of_its_own():
    frame = pd.DataFrame({"policy": ["old", "old", "new", "new"], "taper": [2, 8, 2, 8]})
    frame = frame.assign(label=list("abcd"), t=[2, 4, 1, 1], seed=1)
    table = plots.relative_means(frame, {"policy": "old"}, "t", by=["label", "taper"])
    assert table["t"].tolist() == [0.5, 0.25]
    with pytest.warns(plots.ResultsWarning, match="none is paired"):
        plots.relative_means(frame.assign(taper=[1, 2, 3, 4]), {"policy": "old"}, "t", by="taper")


def test_a_partial_stands_for_the_name_that_a_sweep_gives_it():
    frame = pd.DataFrame({"policy": ["round(ndigits=1)", "round(ndigits=2)"], "t": [2, 1]})
    baseline = {"policy": functools.partial(round, ndigits=1)}
    assert plots.relative_means(frame.assign(seed=1), baseline, "t")["t"].tolist() == [0.5]


def test_the_paired_interval_covers_the_true_ratio_95_times_in_100():
    random = np.random.default_rng(1)
    luck = random.lognormal(0, 0.3, (400, 8))
    times = np.stack([luck, 0.8 * luck * random.normal(1, 0.05, luck.shape)], axis=1)
    index = pd.MultiIndex.from_product(
        [range(400), ["a", "b"], range(8)], names=["trial", "of", "seed"]
    )
    frame = pd.DataFrame({"t": times.ravel()}, index).reset_index()
    rows = plots.relative_means(frame, {"of": "a"}, "t", by="trial")
    assert 0.92 < ((rows["t"] - 0.8).abs() < rows["t_ci95"]).mean() < 0.98


def test_a_run_without_a_value_costs_its_pair(sweep_folder):
    rows = plots.relative_means(plots.load(sweep_folder), {"steering.outage": "drop"})
    assert rows["completion_time_s_n"].tolist() == [3, 3, 2]
    assert rows["completion_time_s"].tolist() == pytest.approx([22 / 27, 12 / 17, 31.5 / 36.5])


def test_a_report_steps_through_circuits_and_loads(write_run):
    loads = "time_s,width_s,link,bytes 0,2,4,2000 2,2,4,500"
    run = plots.Run(write_run(link_series=loads))
    colors = [
        plots.link_loads(run, *span).axes[0].collections[-1].get_edgecolor()[0, :3].tolist()
        for span in ((0, 2), (2, 4))
    ]
    assert colors == [list(colormaps["plasma_r"](share)[:3]) for share in (1.0, 0.25)]
    sections = plots.run_sections(plots.Run(write_run("plain")))
    (steps,) = [item for each in sections for item in each.items if isinstance(item, plots.Steps)]
    assert list(steps.plots) == ["1: 0 s", "2: 2 s"]
    (steps,) = [item for item in over_time(run) if isinstance(item, plots.Steps)]
    dark = [label for label, plot in steps.plots.items() if "in an outage" in plot.caption]
    assert (len(steps.plots), dark) == (12, ["4: 1 s", "5: 1.333 s", "6: 1.667 s"])


def test_a_wide_table_is_cut_into_parts_that_keep_its_first_column(tmp_path):
    wide = pd.DataFrame({"name": ["first"]} | {f"column{n}": [n] for n in range(30)})
    page = plots.write_page(tmp_path / "page.html", "", [plots.Section("", wide)]).read_text()
    assert page.count("<table>") == page.count("<td>first</td>") > 2
    assert all(page.count(f">Column{n}<") == 1 for n in range(30))

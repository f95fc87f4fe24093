import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import photonic_plots as plots
from photonic_plots.style import PALETTE

X, MODE = "steering.switching_time", "steering.outage"


@pytest.fixture
def run(write_run):
    return plots.Run(write_run())


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def test_traffic_matrix_has_sources_as_rows(run):
    matrix = plots.traffic_matrix(run).axes[0].images[0].get_array().filled(0)
    assert (matrix[0, 2], matrix[2, 0], matrix.sum()) == (300, 50, 350)
    pods = plots.traffic_matrix(run, by="group").axes[0].images[0].get_array().filled(0)
    assert pods.tolist() == [[0, 300], [50, 0]]


def test_a_large_traffic_matrix_keeps_every_byte(write_run):
    ends = np.random.default_rng(1).integers(0, 2744, (500, 2))
    rows = " ".join(f"0,0,1,{a},{b},10,p2p,0,1" for a, b in ends)
    header = "job,src,dst,src_host,dst_host,bytes,kind,start_s,end_s "
    run = plots.Run(write_run(summary={"hosts": 2744}, messages=header + rows, links=None))
    matrix = plots.traffic_matrix(run).axes[0].images[0].get_array()
    assert matrix.shape == (196, 196) and matrix.sum() == 5000


def test_circuits_are_drawn_as_they_stood(run):
    def counts(**when):
        return plots.circuit_matrix(run, **when).axes[0].images[0].get_array().filled(0).tolist()

    assert (counts(time=0), counts()) == ([[1, 0], [0, 1]], [[0, 1], [1, 0]])
    assert legend(plots.topology(run, time=0)) == ["fixed link", "circuit within a pod"]
    assert legend(plots.topology(run)) == ["fixed link", "circuit between pods"]


@pytest.mark.parametrize("end", [4.0, 3.7, 3.01])
@pytest.mark.parametrize("bins", [250, 3])
def test_the_area_under_goodput_is_the_payload(write_run, end, bins):
    ax = plots.goodput(plots.Run(write_run(summary={"end_time_s": end})), bins=bins).axes[0]
    times, rates = ax.lines[0].get_data()
    assert times[-1] == end
    assert np.diff(times) @ rates[:-1] == pytest.approx(8 * 400)


def test_outages_are_shaded_and_axes_have_units(run):
    ax = plots.link_throughput(run).axes[0]
    assert set(ax.collections[0].get_paths()[0].vertices[:, 0]) == {1, 2}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Time (s)", "Throughput of the layer (kb/s)")
    assert ax.yaxis.get_major_formatter()(20_000) == "20"
    assert legend(ax.figure) == ["host-tor", "tor-agg", "outage"]


def test_distributions(run):
    times, shares = plots.message_times(run).axes[0].lines[0].get_data()
    assert (list(times), list(shares)) == ([1, 1, 2, 3, 4], [0, 0.25, 0.5, 0.75, 1])
    loads = plots.link_utilization(run).axes[0].lines[0].get_ydata()
    assert list(loads) == [0.75, 0.5, 0.25, 0, 0]


def test_timeline_colours_each_spell(run):
    pixels = plots.rank_timeline(run).axes[0].images[0].get_array()
    expected = {(0, 299): PALETTE[0], (0, 300): PALETTE[4], (1, 599): PALETTE[4], (1, 600): "white"}
    for place, color in expected.items():
        assert list(pixels[place]) == pytest.approx(to_rgb(color))


def test_tcp_traces_skip_missing_samples(run):
    assert list(plots.tcp_window(run).axes[0].lines[0].get_ydata()) == [1000, 2000]
    assert list(plots.tcp_rtt(run).axes[0].lines[0].get_ydata()) == [0.001]


def test_what_was_not_recorded_is_an_error_not_an_empty_panel(write_run):
    with pytest.raises(plots.NothingToPlotError, match=r"set record\.tcp = true"):
        plots.tcp_window(plots.Run(write_run(tcp=None)))


def test_sweep_lines_sort_quantities_and_mark_partial_means(sweep_folder):
    figure = plots.sweep_lines(plots.load(sweep_folder), X)
    drop = figure.axes[0].containers[0]
    assert list(drop[0].get_xdata()) == pytest.approx([1e-5, 1e-3, 0.1])
    assert list(drop[0].get_ydata()) == [17, 27, 36.5]
    assert drop[2][0].get_segments()[0][:, 1] == pytest.approx([17 - 2.484, 17 + 2.484], abs=1e-3)
    assert figure.axes[0].get_xscale() == "log"
    assert legend(figure) == ["drop", "none", "some runs have no value"]


def test_sweep_bars_heat_map_and_table(sweep_folder):
    sweep = plots.load(sweep_folder)
    bars = plots.sweep_bars(sweep, MODE, where={X: "1ms"}).axes[0].patches
    assert [bar.get_height() for bar in bars] == [27, 22]
    cells = plots.sweep_heatmap(sweep, X, MODE).axes[0].images[0].get_array()
    assert cells.tolist() == [[17, 27, 36.5], [12, 22, 32]]
    assert plots.means_table(sweep)["Completion time"][4] == "36.5 ± 6.4 s (2 of 3)"


def test_unlike_runs_are_never_pooled_and_mistakes_are_named(sweep_folder):
    sweep = plots.load(sweep_folder)
    with pytest.raises(plots.ResultsError, match=f"{MODE}: the sweep varies it"):
        plots.sweep_lines(sweep, X, by=[])
    with pytest.raises(plots.ResultsError, match="did you mean completion_time_s"):
        plots.sweep_bars(sweep, X, "completion_time")
    with pytest.raises(plots.ResultsError, match="no run has 'drain', only drop, none"):
        plots.sweep_bars(sweep, X, where={MODE: "drain"})


def test_saving_is_repeatable_and_takes_labels_literally(run, tmp_path):
    before = dict(mpl.rcParams)
    paths = [tmp_path / name for name in ("a.pdf", "a.svg", "a.png", "b.pdf")]
    plots.save(plots.goodput({r"_$\bad{$": run}), *paths[:3])
    plots.save(plots.goodput({r"_$\bad{$": run}), paths[3])
    pdf, svg, png, again = (path.read_bytes() for path in paths)
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf and pdf == again
    assert png.startswith(b"\x89PNG") and b"bad{" in svg
    assert dict(mpl.rcParams) == before
    with pytest.raises(plots.ResultsError, match="'jpg' is not one of pdf, svg, png"):
        plots.save(Figure(), tmp_path / "a.jpg")


def test_figures_go_into_given_axes(run):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert plots.goodput(run, ax=left) is plots.traffic_matrix(run, ax=right) is figure
    assert left.lines and right.images


def test_unlike_runs_of_a_frame_are_not_averaged(sweep_folder):
    sweep = plots.Sweep(sweep_folder)
    frame = sweep.results
    for mix in (
        lambda: plots.sweep_lines(frame, X),
        lambda: plots.means_table(frame, by=X),
        lambda: sweep.means("completion_time_s", by=X),
    ):
        with pytest.raises(plots.ResultsError, match=f"{MODE}: a mean would mix unlike runs"):
            mix()
    assert legend(plots.sweep_lines(frame[frame[X] != "100ms"], X, by=MODE)) == ["drop", "none"]
    pooled = plots.means(frame.drop(columns="seed"), X, "completion_time_s")
    assert pooled["completion_time_s"][0] == 24.5


def test_the_ranks_of_two_jobs_are_not_added_up(write_run):
    run = write_run(
        jobs="job,name,ranks,start_s,end_s,messages,bytes 0,a,2,0,1,1,10 1,b,2,0,1,1,20",
        messages="job,src,dst,src_host,dst_host,bytes,kind,start_s,end_s "
        "0,0,1,0,1,10,p2p,0,1 1,0,1,2,3,20,p2p,0,1",
    )
    matrix = plots.traffic_matrix(plots.Run(run), by="rank").axes[0].images[0].get_array()
    assert (matrix[0, 1], matrix[2, 3], matrix.sum()) == (10, 20, 30)


def test_a_few_lumps_of_goodput_are_spread_over_wider_bins(write_run):
    lumps = " ".join(f"{step * 0.02},0.02,100" for step in (50, 100, 150, 199))
    run = plots.Run(write_run(goodput=f"time_s,width_s,bytes {lumps}", reconfigurations=None))
    assert plots.goodput(run).axes[0].lines[0].get_ydata().max() < 8 * 100 / 0.02 / 3

"""Routing, circuits and TDM on an MZI Benes switch.

Figures 5 to 9 of Kynigos et al., "Power and Energy Efficient Routing for Mach-Zehnder
Interferometer based Photonic Switches" (ICS 2021), beside the values that its text prints; then
the arbiters and the tuning time, which it leaves open. The switch has 16 ports of 512 Gb/s, flows
are 1000 KB, and ranks are placed at random. Intervals are 95% over the seeds.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

Range = tuple[float, float]

PAPER_TIMES_US: dict[str, dict[str, Range]] = {
    "randomapp": {"circuit": (1248, 1254), "tdm": (1252, 1256)},
    "bisection": {"circuit": (29.6, 30.4), "tdm": (24.8, 26.4)},
    "torus3d": {"circuit": (143.4, 147.2), "tdm": (129.6, 131.5)},
    "nbodies": {"circuit": (234.4, 242.4), "tdm": (218.4, 229.6)},
    "allreduce": {"circuit": (119.9, 121.7), "tdm": (108.8, 109.9)},
}
"""The ranges over the five routings that the paper's section 5.2 prints."""

_PAPER_CONTENTION = {
    "randomapp": "19 to 23",
    "bisection": "19 to 21",
    "torus3d": "18 to 21",
    "nbodies": "11 to 15",
    "allreduce": "11 to 15",
    "mapreduce": "11 to 15",
    "torlocal": "19 to 23",
    "torremote": "very low",
}
_PAPER_SAVING = {
    "randomapp": "under 1",
    "bisection": "12 to 17",
    "torus3d": "10 to 12",
    "nbodies": "7 to 10",
    "allreduce": "10 to 11",
    "mapreduce": "1 to 2",
    "torlocal": "1 to 2",
    "torremote": "none",
}
_WORKLOADS = list(_PAPER_CONTENTION)
_OTHER_READINGS = {"torus3d-repeated": "torus3d", "nbodies-ring": "nbodies"}

_PATTERN = "workload.pattern"
_ROUTING = "network.routing"
_SWITCHING = "network.switching"
_SEGMENT = "network.segment_size"
_ARBITER = "network.arbiter"
_TUNING = "network.tuning_time"
_TIME = "completion_time_s"
_CONTENTION = "contended_flow_share"
_WORST_LOSS = "max_insertion_loss_db"
_MEAN_LOSS = "mean_insertion_loss_db"
_ENERGY = "switching_energy_per_bit_j"
_RELATIVE = "Relative time"

_BOTH = ["circuit", "tdm"]
_PAPER_SEGMENT = "100KB"
_ARBITERS = [
    {"label": "round-robin", _ARBITER: "round-robin"},
    {"label": "oldest", _ARBITER: "oldest"},
    {"label": "matching", _ARBITER: "matching"},
    {"label": "random, looping", _ROUTING: "looping"},
    {"label": "matching, looping", _ARBITER: "matching", _ROUTING: "looping"},
]
_TUNED = [
    {"label": "circuit", _SWITCHING: "circuit"},
    *({"label": f"tdm, {size}", _SEGMENT: size} for size in ["10KB", "100KB", "500KB"]),
]
# The tuning times that leave each of those something of its slot.
_TUNING_TIMES = ["0ns", "3ns", "30ns", "100ns", "300ns", "1us", "3us"]
_LONGEST_TUNING = {"tdm, 10KB": "100ns", "tdm, 100KB": "1us"}


def _tuning_points(times: list[str]) -> list[dict[str, str]]:
    return [
        point | {_TUNING: time}
        for point in _TUNED
        for time in times
        if _TUNING_TIMES.index(time)
        <= _TUNING_TIMES.index(_LONGEST_TUNING.get(point["label"], _TUNING_TIMES[-1]))
    ]


def sweeps(options: Options) -> dict[str, SweepSpec]:
    quick = options.quick

    def spec(vary: dict[str, list[str]], **more: Any) -> SweepSpec:
        seeds = options.seeds or (3 if quick else 100)
        return SweepSpec(example("benes"), vary, seeds=seeds, fixed=SUMMARY_ONLY, **more)

    routings = ["m_b", "rnd"] if quick else ["m_x", "m_b", "m_xb", "m_bx", "rnd"]
    sizes = [10] if quick else [10, 20, 40, 50, 200, 500]
    return {
        "routing": spec({_PATTERN: _WORKLOADS, _SWITCHING: _BOTH, _ROUTING: routings}),
        "readings": spec({_PATTERN: list(_OTHER_READINGS), _SWITCHING: _BOTH}),
        "segments": spec({_PATTERN: _WORKLOADS, _SEGMENT: [f"{size}KB" for size in sizes]}),
        "arbiters": spec({_PATTERN: _WORKLOADS}, points=_ARBITERS),
        "tuning": spec({}, points=_tuning_points(_TUNING_TIMES[::2] if quick else _TUNING_TIMES)),
        "fabric": SweepSpec(example("benes"), {_PATTERN: ["bisection"]}),
    }


def _span(values: pd.Series[float] | Range, digits: int = 1) -> str:
    low, high = (f"{round(end, digits) + 0.0:.{digits}f}" for end in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"


def _by_workload(columns: dict[str, Any], workloads: list[str] = _WORKLOADS) -> pd.DataFrame:
    """A table whose columns are given as mappings from workloads."""
    import pandas as pd

    table = pd.DataFrame({name: pd.Series(cells) for name, cells in columns.items()})
    return table.reindex(workloads).fillna("not given").rename_axis("Workload")


def _spans(means: pd.Series[float], digits: int = 1) -> pd.Series[Any]:
    """Each workload's range over the routings."""
    return means.groupby(_PATTERN).agg(_span, digits=digits)


def _means(runs: pd.DataFrame, metric: str, switching: str) -> pd.Series[float]:
    return runs[runs[_SWITCHING] == switching].groupby([_PATTERN, _ROUTING])[metric].mean()


def _relative(runs: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """The runs with their time over the baseline's mean time for their workload."""
    unit = runs[_PATTERN].map(baseline.groupby(_PATTERN)[_TIME].mean())
    return runs.assign(**{_RELATIVE: runs[_TIME] / unit})


def _bars(runs: pd.DataFrame, metric: str, by: str, caption: str, name: str) -> plots.Plot:
    from photonic_plots.style import axes, styled

    figure, ax = styled(axes)(None, (8, 3.4))
    plots.sweep_bars(runs, _PATTERN, metric, by=by, ax=ax)
    return plots.Plot(figure, caption, name)


def _paired_bars(runs: pd.DataFrame, metric: str, caption: str, name: str) -> plots.Plot:
    """Circuits above TDM, on one scale."""
    from matplotlib.figure import Figure

    from photonic_plots.style import styled

    figure = Figure(figsize=(8, 5.4), layout="constrained")
    panels = styled(figure.subplots)(2)
    for switching, ax in zip(_BOTH, panels, strict=True):
        plots.sweep_bars(runs, _PATTERN, metric, by=_ROUTING, where={_SWITCHING: switching}, ax=ax)
        ax.set_title(switching, loc="right", size=9)
    top = max(ax.get_ylim()[1] for ax in panels)
    for ax in panels:
        ax.set_ylim(0, top)
    return plots.Plot(figure, caption, name)


def _contention(runs: pd.DataFrame) -> plots.Section:
    table = {
        "Paper (%)": _PAPER_CONTENTION,
        "Ours (%)": _spans(100 * _means(runs, _CONTENTION, "circuit")),
        "Output contention (%)": _spans(100 * _means(runs, f"output_{_CONTENTION}", "circuit")),
    }
    return plots.Section(
        "Benes: fabric contention (figure 5)",
        "The share of flows that were ever refused while both their ports were free, with "
        "circuits. Ranges span the routings. Where an input has many flows, the paper's random "
        "arbiter gives more contention here than the paper reports.",
        _by_workload(table),
        _bars(
            runs[runs[_SWITCHING] == "circuit"],
            _CONTENTION,
            _ROUTING,
            "Flows that meet fabric contention.",
            "contention",
        ),
    )


def _times(runs: pd.DataFrame, baseline: pd.DataFrame) -> plots.Section:
    circuit, tdm = (1e6 * _means(runs, _TIME, switching) for switching in _BOTH)
    paper = {s: {name: _span(us[s]) for name, us in PAPER_TIMES_US.items()} for s in _BOTH}
    table = {
        "Circuit, paper (µs)": paper["circuit"],
        "Circuit, ours (µs)": _spans(circuit),
        "TDM, paper (µs)": paper["tdm"],
        "TDM, ours (µs)": _spans(tdm),
        "Saving, paper (%)": _PAPER_SAVING,
        "Saving, ours (%)": _spans(100 * (1 - tdm / circuit)),
    }
    caption = "Communication time over that of circuits with rnd. Segments are 100 KB."
    return plots.Section(
        "Benes: communication time (figure 6)",
        _by_workload(table),
        _paired_bars(_relative(runs, baseline), _RELATIVE, caption, "time"),
    )


def _readings(runs: pd.DataFrame) -> plots.Section:
    means = 1e6 * runs.groupby([_SWITCHING, _PATTERN])[_TIME].mean()
    table = {}
    for switching, title in zip(_BOTH, ["Circuit", "TDM"], strict=True):
        table[f"{title}, paper (µs)"] = {
            other: _span(PAPER_TIMES_US[name][switching]) for other, name in _OTHER_READINGS.items()
        }
        table[f"{title}, ours (µs)"] = means.loc[switching].map("{:.1f}".format)
    return plots.Section(
        "Benes: the other readings of two workloads",
        "torus3d and nbodies were chosen to fit the paper's times, not its words, so their "
        "agreement above is no independent check. Its table 2 gives torus3d 1000 flows where one "
        "exchange has 96, and its text has nbodies send to the next rank in every step. These are "
        "the workloads as worded, with m_b.",
        _by_workload(table, list(_OTHER_READINGS)),
    )


def _segments(runs: pd.DataFrame, baseline: pd.DataFrame) -> plots.Section:
    runs = _relative(runs, baseline)
    means = runs.pivot_table(_RELATIVE, _PATTERN, _SEGMENT)
    sizes = sorted(means.columns, key=lambda size: int(size.removesuffix("KB")))
    table = {size: means[size].map("{:.3f}".format) for size in sizes}
    gain = 100 * (1 - means["10KB"] / means[_PAPER_SEGMENT])
    figure = plots.sweep_lines(runs, _SEGMENT, _RELATIVE, by=_PATTERN)
    figure.axes[0].set_ylim(0.95 * means.min().min(), 1.05 * means.max().max())
    return plots.Section(
        "Benes: segment size (figure 7)",
        "TDM with m_b, over the time of circuits with rnd. The paper finds that 10 KB gains at "
        "most 3% over 100 KB.",
        _by_workload(table | {"Gain of 10 over 100 KB (%)": gain.map("{:.1f}".format)}),
        plots.Plot(figure, "Communication time against segment size.", "segment-size"),
    )


def _loss(runs: pd.DataFrame) -> plots.Section:
    circuit, tdm = (_means(runs, _WORST_LOSS, switching) for switching in _BOTH)
    mean_rise = _means(runs, _MEAN_LOSS, "tdm") - _means(runs, _MEAN_LOSS, "circuit")
    table = {
        "Worst, circuit (dB)": _spans(circuit),
        "Worst, TDM (dB)": _spans(tdm),
        "Rise of the worst (dB)": _spans(tdm - circuit),
        "Rise of the mean (dB)": _spans(mean_rise, 2),
    }
    return plots.Section(
        "Benes: worst-case insertion loss (figure 8)",
        "The paper finds that TDM raises the worst loss by 0.5 to 1 dB where it saves time, and "
        "moves the mean by at most 0.1 dB. It prints no loss per device, so ours are assumed.",
        _by_workload(table),
        _paired_bars(runs, _WORST_LOSS, "The worst path of a run.", "loss"),
    )


def _energy(runs: pd.DataFrame) -> plots.Section:
    circuit, tdm = (1e15 * _means(runs, _ENERGY, switching) for switching in _BOTH)
    table = {
        "Circuit (fJ/bit)": _spans(circuit, 0),
        "TDM (fJ/bit)": _spans(tdm, 0),
        "Change with TDM (%)": _spans(100 * (tdm / circuit - 1)),
    }
    return plots.Section(
        "Benes: switching energy (figure 9)",
        "The paper finds 1 to 4% less with TDM where it saves time, which it calls not "
        "significant. It prints no power per device, so ours are assumed.",
        _by_workload(table),
        _paired_bars(runs, _ENERGY, "The tuning of the MZIs in use, per bit.", "energy"),
    )


def _arbiters(runs: pd.DataFrame, baseline: pd.DataFrame) -> list[plots.Section]:
    def table(metric: str, factor: float = 1) -> pd.DataFrame:
        means = factor * runs.pivot_table(metric, _PATTERN, "label", sort=False)
        return _by_workload({str(label): means[label].map("{:.1f}".format) for label in means})

    relative = _relative(runs, baseline).rename(columns={"label": "Arbiter"})
    caption = "Communication time over that of the paper's random arbiter."
    return [
        plots.Section(
            "Benes: arbiters, time in µs",
            "TDM with 100 KB segments, and m_b unless looping is named. On torus3d the ports "
            "allow 93.75 µs, and the paper's TDM takes 130.",
            table(_TIME, 1e6),
            _bars(relative, _RELATIVE, "Arbiter", caption, "arbiter-time"),
        ),
        plots.Section("Benes: arbiters, worst loss in dB", table(_WORST_LOSS)),
        plots.Section("Benes: arbiters, mean loss in dB", table(_MEAN_LOSS)),
    ]


def _tuning(runs: pd.DataFrame) -> plots.Section:
    means = 1e6 * runs.pivot_table(_TIME, _TUNING, "label", sort=False)
    table = means.map(lambda us: f"{us:.1f}", na_action="ignore").fillna("no slot left")
    figure = plots.sweep_bars(runs.rename(columns={"label": "Mode"}), _TUNING, _TIME, by="Mode")
    return plots.Section(
        "Benes: tuning time, allreduce in µs",
        "Tuning takes its time out of every slot, and delays every circuit. Even 3 ns costs a "
        "1000 KB flow a further slot, since it no longer divides evenly.",
        table.rename_axis(index="Tuning time", columns=None),
        plots.Plot(figure, "Communication time against tuning time.", "tuning-time"),
    )


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    import pandas as pd

    runs = results["routing"].results
    random_circuits = runs[(runs[_SWITCHING] == "circuit") & (runs[_ROUTING] == "rnd")]
    default = runs[(runs[_SWITCHING] == "tdm") & (runs[_ROUTING] == "m_b")]
    segments = [default.assign(**{_SEGMENT: _PAPER_SEGMENT}), results["segments"].results]
    arbiters = [default.assign(label="random"), results["arbiters"].results]
    fabric = plots.benes_fabric(next(results["fabric"].runs()))
    return [
        plots.Section("Benes: the fabric", plots.Plot(fabric, "A slot of bisection.", "fabric")),
        _contention(runs),
        _times(runs, random_circuits),
        _readings(results["readings"].results),
        _segments(pd.concat(segments, ignore_index=True), random_circuits),
        _loss(runs),
        _energy(runs),
        *_arbiters(pd.concat(arbiters, ignore_index=True), default),
        _tuning(results["tuning"].results),
    ]

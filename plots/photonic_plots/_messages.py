"""Slowdown by message size, and the tails of message times: as tables and as figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from photonic_plots.distributions import counted_messages, curves_of_messages, sample_positions
from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.results import Run
from photonic_plots.style import (
    MARKERS,
    Runs,
    add_legend,
    axes,
    label_axis,
    line_style,
    literal,
    runs_with,
    styled,
)
from photonic_plots.units import Quantity, choose

_PERCENTILES = {"p50": 0.5, "p99": 0.99, "p999": 0.999}
_NAMES = {"time_s": Quantity("Message time", "s"), "slowdown": Quantity("Slowdown")}
_FEWEST_IN_A_BIN = 20


def _values(messages: pd.DataFrame, column: str) -> "pd.Series[float]":
    return messages[column].dropna() if column in messages else pd.Series(dtype=float)


def _statistics(values: "pd.Series[float]", name: str, suffix: str = "") -> dict[str, float]:
    """Each percentile is a value that occurred, as in the summary."""
    found = {"mean": values.mean()}
    shares = list(_PERCENTILES.values())
    found |= zip(_PERCENTILES, np.quantile(values, shares, method="inverted_cdf"), strict=True)
    found["max"] = values.max()
    return {"messages": len(values)} | {f"{name}_{k}{suffix}": v for k, v in found.items()}


def _size_edges(sizes: "pd.Series[float]", bins: int | Sequence[float]) -> list[float]:
    """The largest size of each bin."""
    if not isinstance(bins, int):
        return sorted({*bins, np.inf})
    if bins < 1:
        raise ResultsError(f"bins: {bins} is below the least, 1")
    if sizes.nunique() <= bins:
        return sorted(sizes.unique())
    count = max(1, min(bins, len(sizes) // _FEWEST_IN_A_BIN))
    shares = np.arange(1, count + 1) / count
    return list(np.unique(np.quantile(sizes, shares, method="inverted_cdf")))


def slowdown_table(
    runs: Runs, *, bins: int | Sequence[float] = 12, warm_up: float | None = None
) -> pd.DataFrame:
    """Slowdown, a message's time over the least that its links allow, for bins of sizes.

    `bins` is the most bins, which then hold equally many messages, or the largest size of each.
    Several runs share their bins, and a column `run` tells them apart.
    """
    counted = {}
    for label, run in runs_with(runs, "messages").items():
        messages = counted_messages(run, warm_up)
        counted[label] = messages.loc[_values(messages, "slowdown").index]
    sizes = pd.concat([messages["bytes"] for messages in counted.values()])
    if sizes.empty:
        raise NothingToPlotError("messages.csv has no slowdown of a message between two hosts")
    edges = _size_edges(sizes, bins)
    rows = [
        {
            "run": label,
            "smallest_bytes": group["bytes"].min(),
            "largest_bytes": group["bytes"].max(),
        }
        | {"median_bytes": group["bytes"].median()}
        | _statistics(group["slowdown"], "slowdown")
        for label, messages in counted.items()
        for _, group in messages.groupby(np.searchsorted(edges, messages["bytes"]))
    ]
    return pd.DataFrame(rows).drop(columns=["run"] if isinstance(runs, Run) else [])


@styled
def slowdown(
    runs: Runs,
    *,
    statistics: str | Sequence[str] = ("p50", "p99"),
    bins: int | Sequence[float] = 12,
    warm_up: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Slowdown against message size. The statistics are among mean, p50, p99, p999 and max."""
    names = [statistics] if isinstance(statistics, str) else list(statistics)
    for name in names:
        choose("statistics", name, ["mean", *_PERCENTILES, "max"])
    table = slowdown_table(
        {"": runs} if isinstance(runs, Run) else runs, bins=bins, warm_up=warm_up
    )
    figure, ax = axes(ax)
    for number, (label, rows) in enumerate(table.groupby("run", sort=False)):
        for index, name in enumerate(names):
            words = [str(label), {"p50": "median", "p999": "p99.9"}.get(name, name)]
            ax.plot(
                rows["median_bytes"].clip(lower=1),
                rows[f"slowdown_{name}"],
                color=line_style(index if isinstance(runs, Run) else number)["color"],
                linestyle=line_style(index)["linestyle"],
                marker=MARKERS[number % len(MARKERS)],
                label=literal(", ".join(filter(None, words))),
            )
    sizes, top = table["median_bytes"].clip(lower=1), max(ax.dataLim.y1, 1.5)
    ax.set(xscale="log", xlim=(sizes.min() / 1.6, sizes.max() * 1.6))
    ax.set(yscale="log", ylim=(min(1, ax.dataLim.y0) / top**0.04, top**1.06))
    label_axis(ax.xaxis, Quantity("Message size", "B"))
    label_axis(ax.yaxis, _NAMES["slowdown"])
    add_legend(ax)
    return figure


def _samples(
    runs: Runs, column: str, by: str | None, warm_up: float | None
) -> dict[str, "pd.Series[float]"]:
    choose("column", column, list(_NAMES))
    curves = curves_of_messages(runs, by, warm_up)
    samples = {label: found for label, rows in curves if len(found := _values(rows, column))}
    if not samples:
        raise NothingToPlotError(f"messages.csv has no {column}")
    return samples


def tails_table(
    runs: Runs, column: str = "time_s", *, by: str | None = None, warm_up: float | None = None
) -> pd.DataFrame:
    """The mean, median, p99, p99.9 and maximum of `time_s` or `slowdown`, for each curve."""
    name = ("message_time", "_s") if column == "time_s" else (column,)
    samples = _samples(runs, column, by, warm_up).items()
    return pd.DataFrame([{"of": label or "all"} | _statistics(v, *name) for label, v in samples])


@styled
def message_tails(
    runs: Runs,
    column: str = "time_s",
    *,
    by: str | None = None,
    warm_up: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The share of messages with at least a `time_s` or `slowdown`, on logarithmic axes.

    p99 and p99.9 are marked where there are enough messages. The curves are `message_times`'s.
    """
    samples = _samples(runs, column, by, warm_up)
    everything = pd.concat(samples.values())
    if not (everything > 0).any():
        raise NothingToPlotError("no message took any time")
    least, most = everything[everything > 0].min() / 1.2, everything.max() * 1.2
    figure, ax = axes(ax)
    marks = {}
    for index, (label, values) in enumerate(samples.items()):
        ordered = np.maximum(np.sort(values), least)
        positions = sample_positions(len(ordered))
        style = line_style(index)
        shares = 1 - positions / len(ordered)
        ax.plot(ordered[positions], shares, drawstyle="steps-pre", label=literal(label), **style)
        for name, share, marker in (("p99", 0.01, "o"), ("p99.9", 0.001, "D")):
            if len(ordered) * share >= 1:
                value = np.quantile(ordered, 1 - share, method="inverted_cdf")
                ax.plot(value, share, marker, color=style["color"])
                marks[name] = Line2D([], [], marker=marker, color="black", ls="", label=name)
    lowest = min(0.09, 0.7 / max(map(len, samples.values())))
    ax.set(xscale="log", xlim=(least, most), yscale="log", ylim=(lowest, 1.3))
    label_axis(ax.xaxis, _NAMES[column])
    label_axis(ax.yaxis, Quantity("Messages at least this slow", "%"))
    ax.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: f"{np.format_float_positional(round(100 * y, 9), trim='-')}%")
    )
    add_legend(ax, handles=[*ax.get_legend_handles_labels()[0], *marks.values()])
    return figure

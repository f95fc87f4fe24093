"""Figures of how message times and link loads are distributed."""

import numpy as np
import numpy.typing as npt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from photonic_plots.errors import NothingToPlotError
from photonic_plots.intervals import require_column
from photonic_plots.results import Run
from photonic_plots.style import (
    PALETTE,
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

_STEPS = 1000
_HALF_A_TICK = 0.5e-12
"""Allows for the rounding of times in seconds."""


def sample_positions(count: int) -> npt.NDArray[np.int64]:
    """Positions in a sorted sample that trace its curve: evenly spread, and dense at both ends."""
    tail = np.geomspace(1, count, _STEPS // 5)
    positions = np.concatenate([np.linspace(0, count - 1, _STEPS), tail - 1, count - tail])
    return np.unique(np.rint(positions).astype(np.int64))


def end_of_warm_up(run: Run, warm_up: float | None) -> float:
    """When a warm-up of this length ends, or else the run's own. Both begin at the first start."""
    first_start = float(run.summary.get("first_start_s") or 0)
    return max(run.warm_up, first_start) if warm_up is None else first_start + warm_up


def counted_messages(run: Run, warm_up: float | None) -> pd.DataFrame:
    """The messages that were sent after a warm-up."""
    return run.messages[run.messages["start_s"] >= end_of_warm_up(run, warm_up) - _HALF_A_TICK]


def curves_of_messages(
    runs: Runs, by: str | None, warm_up: float | None
) -> list[tuple[str, pd.DataFrame]]:
    """The messages of each run, or those of a single run split by a column."""
    labelled = runs_with(runs, "messages")
    if not isinstance(runs, Run):
        return [(label, counted_messages(run, warm_up)) for label, run in labelled.items()]
    run, messages = runs, counted_messages(runs, warm_up)
    if by is None:
        few = (key for key in ("job", "kind") if 1 < messages[key].nunique() <= len(PALETTE))
        by = next(few, None)
    if by is None:
        return [("", messages)]
    require_column(messages, by)
    names = run.job_names if by == "job" else {}
    return [(names.get(key, str(key)), rows) for key, rows in messages.groupby(by)]


@styled
def message_times(
    runs: Runs, *, by: str | None = None, warm_up: float | None = None, ax: Axes | None = None
) -> Figure:
    """The cumulative distribution of the times that delivered messages took.

    Several runs get a curve each. One run is split by a column of its messages: by default by job
    if it has several, else by kind. Messages sent before `warm_up` seconds are left out.
    """
    curves = curves_of_messages(runs, by, warm_up)
    if all(messages.empty for _, messages in curves):
        raise NothingToPlotError("no message was sent after the warm-up")
    figure, ax = axes(ax)
    times = pd.concat([messages["time_s"] for _, messages in curves])
    shortest, longest = times[times > 0].min(), times.max()
    if longest > 20 * shortest:
        ax.set(xscale="log", xlim=(shortest / 1.5, longest * 1.5))
    else:
        ax.set_xlim(0, longest * 1.05 or 1)
    for index, (label, messages) in enumerate(curves):
        if messages.empty:
            continue
        # A message to oneself can take no time, which a logarithmic axis shows at its left edge.
        ordered = np.maximum(np.sort(messages["time_s"]), ax.get_xlim()[0])
        positions = sample_positions(len(ordered))
        ax.plot(
            np.append(ordered[0], ordered[positions]),
            np.append(0, (positions + 1) / len(ordered)),
            drawstyle="steps-post",
            label=literal(label),
            **line_style(index),
        )
    ax.set_ylim(0, 1.02)
    label_axis(ax.xaxis, Quantity("Message time", "s"))
    label_axis(ax.yaxis, Quantity("Messages at least this fast", "%"))
    add_legend(ax)
    return figure


@styled
def link_utilization(runs: Runs, *, layer: str | None = None, ax: Axes | None = None) -> Figure:
    """The links' utilisation over the whole run, busiest first.

    One run gets a curve per layer; several get a curve each, of all links or of one layer's.
    """
    tables = {label: run.links for label, run in runs_with(runs, "links").items()}
    if layer is not None:
        choose("layer", layer, sorted({name for t in tables.values() for name in t["layer"]}))
        tables = {label: table[table["layer"] == layer] for label, table in tables.items()}
    if isinstance(runs, Run):
        tables = {str(name): rows for name, rows in tables[""].groupby("layer", sort=False)}
    figure, ax = axes(ax)
    for index, (label, links) in enumerate(tables.items()):
        if links.empty:
            continue
        ordered = np.sort(links["utilization"].fillna(0))[::-1]
        positions = sample_positions(len(ordered))
        ax.plot(
            np.append(positions / len(ordered), 1),
            np.append(ordered[positions], ordered[-1]),
            drawstyle="steps-post",
            label=literal(label),
            **line_style(index),
        )
    top = ax.dataLim.y1 * 1.05 or 1
    ax.set(xlim=(0, 1), ylim=(-0.01 * top, top))
    label_axis(ax.xaxis, Quantity(f"{layer or 'Simplex'} links, busiest first", "%"))
    label_axis(ax.yaxis, Quantity("Utilisation", "%"))
    add_legend(ax)
    return figure

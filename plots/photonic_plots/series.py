"""Figures of a run over time, with its outages shaded."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from photonic_plots._arrivals import as_arrived
from photonic_plots.errors import NothingToPlotError
from photonic_plots.results import Run
from photonic_plots.style import (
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

_MOST_OUTLINED_OUTAGES = 60
_MOST_POINTS = 4000
_FEWEST_BINS = 30


def _failures(run: Run) -> pd.DataFrame:
    """When each failure began and ended."""
    events = run.events[run.events["event"].isin(["down", "up"])]
    events = events.assign(turn=events.groupby(["event", "detail"]).cumcount())
    down, up = (events[events["event"] == name] for name in ("down", "up"))
    spans = down.merge(up, on=["detail", "turn"], how="left")
    return pd.DataFrame({"start_s": spans["time_s_x"], "end_s": spans["time_s_y"]})


def _shade(ax: Axes, tables: list[pd.DataFrame], end: float, label: str, color: str) -> None:
    spans = pd.concat([table[["start_s", "end_s"]] for table in tables])
    spans = spans.fillna({"end_s": end}).drop_duplicates()
    if spans.empty:
        return
    shade = PolyCollection(
        [[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b in spans.itertuples(index=False)],
        transform=ax.get_xaxis_transform(),
        color=color,
        # The outline keeps an outage visible that is narrower than a pixel.
        linewidth=0.8 if len(spans) <= _MOST_OUTLINED_OUTAGES else 0,
        rasterized=len(spans) > _MOST_POINTS,
        zorder=0.6,
        label=label,
    )
    ax.add_collection(shade, autolim=False)


def finish(
    ax: Axes, runs: Iterable[Run], quantity: Quantity, title: str | None = None, shaded: bool = True
) -> None:
    """Gives a figure over the whole time of some runs its limits, labels, shades and legend."""
    runs = list(runs)
    end = max(run.summary.get("end_time_s") or 0 for run in runs) or ax.dataLim.x1
    if shaded:
        _shade(ax, [_failures(run) for run in runs], end, "failure", "#fdeee6")
        _shade(ax, [run.reconfigurations for run in runs], end, "outage", "#dcdcdc")
    ax.set_xlim(0, end * 1.01 or None)
    top = ax.dataLim.y1 * 1.05 or 1
    ax.set_ylim(-0.01 * top, top)
    label_axis(ax.xaxis, Quantity("Time", "s"))
    label_axis(ax.yaxis, quantity)
    add_legend(ax, title)


def _is_comb(carried: npt.NDArray[Any]) -> bool:
    """Whether the bins are finer than the lumps in which bytes arrive, which inflates the peaks."""
    busy = carried > 0
    starts_and_stops = int(np.count_nonzero(np.diff(busy)))
    # Many lumps, or a few that mostly stand alone.
    most = min(len(carried) / 5, int(busy.sum()))
    return len(carried) > _FEWEST_BINS and starts_and_stops > most


def _draw_rate(
    ax: Axes, run: Run, bins: pd.DataFrame, label: str, index: int, most: int, payload: bool = False
) -> None:
    """Draw bytes per bin as a rate. A bin without a row carried nothing."""
    if bins.empty:
        return
    width = float(bins["width_s"].iloc[0])
    numbers = np.rint(bins["time_s"].to_numpy() / width).astype(int)
    merged = numbers.max() // most + 1
    if _is_comb(np.bincount(numbers // merged, weights=bins["bytes"])):
        # With reconfigurations the gaps may well be outages, which are what the figure is for.
        merged = numbers.max() // _FEWEST_BINS + 1 if run.reconfigurations.empty else merged
    carried = np.bincount(numbers // merged, weights=bins["bytes"])
    edges = np.arange(len(carried) + 1) * width * merged
    # The run ends within its last bin. A sliver of a bin says little, so it joins the one before.
    end = run.summary.get("end_time_s") or edges[-1]
    while len(carried) > 1 and end - edges[-2] < width * merged / 2:
        carried, edges = np.append(carried[:-2], carried[-2:].sum()), np.delete(edges, -2)
    edges[-1] = min(end, edges[-1])
    rates = (
        8 * (as_arrived(run, edges, carried.astype(float)) if payload else carried) / np.diff(edges)
    )
    ax.plot(
        edges,
        np.append(rates, rates[-1]),
        drawstyle="steps-post",
        linewidth=1.1,
        label=literal(label),
        **line_style(index),
    )


@styled
def goodput(runs: Runs, *, bins: int = 250, ax: Axes | None = None) -> Figure:
    """Payload delivered over time, for a run or several, in at most so many bins."""
    labelled = runs_with(runs, "goodput")
    figure, ax = axes(ax)
    for index, (label, run) in enumerate(labelled.items()):
        _draw_rate(ax, run, run.goodput, label, index, bins, payload=True)
    finish(ax, labelled.values(), Quantity("Goodput", "b/s"))
    return figure


@styled
def link_throughput(run: Run, *, bins: int = 120, ax: Axes | None = None) -> Figure:
    """What all the links of each layer carried together, over time."""
    runs_with(run, "throughput")
    figure, ax = axes(ax)
    for index, (layer, rows) in enumerate(run.throughput.groupby("layer", sort=False)):
        _draw_rate(ax, run, rows, str(layer), index, bins)
    finish(ax, [run], Quantity("Throughput of the layer", "b/s"))
    return figure


@styled
def layer_throughput(runs: Runs, layer: str, *, bins: int = 120, ax: Axes | None = None) -> Figure:
    """What one layer of links carried over time, for a run or several."""
    labelled = runs_with(runs, "throughput")
    layers = {name for run in labelled.values() for name in run.throughput["layer"].unique()}
    choose("layer", layer, sorted(layers))
    figure, ax = axes(ax)
    for index, (label, run) in enumerate(labelled.items()):
        _draw_rate(ax, run, run.throughput[run.throughput["layer"] == layer], label, index, bins)
    finish(ax, labelled.values(), Quantity(f"Throughput of {layer} links", "b/s"))
    return figure


def thin(samples: pd.DataFrame, column: str) -> pd.DataFrame:
    """Keep the first, last, lowest and highest sample of each slice of time: what ink can show."""
    if len(samples) <= _MOST_POINTS:
        return samples
    slices = samples[column].groupby(pd.cut(samples["time_s"], _MOST_POINTS // 4, labels=False))
    kept = [slices.idxmin(), slices.idxmax(), slices.head(1).index, slices.tail(1).index]
    return samples.loc[np.unique(np.concatenate([each.to_numpy() for each in kept]))]


def _draw_tcp(run: Run, column: str, quantity: Quantity, most: int, ax: Axes | None) -> Figure:
    samples = run.tcp[run.tcp[column] > 0]
    if samples.empty:
        raise NothingToPlotError(f"{run.folder}: tcp.csv has no {column}; set record.tcp = true")
    figure, ax = axes(ax)
    pairs = samples.groupby(["src_host", "dst_host"])
    busiest = sorted(pairs.size().nlargest(most).index)
    for index, pair in enumerate(busiest):
        rows = thin(pairs.get_group(pair), column)
        ax.plot(
            rows["time_s"],
            rows[column],
            drawstyle="steps-post",
            linewidth=1.1,
            label=f"{pair[0]} → {pair[1]}",
            **line_style(index),
        )
    title = "Hosts" if pairs.ngroups <= most else f"Hosts: {most} of {pairs.ngroups:,} connections"
    finish(ax, [run], quantity, title)
    return figure


@styled
def tcp_window(run: Run, *, connections: int = 4, ax: Axes | None = None) -> Figure:
    """The congestion windows of the connections with the most samples."""
    return _draw_tcp(run, "cwnd_bytes", Quantity("Congestion window", "B"), connections, ax)


@styled
def tcp_rtt(run: Run, *, connections: int = 4, ax: Axes | None = None) -> Figure:
    """The round-trip times of the connections with the most samples."""
    return _draw_tcp(run, "rtt_s", Quantity("Round-trip time", "s"), connections, ax)

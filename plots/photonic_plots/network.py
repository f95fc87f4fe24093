"""The drawing of a network: rows for a tree, a ring where the switches join each other."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from photonic_plots.errors import NothingToPlotError
from photonic_plots.results import Run
from photonic_plots.style import (
    MARKERS,
    PALETTE,
    add_colorbar,
    add_legend,
    axes,
    literal,
    runs_with,
    styled,
)
from photonic_plots.units import Quantity

_MOST_VECTOR_MARKS = 1500
_MOST_NAMED_GROUPS = 24
_MOST_NAMED_SWITCHES = 24
_GROUP_GAP = 0.18
_GREY = "#a0a0a0"
_KINDS = {
    "tor": "ToR",
    "agg": "aggregation",
    "awgr": "AWGR",
    "buffered-awgr": "buffered AWGR",
    "benes": "Benes switch",
}
_LOAD_COLORS = ScalarMappable(Normalize(0, 1), "plasma_r")

Points = npt.NDArray[np.float64]


def _spread(nodes: pd.DataFrame, groups: int) -> "pd.Series[float]":
    """Places from 0 to 1 for the nodes of one level, with gaps between groups."""
    if groups < 2 or nodes["group"].min() < 0 or nodes["group"].nunique() < groups:
        return (nodes["node"].rank() - 0.5) / len(nodes)
    members = nodes.groupby("group")["node"]
    within = (members.rank() - 0.5) / members.transform("size")
    return (nodes["group"] + _GROUP_GAP / 2 + within * (1 - _GROUP_GAP)) / groups


def _on_circle(turns: npt.ArrayLike, radius: npt.ArrayLike) -> Points:
    angle = 2 * np.pi * np.asarray(turns)
    return np.column_stack([np.sin(angle) * radius, np.cos(angle) * radius])


def _draw_links(
    ax: Axes,
    links: pd.DataFrame,
    points: Points,
    levels: npt.NDArray[np.intp],
    ring: bool,
    **style: Any,
) -> None:
    """Draw a curve for each pair of nodes that has links, heavier for parallel ones."""
    ends = links[["src", "dst"]].to_numpy(np.int64)
    directed, counts = np.unique(ends, axis=0, return_counts=True)
    parallel = pd.Series(counts).groupby([directed.min(axis=1), directed.max(axis=1)]).max()
    pairs = np.array(parallel.index.to_list())
    first, last = points[pairs[:, 0]], points[pairs[:, 1]]
    middle = (first + last) / 2
    level = levels[pairs[:, 0]] == levels[pairs[:, 1]]
    length = np.linalg.norm(first - last, axis=1)[level]
    if ring:
        middle[level] *= np.clip(1 - 0.75 * length, 0.15, 1)[:, None]
    else:
        middle[level, 1] += 0.15 + 0.6 * length
    codes = [Path.MOVETO, Path.CURVE3, Path.CURVE3]
    faint = np.clip(12 / np.sqrt(len(pairs)), 0.08, 1)
    # Thousands of lines add up to a solid area whatever their opacity, so grey ones get paler.
    color = "#cccccc" if style["color"] == _GREY and len(pairs) > _MOST_VECTOR_MARKS else None
    colors, alpha = color or style["color"], faint
    if "load" in links:
        loads = links["load"].groupby([ends.min(axis=1), ends.max(axis=1)]).max().to_numpy()
        colors, alpha = _LOAD_COLORS.to_rgba(loads), np.maximum(faint, loads.clip(0, 1))
        colors[loads == 0] = to_rgba("#d0d0d0")
    curves = PathCollection(
        [Path(curve, codes) for curve in np.stack([first, middle, last], axis=1)],
        facecolors="none",
        edgecolors=colors,
        linewidths=style["width"] * max(faint, 0.35) * np.sqrt(parallel.to_numpy()).clip(1, 3),
        alpha=alpha,
        zorder=style["zorder"],
        rasterized=len(pairs) > _MOST_VECTOR_MARKS,
        transform=ax.transData,
    )
    ax.add_collection(curves, autolim=False)


def _census(kinds: "pd.Series[str]") -> list[str]:
    counts = kinds.astype(str).value_counts(sort=False)
    return [f"{n:,} × {literal(_KINDS.get(str(kind), kind))}" for kind, n in counts.items()]


def _draw_nodes(ax: Axes, nodes: pd.DataFrame, points: Points, room: float) -> list[Line2D]:
    """Mark the nodes, so small that a level fits in `room` points. Returns a legend's entries."""
    crowds = nodes.groupby("level")["node"].transform("size")
    entries = []
    for index, (kind, rows) in enumerate(nodes.groupby("kind", sort=False)):
        style: dict[str, Any] = {
            "marker": MARKERS[index % len(MARKERS)],
            "color": PALETTE[2] if "buffered" in str(kind) else "#333333",
            "linestyle": "",
            "markeredgewidth": 0,
        }
        size = np.clip(room / crowds[rows.index].max(), 1.3, 4 if kind == "host" else 7)
        many = len(rows) > _MOST_VECTOR_MARKS
        ax.plot(*points[rows.index].T, markersize=size, rasterized=many, zorder=5, **style)
        entries.append(Line2D([], [], label=_census(rows["kind"])[0], **style))
    return entries


def _link_classes(run: Run, time: float | None) -> list[tuple[str, pd.DataFrame, str, float]]:
    """The kinds of link in the drawing: label, rows, colour and width."""
    circuits = run.circuits_at(time)
    circuits = circuits[circuits["src"] != circuits["dst"]]
    group = run.nodes["group"]
    sources, targets = circuits["src"].map(group), circuits["dst"].map(group)
    grouped, noun = (sources >= 0) & (targets >= 0), run.group_noun
    classes = [
        ("fixed link", run.links[run.links["ocs"] < 0], _GREY, 0.7),
        (f"circuit within a {noun}", circuits[grouped & (sources == targets)], PALETTE[0], 1.3),
        (f"circuit between {noun}s", circuits[grouped & (sources != targets)], PALETTE[1], 1.3),
        ("circuit", circuits[~grouped], PALETTE[1], 1.3),
    ]
    return [entry for entry in classes if not entry[1].empty]


def _loaded_links(run: Run, start: float, end: float) -> list[tuple[str, pd.DataFrame, str, float]]:
    """As `_link_classes`, with the share of its rate that each link carried between two times."""
    bins = run.link_series
    overlap = (bins["time_s"] + bins["width_s"]).clip(upper=end) - bins["time_s"].clip(lower=start)
    carried = (bins["bytes"] * overlap.clip(lower=0) / bins["width_s"]).groupby(bins["link"]).sum()
    bits = 8 * run.links["link"].map(carried).fillna(0)
    links = run.links.assign(load=(bits / run.links["rate_bps"] / (end - start)).fillna(0))
    # A link through an OCS is known by its sender, since where it leads changes.
    steered = links[links["ocs"] >= 0].groupby(["ocs", "src"], as_index=False)["load"].mean()
    circuits = run.circuits_at((start + end) / 2)[["ocs", "src", "dst"]].merge(steered)
    classes = [
        ("fixed link", links[links["ocs"] < 0], _GREY, 1.0),
        ("circuit", circuits[circuits["src"] != circuits["dst"]], _GREY, 2.4),
    ]
    return [entry for entry in classes if not entry[1].empty]


@styled
def topology(run: Run, *, time: float | None = None, ax: Axes | None = None) -> Figure:
    """The hosts, switches and links, with the optical circuits at a time or at the end."""
    runs_with(run, "nodes")
    return _draw_network(run, _link_classes(run, time), ax)[0]


@styled
def link_loads(run: Run, start: float, end: float, *, ax: Axes | None = None) -> Figure:
    """The network between two times, each line coloured by the load of its busiest link."""
    runs_with(run, "nodes")
    if run.link_series.empty or end <= start:
        raise NothingToPlotError(f"{run.folder}: no load in that time; is record.link_series set?")
    figure, ax = _draw_network(run, _loaded_links(run, start, end), ax)
    add_colorbar(ax, _LOAD_COLORS, Quantity("Utilisation", "%"))
    return figure


def _name_switches(ax: Axes, nodes: pd.DataFrame, points: Points) -> None:
    """Generated networks are told by their groups, and a user's own by its names."""
    switches = nodes[nodes["kind"] != "host"]
    if "name" in nodes and len(switches) <= _MOST_NAMED_SWITCHES and switches["group"].max() < 0:
        box = {"facecolor": "white", "linewidth": 0, "pad": 0.6, "alpha": 0.8}
        for number, name in switches[["node", "name"]].dropna().itertuples(index=False):
            place: dict[str, Any] = {"xytext": (5, 4), "textcoords": "offset points", "zorder": 6}
            ax.annotate(literal(name, 14), points[number], size=7, bbox=box, **place)


def _draw_network(
    run: Run, classes: list[tuple[str, pd.DataFrame, str, float]], ax: Axes | None
) -> tuple[Figure, Axes]:
    nodes, links = run.nodes, run.links
    levels = np.unique(nodes["level"], return_inverse=True)[1]
    top = levels.max()
    joined = links[links["src"] != links["dst"]][["src", "dst"]].to_numpy(np.int64)
    ring = bool((levels[joined] == top).all(axis=1).any())
    groups = int(nodes["group"].max()) + 1
    places = pd.concat([_spread(rows, groups) for _, rows in nodes.groupby("level")]).sort_index()
    radii = 1 + 0.16 * (top - levels)
    points = _on_circle(places, radii) if ring else np.column_stack([places, levels])

    figure, ax = axes(ax, (4.6, 4.8) if ring else (6.4, 3.2))
    handles = []
    for order, (label, rows, color, width) in enumerate(classes):
        for _, layer in rows.groupby("layer") if "layer" in rows else [("", rows)]:
            _draw_links(ax, layer, points, levels, ring, color=color, width=width, zorder=order)
        handles.append(Line2D([], [], color=color, linewidth=max(width, 1), label=label))

    markers = _draw_nodes(ax, nodes, points, 480 if ring else 220)
    if ring or nodes.groupby("level")["kind"].nunique().max() > 1:
        handles += markers
    elif [label for label, *_ in classes] == ["fixed link"]:
        handles = []
    _name_switches(ax, nodes, points)

    named = np.arange(0, groups if groups > 1 else 0, -(-max(groups, 1) // _MOST_NAMED_GROUPS))
    ax.grid(False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if ring:
        rim = radii.max() + 0.12
        for number, (x, y) in zip(named, _on_circle((named + 0.5) / groups, rim), strict=True):
            ax.text(x, y, str(number), ha="center", va="center", size=8)
        limits = (-rim - 0.08, rim + 0.08)
        ax.set(xlim=limits, ylim=limits, aspect="equal", xticks=[], yticks=[])
        ax.set_xlabel(f"Numbers are {run.group_noun}s" if len(named) else "")
    else:
        ax.set(xlim=(-0.01, 1.01), ylim=(-0.12, top + 0.15))
        rows_of = nodes.groupby("level")["kind"]
        ax.set_yticks(range(top + 1), ["\n".join(_census(kinds)) for _, kinds in rows_of])
        ax.set_xticks((named + 0.5) / max(groups, 1), map(str, named))
        ax.set_xlabel(run.group_noun.capitalize() if len(named) else "")
    add_legend(ax, handles=handles)
    return figure, ax

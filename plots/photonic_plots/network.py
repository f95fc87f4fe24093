"""The drawing of a network: rows for a tree, a ring where the switches join each other."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from photonic_plots.results import Run
from photonic_plots.style import MARKERS, PALETTE, add_legend, axes, literal, runs_with, styled

_MOST_VECTOR_MARKS = 1500
_MOST_NAMED_GROUPS = 24
_GROUP_GAP = 0.18
_GREY = "#a0a0a0"
_KINDS = {
    "tor": "ToR",
    "agg": "aggregation",
    "awgr": "AWGR",
    "buffered-awgr": "buffered AWGR",
    "benes": "Benes switch",
}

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
    curves = PathCollection(
        [Path(curve, codes) for curve in np.stack([first, middle, last], axis=1)],
        facecolors="none",
        edgecolors=color or style["color"],
        linewidths=style["width"] * max(faint, 0.35) * np.sqrt(parallel.to_numpy()).clip(1, 3),
        alpha=faint,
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
    group = run.nodes["group"]
    crossing = circuits["src"].map(group) != circuits["dst"].map(group)
    noun = run.group_noun
    fixed = run.links[run.links["ocs"] < 0]
    classes = [
        ("fixed link", fixed, _GREY, 0.7),
        (f"circuit within a {noun}", circuits[~crossing], PALETTE[0], 1.3),
        (f"circuit between {noun}s", circuits[crossing], PALETTE[1], 1.3),
    ]
    return [entry for entry in classes if not entry[1].empty]


@styled
def topology(run: Run, *, time: float | None = None, ax: Axes | None = None) -> Figure:
    """The hosts, switches and links, with the optical circuits at a time or at the end."""
    runs_with(run, "nodes")
    nodes, links = run.nodes, run.links
    levels = np.unique(nodes["level"], return_inverse=True)[1]
    top = levels.max()
    ring = bool((levels[links[["src", "dst"]].to_numpy(np.int64)] == top).all(axis=1).any())
    groups = int(nodes["group"].max()) + 1
    places = pd.concat([_spread(rows, groups) for _, rows in nodes.groupby("level")]).sort_index()
    radii = 1 + 0.16 * (top - levels)
    points = _on_circle(places, radii) if ring else np.column_stack([places, levels])

    figure, ax = axes(ax, (4.6, 4.8) if ring else (6.4, 3.2))
    handles = []
    for order, (label, rows, color, width) in enumerate(_link_classes(run, time)):
        for _, layer in rows.groupby("layer") if "layer" in rows else [("", rows)]:
            _draw_links(ax, layer, points, levels, ring, color=color, width=width, zorder=order)
        handles.append(Line2D([], [], color=color, label=label))

    markers = _draw_nodes(ax, nodes, points, 480 if ring else 220)
    if ring or nodes.groupby("level")["kind"].nunique().max() > 1:
        handles += markers
    elif len(handles) == 1 and run.circuits_at(time).empty:
        handles = []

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
    return figure

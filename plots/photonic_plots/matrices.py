"""Heat maps of who sends to whom, and of who is connected to whom."""

import numpy as np
import numpy.typing as npt
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from photonic_plots.errors import NothingToPlotError
from photonic_plots.results import Run
from photonic_plots.style import COLORMAP, add_colorbar, axes, ink_on, literal, runs_with, styled
from photonic_plots.units import Quantity, choose

_MOST_CELLS = 200
_MOST_ANNOTATED_CELLS = 16
_SIZE = (4.4, 3.6)


def _draw_matrix(
    ax: Axes,
    ends: npt.NDArray[np.int64],
    weights: npt.ArrayLike | None,
    count: int,
    block: int,
    name: str,
) -> AxesImage:
    """Sum the weights of (source, destination) rows in blocks, and leave empty cells white."""
    side = -(-count // block)
    cells = ends[:, 0] // block * side + ends[:, 1] // block
    matrix = np.bincount(cells, np.asarray(weights) if weights is not None else None, side * side)
    filled = np.ma.masked_equal(matrix.reshape(side, side), 0)
    low, high = float(filled.min()), float(filled.max())
    edge = side * block - 0.5
    image = ax.imshow(
        filled,
        cmap=colormaps[COLORMAP].reversed().with_extremes(bad="white"),
        norm=LogNorm(low, high) if high > 50 * low else Normalize(0, high),
        extent=(-0.5, edge, edge, -0.5),
        interpolation="none",
    )
    ax.grid(False)
    ax.spines[:].set_visible(True)
    ax.set(xlabel=f"Destination {name}", ylabel=f"Source {name}")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 4, 5, 10]))
    return image


def _block_size(run: Run, count: int, by: str) -> int:
    """How many hosts share a cell: whole racks where that is not too coarse."""
    block = -(-count // _MOST_CELLS)
    uplinks = run.links[run.links["src"] < count]
    if block == 1 or by != "host" or uplinks.empty:
        return block
    rack = int(uplinks.groupby("dst")["src"].nunique().max())
    return -(-block // rack) * rack if rack <= 4 * block else block


def _groups_of(run: Run, nodes: npt.ArrayLike) -> npt.NDArray[np.int64]:
    """Each node's pod or group. A host without one is in that of its switch."""
    groups = run.nodes["group"].to_numpy(np.int64, copy=True)
    for source, target in run.links[run.links["src"] < run.hosts][["src", "dst"]].to_numpy():
        if groups[source] < 0:
            groups[source] = groups[target]
    found = groups[np.asarray(nodes, dtype=np.int64)]
    if found.min() < 0:
        raise NothingToPlotError(f"{run.folder}: the network has no pods or groups")
    return found


@styled
def traffic_matrix(run: Run, *, by: str = "host", ax: Axes | None = None) -> Figure:
    """The bytes delivered between each "host", "rank" or "group" (pod) and each other.

    Above 200 rows, neighbours are summed into one cell, so that no traffic is lost between pixels.
    The ranks of several jobs are numbered on from one job to the next.
    """
    choose("by", by, ["host", "rank", "group"])
    messages = run.messages[run.messages["bytes"] > 0]
    if messages.empty:
        raise NothingToPlotError(f"{run.folder}: messages.csv is empty or was not recorded")
    ends = messages[["src", "dst"] if by == "rank" else ["src_host", "dst_host"]].to_numpy(np.int64)
    if by == "rank" and len(run.jobs) > 1:
        sizes = run.jobs.set_index("job")["ranks"]
        ends = ends + messages["job"].map(sizes.cumsum() - sizes).to_numpy(np.int64)[:, None]
    count = max(ends.max() + 1, run.hosts if by == "host" else 0)
    if by == "group":
        runs_with(run, "nodes")
        ends, count, by = _groups_of(run, ends), run.nodes["group"].max() + 1, run.group_noun
    block = _block_size(run, count, by)
    figure, ax = axes(ax, _SIZE)
    image = _draw_matrix(ax, ends, messages["bytes"], count, block, by)
    per_cell = f" per {block} × {block} {by}s" if block > 1 else ""
    add_colorbar(ax, image, Quantity(f"Traffic{per_cell}", "B"))
    return figure


@styled
def circuit_matrix(run: Run, *, time: float | None = None, ax: Axes | None = None) -> Figure:
    """How many circuits lead from each pod, group or switch to each, at a time or the end."""
    runs_with(run, "nodes")
    circuits = run.circuits_at(time)
    circuits = circuits[circuits["src"] != circuits["dst"]]
    ends, noun = circuits[["src", "dst"]].to_numpy(np.int64), run.group_noun
    if not len(ends):
        raise NothingToPlotError(f"{run.folder}: the run has no optical circuits")
    members = None
    if run.nodes["group"].max() > 0 and run.nodes["group"].to_numpy()[ends].min() >= 0:
        ends, count = _groups_of(run, ends), run.nodes["group"].max() + 1
    else:
        members = np.union1d(run.links[run.links["ocs"] >= 0]["src"], ends)
        ends, count, noun = np.searchsorted(members, ends), len(members), "switch"
    figure, ax = axes(ax, _SIZE)
    image = _draw_matrix(ax, ends, None, count, 1, noun)
    if members is not None and count <= _MOST_ANNOTATED_CELLS:
        names = [literal(name, 14) for name in run.nodes.get("name", run.nodes["node"])[members]]
        ax.set_xticks(range(count), names, rotation=35, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(count), names)
    if count <= _MOST_ANNOTATED_CELLS:
        for (row, column), number in zip(*np.unique(ends, axis=0, return_counts=True), strict=True):
            color = ink_on(image, number)
            size = 8 if count <= 8 else 6
            ax.text(column, row, str(number), ha="center", va="center", color=color, size=size)
    bar = add_colorbar(ax, image, Quantity("Circuits"))
    if not isinstance(image.norm, LogNorm):
        bar.set_major_locator(MaxNLocator(6, integer=True))
    return figure

"""The figure of what each rank did when."""

import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from photonic_plots.results import Run
from photonic_plots.style import PALETTE, add_legend, axes, label_axis, literal, runs_with, styled
from photonic_plots.units import Quantity

_COLUMNS = 1200
_MOST_ROWS = 512
_MOST_NAMED_JOBS = 12
_COLORS = {"compute": PALETTE[0], "wait": PALETTE[4], "idle": "#dddddd"}

Floats = npt.NDArray[np.float64]


def _coverage(rows: npt.NDArray[np.int64], starts: Floats, ends: Floats, height: int) -> Floats:
    """How much of each cell the spans cover, given their ends in columns."""
    width = _COLUMNS + 2
    changes = np.zeros(height * width)
    for edges, sign in ((starts, 1), (ends, -1)):
        column = edges.astype(np.int64)
        part = edges - column
        changes += sign * np.bincount(rows * width + column, 1 - part, len(changes))
        changes += sign * np.bincount(rows * width + column + 1, part, len(changes))
    return changes.reshape(height, width).cumsum(axis=1)[:, :_COLUMNS]


@styled
def rank_timeline(
    run: Run, *, start: float = 0, end: float | None = None, ax: Axes | None = None
) -> Figure:
    """Each rank's states between two times, by default over the whole run.

    Where spells are shorter than a pixel, its colour mixes theirs by their shares of the time.
    """
    runs_with(run, "timeline")
    spells = run.timeline
    end = max(end or spells["end_s"].max(), start + 1e-12)
    sizes = spells.groupby("job")["rank"].max() + 1
    if not run.jobs.empty:
        sizes = run.jobs.set_index("job")["ranks"]
    first_rows = sizes.cumsum() - sizes
    ranks = int(sizes.sum())
    per_row = -(-ranks // _MOST_ROWS)
    height = -(-ranks // per_row)
    ranks_in_row = np.bincount(np.arange(ranks) // per_row)[:, None]

    pixels = np.ones((height, _COLUMNS, 3))
    handles = []
    spare = [color for color in PALETTE if color not in _COLORS.values()]
    for index, (state, rows) in enumerate(spells.groupby("state")):
        color = _COLORS.get(str(state), spare[index % len(spare)])
        row = (rows["job"].map(first_rows) + rows["rank"]).to_numpy(np.int64) // per_row
        times = rows[["start_s", "end_s"]].fillna(end).to_numpy()
        columns = np.clip((times - start) / (end - start), 0, 1) * _COLUMNS
        share = _coverage(row, columns[:, 0], columns[:, 1], height) / ranks_in_row
        pixels -= share[..., None] * (1 - np.array(to_rgb(color)))
        handles.append(Patch(color=color, label=literal(state)))

    figure, ax = axes(ax)
    ax.imshow(
        pixels.clip(0, 1),
        extent=(start, end, height * per_row - 0.5, -0.5),
        aspect="auto",
        interpolation="none",
    )
    ax.grid(False)
    label_axis(ax.xaxis, Quantity("Time", "s"))
    ax.yaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 4, 5, 10]))
    ax.set_ylabel("Rank" if len(sizes) == 1 else "Ranks, job after job")
    if 1 < len(sizes) <= _MOST_NAMED_JOBS:
        names = [literal(run.job_names.get(job, job), 16) for job in sizes.index]
        ax.set_yticks(first_rows + sizes / 2 - 0.5, names)
        ax.hlines(first_rows[1:] - 0.5, start, end, color="black", linewidth=0.6)
    add_legend(ax, handles=handles)
    return figure

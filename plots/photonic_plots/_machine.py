"""A machine whose jobs come and go: who had which hosts when, and how full it was."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from photonic_plots.errors import NothingToPlotError
from photonic_plots.results import Run
from photonic_plots.series import finish, thin
from photonic_plots.style import axes, label_axis, line_style, literal, runs_with, styled
from photonic_plots.units import Quantity, choose

_MOST_NAMED_JOBS = 40
_MOST_VECTOR_BLOCKS = 1500
_MOST_MARKED_GROUPS = 32
_USE = {
    "busy_hosts": Quantity("Hosts in use", "%"),
    "waiting_jobs": Quantity("Jobs waiting"),
    "fragmentation": Quantity("Fragmentation"),
}


def _blocks(run: Run, end: float) -> pd.DataFrame:
    """A row for each range of consecutive hosts that a job had."""
    hosts = run.ranks[["job", "host"]].dropna().drop_duplicates().sort_values(["job", "host"])
    is_first = (hosts["host"].diff() != 1) | (hosts["job"].diff() != 0)
    ranges = hosts.groupby(is_first.cumsum()).agg(
        job=("job", "first"), low=("host", "min"), high=("host", "max")
    )
    times = run.jobs[["job", "start_s", "end_s"]].dropna(subset="start_s").fillna({"end_s": end})
    return ranges.merge(times, on="job")


@styled
def job_gantt(run: Run, *, ax: Axes | None = None) -> Figure:
    """A Gantt chart: the hosts that each job had, from its start to its end."""
    runs_with(run, "ranks")
    end = run.summary.get("end_time_s") or run.jobs["end_s"].max()
    blocks = _blocks(run, end)
    if blocks.empty:
        raise NothingToPlotError(f"{run.folder}: no job has started")
    across = blocks[["start_s", "end_s", "end_s", "start_s"]].to_numpy()
    down = blocks[["low", "low", "high", "high"]].to_numpy() + np.array([-0.5, -0.5, 0.5, 0.5])
    is_crowded = len(blocks) > _MOST_VECTOR_BLOCKS
    # The pale half of tab20 and the others of Set3, on which black names can be read.
    colors = np.vstack([colormaps["tab20"](range(1, 20, 2)), colormaps["Set3"]([0, 3, 4, 6, 9])])
    figure, ax = axes(ax, (6.4, 3.6))
    ax.add_collection(
        PolyCollection(
            list(np.stack([across, down], axis=2)),
            facecolors=colors[blocks["job"].to_numpy(np.int64) % len(colors)],
            edgecolors="#444444",
            linewidths=0 if is_crowded else 0.5,
            rasterized=is_crowded,
        )
    )
    if len(run.jobs) <= _MOST_NAMED_JOBS:
        largest = blocks.loc[(blocks["high"] - blocks["low"]).groupby(blocks["job"]).idxmax()]
        for job, low, high, first, last in largest.itertuples(index=False):
            name = literal(run.job_names[job], 12)
            name = name if (last - first) / end > 0.012 * len(name) else str(job)
            if (high - low + 1) / run.hosts > 0.03:
                ax.text(
                    (first + last) / 2, (low + high) / 2, name, ha="center", va="center", size=7
                )
    groups = run.nodes[run.nodes["kind"] == "host"].groupby("group")["node"].min()
    if 1 < len(groups) <= _MOST_MARKED_GROUPS:
        ax.hlines(groups.iloc[1:] - 0.5, 0, end, color="#777777", linewidth=0.4, linestyle=":")
    ax.set(xlim=(0, end or None), ylim=(run.hosts - 0.5, -0.5), ylabel="Host")
    ax.yaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 5, 10]))
    ax.grid(False)
    label_axis(ax.xaxis, Quantity("Time", "s"))
    return figure


@styled
def machine_use(run: Run, column: str = "busy_hosts", *, ax: Axes | None = None) -> Figure:
    """`busy_hosts`, `waiting_jobs` or `fragmentation` over time, under a job scheduler."""
    quantity = _USE[choose("column", column, list(_USE))]
    if not run.has("machine") or run.table("machine")[column].isna().all():
        raise NothingToPlotError(f"{run.folder}: there is no machine.csv of a job scheduler")
    rows = thin(run.table("machine").fillna({column: 0}), column)
    values = run.table("machine")[column][rows.index] / (run.hosts if quantity.unit else 1)
    figure, ax = axes(ax, (5.0, 2.2))
    ax.plot(rows["time_s"], values, drawstyle="steps-post", linewidth=1.1, **line_style(0))
    finish(ax, [run], quantity, shaded=False)
    if column == "waiting_jobs":
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure

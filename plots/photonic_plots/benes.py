"""A Benes switch's MZIs and waveguides, with the paths that are lit."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.results import Run
from photonic_plots.style import COLORMAP, add_colorbar, add_legend, axes, styled
from photonic_plots.units import Quantity, format_quantity

_HALF_WIDTH = 0.17
_STATE_COLORS = {"bar": "#f5c98a", "cross": "#cfe4f3", "unused": "#ffffff"}
_COLUMNS = ["start_s", "end_s", "input", "output", "signature", "loss_db"]


def _next_row(ports: int, stage: int, row: int) -> int:
    """Where the waveguide that leaves a stage on a row enters the next stage."""
    middle = ports.bit_length() - 2
    if stage < middle:
        block = ports >> stage
        pair, side = divmod(row % block, 2)
        return row - row % block + side * block // 2 + pair
    block = 4 << (stage - middle)
    side, pair = divmod(row % block, block // 2)
    return row - row % block + 2 * pair + side


def _follow(ports: int, stages: int, row: int, signature: int) -> list[tuple[int, int]]:
    """The rows on which a path enters and leaves each stage."""
    rows = []
    for stage in range(stages):
        leaving = row & ~1 | signature >> (stages - 1 - stage) & 1
        rows.append((row, leaving))
        row = _next_row(ports, stage, leaving)
    return rows


def _lit_at(run: Run, time: float | None) -> tuple[pd.DataFrame, float]:
    if not run.has("lit_paths"):
        raise NothingToPlotError(f"{run.folder}: there is no lit_paths.csv of a Benes switch")
    paths = run.table("lit_paths")
    where = run.folder / "lit_paths.csv"
    for column in _COLUMNS:
        if column not in paths or not pd.api.types.is_numeric_dtype(paths[column]):
            raise ResultsError(f"{where}: the column {column} is missing or not numbers")
    if time is None:
        starts, ends = np.sort(paths["start_s"]), np.sort(paths["end_s"])
        lit = np.searchsorted(starts, starts, "right") - np.searchsorted(ends, starts, "right")
        time = float(starts[lit.argmax()])
    elif len(paths) < run.summary["paths_lit"] and time > paths["start_s"].max():
        last = format_quantity(paths["start_s"].max(), "s")
        raise ResultsError(f"{where}: it ends at {last}; raise network.recorded_paths")
    return paths[(paths["start_s"] <= time) & (time < paths["end_s"])], time


def _draw_chip(ax: Axes, ports: int, stages: int, states: dict[tuple[int, int], str]) -> None:
    waveguides = [
        [(stage + _HALF_WIDTH, row), (stage + 1 - _HALF_WIDTH, _next_row(ports, stage, row))]
        for stage in range(stages - 1)
        for row in range(ports)
    ]
    for outer, inner in [(-0.5, -_HALF_WIDTH), (stages - 0.5, stages - 1 + _HALF_WIDTH)]:
        waveguides += [[(outer, row), (inner, row)] for row in range(ports)]
    ax.add_collection(LineCollection(waveguides, colors="#cccccc", linewidths=0.6))
    mzis = [(stage, mzi) for stage in range(stages) for mzi in range(ports // 2)]
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (_HALF_WIDTH, 0.8)
    ax.add_collection(
        PolyCollection(
            [corners + np.array([stage, 2 * mzi + 0.5]) for stage, mzi in mzis],
            facecolors=[_STATE_COLORS[states.get(mzi, "unused")] for mzi in mzis],
            edgecolors="#888888",
            linewidths=0.5,
        )
    )


@styled
def benes_fabric(run: Run, time: float | None = None, *, ax: Axes | None = None) -> Figure:
    """The switch at a time in seconds: by default, when the most recorded paths are lit."""
    paths, time = _lit_at(run, time)
    ports = int(run.summary["hosts"])
    stages = 2 * ports.bit_length() - 3
    lines, states = [], {}
    for source, signature in zip(paths["input"], paths["signature"], strict=True):
        rows = _follow(ports, stages, int(source), int(signature))
        line = [(-0.5, rows[0][0])]
        for stage, (entering, leaving) in enumerate(rows):
            states[stage, entering // 2] = "bar" if entering == leaving else "cross"
            line += [(stage - _HALF_WIDTH, entering), (stage + _HALF_WIDTH, leaving)]
        lines.append([*line, (stages - 0.5, rows[-1][1])])

    figure, ax = axes(ax, (6.4, min(2.2 + 0.13 * ports, 9)))
    _draw_chip(ax, ports, stages, states)
    losses = run.table("lit_paths")["loss_db"]
    lit = LineCollection(
        lines,
        array=paths["loss_db"].to_numpy(),
        cmap=colormaps[COLORMAP],
        norm=Normalize(losses.min() - 0.1, losses.max() + 0.1),
        linewidths=1.6 if ports <= 32 else 0.7,
    )
    ax.add_collection(lit)
    add_colorbar(ax, lit, Quantity("Insertion loss", "dB"))
    ax.set(xlim=(-0.5, stages - 0.5), ylim=(ports - 0.4, -0.6), xlabel="Stage", ylabel="Port")
    ax.set_xticks(range(stages))
    ax.set_yticks(range(0, ports, max(1, ports // 32)))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    keys = [Patch(fc=color, ec="#888888", label=state) for state, color in _STATE_COLORS.items()]
    add_legend(ax, f"MZIs at {format_quantity(time, 's')}; paths lit: {len(paths)}", keys)
    return figure

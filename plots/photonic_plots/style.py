"""The look that all figures share, and saving them."""

import functools
import io
import os
import textwrap
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from photonic_plots.errors import NothingToPlotError
from photonic_plots.files import write_atomically
from photonic_plots.results import Run
from photonic_plots.units import Quantity, choose, format_number, format_quantity, scale

# Okabe and Ito's colours, which stay apart under every common colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
COLORMAP = "viridis"
FORMATS = ["pdf", "svg", "png"]
MARKERS = "osD^vPX*<"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (2.5, 2.5)))

_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "savefig.dpi": 300,
    # Publishers refuse matplotlib's default, Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "photonic",
}

P = ParamSpec("P")
R = TypeVar("R")

Runs = Run | Mapping[str, Run]


def styled(draw: Callable[P, R]) -> Callable[P, R]:
    """Run a function under the package's matplotlib settings, leaving the user's as they were."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_SETTINGS):
            return draw(*args, **kwargs)

    return wrapper


class _Figure(Figure):
    """Unknown to pyplot, so it needs no display and no closing, yet Jupyter shows it."""

    def _repr_svg_(self) -> str:
        return render(self, "svg").decode()


def axes(ax: Axes | None = None, size: tuple[float, float] = (5.0, 3.0)) -> tuple[Figure, Axes]:
    """The given axes and their figure, or a new figure of this size in inches."""
    if ax is None:
        ax = _Figure(figsize=size, layout="constrained").add_subplot()
    return cast(Figure, ax.get_figure(root=True)), ax


def line_style(index: int) -> dict[str, Any]:
    """A colour and a dash pattern, so that curves also differ when printed in grey."""
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": _DASHES[index % len(_DASHES)]}


def literal(text: object, width: int = 40) -> str:
    """A user's text as a label: wrapped, and not taken for mathematics or for a hidden entry."""
    wrapped = textwrap.fill(str(text), width, max_lines=3, placeholder="…").replace("$", r"\$")
    return f" {wrapped}" if wrapped.startswith("_") else wrapped


def label_axis(axis: Axis, quantity: Quantity) -> None:
    """Name an axis whose data are in SI units, and show them with a fitting prefix.

    Call it once the data, limits and scale are set.
    """
    low, high = sorted(axis.get_view_interval())
    name = literal(quantity.name)
    if axis.get_scale() == "log":
        if high / low < 4:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        elif high / low < 100:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        else:
            axis.set_major_locator(LogLocator(numticks=8))
        axis.set_major_formatter(FuncFormatter(lambda x, _: format_quantity(x, quantity.unit)))
        axis.set_minor_formatter(NullFormatter())
        axis.set_label_text(name)
        return
    factor, symbol = scale(max(abs(low), abs(high)) / 2, quantity.unit)
    axis.set_major_formatter(FuncFormatter(lambda x, _: format_number(round(x / factor, 9), 6)))
    axis.set_label_text(f"{name} ({symbol})" if symbol else name)


def add_colorbar(ax: Axes, image: ScalarMappable, quantity: Quantity) -> Axis:
    """Put a labelled colour bar of the axes' height beside them, and return its axis."""
    bar = axes(ax)[0].colorbar(image, cax=ax.inset_axes((1.04, 0, 0.045, 1)))
    label_axis(bar.ax.yaxis, quantity)
    return bar.ax.yaxis


def ink_on(image: ScalarMappable, value: float) -> str:
    """Black or white, whichever can be read on the colour that a value has in a heat map."""
    red, green, blue, _ = image.to_rgba(np.array([value]))[0]
    return "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"


def add_legend(ax: Axes, title: str | None = None, handles: list[Any] | None = None) -> None:
    """Put the legend above the axes, where it hides no data, in as many columns as fit."""
    handles = handles or ax.get_legend_handles_labels()[0]
    if handles:
        longest = max(len(line) for h in handles for line in str(h.get_label()).split("\n"))
        inches = ax.get_position().width * axes(ax)[0].get_figwidth()
        ax.legend(
            handles=handles,
            title=title,
            loc="lower left",
            bbox_to_anchor=(0, 1.01),
            borderaxespad=0,
            alignment="left",
            ncols=max(1, int(1.1 * inches / (0.062 * longest + 0.45))),
        )


def runs_with(runs: Runs, table: str) -> dict[str, Run]:
    """The runs by label, a lone one under "". At least one must have rows in the table."""
    labelled = {"": runs} if isinstance(runs, Run) else dict(runs)
    if all(run.table(table).empty for run in labelled.values()):
        folders = ", ".join(str(run.folder) for run in labelled.values())
        raise NothingToPlotError(f"{folders}: {table}.csv is empty or was not recorded")
    return labelled


@styled
def render(figure: Figure, file_format: str) -> bytes:
    """A figure as PDF, SVG or PNG. The same figure gives the same bytes."""
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(
            content,
            format=file_format,
            metadata=undated[file_format],
            bbox_inches="tight",
            pad_inches=0.04,
        )
    return content.getvalue()


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write a figure to each path, as PDF, SVG or PNG by its suffix."""
    for path in map(Path, paths):
        write_atomically(path, render(figure, choose(str(path), path.suffix[1:].lower(), FORMATS)))

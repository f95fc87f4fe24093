"""One self-contained HTML page from titled sections of text, tables and figures."""

import base64
import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from photonic_plots.errors import ResultsError
from photonic_plots.files import write_atomically
from photonic_plots.style import FORMATS, render, save
from photonic_plots.units import choose, describe, format_quantity

_MOST_ROWS = 500
_MOST_ROWS_IN_VIEW = 48
_LONGEST_UNBROKEN = 24
_CHARACTERS_ACROSS = 132
_CELL_PADDING = 3
_SIGNATURE = b'<meta name="generator" content="ns3-photonic">'


@dataclass(frozen=True)
class Plot:
    """A figure with its caption, and the name of its file if it is also saved by itself."""

    figure: Figure
    caption: str = ""
    name: str = ""


@dataclass(frozen=True)
class Headlines:
    """A row of large figures: each one's text by its label."""

    figures: Mapping[str, str]


@dataclass(frozen=True)
class Code:
    """Text that keeps its lines, such as a command or a scenario."""

    text: str


@dataclass(frozen=True)
class Notice:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Steps:
    """Figures of which one shows at a time, each by the label of its button."""

    plots: Mapping[str, Plot]


Item = str | pd.DataFrame | Figure | Plot | Steps | Headlines | Code | Notice


class Section:
    """A heading and what follows it. A string is a paragraph, and stays text whatever it holds.

    A frame's numbers get the unit that their column's name ends in, such as `_s` or `_bps`.
    """

    def __init__(self, title: str, *items: Item) -> None:
        self.title = title
        self.items = [Plot(item) if isinstance(item, Figure) else item for item in items]
        for item in self.items:
            if not isinstance(item, Item):
                raise TypeError(f"{title}: a section cannot hold a {type(item).__name__}")


def cell_text(value: object, unit: str = "") -> str:
    """A value of a table or a summary, for people."""
    if value is None or value is pd.NA:
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return format_quantity(float(value), unit) if isinstance(value, numbers.Real) else str(value)


def _parts(widths: list[int], keys: int) -> list[list[int]]:
    """Columns in groups that each fit the page, with the first `keys` repeated in all."""
    while keys > 1 and sum(widths[:keys]) > _CHARACTERS_ACROSS / 2:
        keys -= 1
    room = max(_CHARACTERS_ACROSS - sum(widths[:keys]), _CHARACTERS_ACROSS / 2)
    total = sum(widths[keys:])
    parts: dict[int, list[int]] = {}
    for column in range(keys, len(widths)):
        middle = sum(widths[keys:column]) + widths[column] / 2
        parts.setdefault(int(middle / total * math.ceil(total / room)), []).append(column)
    return [[*range(keys), *part] for part in parts.values() or [[]]]


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    units, keys = frame.attrs.get("units"), 1
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        keys = frame.index.nlevels
        frame = frame.reset_index(names=[name or "" for name in frame.index.names])
    quantities = [describe(str(column), units) for column in frame.columns]
    names = [quantity.name for quantity in quantities]
    columns = [
        [name if names.count(name) == 1 else str(frame.columns[index])]
        + [cell_text(value, unit) for value in frame.iloc[:_MOST_ROWS, index]]
        for index, (name, unit) in enumerate(quantities)
    ]
    numeric = [
        all(re.match(r"[-+−]?\d[^_]{,32}$|(–|yes|no|fails|)$", cell) for cell in cells[1:])
        for cells in columns
    ]
    # Headings and long texts wrap between their words, and numbers do not.
    widths = [
        _CELL_PADDING
        + max(
            map(
                len,
                [
                    *cells[0].split(),
                    *(c if whole else c[:_LONGEST_UNBROKEN] for c in cells[1:]),
                    "",
                ],
            )
        )
        for cells, whole in zip(columns, numeric, strict=True)
    ]
    return {
        "parts": [
            {
                "numeric": [numeric[index] for index in part],
                "lines": list(zip(*(columns[index] for index in part), strict=True)) or [()],
            }
            for part in _parts(widths, min(keys, len(columns)))
        ],
        "shown": min(len(frame), _MOST_ROWS),
        "total": len(frame),
        "scrolls": len(frame) > _MOST_ROWS_IN_VIEW,
        "short": _LONGEST_UNBROKEN,
    }


def _steps(steps: Steps) -> dict[str, Any]:
    return {label: _picture(plot) for label, plot in steps.plots.items()}


def _picture(plot: Plot) -> dict[str, Any]:
    return {
        "svg": base64.b64encode(render(plot.figure, "svg")).decode(),
        "caption": plot.caption,
        "wide": plot.figure.get_figwidth() > 6,
    }


def _blocks(section: Section) -> list[tuple[str, list[Any]]]:
    """The items in runs of one kind, so that neighbouring figures can share a row."""
    prepare: dict[str, Any] = {"DataFrame": _table, "Plot": _picture, "Steps": _steps}
    kinds = (pd.DataFrame, Plot, Steps, Headlines, Code, Notice, str)
    runs = groupby(section.items, lambda i: next(k.__name__ for k in kinds if isinstance(i, k)))
    return [
        (kind, [prepare[kind](item) if kind in prepare else item for item in items])
        for kind, items in runs
    ]


def _refuse_foreign_file(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError:
        return
    if start and _SIGNATURE not in start:
        raise ResultsError(f"{path}: exists and is not one of our reports; move it away first")


def _save_figures(sections: Sequence[Section], folder: Path, formats: Sequence[str]) -> None:
    taken: dict[str, int] = {}
    for section in sections:
        for plot in (item for item in section.items if isinstance(item, Plot)):
            stem = re.sub(r"\W+", "-", (plot.name or section.title).lower()).strip("-")[:100]
            taken[stem] = taken.get(stem, 0) + 1
            stem = f"{stem or 'figure'}-{taken[stem]}" if taken[stem] > 1 or not stem else stem
            save(plot.figure, *(folder / f"{stem}.{suffix}" for suffix in formats))


def write_page(
    path: str | os.PathLike[str],
    title: str,
    sections: Iterable[Section],
    *,
    intro: str = "",
    formats: Sequence[str] = (),
) -> Path:
    """Write the page, replacing an earlier one but no other file. Empty sections are left out.

    For each of `formats` ("pdf", "svg", "png") the figures also go into `figures/` beside it.
    """
    path = Path(path)
    for suffix in formats:
        choose("format", suffix, FORMATS)
    _refuse_foreign_file(path)
    sections = [section for section in sections if section.items]
    templates = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = templates.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    content = [(section.title, _blocks(section)) for section in sections]
    page = template.render(title=title, intro=intro, sections=content)
    _save_figures(sections, path.parent / "figures", formats)
    return write_atomically(path, page.encode(errors="replace"))

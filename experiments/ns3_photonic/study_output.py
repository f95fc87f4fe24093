"""A study's tables and figures outside its report: as files, and as text."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ns3_photonic import display
from ns3_photonic.sweeps.tables import write_csv
from photonic_plots import Code, Headlines, Notice, Plot, Section
from photonic_plots import save as save_figure
from photonic_plots.page import cell_text
from photonic_plots.units import describe

_FORMATS = ("pdf", "svg", "png")


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    is_plain = not any(table.index.names) and pd.api.types.is_integer_dtype(table.index)
    return table if is_plain else table.reset_index(names=[n or "" for n in table.index.names])


def save(sections: Sequence[Section], folder: Path) -> None:
    """Writes tables/NAME.csv and figures/NAME.pdf, .svg and .png, named after their sections."""
    taken: Counter[Path] = Counter()

    def stem(kind: str, title: str) -> Path:
        path = folder / kind / (re.sub(r"\W+", "-", title.lower())[:100].strip("-") or kind)
        taken[path] += 1
        return path if taken[path] == 1 else path.with_name(f"{path.name}-{taken[path]}")

    for section in sections:
        for item in section.items:
            if isinstance(item, Plot):
                path = stem("figures", item.name or section.title)
                save_figure(item.figure, *(f"{path}.{suffix}" for suffix in _FORMATS))
            elif isinstance(item, pd.DataFrame):
                table, path = _with_index(item), stem("tables", section.title).with_suffix(".csv")
                write_csv(path, list(table.columns), table.itertuples(index=False))


def _table_text(table: pd.DataFrame) -> str:
    units = [describe(str(column)).unit for column in table.columns]
    rows = [list(map(cell_text, row, units)) for row in table.itertuples(index=False)]
    return display.aligned([list(table.columns), *rows])


def as_text(sections: Sequence[Section]) -> str:
    """The sections without their figures."""
    blocks = []
    for section in sections:
        blocks.append(f"{section.title}\n{'-' * len(section.title)}")
        for item in section.items:
            if isinstance(item, pd.DataFrame):
                blocks.append(_table_text(_with_index(item)))
            elif isinstance(item, Headlines):
                blocks.append(display.aligned(list(item.figures.items())))
            elif isinstance(item, Code):
                blocks.append(textwrap.indent(item.text, "    "))
            elif isinstance(item, str | Notice):
                blocks.append(textwrap.fill(item if isinstance(item, str) else item.text, 100))
    return "\n\n".join(blocks)

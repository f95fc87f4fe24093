"""Lines of text as cells, and what kind of thing a cell holds."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from photonic_traces import units
from photonic_traces.io import numerals

SEPARATORS = (";", "\t", ",", "|", " ")
# A spreadsheet's error, such as #DIV/0!, is a damaged cell and not a comment.
_MARK = r"(#(?!N/A|[A-Z/0]+[!?])|//)"
_COMMENT = re.compile(f"{_MARK}|%|```|sep=")
_TRAILING_COMMENT = re.compile(rf"\s{_MARK}")
_UNTIDY = re.compile(r"[\s'\u200b]")
# What data holds besides numbers: Fbflow's identifiers and nulls, a coflow's rack:megabytes.
_OTHER_DATA = re.compile(r"[0-9a-f]{8,}|\\N|\d+:[\d.,eE+-]+")
_WITH_UNIT = re.compile(r"(.{0,80}\d\.?)\s*([^\d\s.,]+)")
TOTAL = re.compile(r"(grand |row |col(umn)? )?(totals?|sums?):?|Σ", re.I)
_UNITS = {"%", *units.TIME.units, *units.RATE.units, *units.SIZE.units}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.cells[0]))


def split(line: str, separator: str) -> list[str]:
    """Return the cells, without a comment or empty cells at the end."""
    if "#" in line or "//" in line:
        comment = _TRAILING_COMMENT.search(line, line.rfind('"') + 1)
        line = line[: comment.start()] if comment else line
    if '"' in line:
        text = " ".join(line.split()) if separator == " " else line
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
    else:
        cells = line.rstrip(separator).split(None if separator == " " else separator)
    if _UNTIDY.search(line):
        cells = [cell.strip().strip("'\u200b") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def without_unit(cell: str) -> tuple[str, str]:
    """Return a cell such as "10 MB" as its number and its unit, and any other with no unit."""
    match = None if cell[-1:].isdigit() else _WITH_UNIT.fullmatch(cell[:400])
    return (match[1], match[2]) if match and numerals.is_number(match[1]) else (cell, "")


def is_data(cell: str) -> bool:
    if len(cell) > 400:
        return False
    if cell.isdigit() or _OTHER_DATA.fullmatch(cell):
        return True
    number, unit = without_unit(cell)
    return unit in _UNITS and numerals.is_number(number)


def is_bare(cell: str) -> bool:
    """Whether it is data without a unit."""
    return is_data(cell) and not without_unit(cell)[1]


def data_share(cells: Sequence[str]) -> float:
    filled = [cell for cell in cells[:32] if cell]
    return sum(map(is_data, filled)) / max(1, len(filled))


def find_separator(sample: Sequence[str]) -> str:
    """Return the separator that makes most of the lines into data."""

    def score(separator: str) -> tuple[float, int]:
        rows = [split(line[:2000], separator) for line in sample if separator in line]
        return sum(data_share(cells) for cells in rows if len(cells) > 1), len(rows)

    return max(SEPARATORS, key=score)


def excerpt(cells: Sequence[str]) -> str:
    """Return the start of some cells in quotes, for a message."""
    text = " ".join(cell[:61] for cell in cells[:61] if cell)
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return f'"{shown}{"..." * (len(text) > 60)}"'

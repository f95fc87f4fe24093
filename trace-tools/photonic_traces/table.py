"""The one reader of text tables, which finds the separator, the header and the decimal mark."""

import csv
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from photonic_traces import numerals, streams
from photonic_traces.errors import TraceError

_SAMPLE_LINES = 400
_SAMPLE_CHARACTERS = 60_000
_SEPARATORS = (";", "\t", ",", "|", " ")
# A spreadsheet's error, such as #DIV/0!, is a damaged cell and not a comment.
_MARK = r"(#(?!N/A|[A-Z/0]+[!?])|//)"
_COMMENT = re.compile(f"{_MARK}|%|```")
_TRAILING_COMMENT = re.compile(rf'\s{_MARK}[^"]*$')
# What data holds besides numbers: Fbflow's identifiers and nulls, a coflow's rack:megabytes.
_OTHER_DATA = re.compile(r"[0-9a-f]{8,}|\\N|\d+:[\d.,eE+-]+|[\d.,]+ ?%")
_WITH_UNIT = re.compile(r"(.*\d\.?)\s*([^\d\s.,]+)")
_BITS = re.compile(r"(?<=[(\[])[KMGT]b(?=[)\]])")
_UNIT_WORDS = {
    "seconds": "s",
    "sec": "s",
    "secs": "s",
    "milliseconds": "ms",
    "microseconds": "us",
    "nanoseconds": "ns",
    "bytes": "b",
    "percent": "%",
}


class Row(NamedTuple):
    line: int
    cells: list[str]


class Column(NamedTuple):
    """A column that a format expects."""

    name: str
    aliases: str = ""
    """Other names, separated by spaces, in lower case and without punctuation."""
    required: bool = True
    units: dict[str, int] | None = None
    """The units that its header or its cells may name."""
    scale: int = 1
    """The unit if they name none."""

    def scale_named_by(self, header: str) -> int | None:
        """Return the unit's scale if the header cell names this column, as "Start (ms)" does."""
        words = re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header).lower())
        names = {self.name, *self.aliases.split()}
        if "".join(words) in names:
            return self.scale
        if "".join(word for word in words[:-1] if word != "in") in names:
            units = {unit.lower(): scale for unit, scale in (self.units or {}).items()}
            return units.get(_UNIT_WORDS.get(words[-1], words[-1]))
        return None


def _split(line: str, separator: str) -> list[str]:
    if "#" in line or "//" in line:
        line = _TRAILING_COMMENT.sub("", line)
    if '"' in line:
        text = " ".join(line.split()) if separator == " " else line
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
    else:
        cells = line.split(None if separator == " " else separator)
    cells = [cell.strip().strip("'\u200b") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_data(cell: str) -> bool:
    return cell.isdigit() or bool(_OTHER_DATA.fullmatch(cell)) or numerals.is_number(cell)


def _data_share(cells: Sequence[str]) -> float:
    filled = [cell for cell in cells[:32] if cell]
    return sum(map(is_data, filled)) / max(1, len(filled))


def _separator(sample: Sequence[str]) -> str:
    def score(separator: str) -> tuple[float, int]:
        rows = [_split(line, separator) for line in sample if separator in line]
        return sum(_data_share(cells) for cells in rows if len(cells) > 1), len(rows)

    return max(_SEPARATORS, key=score)


class Table:
    """A text file of rows, below any title and header, with blank rows and comments left out."""

    def __init__(self, path: Path, progress: streams.Progress | None = None) -> None:
        self.path = path
        self._progress = progress
        start: list[tuple[int, str]] = []
        size = 0
        filled = (entry for entry in streams.lines(path) if entry[1].strip(" \t,;"))
        for number, line in islice(filled, _SAMPLE_LINES):
            start.append((number, line))
            size += len(line)
            if size > _SAMPLE_CHARACTERS and len(start) > 8:
                break
        self.separator = _separator([line for _, line in start[:60]])
        rows = [Row(number, _split(line, self.separator)) for number, line in start]
        rows = [row for row in rows if row.cells]
        if not rows:
            raise TraceError(f"{path}: the file is empty")
        first = next((i for i, row in enumerate(rows) if _data_share(row.cells) == 1), len(rows))
        # A damaged first row must be refused, not taken for a title.
        while 0 < first < len(rows) and self._resembles(rows[first - 1], rows[first]):
            first -= 1
        self._start = rows
        self.heading = rows[:first]
        self.sample = [row for row in rows[first:] if not _COMMENT.match(row.cells[0])]
        self._margin = min((_margin(row.cells) for row in self.sample), default=0)
        self.sample = [Row(line, cells[self._margin :]) for line, cells in self.sample]
        self._first_line = rows[first].line if first < len(rows) else rows[-1].line + 1
        self._mark = numerals.decimal_mark(cell for row in rows for cell in row.cells)
        if self._mark is None and self.separator == ",":
            self._mark = "."

    @staticmethod
    def _resembles(row: Row, data: Row) -> bool:
        return (
            len(row.cells) == len(data.cells)
            and _data_share(row.cells) >= 0.5
            and not _COMMENT.match(row.cells[0])
        )

    def error(self, row: Row, cause: str) -> TraceError:
        return TraceError(f"{self.path}: line {row.line}: {cause}")

    def rows(self, first_line: int | None = None) -> Iterator[Row]:
        """Yield the rows of data, or all rows from a line on."""
        first = self._first_line if first_line is None else first_line
        headings = [row.cells for row in self.heading if row.line < first]
        for number, line in streams.lines(self.path, self._progress):
            if number >= first and (cells := _split(line, self.separator)):
                if _COMMENT.match(cells[0]) or cells in headings:
                    continue
                if self._margin and not any(cells[: self._margin]):
                    cells = cells[self._margin :]
                yield Row(number, cells)

    def header(self, columns: Sequence[Column]) -> Row | None:
        """Return the row that names all the required columns, if there is one."""
        for line, cells in self._start:
            if line >= self._first_line:
                break
            named = (
                any(column.scale_named_by(cell) for cell in cells)
                for column in columns
                if column.required
            )
            if all(named):
                hash_mark = self.separator == " " and cells[0] in ("#", "//", "%")
                return Row(line, cells[self._margin + hash_mark :])
        return None

    def number(self, row: Row, index: int, name: str, whole: bool = False) -> Decimal:
        """Return a cell's number, which is not negative."""
        text = row.cells[index] if index < len(row.cells) else ""
        # 2.500 has a decimal point, unless semicolons or a whole quantity leave room for doubt.
        usual = "." if "." in text and not whole and self.separator != ";" else None
        try:
            value = numerals.parse(text, self._mark or usual)
        except ValueError as error:
            raise self.error(row, f"{name}: {error}") from None
        if value < 0:
            raise self.error(row, f"{name}: {text} is negative")
        return value

    def integer(self, row: Row, index: int, name: str, limit: int) -> int:
        """Return a cell's whole number, from 0 to the limit."""
        text = row.cells[index] if index < len(row.cells) else ""
        if len(text) < 20 and text.isascii() and text.isdigit() and int(text) <= limit:
            return int(text)
        value = self.number(row, index, name, whole=True)
        if value > limit:
            raise self.error(row, f"{name}: {text} is above the limit of {limit:,}")
        if value != int(value):
            raise self.error(row, f"{name}: {text} is not a whole number")
        return int(value)

    def records(self, columns: Sequence[Column]) -> "Records":
        """Return the rows by column: by name under a header, or else in the order given."""
        return Records(self, columns)


def _margin(cells: Sequence[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


class Records:
    """The rows of a table whose columns are known."""

    def __init__(self, table: Table, columns: Sequence[Column], width: int = 0) -> None:
        """`width` fixes the number of columns, and says that they have no header."""
        self.table = table
        self._columns = {column.name: column for column in columns}
        self._places: dict[str, tuple[int, int]] = {}
        self._header = None if width else table.header(columns)
        self.unused: list[str] = []
        """The header's names that stand for none of the columns."""
        if self._header:
            self._width = len(self._header.cells)
            self._read_header(self._header)
            return
        required = [column.name for column in columns if column.required]
        self._width = width or (len(table.sample[0].cells) if table.sample else 0)
        last = table.heading[-1] if table.heading and not width else None
        if last and (not table.sample or self._is_foreign_header(last)):
            raise table.error(last, f"expected a header with the columns {', '.join(required)}")
        if not len(required) <= self._width <= len(columns):
            raise table.error(
                table.sample[0],
                f"{self._width} columns and no header; expected {', '.join(self._columns)}",
            )
        if self._width == len(required):
            columns = [column for column in columns if column.required]
        for index, column in enumerate(columns[: self._width]):
            self._places[column.name] = (index, column.scale)

    def _is_foreign_header(self, row: Row) -> bool:
        """Whether the row may put the columns in another order, so that guessing would be wrong."""
        if len(row.cells) != self._width:
            return False
        columns = self._columns.values()
        may_be_title = self.table.separator == " " or _COMMENT.match(row.cells[0])
        return not may_be_title or any(
            column.scale_named_by(cell) for column in columns for cell in row.cells
        )

    def _read_header(self, header: Row) -> None:
        for index, cell in enumerate(header.cells):
            for column in self._columns.values():
                if scale := column.scale_named_by(cell):
                    if column.name in self._places:
                        raise self.table.error(header, f"two columns stand for {column.name}")
                    if bits := _BITS.search(cell):
                        raise self.table.error(
                            header,
                            f'"{bits[0]}" could be bits or bytes; "{bits[0].upper()}" is bytes',
                        )
                    self._places[column.name] = (index, scale)
                    break
            else:
                self.unused += [cell] if cell else []

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[Row]:
        for row in self.table.rows(self._header.line + 1 if self._header else None):
            if len(row.cells) > self._width:
                hint = "; is a comma part of a number?" if self.table.separator == "," else ""
                raise self.table.error(row, f"{len(row.cells)} cells, not {self._width}{hint}")
            yield row

    def text(self, row: Row, name: str) -> str:
        index = self._places[name][0]
        return row.cells[index] if index < len(row.cells) else ""

    def integer(self, row: Row, name: str, limit: int) -> int:
        """Return a whole number from 0 to the limit, in the column's smallest unit."""
        index, scale = self._places[name]
        units = self._columns[name].units
        if units is None or self.text(row, name).isdigit():
            return self.table.integer(row, index, name, limit // scale) * scale
        value = self.number(row, name)
        if value > limit:
            raise self.table.error(
                row, f"{name}: {self.text(row, name)} is above the limit of {limit / scale:,.0f}"
            )
        # Probabilities or times in this column would otherwise pass for flows of a byte or none.
        if "B" in units and scale == 1 and self.text(row, name)[-1:].isdigit():
            return self.table.integer(row, index, name, limit)
        return round(value)

    def number(self, row: Row, name: str) -> Decimal:
        """Return a number that is not negative, in the column's smallest unit."""
        index, scale = self._places[name]
        units = self._columns[name].units
        text = self.text(row, name)
        match = _WITH_UNIT.fullmatch(text) if units and not text[-1:].isdigit() else None
        if units and match and match[2] in units:
            return self.table.number(Row(row.line, [match[1]]), 0, name) * units[match[2]]
        whole = units is not None and "B" in units and scale == 1
        return self.table.number(row, index, name, whole) * scale

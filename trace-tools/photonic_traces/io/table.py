"""The one reader of text tables. What it leaves out or assumes, it says in `Table.warnings`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.io import numerals, streams
from photonic_traces.io.cells import (
    SEPARATORS,
    TOTAL,
    data_share,
    excerpt,
    find_separator,
    is_bare,
    is_data,
    split,
    without_unit,
)
from photonic_traces.io.cells import Row as Row
from photonic_traces.io.column import NO_UNIT, are_named, doubtful_unit, split_names
from photonic_traces.io.column import Column as Column

MAX_CELLS = 2**19
_SAMPLE_LINES = 400
_SAMPLE_CHARACTERS = 60_000
_UNGROUPED = re.compile(r"[1-9]\d{3,}(\.\d*)?")
_NAMES_A_UNIT = re.compile(
    r"(?<![^\W_])([kmg]i?(b|bit|bps)|[mnuµμp]s|(kilo|mega)bytes|bits|packets|\w+seconds)\b", re.I
)


def _is_title(row: Row) -> bool:
    """Whether it has only quantities, as "100 Gb/s, 1 us" has. A distribution's rows may too."""
    first, *rest = filter(None, row.cells)
    is_share_of_size = bool(rest) and without_unit(first)[1].endswith("B")
    return row.is_comment or not (is_share_of_size or any(map(is_bare, [first, *rest[:31]])))


def _begins_data(row: Row) -> bool:
    first = next(filter(None, row.cells))
    return is_data(first) and data_share(row.cells) > 0.5 and not _is_title(row)


def _resembles(row: Row, data: Row) -> bool:
    return len(row.cells) == len(data.cells) and data_share(row.cells) >= 0.5 and not _is_title(row)


def _margin(cells: Sequence[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


class Table:
    """A text file of rows, below any title and header, with blank rows and comments left out."""

    def __init__(
        self,
        path: Path,
        progress: streams.Progress | None = None,
        names: str = "",
        separator: str = "",
    ) -> None:
        """`names` stands in for the header. A separator is found unless one is given."""
        self.path = path
        self.names = split_names(names)
        self.notes: list[str] = []
        self._progress = progress
        self._passed_over: list[Row] | None = None
        start = list(self._first_lines())
        self.separator = separator or find_separator([line for _, line in start[:60]])
        rows = [Row(number, split(line, self.separator)) for number, line in start]
        rows = [row for row in rows if row.cells]
        if not rows:
            raise TraceError(f"{path}: the file is empty")
        first = next((i for i, row in enumerate(rows) if _begins_data(row)), len(rows))
        # A damaged first row must be refused, not taken for a title.
        while 0 < first < len(rows) and _resembles(rows[first - 1], rows[first]):
            first -= 1
        self.heading = rows[:first]
        self.sample = [row for row in rows[first:] if not row.is_comment]
        self._margin = min((_margin(row.cells) for row in self.sample), default=0)
        self.sample = [Row(line, cells[self._margin :]) for line, cells in self.sample]
        self._first_line = rows[first].line if first < len(rows) else rows[-1].line + 1
        first_width, second_width, *_ = [*(len(row.cells) for row in self.sample[:2]), 0, 0]
        self.widths = first_width, second_width
        """The cells in the first two rows of data."""

        numbers = [
            without_unit(c[:400])[0] for row in self.sample or rows for c in row.cells[:2000]
        ]
        self._mark = numerals.decimal_mark(numbers)
        self._is_ungrouped = any(map(_UNGROUPED.fullmatch, numbers))
        self._is_quoted = any('"' in line for number, line in start if number >= self._first_line)

    def _lines(self, progress: streams.Progress | None) -> Iterator[tuple[int, str]]:
        for number, line in streams.lines(self.path, progress):
            if len(line) > MAX_CELLS and max(map(line.count, SEPARATORS)) > MAX_CELLS:
                raise self.error(Row(number, []), f"more than {MAX_CELLS:,} cells, so not a table")
            yield number, line

    def _first_lines(self) -> Iterator[tuple[int, str]]:
        size = 0
        filled = (entry for entry in self._lines(None) if entry[1].strip(" \t,;"))
        for count, entry in enumerate(islice(filled, _SAMPLE_LINES)):
            yield entry
            size += len(entry[1])
            if size > _SAMPLE_CHARACTERS and count >= 8:
                return

    def error(self, row: Row, cause: str) -> TraceError:
        return TraceError(f"{self.path}: {f'line {row.line}' if row.line else 'columns'}: {cause}")

    def warn(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def pass_over(self, rows: list[Row]) -> None:
        """Say which rows above the data were not read, if it is not all of them."""
        self._passed_over = rows

    @property
    def warnings(self) -> list[str]:
        """What has been left out or assumed so far. Of comments, only those with a unit count."""
        above = self.heading if self._passed_over is None else self._passed_over
        titles = [
            f"line {row.line} ({excerpt(row.cells)})"
            for row in above
            if not row.is_comment or _NAMES_A_UNIT.search(" ".join(row.cells)[:1000])
        ]
        more = f" and {len(titles) - 3} more" * (len(titles) > 3)
        return [f"ignored as a title: {', '.join(titles[:3])}{more}"] * bool(titles) + self.notes

    @property
    def warnings_with_name(self) -> list[str]:
        return [f"{self.path.name}: {warning}" for warning in self.warnings]

    def rows(self, first_line: int | None = None) -> Iterator[Row]:
        """Yield the rows of data, or all rows from a line on."""
        first = self._first_line if first_line is None else first_line
        headings = [row.cells for row in self.heading if row.line < first]
        for number, line in self._lines(self._progress):
            if number >= first and (cells := split(line, self.separator)):
                row = Row(number, cells)
                # Files that were joined repeat their header.
                if not cells[0].isdigit() and (row.is_comment or cells in headings):
                    continue
                is_indented = self._margin and not any(cells[: self._margin])
                yield Row(number, cells[self._margin :]) if is_indented else row

    def declared(self, rows: Iterator[Row], counts: Row, count: int, what: str) -> Iterator[Row]:
        """Yield as many rows as `counts` declares. Notes may follow them, and more rows."""
        found = 0
        for row in islice(rows, count):
            found += 1
            yield row
        if found < count:
            raise self.error(counts, f"declares {count} {what}, but {found} follow")
        if extra := sum(is_data(row.cells[0]) or data_share(row.cells) >= 0.5 for row in rows):
            self.warn(
                f"left out the {extra} {what} after the {count} that line {counts.line} declares"
            )

    def header(self, columns: Sequence[Column]) -> Row | None:
        """Return the row that names all the required columns, if there is one."""
        if self.names:
            return Row(0, self.names) if are_named(columns, self.names) else None
        named = [row for row in self.heading if are_named(columns, row.cells)]
        # A comment may mention the columns above the header that lists them.
        for line, cells in sorted(named, key=lambda row: row.is_comment):
            hash_mark = self.separator == " " and cells[0] in ("#", "//", "%")
            return Row(line, cells[self._margin + hash_mark :])
        return None

    def is_headed(self, width: int) -> bool:
        """Whether the last line above the data has a cell for each of so many columns."""
        return bool(self.heading) and len(self.heading[-1].cells) - self._margin == width

    def _usual_mark(self, text: str, whole: bool, doubted: str) -> str | None:
        """Return the usual decimal mark, if any, of a number like 1.250 where no other shows it."""
        if "," in text:
            if self.separator != ",":
                return None
            if whole:
                return "."
            assumed = "the comma in numbers like 1,250 as a thousands separator"
        elif whole or self.separator == ";":
            return None
        elif self._is_ungrouped or (self.separator == "," and not self._is_quoted):
            return "."
        else:
            assumed = "the point in numbers with three decimals as a decimal point"
        if any(mark in text for mark in doubted):
            return None
        self.warn(f"took {assumed}")
        return "."

    def number(
        self, row: Row, index: int, name: str, whole: bool = False, doubted: str = ""
    ) -> Decimal:
        """Return a cell's number, which is not negative.

        One like 1,250 or 1.250 is read the usual way with a warning, unless its mark is `doubted`.
        """
        text = row.cells[index] if index < len(row.cells) else ""
        is_open = self._mark is None and numerals.is_ambiguous(text)
        mark = self._usual_mark(text, whole, doubted) if is_open else self._mark
        try:
            value = numerals.parse(text, mark)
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


class Records:
    """The rows of a table whose columns are known."""

    def __init__(self, table: Table, columns: Sequence[Column], width: int = 0) -> None:
        """`width` fixes the number of columns, and says that they have no header."""
        self.table = table
        self.header = None if width else table.header(columns)
        self.unused: list[str] = []
        """The header's names that stand for none of the columns."""
        self._columns = {column.name: column for column in columns}
        self._places: dict[str, tuple[int, int]] = {}
        self._unnamed: list[int] = []
        if self.header:
            self.width = len(self.header.cells)
            self._read_header(self.header)
            return
        required = [column.name for column in columns if column.required]
        self.width = width or table.widths[0]
        if table.names:
            raise table.error(Row(0, []), f"expected the names {', '.join(required)} among them")
        last = table.heading[-1] if table.heading and not width else None
        if last and (not table.sample or self._is_foreign_header(last)):
            unknown = [
                cell for cell in last.cells[:20] if not any(c.scale_named_by(cell) for c in columns)
            ]
            hint = f"; no such column or unit: {excerpt(unknown)}" if any(unknown) else ""
            raise table.error(
                last, f"expected a header with the columns {', '.join(required)}{hint}"
            )
        if not len(required) <= self.width <= len(columns):
            raise table.error(
                table.sample[0],
                f"{self.width} columns and no header; expected {', '.join(self._columns)}",
            )
        if self.width == len(required):
            columns = [column for column in columns if column.required]
        for index, column in enumerate(columns[: self.width]):
            self._places[column.name] = (index, column.scale)

    def _is_foreign_header(self, row: Row) -> bool:
        """Whether the row may put the columns in another order, so that guessing would be wrong."""
        hash_mark = self.table.separator == " " and row.cells[0] in ("#", "//", "%")
        if not self.table.is_headed(self.width):
            if hash_mark and self.table.is_headed(self.width + 1):
                self.table.warn(f"took the columns as {', '.join([*self._columns][: self.width])}")
            return False
        may_be_title = self.table.separator == " " or row.is_comment
        return not may_be_title or any(
            column.scale_named_by(cell) for column in self._columns.values() for cell in row.cells
        )

    def _read_header(self, header: Row) -> None:
        table = self.table
        for index, cell in enumerate(header.cells):
            for column in self._columns.values():
                if scale := column.scale_named_by(cell):
                    if column.name in self._places:
                        raise table.error(header, f"two columns stand for {column.name}")
                    if (unit := doubtful_unit(cell)) == "Kb":
                        table.warn('took "Kb" for kilobytes, not kilobits; "KB" confirms it')
                    elif unit:
                        raise table.error(
                            header, f'"{unit}" could be bits or bytes; write it like "MB" or "Gb/s"'
                        )
                    self._places[column.name] = (index, scale)
                    break
            else:
                self._unnamed += [index] * (not cell)
                self.unused += [cell] * (cell != "" and (cell, header.line) != ("-", 0))
        if self.unused:
            names = ", ".join(excerpt([name])[1:-1] for name in self.unused[:20])
            table.warn(f"ignored {names}: no column of that name is read")
        if header.line:
            table.pass_over(
                [
                    r
                    for r in table.heading
                    if r.line < header.line or (r.is_comment and r.line > header.line)
                ]
            )
            return
        table.pass_over(table.heading[: -1 if table.is_headed(self.width) else None])
        if table.sample and max(table.widths) != self.width:
            raise table.error(header, f"{self.width} names for {max(table.widths)} columns")

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[Row]:
        below = self.header.line + 1 if self.header and self.header.line else None
        return self.checked(self.table.rows(below))

    def checked(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows, and see that none of their cells goes unnoticed."""
        for row in rows:
            if not row.cells[0].isdigit() and TOTAL.fullmatch(row.cells[0]):
                self.table.warn(f"left out the totals in line {row.line}")
                continue
            if len(row.cells) > self.width:
                hint = "; is a comma part of a number?" if self.table.separator == "," else ""
                raise self.table.error(row, f"{len(row.cells)} cells, not {self.width}{hint}")
            for index in self._unnamed:
                if any(row.cells[index : index + 1]):
                    self.table.warn(f"ignored column {index + 1}, which has no name")
            yield row

    def index(self, name: str) -> int:
        return self._places[name][0]

    def text(self, row: Row, name: str) -> str:
        index = self._places[name][0]
        return row.cells[index] if index < len(row.cells) else ""

    def integer(self, row: Row, name: str, limit: int) -> int:
        """Return a whole number from 0 to the limit, in the column's smallest unit."""
        index, scale = self._places[name]
        text = row.cells[index] if index < len(row.cells) else ""
        if len(text) < 20 and text.isdecimal() and 0 <= (whole := int(text) * scale) <= limit:
            return whole
        if (units := self._columns[name].units) is None:
            return self.table.integer(row, index, name, limit)
        value = self.number(row, name)
        if value > limit:
            raise self.table.error(
                row, f"{name}: {text} is above the limit of {limit / abs(scale):,.0f}"
            )
        # Probabilities or times in this column would otherwise pass for flows of a byte or none.
        if "B" in units and scale == 1 and text[-1:].isdigit():
            return self.table.integer(row, index, name, limit)
        return round(value)

    def number(self, row: Row, name: str) -> Decimal:
        """Return a number that is not negative, in the column's smallest unit."""
        scale = self._places[name][1]
        units, text = self._columns[name].units or {}, self.text(row, name)
        number, unit = without_unit(text) if units else (text, "")
        if unit and unit not in units:
            raise self.table.error(row, f"{name}: {excerpt([text])} has an unknown unit")
        scale = units[unit] if unit else scale
        # In a time, 1,250 is more likely a decimal comma than in a size.
        doubted = "," if "s" in units else ""
        value = self.table.number(
            Row(row.line, [number]), 0, name, "B" in units and scale == 1, doubted
        )
        if scale == NO_UNIT and value:
            raise self.table.error(row, f"{name}: {text} has no unit, and the header names none")
        return value * abs(scale)

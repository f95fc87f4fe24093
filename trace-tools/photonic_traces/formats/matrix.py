"""A square table of demand from each pod (rows) to each pod (columns), which may be labelled."""

import math
import re
import warnings
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from photonic_traces.errors import TraceError, TraceWarning
from photonic_traces.formats import columns
from photonic_traces.io.cells import TOTAL, Row, excerpt, is_bare, is_data
from photonic_traces.io.column import are_named
from photonic_traces.io.table import Table

MAX_MATRIX_SIZE = 2048
_MAX_DEMAND = 10**30
# pandas labels its margins All.
_TOTAL = re.compile(f"{TOTAL.pattern}|all", re.I)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})(\.0+)?")


class Matrix(NamedTuple):
    rows: list[list[float]]
    labels: list[str]
    """The pods' names in the order of the rows, or none."""
    warnings: list[str]


def _body(table: Table, most: int) -> tuple[list[Row], list[Row]]:
    """Return the rows above the first that is mostly numbers, and the rest."""
    above: list[Row] = []
    rows: list[Row] = []
    for row in table.rows(first_line=1):
        # Labels and totals add two rows and two columns.
        if max(len(rows) + 1, len(row.cells)) > most + 2 or len(above) > most:
            raise table.error(row, f"the matrix is larger than {most:,} pods")
        start = [cell for cell in row.cells[:8] if cell]
        (rows if rows or 2 * sum(map(is_bare, start)) >= len(start) else above).append(row)
    if not rows:
        raise TraceError(f"{table.path}: no row of numbers")
    return above, rows


def _numbers(labels: list[str]) -> list[int] | None:
    """Return the numbers of labels like 2, 0, 1 or pod2, pod1, if they count from 0 or 1."""
    matches = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    numbers = [int(match[2]) for match in matches]
    counts = any(sorted(numbers) == [*range(first, first + len(labels))] for first in (0, 1))
    return numbers if counts and len({match[1] for match in matches}) == 1 else None


def _is_header_of_numbers(rows: list[Row]) -> bool:
    first, width = rows[0].cells, len(rows[-1].cells)
    if len(rows) == 1 or is_data(first[0]):
        return len(rows) > len(first) and bool(_numbers(first))
    is_square = len(rows) == width and not _TOTAL.fullmatch(rows[-1].cells[0])
    return not first[0] or is_data(rows[1].cells[0]) or is_square


def _header(table: Table, above: list[Row], rows: list[Row]) -> Row | None:
    """Take the row that labels the columns out of the others."""
    # A row whose label heads a column above it is a pod's, even if the table is then not square.
    label = rows[0].cells[0]
    is_pod = bool(above and label and not is_data(label) and label in above[-1].cells[1:])
    if not is_pod and _is_header_of_numbers(rows):
        return rows.pop(0)
    # Above a column of labels, the corner may be missing.
    if above and len(above[-1].cells) in (len(rows[0].cells), len(rows)):
        return above.pop()
    # Its corner may be a #, which makes it look like a comment.
    names = {row.cells[0] for row in rows}
    return next((row for row in table.heading if set(row.cells[1:]) == names), None)


def _take_last_column(table: Table, header: Row, rows: list[Row]) -> None:
    """Remove a last column of words, or move it to the front if the rows have no other labels."""
    are_labels = {row.cells[-1] for row in rows} <= set(header.cells)
    if are_labels and len(header.cells) == len(rows):
        header.cells.append("")  # The empty corner.
    if not all(len(row.cells) == len(header.cells) > 2 for row in rows):
        return
    if not are_labels:
        table.warn(f"ignored the last column, {excerpt(header.cells[-1:])}")
    for _, cells in (header, *rows):
        last = cells.pop()
        cells[:0] = [last] * are_labels


def _move_totals_last(header: Row | None, rows: list[Row]) -> None:
    rows.sort(key=lambda row: bool(_TOTAL.fullmatch(row.cells[0])))
    # The header may lack its corner, so columns count from the right.
    for back in range(2, len(rows[0].cells)) if header else ():
        if header and back <= len(header.cells) and _TOTAL.fullmatch(header.cells[-back]):
            for _, cells in (header, *rows):
                cells.append(cells.pop(max(-back, -len(cells))))
            return


def _matched(table: Table, header: Row, senders: list[str], receivers: list[str]) -> list[int]:
    """Return the column of each row's pod."""
    keys = [[label.casefold() for label in labels] for labels in (senders, receivers)]
    numbers = [_numbers(labels) for labels in (senders, receivers)]
    if numbers[0] and numbers[1]:
        keys = [[str(number) for number in each] for each in (numbers[0], numbers[1])]
    places = {key: place for place, key in enumerate(keys[1])}
    if len(places) == len(senders) and places.keys() == set(keys[0]):
        return [places[key] for key in keys[0]]
    both = f"the rows are labelled {excerpt(senders)} and the columns {excerpt(receivers)}"
    if keys[0] != keys[1]:
        is_shifted = any(places.get(key, place) != place for place, key in enumerate(keys[0]))
        if is_shifted or all(map(is_data, senders + receivers)):
            raise table.error(header, f"{both}; give every pod one row and one column")
        table.warn(f"{both}; took them for the same pods in the same order")
    return list(range(len(senders)))


def _ends_in_totals(matrix: list[list[float]]) -> bool:
    def adds_up(line: list[float] | tuple[float, ...]) -> bool:
        return math.isclose(sum(line[:-1]), line[-1], rel_tol=1e-3)

    by_row = len(matrix) > 2 and any(matrix[-1]) and all(map(adds_up, matrix[:-1]))
    return by_row and all(map(adds_up, list(zip(*matrix, strict=True))[:-1]))


def _values(table: Table, row: Row, first: int, count: int) -> list[float]:
    # Demand is often whole, so a spreadsheet's 1.500 may well be 1500.
    doubted = "." if table.separator in "\t|" else ""
    places = range(first, first + count)
    values = [table.number(row, i, f"column {i + 1}", doubted=doubted) for i in places]
    if max(values) > _MAX_DEMAND:
        raise table.error(row, f"{max(values)} is above the limit of {_MAX_DEMAND:.0e}")
    return [float(value) for value in values]


def load_matrix(path: str | PathLike[str], most: int = MAX_MATRIX_SIZE) -> Matrix:
    """Return the demand of at most so many pods, with their labels and what was left out.

    Columns are matched to rows by their labels, and numbered pods are put in order.
    """
    table = Table(Path(path))
    above, rows = _body(table, most)
    header = _header(table, above, rows)
    if header and are_named(columns.FLOWS[:2], header.cells):
        raise table.error(header, "a list of pairs, not a matrix with a row for each pod")
    table.pass_over(above + [row for row in table.heading if row.is_comment and row != header])

    if header and not any(is_data(row.cells[-1]) for row in rows):
        _take_last_column(table, header, rows)
    _move_totals_last(header, rows)
    width = len(rows[0].cells)
    if len(rows) > 1 and _TOTAL.fullmatch(rows[-1].cells[0]):
        table.warn(f"left out the totals in line {rows.pop().line}")
    has_totals = bool(header and _TOTAL.fullmatch(header.cells[-1])) and width > len(rows)
    if has_totals:
        table.warn("left out the column of totals")
    size, senders = len(rows), [row.cells[0] for row in rows]
    is_wider = width - has_totals == size + 1
    skip = int(not any(map(is_data, senders)) or (is_wider and bool(_numbers(senders))))
    for row in rows:
        if (count := len(row.cells) - skip - has_totals) != size:
            raise table.error(row, f"{count} numbers in a matrix of {size} rows: not square")
    if size > most:
        raise table.error(rows[most], f"the matrix is larger than {most:,} pods")

    receivers = header.cells[: -1 if has_totals else None][-size:] if header else []
    if header and len(receivers) < size:
        raise table.error(header, f"{len(receivers)} labels for {size} columns")
    labels = senders if skip and any(senders) else receivers
    places = list(range(size))
    if header and labels is senders:
        places = _matched(table, header, senders, receivers)
    elif header and not _numbers(receivers):
        table.warn(f"took line {header.line} for the names of the pods: {excerpt(receivers)}")
    matrix = [_values(table, row, skip, size) for row in rows]
    if _ends_in_totals(matrix):
        table.warn("took the last row and column for a pod, although they are the others' sums")
    order = sorted(range(size), key=(_numbers(labels) or list(range(size))).__getitem__)
    if order != sorted(order) and not (header and labels is senders):
        table.warn("took the unlabelled rows or columns to be in the order of the labelled ones")
    if not labels and size > 2 and rows[0].cells[1:] == senders[1:] and _numbers(senders[1:]):
        table.warn("took the first row and column for demand, although they look like labels")
    ends = {value for row in matrix for value in row[:2]}
    if not labels and size == 3 and ends <= {0, 1, 2, 3} and min(row[2] for row in matrix) > 3:
        table.warn("took the rows for a matrix, although they look like src, dst and bytes")
    return Matrix(
        [[matrix[row][places[column]] for column in order] for row in order],
        [labels[index] for index in order] if labels else [],
        table.warnings_with_name,
    )


def read_matrix(path: str | PathLike[str]) -> list[list[float]]:
    """Return the rows of `load_matrix`, and give its warnings as Python's."""
    matrix = load_matrix(path)
    for warning in matrix.warnings:
        warnings.warn(warning, TraceWarning, stacklevel=2)
    return matrix.rows

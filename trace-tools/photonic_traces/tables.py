"""The tables that go with a trace: placements and demand matrices."""

from os import PathLike
from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.options import MAX_RANKS
from photonic_traces.table import Column, Row, Table, is_data

_PLACEMENT = (
    Column("rank", "ranks rankid mpirank process task"),
    Column("host", "hosts hostid node nodeid server"),
)
MAX_MATRIX_SIZE = 2048
_MAX_DEMAND = 10**30


def read_placement(path: str | PathLike[str]) -> list[int]:
    """Return the host of each rank from a table of `rank,host`, whose rows may be in any order."""
    records = Table(Path(path)).records(_PLACEMENT)
    hosts: dict[int, int] = {}
    for row in records:
        rank = records.integer(row, "rank", MAX_RANKS - 1)
        if rank in hosts:
            raise records.table.error(row, f"rank {rank} is placed twice")
        hosts[rank] = records.integer(row, "host", MAX_RANKS - 1)
    for rank in range(max(1, len(hosts))):
        if rank not in hosts:
            raise TraceError(f"{path}: rank {rank} has no host; ranks count from 0, without gaps")
    return [hosts[rank] for rank in range(len(hosts))]


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))


def _labels_columns(rows: list[Row]) -> bool:
    """Whether the first row is a header of pod numbers."""
    first, width = rows[0].cells, len(rows[-1].cells)
    corner = not is_data(first[0]) and len(rows) == width
    return (corner and _counts_up(first[1:])) or (len(rows) > len(first) and _counts_up(first))


def read_matrix(path: str | PathLike[str]) -> list[list[float]]:
    """Return a square table of demand. Its rows and columns may be labelled."""
    table = Table(Path(path))
    rows: list[Row] = []
    for row in table.rows(first_line=1):
        if max(len(rows), len(row.cells) - 1) > MAX_MATRIX_SIZE:
            raise table.error(row, f"the matrix is larger than {MAX_MATRIX_SIZE} pods")
        numbers = sum(map(is_data, row.cells[:8]))
        if rows or (numbers and numbers >= len(row.cells[:8]) / 2):
            rows.append(row)
    if not rows:
        raise TraceError(f"{path}: no row of numbers")
    if len(rows) > 1 and _labels_columns(rows):
        del rows[0]
    labels = [row.cells[0] for row in rows]
    wider = len(rows[0].cells) == len(rows) + 1
    skip = int(not any(map(is_data, labels)) or (wider and _counts_up(labels)))
    matrix = []
    for row in rows:
        if len(row.cells) - skip != len(rows):
            raise table.error(
                row, f"{len(row.cells) - skip} numbers in a matrix of {len(rows)} rows: not square"
            )
        values = [table.number(row, i, f"column {i + 1}") for i in range(skip, len(row.cells))]
        if max(values) > _MAX_DEMAND:
            raise table.error(row, f"{max(values)} is above the limit of {_MAX_DEMAND:.0e}")
        matrix.append([float(value) for value in values])
    return matrix

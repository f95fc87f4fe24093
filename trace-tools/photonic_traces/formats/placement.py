"""The host of each rank, as a table of `rank,host`."""

import warnings
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from photonic_traces.errors import TraceError, TraceWarning
from photonic_traces.io.table import Column, Table
from photonic_traces.options import MAX_RANKS

_COLUMNS = (
    Column("rank", "ranks rankid mpirank process task"),
    Column("host", "hosts hostid node nodeid server"),
)


class Placement(NamedTuple):
    hosts: list[int]
    warnings: list[str]


def load_placement(path: str | PathLike[str]) -> Placement:
    """Return the host of each rank, and what was left out. The rows may be in any order."""
    table = Table(Path(path))
    records = table.records(_COLUMNS)
    hosts: dict[int, int] = {}
    for row in records:
        rank = records.integer(row, "rank", MAX_RANKS - 1)
        if rank in hosts:
            raise table.error(row, f"rank {rank} is placed twice")
        hosts[rank] = records.integer(row, "host", MAX_RANKS - 1)
    for rank in range(max(1, len(hosts))):
        if rank not in hosts:
            raise TraceError(f"{path}: rank {rank} has no host; ranks count from 0, without gaps")
    return Placement([hosts[rank] for rank in range(len(hosts))], table.warnings_with_name)


def read_placement(path: str | PathLike[str]) -> list[int]:
    """Return the hosts of `load_placement`, and give its warnings as Python's."""
    placement = load_placement(path)
    for warning in placement.warnings:
        warnings.warn(warning, TraceWarning, stacklevel=2)
    return placement.hosts

"""Traces that have a file for each rank, with the rank at the end of its name."""

import re
from collections.abc import Sequence
from pathlib import Path

from photonic_traces.errors import TraceError

_RANK_FILE = re.compile(r"(.*?)(\d+)((?:\.[A-Za-z]\w*)*)")


def numbered(paths: Sequence[Path]) -> dict[tuple[Path, str, str], dict[int, Path]]:
    """Group the files whose names end in a number by folder, prefix and ending."""
    groups: dict[tuple[Path, str, str], dict[int, Path]] = {}
    for path in paths:
        if match := _RANK_FILE.fullmatch(path.name):
            groups.setdefault((path.parent, match[1], match[3]), {})[int(match[2])] = path
    return groups


def in_rank_order(files: dict[int, Path], ranks: int | None = None) -> list[Path]:
    """Return one file for each rank, or name the first that is missing."""
    ranks = ranks or max(files) + 1
    for rank in range(ranks):
        if rank not in files:
            ((folder, start, ending),) = numbered(list(files.values()))
            digits = min(len(path.name) for path in files.values()) - len(start + ending)
            missing = folder / f"{start}{rank:0{digits}d}{ending}"
            raise TraceError(f"{missing}: the file of rank {rank} is missing")
    return [files[rank] for rank in range(ranks)]

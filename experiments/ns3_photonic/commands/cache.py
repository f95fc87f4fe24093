"""`photonic cache`."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import _cache, display
from ns3_photonic.errors import InputError
from photonic_plots.units import format_quantity
from photonic_traces.io import atomic
from photonic_traces.units import SIZE, TIME, Dimension

_OURS = re.compile(r"[0-9a-f]{64}\..+")
_KINDS = {
    ".workload": "Converted traces",
    ".csv": "Placements, networks and job logs",
    ".graphml": "Placements, networks and job logs",
    ".so": "Compiled plugins",
    ".policy": "Policies in Python",
    ".pickle": "Policies in Python",
}
_USUAL_AGE = "30d"


@dataclass
class _Entry:
    """The files that have one digest for a name."""

    paths: list[Path]
    size: int = 0
    last_use: float = 0

    @property
    def kind(self) -> str:
        return next((_KINDS[p.suffix] for p in self.paths if p.suffix in _KINDS), "Notes")


def _entries() -> list[_Entry]:
    """The most recently used first."""
    entries: dict[str, _Entry] = {}
    for path in _cache.folder().iterdir():
        with suppress(FileNotFoundError):
            if _OURS.fullmatch(path.name):
                status = path.stat()
                entry = entries.setdefault(path.name.partition(".")[0], _Entry([]))
                entry.paths.append(path)
                entry.size += status.st_size
                entry.last_use = max(entry.last_use, status.st_atime, status.st_mtime)
    return sorted(entries.values(), key=lambda entry: -entry.last_use)


def _parsed(dimension: Dimension, flag: str, text: str | None) -> float:
    try:
        return float("inf") if text is None else dimension.parse(text)
    except ValueError as error:
        raise InputError(flag, str(error)) from None


def _unwanted(oldest_s: float, most_bytes: float) -> Iterator[_Entry]:
    total, now = 0, time.time()
    for entry in _entries():
        total += entry.size
        if now - entry.last_use >= oldest_s or total > most_bytes:
            yield entry


def _remove(entry: _Entry) -> bool:
    """Leaves an entry alone that another process is making."""
    with suppress(OSError), atomic.locked(min(entry.paths, key=lambda p: p.suffix != ".lock")):
        for path in entry.paths:
            path.unlink(missing_ok=True)
        return True
    return False


def command(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what has not been used for 30 days.")
    ] = False,
    older_than: Annotated[
        str | None, typer.Option(metavar="TIME", help="Remove what is unused this long, as 7d.")
    ] = None,
    keep: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Remove the oldest down to this, as 2GB.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove everything.")] = False,
) -> None:
    """Show or prune the cache of converted traces and plugins.

    Whatever is removed is made again when it is needed. What a run or a sweep is using stays.
    """
    if prune and not older_than:
        older_than = _USUAL_AGE
    if older_than or keep or clear:
        oldest_s = _parsed(TIME, "--older-than", older_than) / TIME.units["s"]
        unwanted = list(_unwanted(oldest_s, -1 if clear else _parsed(SIZE, "--keep", keep)))
        claimed = _cache.claimed()
        idle = [entry for entry in unwanted if claimed.isdisjoint(p.name for p in entry.paths)]
        removed = [entry.size for entry in idle if _remove(entry)]
        left = len(unwanted) - len(removed)
        print(
            f"Removed {len(removed):,} ({format_quantity(sum(removed), 'B')})"
            + (f", and left {left:,} in use.\n" if left else ".\n")
        )
    sizes: dict[str, list[int]] = {}
    for entry in _entries():
        sizes.setdefault(entry.kind, []).append(entry.size)
    sizes = dict(sorted(sizes.items())) | {"In all": [s for each in sizes.values() for s in each]}
    rows = [
        [kind, f"{len(each):,}", format_quantity(sum(each), "B")] for kind, each in sizes.items()
    ]
    print(f"{_cache.folder()}\n{display.aligned(rows)}")

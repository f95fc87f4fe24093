"""Tells whether the files of a run are still as they were written."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def measure(path: Path) -> dict[str, int]:
    """What run.json keeps of a file."""
    size = lines = checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            size, lines = size + len(chunk), lines + chunk.count(b"\n")
            checksum = zlib.crc32(chunk, checksum)
    return {"bytes": size, "lines": lines, "crc32": checksum}


def measure_all(folder: Path) -> dict[str, dict[str, int]]:
    """The same for the summary and each table."""
    return {p.name: measure(p) for p in [folder / "summary.json", *sorted(folder.glob("*.csv"))]}


def contents(record: Mapping[str, Any]) -> dict[str, dict[str, int]]:
    """What a run.json has kept, by file. Those of release 0.1 kept only the names."""
    files, kept = record.get("files"), record.get("contents")
    names = files if isinstance(files, list) else []
    found: dict[str, Any] = {name: {} for name in map(str, names) if name.endswith(".csv")}
    found |= kept if isinstance(kept, dict) else {}
    return {Path(name).name: facts for name, facts in found.items() if isinstance(facts, dict)}


def damage(path: Path, written: Mapping[str, int]) -> str | None:
    """How a file differs from what is known of it, if it does."""
    if not path.is_file():
        return f"{path.name} is missing"
    now = measure(path) if written else {}
    if all(now.get(fact) == value for fact, value in written.items()):
        return None
    rows, all_rows = now["lines"] - 1, written.get("lines")
    if path.suffix == ".csv" and isinstance(all_rows, int) and 0 < rows + 1 < all_rows:
        return f"{path.name} has {rows:,} of {all_rows - 1:,} rows"
    return f"{path.name} has been changed or damaged since it was written"


def seems_whole(folder: Path, record: Mapping[str, Any]) -> bool:
    """A check that is quick enough for every run of a sweep: it reads no large file."""
    files = contents(record)
    for name, written in files.items():
        path = folder / name
        size = path.stat().st_size if path.is_file() else -1
        if size != written.get("bytes") or (size < 2**20 and damage(path, written)):
            return False
    return "summary.json" in files

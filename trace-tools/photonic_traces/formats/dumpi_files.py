"""Which files make up a DUMPI trace."""

import re
from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.formats.rank_files import in_rank_order, numbered
from photonic_traces.io import streams
from photonic_traces.options import MAX_RANKS

MAGIC = b"\xff\xaa\xddDUMPI"


def is_meta(path: Path) -> bool:
    return path.name.endswith((".meta", ".meta.gz", ".meta.bz2", ".meta.xz"))


def _stem(meta: Path) -> str:
    return meta.name.rpartition(".meta")[0]


def rank_format(path: Path) -> str | None:
    """Return "dumpi" or "dumpi-text" if the file holds one rank's calls."""
    start = streams.head(path, 2048)
    if start.startswith(MAGIC) or (not start and path.suffix == ".bin"):
        return "dumpi"
    return "dumpi-text" if b" entering at walltime " in start.replace(b"\0", b"") else None


def read_meta(meta: Path) -> tuple[int, str]:
    """Return the number of ranks, and the prefix of their files."""
    values = {}
    for _, line in streams.lines(meta):
        key, _, value = line.partition("=")
        values[key.strip().lower()] = value.strip()
    ranks = values.get("numprocs", "")
    if not re.fullmatch("[0-9]{1,9}", ranks) or not 1 <= int(ranks) <= MAX_RANKS:
        raise TraceError(f"{meta}: numprocs: expected a number of ranks from 1 to {MAX_RANKS:,}")
    return int(ranks), values.get("fileprefix", _stem(meta)).rpartition("/")[2]


def of_meta(meta: Path, wanted: str) -> list[Path]:
    """Return the rank files beside a .meta file: the binary ones, unless text is wanted."""
    ranks, prefix = read_meta(meta)
    groups = numbered(sorted(meta.parent.iterdir()))
    # A trace that was renamed keeps its old prefix inside the .meta file.
    for stem in (prefix, _stem(meta)):
        found = [
            (ending.startswith(".bin") == (wanted == "dumpi-text"), ending, files)
            for (_, start, ending), files in groups.items()
            if start == f"{stem}-"
        ]
        if found:
            return in_rank_order(min(found)[2], ranks)
    raise TraceError(f"{meta.with_name(f'{prefix}-0000.bin')}: the file of rank 0 is missing")


def of_rank_file(path: Path) -> list[Path]:
    """Return the files of all the ranks, given one of them."""
    siblings = sorted(path.parent.iterdir())
    for (_, start, _), files in numbered(siblings).items():
        if path in files.values():
            meta = path.with_name(f"{start.removesuffix('-')}.meta")
            return in_rank_order(files, read_meta(meta)[0] if meta in siblings else None)
    return [path]

"""Conversions, kept by content so that a sweep reads a trace once."""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from photonic_traces import native, sources, streams
from photonic_traces.errors import TraceError
from photonic_traces.options import ConvertOptions

Trace = str | os.PathLike[str]

GENERATED = ("sizes", "pairs")
_QUICKLY_HASHED = 2**23
_SETTLED_NS = 2 * 10**9


def cache_folder() -> Path:
    """Return the folder of converted traces, which may be deleted at any time between runs."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("PHOTONIC_CACHE") or Path(home) / "ns3-photonic") / "workloads"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TraceError(f"{folder}: {error.strerror}; PHOTONIC_CACHE moves the cache") from None
    return folder.absolute()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _converter_version() -> str:
    """Any change to the converter, released or not, makes earlier conversions stale."""
    files = [native.program(), *sorted(Path(__file__).parent.rglob("*.py"))]
    return _digest([(path.stat().st_size, path.stat().st_mtime_ns) for path in files])


@contextmanager
def _missing(entry: Path) -> Iterator[Path | None]:
    """Yield a path to write the entry to, or None once another process has made it."""
    draft = entry.with_suffix(f".{os.getpid()}.part")
    with streams.reading(entry.parent), entry.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            if entry.exists():
                yield None
            else:
                yield draft
                draft.replace(entry)
                Path(lock.name).unlink(missing_ok=True)
        finally:
            draft.unlink(missing_ok=True)


def _content_digest(files: list[Path]) -> str:
    digests = []
    for path in files:
        with streams.reading(path), path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests[0] if len(digests) == 1 else _digest(*digests)


def _fingerprint(files: list[Path]) -> str:
    stats = [path.stat() for path in files]
    # A file changed again within the clock's resolution would keep its times.
    settled = all(time.time_ns() - stat.st_ctime_ns > _SETTLED_NS for stat in stats)
    if not settled or sum(stat.st_size for stat in stats) < _QUICKLY_HASHED:
        return _content_digest(files)
    marks = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]
    entry = cache_folder() / f"{_digest(files[0].absolute(), marks)}.sha256"
    if not entry.exists():
        with _missing(entry) as draft:
            if draft:
                draft.write_text(_content_digest(files))
    return entry.read_text()


def fingerprint(trace: Trace, options: ConvertOptions | None = None) -> str:
    """Return a SHA-256 of the trace's content, whatever its name and place."""
    return _fingerprint(sources.locate(trace, options.format if options else "auto").files)


def _format(source: sources.Source, wanted: str, progress: streams.Progress) -> str:
    if source.format != sources.ARCHIVE:
        return source.format
    key = _digest(_fingerprint(source.files), wanted, _converter_version())
    entry = cache_folder() / f"{key}.format"
    if not entry.exists():
        with _missing(entry) as draft:
            if draft:
                with sources.unpacked(source, wanted, entry.parent, progress) as (inner, _):
                    draft.write_text(inner.format)
    return entry.read_text()


def is_generated(trace: Trace, options: ConvertOptions | None = None) -> bool:
    """Return whether the trace only describes traffic, and so needs ranks, a rate and a seed."""
    wanted = options.format if options else "auto"
    source = sources.locate(trace, wanted)
    # A description is a short table, so a large archive need not be unpacked to know.
    if source.format == sources.ARCHIVE and source.files[0].stat().st_size > _QUICKLY_HASHED:
        return wanted in GENERATED
    return _format(source, wanted, lambda _: None) in GENERATED


def workload_file(
    trace: Trace,
    options: ConvertOptions | None = None,
    *,
    ranks: int | None = None,
    host_rate_bps: float | None = None,
    seed: int = 1,
    progress: streams.Progress | None = None,
) -> Path:
    """Return the trace's workload file, converting it unless the cache has it.

    `ranks`, `host_rate_bps` and `seed` count only if `is_generated(trace)`; left out, they are
    16 ranks, or as many as a pair matrix names, at 100 Gb/s. `progress` is called
    with the share that is done, and only if there is a conversion. Processes that ask for the same
    conversion at once wait for the first.
    """
    options = options or ConvertOptions()
    source = sources.locate(trace, options.format)
    if source.format == "workload" and not streams.is_compressed(source.files[0]):
        return source.files[0].absolute()
    rate = float(host_rate_bps) if host_rate_bps else None
    traffic = (ranks, rate, seed) if is_generated(trace, options) else (None, None, 0)
    key = _digest(_fingerprint(source.files), options.model_dump(), traffic, _converter_version())
    entry = cache_folder() / f"{key}.workload"
    if not entry.exists():
        with _missing(entry) as draft:
            if draft:
                from photonic_traces.conversion import Job, run

                run(Job(source, options, draft, *traffic, progress=progress or (lambda _: None)))
    return entry

"""Conversions, kept by content so that a sweep reads a trace once."""

import fcntl
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from photonic_traces import conversion, detection, native, sources
from photonic_traces.errors import TraceError
from photonic_traces.formats.job import Job
from photonic_traces.formats.registry import FORMATS
from photonic_traces.io import atomic, streams
from photonic_traces.options import ConvertOptions

Trace = str | os.PathLike[str]

GENERATED = tuple(name for name, entry in FORMATS.items() if entry.is_generated)
_SHA256 = "[0-9a-f]{64}"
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
def _alone(entry: Path) -> Iterator[None]:
    """Wait for any other process that is making the entry."""
    path = entry.with_suffix(".lock")
    with streams.reading(entry.parent), path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        path.unlink(missing_ok=True)


def _recall(entry: Path, pattern: str) -> str:
    """Return a short entry's text, or nothing if it is missing or damaged."""
    with suppress(OSError):
        if re.fullmatch(pattern, text := entry.read_text("latin-1")):
            return text
    return ""


def _remembered(entry: Path, pattern: str, find: Callable[[], str]) -> str:
    if not (text := _recall(entry, pattern)):
        with _alone(entry):
            if not (text := _recall(entry, pattern)):
                atomic.write_file(entry, text := find())
    return text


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
    return _remembered(entry, _SHA256, lambda: _content_digest(files))


def _locate(trace: Trace, options: ConvertOptions | None) -> tuple[sources.Source, str]:
    wanted = detection.wanted(options or ConvertOptions())
    return sources.locate(trace, wanted), wanted


def fingerprint(trace: Trace, options: ConvertOptions | None = None) -> str:
    """Return a SHA-256 of the trace's content, whatever its name and place."""
    return _fingerprint(_locate(trace, options)[0].files)


def _format_entry(archive: sources.Source, wanted: str) -> Path:
    key = _digest(_fingerprint(archive.files), wanted, _converter_version())
    return cache_folder() / f"{key}.format"


def _format(source: sources.Source, wanted: str) -> str:
    def look_inside() -> str:
        with sources.unpacked(source, wanted, cache_folder(), lambda _: None) as (inner, _):
            return inner.format

    if source.format != sources.ARCHIVE:
        return source.format
    return _remembered(_format_entry(source, wanted), "|".join(FORMATS), look_inside)


def is_generated(trace: Trace, options: ConvertOptions | None = None) -> bool:
    """Return whether the trace only describes traffic, and so needs ranks, a rate and a seed."""
    source, wanted = _locate(trace, options)
    # A description is a short table, so a large archive need not be unpacked to know.
    if source.format == sources.ARCHIVE and source.files[0].stat().st_size > _QUICKLY_HASHED:
        return wanted in GENERATED
    return _format(source, wanted) in GENERATED


def unread_options(trace: Trace, options: ConvertOptions | None = None) -> list[str]:
    """Return a warning for each option that is set and that the trace's format does not read."""
    changed = options.model_dump(exclude_defaults=True, exclude={"format"}) if options else {}
    name = _format(*_locate(trace, options)) if changed else ""
    return [
        f"{key} has no effect on a trace of the format {name}"
        for key in changed
        if key not in FORMATS[name].options
    ]


def _is_intact(entry: Path) -> bool:
    expected = _recall(entry.with_suffix(".digest"), _SHA256)
    return entry.is_file() and _fingerprint([entry]) == expected


def workload_file(
    trace: Trace,
    options: ConvertOptions | None = None,
    *,
    ranks: int | None = None,
    host_rate_bps: float | None = None,
    seed: int = 1,
    progress: streams.Progress | None = None,
) -> Path:
    """Return the trace's workload file, converting it unless the cache has it undamaged.

    `ranks`, `host_rate_bps` and `seed` count only if `is_generated(trace)`; left out, they are
    16 ranks, or as many as a pair matrix names, at 100 Gb/s. `progress` is called
    with the share that is done, and only if there is a conversion. Processes that ask for the same
    conversion at once wait for the first.
    """
    options = options or ConvertOptions()
    source, wanted = _locate(trace, options)
    if source.format == "workload" and not streams.is_compressed(source.files[0]):
        return source.files[0].absolute()
    rate = float(host_rate_bps) if host_rate_bps else None
    traffic = (ranks, rate, seed) if is_generated(trace, options) else (None, None, 0)
    if source.format in FORMATS and not FORMATS[source.format].is_random:
        traffic = (ranks, None, 0)
    key = _digest(_fingerprint(source.files), options.model_dump(), traffic, _converter_version())
    entry = cache_folder() / f"{key}.workload"
    if _is_intact(entry):
        # Pruning goes by this, since a disk may keep no times of access.
        with suppress(OSError):
            os.utime(entry.with_suffix(".digest"))
        return entry
    with _alone(entry):
        if not _is_intact(entry):
            with atomic.replacing(entry) as draft:
                job = Job(source, options, draft, *traffic, progress=progress or (lambda _: None))
                name = conversion.run(job)
                atomic.write_file(entry.with_suffix(".digest"), _content_digest([draft]))
            if source.format == sources.ARCHIVE:
                atomic.write_file(_format_entry(source, wanted), name)
    return entry

"""Flows with start times, which most formats come down to, and their way into a workload file.

The native converter reads, in the machine's byte order: the numbers of ranks, origins and
warnings; the origins; the warnings and the source, each ended by a zero byte; and FLOW records in
order of source and start.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from photonic_traces import native, units
from photonic_traces.errors import TraceError
from photonic_traces.formats.arrays import Array, np
from photonic_traces.formats.job import Job
from photonic_traces.formats.registry import FORMATS
from photonic_traces.options import MAX_FLOWS, MAX_PICOSECONDS, MAX_RANKS, ConvertOptions

FLOW = [("src", "u4"), ("dst", "u4"), ("bytes", "u8"), ("start", "u8"), ("line", "u8")]
"""`start` is in picoseconds."""

Flow = tuple[int, int, int, int, int]
"""The fields of FLOW."""

_CHUNK = 2**16


@dataclass
class Traffic:
    flows: Array
    ranks: int = 0
    """At least so many, even if the last have no flows."""
    origins: Array | None = None
    """Each rank's rack and pod."""
    facts: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def window(options: ConvertOptions) -> range:
    """Return the start times to keep, in picoseconds."""
    start = 0 if options.window_start == "auto" else units.TIME.parse(options.window_start)
    if options.window_length == "unlimited":
        return range(start, start + MAX_PICOSECONDS + 1)
    return range(start, start + units.TIME.parse(options.window_length))


def check_count(count: float, path: Path, remedy: str = "set window_length") -> None:
    if count > MAX_FLOWS:
        raise TraceError(f"{path}: more than the limit of {MAX_FLOWS:,} flows; {remedy}")


def check_span(seconds: float, path: Path) -> None:
    if seconds * units.PICOSECONDS_PER_SECOND > MAX_PICOSECONDS:
        raise TraceError(f"{path}: its times span {seconds:.0f} s, above the limit of 30 days")


def collect(rows: Iterable[Flow], path: Path, times: range) -> Array:
    """Return the rows that start within the times as FLOW records, counted from the first time."""
    kept = (
        (src, dst, size, start - times.start, line)
        for src, dst, size, start, line in rows
        if start in times
    )
    flows = np.fromiter(islice(kept, MAX_FLOWS + 1), FLOW)
    check_count(len(flows), path)
    return flows


def in_window(rows: Iterable[Flow], job: Job) -> Array:
    """Collect a flow list. A window that is given no start begins at the earliest flow."""
    times = window(job.options)
    if job.options.window_start != "auto" or job.options.window_length == "unlimited":
        return collect(rows, job.path, times)
    earliest = MAX_PICOSECONDS
    candidates = (row for row in rows if row[3] - (earliest := min(earliest, row[3])) in times)
    flows = collect(candidates, job.path, range(MAX_PICOSECONDS + 1))
    flows["start"] -= np.uint64(earliest)
    kept: Array = flows[flows["start"] < times.stop]
    return kept


def renumber(flows: Array) -> Array:
    """Number the endpoints from 0 without gaps, and return their old numbers."""
    used = np.zeros(1 + int(max(flows["src"].max(initial=0), flows["dst"].max(initial=0))), bool)
    used[flows["src"]] = used[flows["dst"]] = True
    numbers = np.cumsum(used) - 1
    for end in ("src", "dst"):
        flows[end] = numbers[flows[end]]
    return np.flatnonzero(used)


def stable_order(keys: Array) -> Array:
    """Return what a stable argsort of 32-bit keys does, several times as fast."""
    packed = keys.astype(np.uint64) << 32 | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order: Array = packed.astype(np.uint32)
    return order


def duration_s(flows: Array) -> float:
    return int(flows["start"].max(initial=0)) / 1e12


def load_warning(flows: Array) -> list[str]:
    """Say how little a sampled trace offers, which no table of results makes obvious."""
    if not (seconds := duration_s(flows)):
        return []
    sent = np.bincount(flows["src"], weights=flows["bytes"]) * 8 / seconds
    return [
        f"before time_scale and size_scale, the trace offers {units.with_prefix(sent.sum(), 'b/s')}"
        f" in all, and {units.with_prefix(sent.max(), 'b/s')} at its busiest sender,"
        f" over {units.with_prefix(seconds, 's')}"
    ]


def _in_order(flows: Array) -> Iterator[bytes]:
    timely = (flows["start"][1:] >= flows["start"][:-1]).all()
    order = stable_order(flows["src"]) if timely else np.lexsort((flows["start"], flows["src"]))
    for start in range(0, len(flows), _CHUNK):
        yield flows.take(order[start : start + _CHUNK]).tobytes()


def _header(traffic: Traffic, job: Job) -> Iterator[bytes]:
    """Yield what the native converter reads before the flows."""
    flows = traffic.flows
    ranks = max(traffic.ranks, int(flows["src"].max()) + 1, int(flows["dst"].max()) + 1)
    if ranks > MAX_RANKS:
        raise TraceError(f"{job.path}: {ranks:,} ranks are above the limit of {MAX_RANKS:,}")
    origins = np.empty((0, 2)) if traffic.origins is None else traffic.origins
    facts = {"format": job.source.format, "records": len(flows), "duration_s": duration_s(flows)}
    if not FORMATS[job.source.format].is_generated:
        facts["first_start_s"] = int(flows["start"].min()) / 1e12
    yield np.array([ranks, len(origins), len(traffic.warnings)], np.uint32).tobytes()
    yield origins.astype(np.uint32).tobytes()
    for text in [*traffic.warnings, json.dumps(facts | traffic.facts)]:
        yield text.encode(errors="replace") + b"\0"


def write(traffic: Traffic, job: Job) -> None:
    """Write the job's workload file."""
    flows = traffic.flows
    if len(flows) == 0:
        defaults = ConvertOptions()
        narrowed = [
            name
            for name in ("window_start", "window_length", "keep", "load", "duration")
            if getattr(job.options, name) != getattr(defaults, name)
        ]
        raise TraceError(
            f"{job.path}: no flows{' with this ' * bool(narrowed)}{', '.join(narrowed)}"
        )
    is_generated = FORMATS[job.source.format].is_generated
    if job.options.renumber and traffic.origins is None and not is_generated:
        traffic.ranks = len(renumber(flows))
    native.run(["flows", job.target], chain(_header(traffic, job), _in_order(flows)))

"""Flows with start times, which most formats come down to, and their way into a workload file.

The native converter reads, in the machine's byte order: the numbers of ranks, origins and
warnings; the origins; the warnings and the source, each ended by a zero byte; and FLOW records in
order of source and start.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from photonic_traces import native, units
from photonic_traces.cache import GENERATED
from photonic_traces.conversion import Job
from photonic_traces.errors import TraceError
from photonic_traces.options import MAX_FLOWS, MAX_PICOSECONDS, MAX_RANKS, ConvertOptions

FLOW = np.dtype([("src", "u4"), ("dst", "u4"), ("bytes", "u8"), ("start", "u8"), ("line", "u8")])
"""`start` is in picoseconds."""

Array = NDArray[Any]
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
    start = units.TIME.parse(options.window_start)
    if options.window_length == "unlimited":
        return range(start, start + MAX_PICOSECONDS + 1)
    return range(start, start + units.TIME.parse(options.window_length))


def check_count(count: float, path: Path, remedy: str = "set window_length") -> None:
    if count > MAX_FLOWS:
        raise TraceError(f"{path}: more than the limit of {MAX_FLOWS:,} flows; {remedy}")


def collect(rows: Iterable[tuple[int, int, int, int, int]], path: Path, times: range) -> Array:
    """Return the rows that start within the times as FLOW records, counted from the first time."""
    kept = (
        (src, dst, size, start - times.start, line)
        for src, dst, size, start, line in rows
        if start in times
    )
    flows = np.fromiter(islice(kept, MAX_FLOWS + 1), FLOW)
    check_count(len(flows), path)
    return flows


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
    ranks = traffic.ranks
    if job.options.renumber and traffic.origins is None and job.source.format not in GENERATED:
        ranks = len(renumber(flows))
    ranks = max(ranks, int(flows["src"].max()) + 1, int(flows["dst"].max()) + 1)
    if ranks > MAX_RANKS:
        raise TraceError(f"{job.path}: {ranks:,} ranks are above the limit of {MAX_RANKS:,}")
    origins = np.empty((0, 2)) if traffic.origins is None else traffic.origins
    facts = {"format": job.source.format, "records": len(flows), "duration_s": duration_s(flows)}
    texts = [*traffic.warnings, json.dumps(facts | traffic.facts)]
    header = [
        np.array([ranks, len(origins), len(traffic.warnings)], np.uint32).tobytes(),
        origins.astype(np.uint32).tobytes(),
        *(text.encode(errors="replace") + b"\0" for text in texts),
    ]
    native.run(["flows", job.target], chain(header, _in_order(flows)))

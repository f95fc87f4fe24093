"""Flows with Poisson arrivals, for the formats that only describe traffic."""

from __future__ import annotations

from photonic_traces import units
from photonic_traces.errors import TraceError
from photonic_traces.formats.arrays import Array, np
from photonic_traces.formats.job import Job
from photonic_traces.formats.traffic import FLOW, Traffic, check_count
from photonic_traces.options import MAX_RANKS

_USUAL_RATE_BPS = 100e9


def network(job: Job, usual_ranks: int) -> tuple[int, float]:
    """Return the ranks and the link rate. Looking at a description needs no network."""
    ranks = usual_ranks if job.ranks is None else job.ranks
    if not 2 <= ranks <= MAX_RANKS:
        raise TraceError(f"{job.path}: needs from 2 to {MAX_RANKS:,} ranks, not {ranks}")
    return ranks, job.host_rate_bps or _USUAL_RATE_BPS


def arrivals(job: Job, flows_per_second: float) -> tuple[np.random.Generator, Array]:
    """Return the random generator, and flows that have nothing but their start times."""
    duration = units.TIME.parse(job.options.duration)
    expected = flows_per_second * duration / 1e12
    check_count(expected, job.path, "shorten duration")
    random = np.random.default_rng(abs(job.seed))
    records = np.zeros(random.poisson(expected), FLOW)
    if len(records) == 0:
        raise TraceError(
            f"{job.path}: no flow arrives within the duration of {job.options.duration}, "
            f"where {expected:.2g} are expected; raise duration or load"
        )
    records["start"] = random.integers(0, duration, len(records))
    return random, records


def traffic(job: Job, records: Array, ranks: int, rows: int, expected_bps: float) -> Traffic:
    seconds = units.TIME.parse(job.options.duration) / 1e12
    drawn = Traffic(records, ranks, facts={"records": rows, "duration_s": seconds})
    share = records["bytes"].sum(dtype=float) * 8 / seconds / expected_bps
    if abs(share - 1) > 0.1:
        drawn.warnings.append(
            f"the {len(records)} flows drawn offer {share:.0%} of the load that was asked for; "
            "a longer duration comes closer"
        )
    return drawn

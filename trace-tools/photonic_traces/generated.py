"""Descriptions of traffic, from which flows with Poisson arrivals are drawn."""

import re

import numpy as np

from photonic_traces import columns, flows, units
from photonic_traces.conversion import Job
from photonic_traces.errors import TraceError
from photonic_traces.flows import FLOW, Array, Traffic
from photonic_traces.options import MAX_BYTES, MAX_RANKS
from photonic_traces.table import Records, Table

_ROUNDING = 1e-3
_OTHER_UNIT = re.compile(
    r"(?<![a-z\d])(?<!\d )([kmg]i?b|(kilo|mega)bytes|bits|packets|pkts)\b", re.I
)
_USUAL_RANKS = 16
_USUAL_RATE_BPS = 100e9


def _network(job: Job, usual_ranks: int) -> tuple[int, float]:
    """Return the ranks and the link rate. Looking at a description needs no network."""
    ranks = usual_ranks if job.ranks is None else job.ranks
    if not 2 <= ranks <= MAX_RANKS:
        raise TraceError(f"{job.path}: needs from 2 to {MAX_RANKS:,} ranks, not {ranks}")
    return ranks, job.host_rate_bps or _USUAL_RATE_BPS


def _arrivals(job: Job, flows_per_second: float) -> tuple[np.random.Generator, Array]:
    """Return the random generator, and flows that have nothing but their start times."""
    duration = units.TIME.parse(job.options.duration)
    expected = flows_per_second * duration / 1e12
    flows.check_count(expected, job.path, "shorten duration")
    random = np.random.default_rng(abs(job.seed))
    records = np.zeros(random.poisson(expected), FLOW)
    if len(records) == 0:
        raise TraceError(
            f"{job.path}: no flow arrives within the duration of {job.options.duration}, "
            f"where {expected:.2g} are expected; raise duration or load"
        )
    records["start"] = random.integers(0, duration, len(records))
    return random, records


def _traffic(job: Job, records: Array, ranks: int, rows: int, expected_bps: float) -> Traffic:
    seconds = units.TIME.parse(job.options.duration) / 1e12
    traffic = Traffic(records, ranks, facts={"records": rows, "duration_s": seconds})
    share = records["bytes"].sum(dtype=float) * 8 / seconds / expected_bps
    if abs(share - 1) > 0.1:
        traffic.warnings.append(
            f"the {len(records)} flows drawn offer {share:.0%} of the load that was asked for; "
            "a longer duration comes closer"
        )
    return traffic


def _distribution(job: Job) -> tuple[Array, Array]:
    """Return the sizes, and their cumulative probabilities from 0 to 1."""
    table = Table(job.path)
    # Whatever a header calls two columns, the probabilities' last value shows their order is right.
    unnamed = not table.header(columns.SIZES) and table.sample and len(table.sample[0].cells) == 2
    if (
        unnamed
        and table.heading
        and (unit := _OTHER_UNIT.search(" ".join(table.heading[-1].cells)))
    ):
        raise table.error(
            table.heading[-1],
            f"the sizes seem to be in {unit[0]}; give them in bytes, "
            'or name the columns like "size (KB)" and "cdf"',
        )
    records = Records(table, columns.SIZES, width=2 if unnamed else 0)
    points = [(0.0, 0.0)]
    last = None
    for last in records:
        point = float(records.number(last, "bytes")), float(records.number(last, "cdf"))
        if point[0] > MAX_BYTES:
            raise records.table.error(last, "the size is above the limit of 10 TB")
        if point[0] < points[-1][0] or point[1] < points[-1][1]:
            raise records.table.error(
                last,
                "in a size distribution, sizes and cumulative probabilities never fall; "
                "a flow list needs the columns src, dst and bytes",
            )
        points.append(point)
    if last is None:
        raise TraceError(f"{job.path}: no sizes")
    sizes, cumulative = np.array(points).T
    if min(abs(cumulative[-1] / end - 1) for end in (1, 100)) > _ROUNDING:
        raise records.table.error(
            last, f"the probabilities end at {cumulative[-1]:g}, not 1 or 100"
        )
    if sizes[-1] < 1:
        raise records.table.error(last, "no size is above 0")
    # What the first row's probability leaves below it has that row's size.
    sizes[0] = sizes[1]
    return sizes, cumulative / cumulative[-1]


def read_sizes(job: Job) -> Traffic:
    """Every rank sends to all others alike. Sizes are linear between the distribution's points."""
    sizes, cumulative = _distribution(job)
    ranks, rate = _network(job, _USUAL_RANKS)
    mean = max(1.0, float(np.sum(np.diff(cumulative) * (sizes[1:] + sizes[:-1]) / 2)))
    offered = job.options.load * rate * ranks
    random, records = _arrivals(job, offered / 8 / mean)
    count = len(records)
    records["bytes"] = np.maximum(1, np.rint(np.interp(random.random(count), cumulative, sizes)))
    records["src"] = random.integers(0, ranks, count)
    records["dst"] = (records["src"] + random.integers(1, ranks, count)) % ranks
    traffic = _traffic(job, records, ranks, len(sizes) - 1, offered)
    traffic.facts["mean_size_bytes"] = mean
    return traffic


def read_pairs(job: Job) -> Traffic:
    """Each flow picks its pair by the probabilities, scaled to load the busiest rank as asked."""
    records = Table(job.path, job.progress).records(columns.PAIRS)
    pairs = np.fromiter(
        (
            (
                records.integer(row, "src", MAX_RANKS - 1),
                records.integer(row, "dst", MAX_RANKS - 1),
                records.number(row, "probability"),
            )
            for row in records
        ),
        [("src", "u4"), ("dst", "u4"), ("share", "f8")],
    )
    if not 0 < pairs["share"].sum() < np.inf:
        raise TraceError(f"{job.path}: the probabilities do not add up to a positive number")
    shares = pairs["share"] / pairs["share"].sum()
    if job.options.renumber:
        flows.renumber(pairs)
    needed = int(max(pairs["src"].max(), pairs["dst"].max())) + 1
    ranks, rate = _network(job, needed)
    if needed > ranks:
        endpoints = len(flows.renumber(pairs))
        hint = f"; renumber = true packs them into {endpoints}" if endpoints < needed else ""
        raise TraceError(f"{job.path}: its pairs need {needed} ranks, and there are {ranks}{hint}")

    busiest = max(np.bincount(pairs[end], weights=shares).max() for end in ("src", "dst"))
    size = units.SIZE.parse(job.options.flow_size)
    offered = job.options.load * rate / busiest
    random, drawn = _arrivals(job, offered / 8 / size)
    chosen = pairs[random.choice(len(pairs), len(drawn), p=shares)]
    drawn["src"], drawn["dst"], drawn["bytes"] = chosen["src"], chosen["dst"], size
    return _traffic(job, drawn, needed, len(pairs), offered)

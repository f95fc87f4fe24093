"""Distributions of flow sizes, from which flows are drawn.

A row is a size and its cumulative probability. Homa's files have the mean on a line above the
rows. pFabric's count packets, and have a column between the two that says nothing.
"""

import re
from collections.abc import Iterable

from photonic_traces import units
from photonic_traces.errors import TraceError
from photonic_traces.formats import columns, draws
from photonic_traces.formats.arrays import Array, np
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.traffic import Traffic
from photonic_traces.io.table import Records, Row, Table
from photonic_traces.options import MAX_BYTES

_ROUNDING = 1e-3
_OTHER_UNIT = re.compile(
    r"(?<![a-z\d])(?<!\d )([kmg]i?b|(kilo|mega)bytes|bits|packets|pkts)\b", re.I
)
_USUAL_RANKS = 16
_PFABRIC_PAYLOAD = 1460


def is_announced(probe: Probe) -> bool:
    return bool(probe.table.header(columns.SIZES)) and not probe.table.header(columns.FLOWS)


def _is_pfabric(table: Table) -> bool:
    """Whether three columns rise as a distribution does, where flows would have whole bytes."""
    if {len(row.cells) for row in table.sample} != {3} or table.is_headed(3):
        return False
    try:
        sizes, counts, shares = ([table.number(r, i, "") for r in table.sample] for i in range(3))
    except TraceError:
        return False
    if sizes != sorted(sizes) or shares != sorted(shares) or shares[0] == shares[-1]:
        return False
    if any(share != int(share) for share in shares):
        return shares[-1] in (1, 100) or set(counts) == {1}
    return set(counts) == {1} and shares[0] == 0 and shares[-1] in (1, 100)


def fits(table: Table) -> bool:
    return table.widths[0] == 2 or table.widths == (1, 2) or _is_pfabric(table)


def _records(job: Job, table: Table) -> Records:
    # Whatever a header calls the columns, the probabilities' last value shows their order is right.
    width = max(table.widths)
    if table.names or table.header(columns.SIZES) or width not in (2, 3):
        return table.records(columns.SIZES)
    unit = _OTHER_UNIT.search(" ".join(table.heading[-1].cells)) if table.heading else None
    if unit and job.options.packet_payload == "auto" and width == 2:
        raise table.error(
            table.heading[-1],
            f"the sizes seem to be in {unit[0]}; give them in bytes, name the columns like "
            '"size (KB)" and "cdf", or set packet_payload',
        )
    return Records(table, columns.SIZES if width == 2 else columns.PFABRIC, width)


def _bytes_in_unit(job: Job, records: Records) -> int:
    if job.options.packet_payload != "auto":
        return units.SIZE.parse(job.options.packet_payload)
    if "count" not in records:
        return 1
    records.table.warn(
        f"took the three columns as pFabric's: packets of {_PFABRIC_PAYLOAD} bytes, a number that "
        "is ignored, and the cumulative probability; set packet_payload = 1 if the sizes are bytes"
    )
    return _PFABRIC_PAYLOAD


def _distribution(records: Records, rows: Iterable[Row], unit: int) -> tuple[Array, Array]:
    """Return the sizes, and their cumulative probabilities from 0 to 1."""
    table = records.table
    points = [(0.0, 0.0)]
    last = None
    for last in rows:
        point = float(records.number(last, "bytes") * unit), float(records.number(last, "cdf"))
        if point[0] > MAX_BYTES:
            raise table.error(last, "the size is above the limit of 10 TB")
        if point[0] < points[-1][0] or point[1] < points[-1][1]:
            raise table.error(
                last,
                "in a size distribution, sizes and cumulative probabilities never fall; "
                "a flow list needs the columns src, dst and bytes",
            )
        points.append(point)
    if last is None:
        raise TraceError(f"{table.path}: no sizes")
    sizes, cumulative = np.array(points).T
    if min(abs(cumulative[-1] / end - 1) for end in (1, 100)) > _ROUNDING:
        raise table.error(last, f"the probabilities end at {cumulative[-1]:g}, not 1 or 100")
    if sizes[-1] < 1:
        raise table.error(last, "no size is above 0")
    if sizes[-1] == 1 and np.any(sizes % 1):
        raise table.error(last, 'the probabilities seem to come first; set columns = "cdf,bytes"')
    # What the first row's probability leaves below it has that row's size.
    sizes[0] = sizes[1]
    return sizes, cumulative / cumulative[-1]


def _mean(sizes: Array, cumulative: Array, in_steps: bool) -> float:
    typical = sizes[1:] if in_steps else (sizes[1:] + sizes[:-1]) / 2
    return max(1.0, float(np.sum(np.diff(cumulative) * typical)))


def read(job: Job) -> Traffic:
    """Every rank sends to all others alike."""
    table = job.named_table()
    records = _records(job, table)
    rows, unit = iter(records), _bytes_in_unit(job, records)
    is_homa = table.widths == (1, 2) and not (records.header and records.header.line)
    stated = float(table.number(next(rows), 0, "the mean")) if is_homa else 0
    sizes, cumulative = _distribution(records, rows, unit)
    if is_homa and abs(stated / (stepped := _mean(sizes, cumulative, True) / unit) - 1) > 0.02:
        table.warn(
            f"took line {table.sample[0].line} for the mean, as in Homa's files, but it says "
            f"{stated:g} and the rows give {stepped:g}; the rows count"
        )
    chosen = job.options.interpolation
    in_steps = chosen == "steps" or (chosen == "auto" and is_homa)
    mean = _mean(sizes, cumulative, in_steps)

    ranks, rate = draws.network(job, _USUAL_RANKS)
    offered = job.options.load * rate * ranks
    random, flows = draws.arrivals(job, offered / 8 / mean)
    shares = random.random(len(flows))
    if in_steps:
        drawn = sizes[np.searchsorted(cumulative, shares, "right")]
    else:
        drawn = np.interp(shares, cumulative, sizes)
    flows["bytes"] = np.maximum(1, np.rint(drawn))
    flows["src"] = random.integers(0, ranks, len(flows))
    flows["dst"] = (flows["src"] + random.integers(1, ranks, len(flows))) % ranks
    traffic = draws.traffic(job, flows, ranks, len(sizes) - 1, offered)
    traffic.facts["mean_size_bytes"] = mean
    traffic.warnings += table.warnings
    return traffic

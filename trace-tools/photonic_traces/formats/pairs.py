"""A table of pairs with their probabilities, from which flows are drawn."""

from photonic_traces import units
from photonic_traces.errors import TraceError
from photonic_traces.formats import columns, draws
from photonic_traces.formats.arrays import np
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.traffic import Traffic, renumber
from photonic_traces.io.table import Table
from photonic_traces.options import MAX_RANKS


def is_announced(probe: Probe) -> bool:
    return bool(probe.table.header(columns.PAIRS)) and not probe.table.header(columns.FLOWS)


def fits(table: Table) -> bool:
    """Without a header, numbered rows that end in a probability could be flows as well."""
    rows = [row for row in table.sample if len(row.cells) == table.widths[0] == 4]
    last = [table.number(row, 3, "column 4") for row in rows]
    numbered = [row.cells[0] for row in rows] == [str(index) for index in range(len(rows))]
    if numbered and sum(last) < 1.01 and any(value != int(value) for value in last):
        raise table.error(rows[0], columns.FOURTH_IS_UNCLEAR.format("pairs (a probability)"))
    return False


def read(job: Job) -> Traffic:
    """Each flow picks its pair by the probabilities, scaled to load the busiest rank as asked."""
    records = job.named_table().records(columns.PAIRS)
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
        renumber(pairs)
    needed = int(max(pairs["src"].max(), pairs["dst"].max())) + 1
    ranks, rate = draws.network(job, needed)
    if needed > ranks:
        endpoints = len(renumber(pairs))
        hint = f"; renumber = true packs them into {endpoints}" if endpoints < needed else ""
        raise TraceError(f"{job.path}: its pairs need {needed} ranks, and there are {ranks}{hint}")

    busiest = max(np.bincount(pairs[end], weights=shares).max() for end in ("src", "dst"))
    size = units.SIZE.parse(job.options.flow_size)
    offered = job.options.load * rate / busiest
    random, drawn = draws.arrivals(job, offered / 8 / size)
    chosen = pairs[random.choice(len(pairs), len(drawn), p=shares)]
    drawn["src"], drawn["dst"], drawn["bytes"] = chosen["src"], chosen["dst"], size
    traffic = draws.traffic(job, drawn, needed, len(pairs), offered)
    traffic.warnings += records.table.warnings
    return traffic

"""The coflow benchmark: a line for each coflow, with or without a first line of two counts."""

from itertools import chain

from photonic_traces.formats import traffic
from photonic_traces.formats.job import Job
from photonic_traces.io.table import Row, Table
from photonic_traces.options import MAX_BYTES, MAX_RANKS
from photonic_traces.units import PICOSECONDS_PER_SECOND


def fits(table: Table) -> bool:
    return any(":" in row.cells[-1] for row in table.sample[:2])


def _coflow(table: Table, row: Row, ports: int) -> tuple[int, list[int], list[tuple[int, int]]]:
    """Return the arrival in picoseconds, the mappers, and the reducers with their bytes."""
    count = table.integer(row, 2, "the number of mappers", len(row.cells))
    mappers = [table.integer(row, 3 + i, "mapper", ports - 1) for i in range(count)]
    entries = row.cells[4 + count :]
    declared = table.integer(row, 3 + count, "the number of reducers", MAX_RANKS)
    if declared != len(entries) or not mappers:
        raise table.error(
            row, f"{count} mappers and {declared} reducers, but {len(entries)} follow"
        )
    reducers = []
    for entry in entries:
        parts = Row(row.line, entry.split(":", 1))
        size = round(table.number(parts, 1, "megabytes") * 10**6)
        if size > MAX_BYTES * count:
            raise table.error(row, f"{entry} is above the limit of 10 TB a flow")
        reducers.append((table.integer(parts, 0, "reducer", ports - 1), size))
    return round(table.number(row, 1, "arrival") * 10**9), mappers, reducers


def read(job: Job) -> traffic.Traffic:
    """Each reducer's bytes are shared evenly among the mappers."""
    table = Table(job.path, job.progress)
    rows = table.rows()
    counts = next(rows) if table.widths[0] == 2 else None
    ports = table.integer(counts, 0, "ports", MAX_RANKS) if counts else MAX_RANKS
    coflows = [(row.line, *_coflow(table, row, ports)) for row in rows]
    if not counts:
        ends = (chain(mappers, dict(reducers)) for _, _, mappers, reducers in coflows)
        ports = 1 + max(chain.from_iterable(ends), default=0)
    elif len(coflows) != table.integer(counts, 1, "coflows", 2**63):
        raise table.error(counts, f"declares {counts.cells[1]} coflows, but {len(coflows)} follow")
    arrivals = [arrival for _, arrival, _, _ in coflows] or [0]
    earliest = min(arrivals)
    traffic.check_span((max(arrivals) - earliest) / PICOSECONDS_PER_SECOND, job.path)
    times = traffic.window(job.options)
    coflows = [coflow for coflow in coflows if coflow[1] - earliest in times]
    traffic.check_count(sum(len(m) * len(r) for _, _, m, r in coflows), job.path)
    pairs = (
        (mapper, reducer, (size + index) // len(mappers), arrival - earliest, line)
        for line, arrival, mappers, reducers in coflows
        for reducer, size in reducers
        for index, mapper in enumerate(mappers)
    )
    kept = traffic.collect(pairs, job.path, times)
    facts = {"records": len(arrivals), "coflows": len(coflows), "flows": len(kept)}
    warnings = table.warnings + traffic.load_warning(kept)
    return traffic.Traffic(kept, ports, facts=facts, warnings=warnings)

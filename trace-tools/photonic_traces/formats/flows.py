"""A table of flows, and what the flow lists of other simulators share with it."""

from collections.abc import Iterable, Iterator, Sequence

from photonic_traces import units
from photonic_traces.formats import columns, traffic
from photonic_traces.formats.job import Job, Probe
from photonic_traces.io.table import Column, Records, Row, Table
from photonic_traces.options import MAX_BYTES, MAX_PICOSECONDS, MAX_RANKS

_USUAL_PAYLOAD = 1000


def named_columns(table: Table) -> Sequence[Column] | None:
    """Return the columns of a flow list that the header names: its sizes and times may differ."""
    src, dst, size, start = columns.FLOWS
    layouts = (
        (src, dst, amount, time)
        for amount in (size, columns.PACKETS)
        for time in (start._replace(required=True), columns.GAP, start)
    )
    return next(filter(table.header, layouts), None)


def is_announced(probe: Probe) -> bool:
    return bool(named_columns(probe.table))


def fits(table: Table) -> bool:
    return table.widths[0] in (3, 4)


def as_flow(
    records: Records, row: Row, latest: int = MAX_PICOSECONDS, payload: int = _USUAL_PAYLOAD
) -> traffic.Flow:
    return (
        records.integer(row, "src", MAX_RANKS - 1),
        records.integer(row, "dst", MAX_RANKS - 1),
        records.integer(row, "bytes", MAX_BYTES)
        if "bytes" in records
        else records.integer(row, "packets", MAX_BYTES // payload) * payload,
        records.integer(row, "start", latest) if "start" in records else 0,
        row.line,
    )


def _payload(job: Job, records: Records) -> int:
    given = job.options.packet_payload
    if given == "auto" and "packets" in records:
        records.table.warn(f"took a packet as {_USUAL_PAYLOAD} bytes; packet_payload sets that")
    elif given != "auto" and "packets" not in records:
        records.table.warn("packet_payload has no effect, since no column counts packets")
    return _USUAL_PAYLOAD if given == "auto" else units.SIZE.parse(given)


def _flows(job: Job, records: Records, rows: Iterable[Row]) -> Iterator[traffic.Flow]:
    table, payload = records.table, _payload(job, records)
    is_doubted = job.options.format == "auto" and not records.header
    latest = 0
    for row in rows:
        src, dst, size, start, line = as_flow(records, row, payload=payload)
        if "gap" in records:
            start = latest + records.integer(row, "gap", MAX_PICOSECONDS - latest)
        elif start < latest and is_doubted:
            is_doubted = False
            table.warn(
                f"took the unnamed column of times as starts, although it falls in line {line}; "
                "if it holds the gap since the row before, name it gap in a header or in columns"
            )
        latest = start
        yield src, dst, size, start, line


def collect(job: Job, records: Records, rows: Iterable[Row]) -> traffic.Traffic:
    flows = traffic.in_window(_flows(job, records, rows), job)
    if records.unused and "start" not in records and "gap" not in records:
        records.table.warn("all flows start at 0, since there is no column start")
    return traffic.Traffic(flows, warnings=records.table.warnings)


def counted(table: Table) -> Iterator[Row]:
    """Yield as many rows as the first line declares, which is all that HPCC's simulator reads."""
    rows = table.rows()
    first = next(rows)
    declared = table.integer(first, 0, "the number of flows", 2**63 - 1)
    return table.declared(rows, first, declared, "flows")


def read(job: Job) -> traffic.Traffic:
    table = job.named_table()
    records = table.records(named_columns(table) or columns.FLOWS)
    is_counted = job.options.columns != "auto" and table.widths[0] == 1
    return collect(job, records, records.checked(counted(table)) if is_counted else records)

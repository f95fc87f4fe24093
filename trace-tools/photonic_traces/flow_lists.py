"""Lists of flows: our CSV, HPCC's and Opera's."""

from collections.abc import Iterator
from itertools import islice

from photonic_traces import columns, flows
from photonic_traces.conversion import Job
from photonic_traces.errors import TraceError
from photonic_traces.flows import Traffic
from photonic_traces.options import MAX_BYTES, MAX_PICOSECONDS, MAX_RANKS
from photonic_traces.table import Records, Row, Table


def as_flow(
    records: Records, row: Row, latest: int = MAX_PICOSECONDS
) -> tuple[int, int, int, int, int]:
    """Return the fields of a FLOW record."""
    return (
        records.integer(row, "src", MAX_RANKS - 1),
        records.integer(row, "dst", MAX_RANKS - 1),
        records.integer(row, "bytes", MAX_BYTES),
        records.integer(row, "start", latest) if "start" in records else 0,
        row.line,
    )


def _read(job: Job, records: Records) -> Traffic:
    rows = (as_flow(records, row) for row in records)
    traffic = Traffic(flows.collect(rows, job.path, flows.window(job.options)))
    if records.unused and "start" not in records:
        traffic.warnings.append(
            "all flows start at 0, since there is no column start; "
            f"ignored {', '.join(records.unused)}"
        )
    return traffic


def read_flows(job: Job) -> Traffic:
    return _read(job, Table(job.path, job.progress).records(columns.FLOWS))


def read_opera(job: Job) -> Traffic:
    traffic = _read(job, Table(job.path, job.progress).records(columns.OPERA))
    if job.options.format == "auto" and flows.duration_s(traffic.flows) < 1e-6:
        traffic.warnings.append(
            "took the fourth column as Opera's nanoseconds, so all flows start within 1 µs; "
            "if it is seconds, add the header src dst bytes start"
        )
    return traffic


def read_hpcc(job: Job) -> Traffic:
    """As in HPCC's simulator, only as many flows count as the first line declares."""
    table = Table(job.path, job.progress)
    rows = table.rows()
    first = next(rows, None)
    if first is None or len(first.cells) != 1:
        raise TraceError(f"{job.path}: expected the number of flows alone on the first line")
    declared = table.integer(first, 0, "the number of flows", 2**63 - 1)
    records = Records(table, columns.HPCC, width=len(columns.HPCC))

    def declared_flows() -> Iterator[tuple[int, int, int, int, int]]:
        count = 0
        for count, row in enumerate(islice(rows, declared), start=1):
            if len(row.cells) != len(columns.HPCC):
                raise table.error(row, f"{len(row.cells)} cells in flow {count}, not 6")
            yield as_flow(records, row)
        if count < declared:
            raise table.error(first, f"declares {declared} flows, but {count} follow")

    traffic = Traffic(flows.collect(declared_flows(), job.path, flows.window(job.options)))
    if extra := sum(len(row.cells) == 6 and row.cells[0].isdigit() for row in rows):
        traffic.warnings.append(
            f"left out the {extra} flows after the {declared} that the first line declares"
        )
    return traffic

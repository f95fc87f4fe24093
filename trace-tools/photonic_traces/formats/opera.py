"""Opera's flow lists: source, destination, bytes and nanoseconds."""

from photonic_traces.formats import columns, flows, traffic
from photonic_traces.formats.job import Job
from photonic_traces.io.table import Table


def fits(table: Table) -> bool:
    """Four columns are Opera's if the last is whole; our own lists have seconds there."""
    rows = [row for row in table.sample if len(row.cells) == table.widths[0] == 4]
    last = [table.number(row, 3, "column 4") for row in rows]
    if not any(last) or any(value != int(value) for value in last):
        return False
    if table.separator not in " \t":
        if table.is_headed(4) and not table.heading[-1].is_comment:
            return False
        raise table.error(rows[0], columns.FOURTH_IS_UNCLEAR.format("opera (nanoseconds)"))
    return True


def read(job: Job) -> traffic.Traffic:
    records = Table(job.path, job.progress).records(columns.OPERA)
    result = flows.collect(job, records, records)
    if job.options.format == "auto":
        result.warnings.append(
            "took the fourth column as Opera's nanoseconds; if it is seconds, add the header "
            'src dst bytes start, and if not, format = "opera" confirms it'
        )
    return result

"""The extract of Facebook's samples: 0, Unix seconds, source, destination and bytes."""

import re
from collections.abc import Iterator

from photonic_traces.formats import columns, flows, traffic
from photonic_traces.formats.job import Job
from photonic_traces.io.table import Table
from photonic_traces.units import PICOSECONDS_PER_SECOND

_LATEST = (2**32 - 1) * PICOSECONDS_PER_SECOND


def fits(table: Table) -> bool:
    return table.widths[0] == 5 and bool(re.fullmatch(r"1\d{9}(\.0*)?", table.sample[0].cells[1]))


def read(job: Job) -> traffic.Traffic:
    table = Table(job.path, job.progress)
    records = table.records(columns.EXTRACT)

    def rows() -> Iterator[traffic.Flow]:
        return (flows.as_flow(records, row, _LATEST) for row in records)

    earliest, latest, count = _LATEST, 0, 0
    for _, _, _, start, _ in rows():
        earliest, latest, count = min(earliest, start), max(latest, start), count + 1
    traffic.check_span((latest - earliest) / PICOSECONDS_PER_SECOND, job.path)
    times = traffic.window(job.options)
    kept = traffic.collect(rows(), job.path, range(earliest + times.start, earliest + times.stop))
    warnings = table.warnings + traffic.load_warning(kept)
    return traffic.Traffic(kept, facts={"records": count}, warnings=warnings)

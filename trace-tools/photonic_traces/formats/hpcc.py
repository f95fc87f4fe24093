"""The flow lists of HPCC and its forks: a count, and then rows whose layout the file does not name.

Forks use the same number of columns for different things, so the values have to bear a layout out.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from photonic_traces.errors import TraceError
from photonic_traces.formats import columns, flows, traffic
from photonic_traces.formats.job import Job
from photonic_traces.io.table import Column, Records, Row, Table

_LAYOUTS: dict[int, Sequence[Column]] = {
    len(layout): layout for layout in (columns.CONWEAVE, columns.HPCC, columns.HPCC_WITH_STOP)
}
_OTHER_LAYOUTS = {
    3: ["src,dst,bytes"],
    4: ["src,dst,bytes,start", "src,dst,priority,bytes"],
    5: ["src,dst,bytes,start,stop", "id,src,dst,bytes,start"],
    6: ["src,dst,priority,packets,start,stop", "src,dst,priority,bytes,start,tag"],
    7: ["src,dst,priority,sport,dport,bytes,start"],
}
_MAX_PRIORITY = 63
_MAX_PORT = 2**16 - 1
_USUAL_PORT = 100
# Simulations of this kind last seconds.
_LATEST_SECOND = 100


def fits(table: Table) -> bool:
    return table.widths[0] == 1 and table.widths[1] > 2


def _choices(width: int) -> str:
    own = [",".join(column.name for column in _LAYOUTS[width])] if width in _LAYOUTS else []
    layouts = own + _OTHER_LAYOUTS.get(width, ["src,dst,-,bytes,start,..."])
    return "name the columns, as in " + " or ".join(f'columns = "{each}"' for each in layouts)


def _check_layout(job: Job, records: Records, rows: list[Row]) -> None:
    """Refuse values that speak for another layout, or warn if HPCC's may still be meant."""

    def values(name: str) -> list[Decimal]:
        index = records.index(name)
        return [records.table.number(row, index, name) for row in rows]

    def have_fractions(name: str) -> bool:
        return all("." in records.text(row, name) for row in rows)

    width, ports = len(rows[0].cells), values("port") if "port" in records else [Decimal(0)]
    # The forks with six columns have the start where HPCC has the size.
    size_is_time = width == 6 and max(values("bytes")) <= _LATEST_SECOND
    start_is_size = min(values("start")) > _LATEST_SECOND or max(values("start")) > 10**4
    if max(values("priority")) > _MAX_PRIORITY:
        doubt, is_refused = "the third column is too large for a priority", True
    elif max(ports) > _MAX_PORT:
        doubt, is_refused = "the fourth column is too large for a port", True
    elif size_is_time:
        doubt = "the fifth column could be bytes or seconds"
        is_refused = set(ports) != {_USUAL_PORT} or have_fractions("bytes")
    elif start_is_size:
        doubt = f"column {records.index('start') + 1} is very large for a start in seconds"
        is_refused = width != 6
    else:
        return
    if is_refused and job.options.format == "auto":
        raise records.table.error(rows[0], f"{doubt}; {_choices(width)}")
    records.table.warn(f"read the first of these layouts, although {doubt}; {_choices(width)}")


def _rows(records: Records) -> Iterator[Row]:
    priorities = set()
    for row in flows.counted(records.table):
        if len(row.cells) != records.width:
            raise records.table.error(row, f"{len(row.cells)} cells, not {records.width}")
        priorities.add(records.text(row, "priority"))
        yield row
    if len(priorities) > 1:
        records.table.warn("ignored the priorities in the third column, which differ")
    if "stop" in records:
        records.table.warn("ignored the stop times in the seventh column: flows run to their end")


def read(job: Job) -> traffic.Traffic:
    if job.options.columns != "auto":
        return flows.read(job)
    table = Table(job.path, job.progress)
    if table.widths[0] != 1:
        raise TraceError(f"{job.path}: expected the number of flows alone on the first line")
    width = table.widths[1] or len(columns.HPCC)
    if width not in _LAYOUTS:
        raise table.error(table.sample[1], f"{width} columns below a count; {_choices(width)}")
    records = Records(table, _LAYOUTS[width], width)
    declared = table.integer(table.sample[0], 0, "the number of flows", 2**63 - 1)
    if rows := [row for row in table.sample[1 : declared + 1] if len(row.cells) == width]:
        _check_layout(job, records, rows)
    return flows.collect(job, records, _rows(records))

"""Logs of jobs in the Standard Workload Format of the Parallel Workloads Archive."""

import re
from os import PathLike
from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.formats.plain import PlainFile
from photonic_traces.io import streams
from photonic_traces.io.cells import excerpt

MAX_JOBS = 10_000_000
_FIELDS = 18
_NAMES = {
    1: "submit time",
    3: "run time",
    4: "allocated processors",
    7: "requested processors",
    8: "requested time",
    10: "status",
}
_NUMBER = re.compile(r"-1(\.0*)?|[0-9]{1,15}(\.[0-9]{0,20})?")
_PARTIAL_EXECUTIONS = (2, 3, 4)


def _job(cells: list[str]) -> str | None:
    """Return a job's row, or None for a part of a job that has a line for its whole."""
    if len(cells) < _FIELDS:
        raise ValueError(f"{len(cells)} fields between spaces, not {_FIELDS}; write -1 for unknown")
    for index, name in _NAMES.items():
        if not _NUMBER.fullmatch(cells[index]):
            raise ValueError(f"{name}: {excerpt([cells[index]])} is not a plain number or -1")
    submit, run, allocated, requested, estimate, status = (cells[index] for index in _NAMES)
    processors = float(allocated if float(allocated) > 0 else requested)
    if not processors.is_integer():
        raise ValueError(f"{processors:g} is not a whole number of processors")
    if float(status) in _PARTIAL_EXECUTIONS:
        return None
    return f"{submit},{processors:.0f},{run},{estimate}\n"


def load_job_log(path: str | PathLike[str]) -> PlainFile:
    """Return the table of jobs that the scheduler reads, in which -1 stays for what is unknown."""
    path = Path(path)
    streams.check_length(path, MAX_JOBS, "jobs")
    rows, parts, wider = [], 0, 0
    for number, line in streams.lines(path):
        if line.lstrip().startswith((";", "#")) or not line.strip():
            continue
        cells = line.split(" ;")[0].split(maxsplit=_FIELDS)
        try:
            row = _job(cells)
        except ValueError as error:
            raise TraceError(f"{path}: line {number}: {error}") from None
        rows += [row] if row else []
        parts += not row
        wider += len(cells) > _FIELDS
    if not 0 < len(rows) <= MAX_JOBS:
        raise TraceError(f"{path}: {len(rows):,} jobs; a log has from 1 to {MAX_JOBS:,}")
    notes = {
        f"left out {parts} lines of partial executions (status 2 to 4)": parts,
        f"ignored what follows field {_FIELDS} in {wider} lines": wider,
    }
    return PlainFile(
        ("submit_s,processors,run_s,requested_s\n" + "".join(rows)).encode(),
        [f"{path.name}: {text}" for text, count in notes.items() if count],
    )

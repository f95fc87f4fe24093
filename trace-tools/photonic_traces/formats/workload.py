"""Our own workload file, which needs converting only if it is compressed."""

from photonic_traces.formats.job import Job, Probe
from photonic_traces.io import archives, streams

MAGIC = b"\x89PHOTWL\n"


def is_announced(probe: Probe) -> bool:
    return probe.start.startswith(MAGIC)


def read(job: Job) -> None:
    with streams.open_bytes(job.path) as (stream, _):
        archives.copy_out(stream, job.target, job.path)

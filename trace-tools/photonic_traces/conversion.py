"""One conversion, from the files of a trace to a workload file."""

from dataclasses import replace

from photonic_traces import detection, sources
from photonic_traces.formats import registry, traffic
from photonic_traces.formats.job import Job as Job

_UNPACKING_SHARE = 0.5


def run(job: Job) -> str:
    """Write the job's target, and return the trace's format. Its progress never goes back."""
    done = 0.0
    start = _UNPACKING_SHARE if job.source.format == sources.ARCHIVE else 0.0

    def report(share: float) -> None:
        nonlocal done
        done = max(done, min(1.0, share))
        job.progress(done)

    report(0)
    wanted = detection.wanted(job.options)
    with sources.unpacked(
        job.source, wanted, job.target.parent, lambda share: report(start * share)
    ) as (source, scratch):
        unpacked = replace(
            job,
            source=source,
            scratch=scratch,
            progress=lambda share: report(start + (1 - start) * share),
        )
        if flows := registry.module(source.format).read(unpacked):
            traffic.write(flows, unpacked)
    report(1)
    return source.format

"""The text schedules of LogGOPSim and ATLAHS, which the native converter parses."""

import re

from photonic_traces import native
from photonic_traces.formats.job import Job, Probe
from photonic_traces.io import streams


def is_announced(probe: Probe) -> bool:
    return bool(re.search(r"\bnum_ranks\s+\d", probe.text))


def read(job: Job) -> None:
    native.run(["goal", job.target, job.path], streams.text_chunks(job.path, job.progress))

"""SST DUMPI's binary files, which the native converter parses."""

import os
from collections.abc import Callable
from pathlib import Path

from photonic_traces import native, units
from photonic_traces.errors import TraceError
from photonic_traces.formats import dumpi_files
from photonic_traces.formats.job import Job, Probe
from photonic_traces.io import archives, streams


def is_announced(probe: Probe) -> bool:
    return dumpi_files.rank_format(probe.path) == "dumpi"


def files(path: Path) -> list[Path]:
    return dumpi_files.of_rank_file(path)


def convert(job: Job, seekable: Callable[[Path, Path], Path]) -> None:
    """`seekable` returns a rank's file, or the plain copy that it makes at its second argument."""
    copies = {
        seekable(path, job.scratch / f"rank-{rank}.copy"): path
        for rank, path in enumerate(job.source.files)
    }
    options = job.options
    poll_gap_ns = units.TIME.parse(options.poll_gap) // 1000
    choices = [options.clock, poll_gap_ns, options.unknown_type_size]
    try:
        native.run(
            [job.source.format, job.target, job.scratch, *choices],
            (os.fsencode(path) + b"\0" for path in copies),
            job.progress,
        )
    except TraceError as error:
        place, _, cause = str(error).partition(": ")
        raise TraceError(f"{copies.get(Path(place), place)}: {cause}") from None


def _decompressed(path: Path, copy: Path) -> Path:
    if not streams.is_compressed(path):
        return path
    with streams.open_bytes(path) as (stream, _):
        archives.copy_out(stream, copy, path)
    return copy


def read(job: Job) -> None:
    convert(job, _decompressed)

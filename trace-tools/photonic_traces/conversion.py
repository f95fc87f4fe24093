"""One conversion, from the files of a trace to a workload file."""

import os
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from photonic_traces import archives, native, sources, streams, units
from photonic_traces.errors import TraceError
from photonic_traces.options import ConvertOptions

# Imported on demand, because they load NumPy.
_FLOW_READERS = {
    "flows": "flow_lists",
    "hpcc": "flow_lists",
    "opera": "flow_lists",
    "fbflow": "facebook",
    "facebook-extract": "facebook",
    "coflow": "facebook",
    "sizes": "generated",
    "pairs": "generated",
}
_UNPACKING_SHARE = 0.5


@dataclass(frozen=True)
class Job:
    source: sources.Source
    options: ConvertOptions
    target: Path
    ranks: int | None
    host_rate_bps: float | None
    seed: int
    progress: streams.Progress
    scratch: Path = field(default_factory=Path)
    """A folder that is removed afterwards."""

    @property
    def path(self) -> Path:
        return self.source.files[0]


def _seekable(job: Job, rank: int, path: Path) -> Path:
    """Return the rank's file, or a copy that is neither compressed nor in UTF-16."""
    copy = job.scratch / f"rank-{rank}.copy"
    if job.source.format == "dumpi-text":
        if streams.is_plain_text(path) and not streams.is_compressed(path):
            return path
        with copy.open("wb") as file:
            file.writelines(streams.text_chunks(path))
    elif streams.is_compressed(path):
        with streams.open_bytes(path) as (stream, _):
            archives.copy_out(stream, copy, path)
    else:
        return path
    return copy


def _convert_dumpi(job: Job) -> None:
    files = {_seekable(job, rank, path): path for rank, path in enumerate(job.source.files)}
    options = job.options
    poll_gap_ns = units.TIME.parse(options.poll_gap) // 1000
    choices = [options.clock, poll_gap_ns, options.unknown_type_size]
    try:
        native.run(
            [job.source.format, job.target, job.scratch, *choices],
            (os.fsencode(path) + b"\0" for path in files),
            job.progress,
        )
    except TraceError as error:
        place, _, cause = str(error).partition(": ")
        raise TraceError(f"{files.get(Path(place), place)}: {cause}") from None


def _convert(job: Job) -> None:
    name = job.source.format
    if name in ("dumpi", "dumpi-text"):
        _convert_dumpi(job)
    elif name == "goal":
        native.run(["goal", job.target, job.path], streams.text_chunks(job.path, job.progress))
    elif name == "workload":
        with streams.open_bytes(job.path) as (stream, _):
            archives.copy_out(stream, job.target, job.path)
    else:
        from photonic_traces import flows

        reader = import_module(f"photonic_traces.{_FLOW_READERS[name]}")
        flows.write(getattr(reader, f"read_{name.replace('-', '_')}")(job), job)


def run(job: Job) -> None:
    """Write the job's target. Its progress never goes back."""
    done = 0.0
    start = _UNPACKING_SHARE if job.source.format == sources.ARCHIVE else 0.0

    def report(share: float) -> None:
        nonlocal done
        done = max(done, min(1.0, share))
        job.progress(done)

    report(0)
    with sources.unpacked(
        job.source, job.options.format, job.target.parent, lambda share: report(start * share)
    ) as (source, scratch):
        _convert(
            replace(
                job,
                source=source,
                scratch=scratch,
                progress=lambda share: report(start + (1 - start) * share),
            )
        )
    report(1)

"""Brings the files that a scenario names into the forms that the simulator reads."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import photonic_traces
from ns3_photonic import _cache, display
from ns3_photonic.errors import InputError
from ns3_photonic.running import _policy_code, simulator
from ns3_photonic.scenario import Section, values
from ns3_photonic.scenario._attachments import Attachment
from ns3_photonic.scenario.schema import Key
from photonic_traces import ConvertOptions
from photonic_traces.formats._schedule import load_schedule

_JOB_SEED_STEP = 2**32


@dataclass(frozen=True)
class InputFile:
    """A file that the simulator opens."""

    source: Path
    """What the user named."""
    path: Path
    """What was made of it."""
    digest: str
    """The SHA-256 of the file at `path`."""
    drawn_from: str = ""
    """For flows drawn at random, all that decides them: one draw need not show a change to it."""
    warnings: tuple[str, ...] = ()
    """What its reader had to say."""


@dataclass(frozen=True)
class Job:
    """What a trace that only describes traffic needs to know in order to become flows."""

    section: Section
    number: int
    job_count: int
    seed: int
    network_settings: str


class Inputs:
    """Prepares each file once, so that all runs of a sweep see the same content.

    The files stay in the cache for as long as this object lives.
    """

    def __init__(self, progress: bool = True) -> None:
        self._progress = progress
        self._known: dict[Hashable, Any] = {}
        self._claims = _cache.Claims()

    @property
    def files(self) -> list[InputFile]:
        """Everything prepared so far."""
        return [each for each in self._known.values() if isinstance(each, InputFile)]

    def table(self, key: Key, source: Path) -> InputFile:
        """A clean copy of a file that is no trace. Raises TraceError if it cannot be read."""
        read = _READERS.get(_content(key), _as_it_is)
        file: InputFile = self._once((read, source), lambda: _keep(source, ".csv", *read(source)))
        return file

    def of_job(self, job: Job, key: Key, source: Path) -> InputFile:
        """A job's workload file, or its table. Raises TraceError if it cannot be read."""
        return self._trace(source, job) if _content(key) == "trace" else self.table(key, source)

    def policy(self, source: Path) -> InputFile:
        """A policy's Python code. Raises InputError if it is missing or has a syntax error."""
        file: InputFile = self._once(
            ("policy", source), lambda: _keep(source, ".policy", _policy_code.bundle(source))
        )
        return file

    def attachment(self, value: Attachment) -> InputFile:
        """The copy of an object from Python."""
        suffix = Path(value.file_name).suffix
        file: InputFile = self._once(
            value.content, lambda: _keep(Path(value), suffix, value.content)
        )
        return file

    def graph(self, value: Attachment) -> InputFile:
        """A NetworkX graph as a network. Raises TraceError if it cannot be one."""

        def read() -> InputFile:
            import networkx

            graph = networkx.parse_graphml(value.content)
            return _keep(Path(value), ".csv", photonic_traces.load_topology(graph).content)

        file: InputFile = self._once(("graph", value.content), read)
        return file

    def library(self, source: Path, path: Path) -> InputFile:
        """A plugin, which its scenario has had compiled."""
        file: InputFile = self._once((source, path), lambda: InputFile(source, path, path.stem))
        return file

    def _once(self, identity: Hashable, make: Callable[[], Any]) -> Any:
        if identity not in self._known:
            made = self._known[identity] = make()
            if isinstance(made, InputFile):
                self._claims.add(made.path)
        return self._known[identity]

    def _trace(self, source: Path, job: Job) -> InputFile:
        active = job.section.active.items()
        options = ConvertOptions(**{key.name: value for key, value in active if not key.attribute})
        is_generated = partial(photonic_traces.is_generated, source, options)
        traffic = self._traffic(job) if self._once((source, options), is_generated) else {}

        def convert() -> InputFile:
            self._network(job)  # A mistake there should not wait for a long conversion.
            with display.progress(f"Reading {source.name}", self._progress) as update:
                path = photonic_traces.workload_file(
                    source, options, **traffic, progress=lambda share: update(share, "converting")
                )
            digest = photonic_traces.fingerprint(path, ConvertOptions(format="workload"))
            # Release 0.1 wrote out a window_start of zero, whatever the format.
            former = {"window_start": values.AUTO} if options.window_start == "0s" else {}
            unread = tuple(
                photonic_traces.unread_options(source, options.model_copy(update=former))
            )
            if not traffic:
                return InputFile(source, path, digest, warnings=unread)
            origin = (photonic_traces.fingerprint(source, options), options.model_dump(), traffic)
            return InputFile(source, path, digest, repr(origin), unread)

        file: InputFile = self._once((source, options, tuple(traffic.values())), convert)
        return file

    def _network(self, job: Job) -> Any:
        return self._once(job.network_settings, lambda: simulator.check(job.network_settings))

    def _traffic(self, job: Job) -> dict[str, Any]:
        network = self._network(job)
        keys = {key.name: value for key, value in job.section.active.items()}
        ranks = keys["ranks"]
        if ranks == values.AUTO and Path(keys["placement"]).is_absolute():
            ranks = len(photonic_traces.load_placement(keys["placement"]).hosts)
        elif ranks == values.AUTO and job.job_count > 1:
            cause = "has to be set, since this job's flows are generated and it is not the only job"
            raise InputError(f"workload.{job.number}.ranks", cause)
        elif ranks == values.AUTO:
            ranks = network["hosts"] * keys["ranks_per_host"]
        return {
            "ranks": ranks,
            # The ranks of a host share its link.
            "host_rate_bps": network["host_rate_bps"] / keys["ranks_per_host"],
            "seed": job.seed + job.number * _JOB_SEED_STEP,
        }


_Clean = tuple[bytes, Sequence[str]]
"""What the simulator reads, and the reader's warnings."""


def _placement(source: Path) -> _Clean:
    placement = photonic_traces.load_placement(source)
    rows = "".join(f"{rank},{host}\n" for rank, host in enumerate(placement.hosts))
    return f"rank,host\n{rows}".encode(), placement.warnings


def _matrix(source: Path) -> _Clean:
    matrix = photonic_traces.load_matrix(source)
    text = "".join(",".join(map(repr, row)) + "\n" for row in matrix.rows)
    return text.encode(), matrix.warnings


def _as_it_is(source: Path) -> _Clean:
    try:
        return source.read_bytes(), ()
    except OSError as error:
        raise photonic_traces.TraceError(f"{source}: {error.strerror}") from None


def _topology(source: Path) -> _Clean:
    return photonic_traces.load_topology(source).content, ()  # Its warnings are in it.


def _job_log(source: Path) -> _Clean:
    log = photonic_traces.load_job_log(source)
    return log.content, log.warnings


_READERS: dict[str, Callable[[Path], _Clean]] = {
    "placement": _placement,
    "matrix": _matrix,
    "topology": _topology,
    "job-log": _job_log,
    "schedule": load_schedule,
}


def _content(key: Key) -> str:
    return key.content or key.name


def _keep(source: Path, suffix: str, content: bytes, warnings: Sequence[str] = ()) -> InputFile:
    path = _cache.keep(content, suffix)
    return InputFile(source, path, path.stem, warnings=tuple(warnings))

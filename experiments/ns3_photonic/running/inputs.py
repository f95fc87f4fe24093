"""Brings the files that a scenario names into the forms that the simulator reads."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import photonic_traces
from ns3_photonic import display, folders
from ns3_photonic.errors import InputError
from ns3_photonic.running import simulator
from ns3_photonic.scenario import Section, values
from ns3_photonic.scenario.schema import Key
from photonic_traces import ConvertOptions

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


@dataclass(frozen=True)
class Job:
    """What a trace that only describes traffic needs to know in order to become flows."""

    section: Section
    number: int
    job_count: int
    seed: int
    network_settings: str


class Inputs:
    """Prepares each file once, so that all runs of a sweep see the same content."""

    def __init__(self, progress: bool = True) -> None:
        self._progress = progress
        self._known: dict[Hashable, Any] = {}

    @property
    def files(self) -> list[InputFile]:
        """Everything prepared so far."""
        return [each for each in self._known.values() if isinstance(each, InputFile)]

    def table(self, key: Key, source: Path) -> InputFile:
        """A clean copy of a placement or a matrix. Raises TraceError if it cannot be read."""
        read = _placement if key.name == "placement" else _matrix
        file: InputFile = self._once((key.name, source), lambda: _keep(source, read(source)))
        return file

    def of_job(self, job: Job, key: Key, source: Path) -> InputFile:
        """A job's workload file, or its table. Raises TraceError if it cannot be read."""
        return self._trace(source, job) if key.name == "trace" else self.table(key, source)

    def _once(self, identity: Hashable, make: Callable[[], Any]) -> Any:
        if identity not in self._known:
            self._known[identity] = make()
        return self._known[identity]

    def _trace(self, source: Path, job: Job) -> InputFile:
        active = job.section.active.items()
        options = ConvertOptions(**{key.name: value for key, value in active if not key.attribute})
        is_generated = partial(photonic_traces.is_generated, source, options)
        traffic = self._traffic(job) if self._once((source, options), is_generated) else {}

        def convert() -> InputFile:
            with display.progress(f"Reading {source.name}", self._progress) as update:
                path = photonic_traces.workload_file(
                    source, options, **traffic, progress=lambda share: update(share, "converting")
                )
            digest = photonic_traces.fingerprint(path, ConvertOptions(format="workload"))
            if not traffic:
                return InputFile(source, path, digest)
            origin = (photonic_traces.fingerprint(source, options), options.model_dump(), traffic)
            return InputFile(source, path, digest, drawn_from=repr(origin))

        file: InputFile = self._once((source, options, tuple(traffic.values())), convert)
        return file

    def _traffic(self, job: Job) -> dict[str, Any]:
        settings = job.network_settings
        network = self._once(settings, lambda: simulator.check(settings))
        keys = {key.name: value for key, value in job.section.active.items()}
        ranks = keys["ranks"]
        if ranks == values.AUTO and Path(keys["placement"]).is_absolute():
            ranks = len(photonic_traces.read_placement(keys["placement"]))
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


def _placement(source: Path) -> bytes:
    hosts = photonic_traces.read_placement(source)
    return ("rank,host\n" + "".join(f"{rank},{host}\n" for rank, host in enumerate(hosts))).encode()


def _matrix(source: Path) -> bytes:
    rows = photonic_traces.read_matrix(source)
    return "".join(",".join(map(repr, row)) + "\n" for row in rows).encode()


def _keep(source: Path, content: bytes) -> InputFile:
    digest = hashlib.sha256(content).hexdigest()
    path = photonic_traces.cache_folder() / f"{digest}.csv"
    if not path.exists():
        folders.write_file(path, content)
    return InputFile(source, path, digest)

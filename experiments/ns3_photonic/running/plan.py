"""Turns a scenario into what the simulator reads, and carries that out on any machine."""

from __future__ import annotations

import dataclasses
import datetime
import hashlib
import json
import platform
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ns3_photonic import folders, native_files
from ns3_photonic.errors import InputError, SimulatorError, not_one_of
from ns3_photonic.running.inputs import InputFile, Inputs, Job
from ns3_photonic.running.simulator import OnProgress, Simulator
from ns3_photonic.scenario import Scenario, Section, values
from ns3_photonic.scenario.schema import WORKLOAD, Key, dotted
from photonic_traces import TraceError

RECORD_VERSION = 1
_PROBE_BYTES = 2**16

_Line = str | tuple[str, InputFile]


@dataclass(frozen=True)
class Plan:
    """One run, ready to start: its traces are converted and its tables cleaned."""

    lines: tuple[_Line, ...]
    """The simulator's settings. A key that names a file stands as the key and the file."""
    scenario_toml: str

    @classmethod
    def of(cls, scenario: Scenario, inputs: Inputs) -> Plan:
        """Prepares a scenario. Raises InputError for a file that is missing or unreadable."""
        lines: list[_Line] = []
        jobs = [section for section in scenario.sections if section.name == WORKLOAD]
        for section in scenario.sections:
            if section.name != WORKLOAD:
                lines += _lines(section, inputs.table)
        network = cls(tuple(lines), "").settings()
        for number, section in enumerate(jobs):
            job = Job(section, number, len(jobs), scenario["seed"], network)
            lines += _lines(section, partial(inputs.of_job, job))
        return cls(tuple(lines), scenario.to_toml())

    @property
    def files(self) -> list[InputFile]:
        """The files that the simulator will open."""
        return [line[1] for line in self.lines if not isinstance(line, str)]

    def settings(self, copies: Mapping[str, Path] | None = None) -> str:
        """The simulator's input. `copies` says, by digest, where this machine has the files."""
        return "".join(
            f"{line}\n"
            if isinstance(line, str)
            else f"{line[0]}={copies[line[1].digest] if copies else line[1].path}\n"
            for line in self.lines
        )

    def digest(self) -> str:
        """Changes with whatever can change the results, and not with where the files lie."""
        settings = self.settings({file.digest: Path(file.digest) for file in self.files})
        parts = [native_files.versions(), settings, [file.drawn_from for file in self.files]]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def check(self, simulator: Simulator) -> dict[str, Any]:
        """Has the simulator validate the run, and returns the size of its network."""
        try:
            return simulator.check(self.settings())
        except InputError as error:
            raise self._in_users_terms(error) from None

    def execute(
        self,
        simulator: Simulator,
        folder: Path,
        on_progress: OnProgress | None = None,
        copies: Mapping[str, Path] | None = None,
    ) -> dict[str, Any]:
        """Simulates into a folder, which appears only when it is whole. Returns the summary."""
        started = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        with folders.staged_run(folder) as stage:
            (stage / "scenario.toml").write_text(self.scenario_toml, encoding="utf-8")
            try:
                usage = simulator.run(self.settings(copies), stage, on_progress)
            except InputError as error:
                if error.place.startswith(str(stage.absolute())):
                    raise folders.WriteError(folder, error.cause) from None
                raise self._in_users_terms(error) from None
            except SimulatorError:
                # ns-3's own writers, such as pcap's, abort on a full disk. Then this fails too.
                (stage / "probe").write_bytes(bytes(_PROBE_BYTES))
                raise
            summary: dict[str, Any] = json.loads((stage / "summary.json").read_bytes())
            record = {
                "schema_version": RECORD_VERSION,
                "versions": native_files.versions() | {"python": platform.python_version()},
                "started": started,
                **dataclasses.asdict(usage),
                "inputs": {str(file.source): file.digest for file in self.files},
                "files": sorted(path.name for path in stage.iterdir()),
            }
            (stage / "run.json").write_text(json.dumps(record, indent=2) + "\n")
        return summary

    def _in_users_terms(self, error: InputError) -> InputError:
        """The simulator knows only our prepared copies of the user's files."""
        place, cause = error.place, error.cause
        for file in self.files:
            place = place.replace(str(file.path), str(file.source))
            cause = cause.replace(str(file.path), str(file.source))
        return InputError(place, cause)


def _lines(section: Section, prepare: Callable[[Key, Path], InputFile]) -> Iterator[_Line]:
    if section.name:
        yield f"[{section.name}]"
    for key, value in section.active.items():
        if values.names_a_file(key, value):
            path = Path(value)
            if key.choices and not path.suffix and not path.exists():
                cause = f"there is no file {path}, and {not_one_of(path.name, key.choices)}"
                raise InputError(dotted(section.name, key.name), cause)
            try:
                yield key.name, prepare(key, path)
            except TraceError as error:
                raise InputError(dotted(section.name, key.name), str(error)) from None
        elif key.attribute:
            yield f"{key.name}={values.for_simulator(key, value)}"

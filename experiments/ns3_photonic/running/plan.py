"""Turns a scenario into what the simulator reads, and carries that out on any machine."""

from __future__ import annotations

import dataclasses
import datetime
import hashlib
import json
import platform
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ns3_photonic import folders, native_files
from ns3_photonic.errors import InputError, SimulatorError, not_one_of
from ns3_photonic.running.inputs import InputFile, Inputs, Job
from ns3_photonic.running.simulator import OnProgress, Simulator, as_setting
from ns3_photonic.scenario import Scenario, Section, values
from ns3_photonic.scenario._attachments import Attachment
from ns3_photonic.scenario._scenario import attachments, foreign_keys, schema_of, unused
from ns3_photonic.scenario.schema import PYTHON_POLICY, WORKLOAD, Key, dotted, named_function
from photonic_plots import _integrity
from photonic_traces import TraceError

RECORD_VERSION = 1
_PROBE_BYTES = 2**16

_Line = str | tuple[str, InputFile]


class _KeyError(Exception):
    """What is wrong with the file that a key names."""


class _Remark(str):
    """A line that only says where something lies, and so cannot change a result."""


@dataclass(frozen=True)
class Plan:
    """One run, ready to start: its traces are converted and its tables cleaned."""

    lines: tuple[_Line, ...]
    """The simulator's settings. A key that names a file stands as the key and the file."""
    scenario_toml: str
    attached: tuple[tuple[str, InputFile], ...] = ()
    """The copies of objects from Python, by the names that they have in the results."""

    @classmethod
    def of(cls, scenario: Scenario, inputs: Inputs) -> Plan:
        """Prepares a scenario. Raises InputError for a file that is missing or unreadable."""
        plugins = schema_of(scenario).plugins
        lines: list[_Line] = [("plugin", inputs.library(p.source, p.library)) for p in plugins]
        jobs = [section for section in scenario.sections if section.name == WORKLOAD]
        for section in scenario.sections:
            if section.name != WORKLOAD:
                lines += _lines(section, inputs, inputs.table)
        network = cls(tuple(lines), "").settings()
        for number, section in enumerate(jobs):
            job = Job(section, number, len(jobs), scenario["seed"], network)
            lines += _lines(section, inputs, partial(inputs.of_job, job))
        warnings = [*map(unused, foreign_keys(scenario))]
        warnings += [text for file in cls(tuple(lines), "").files for text in file.warnings]
        lines[:0] = [f"warning={' '.join(text.split())}" for text in dict.fromkeys(warnings)]
        attached = [(each.file_name, inputs.attachment(each)) for each in attachments(scenario)]
        return cls(tuple(lines), scenario.to_toml(), tuple(attached))

    @property
    def files(self) -> list[InputFile]:
        """The files that the simulator will open."""
        return [line[1] for line in self.lines if not isinstance(line, str)]

    def settings(self, copies: Mapping[str, Path] | None = None) -> str:
        """The simulator's input. `copies` says, by digest, where this machine has the files."""
        return "".join(
            f"{line}\n"
            if isinstance(line, str)
            else f"{line[0]}={as_setting(_here(line[1], copies))}\n"
            for line in self.lines
        )

    def digest(self) -> str:
        """Changes with whatever can change the results, and not with where the files lie."""
        lines = [
            line if isinstance(line, str) else (line[0], line[1].digest, line[1].drawn_from)
            for line in self.lines
            if not isinstance(line, _Remark)
        ]
        return hashlib.sha256(json.dumps([native_files.versions(), lines]).encode()).hexdigest()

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
        with folders.staged_run(folder) as stage:
            return self.execute_in(stage, simulator, folder, on_progress, copies)

    def execute_in(
        self,
        stage: Path,
        simulator: Simulator,
        folder: Path,
        on_progress: OnProgress | None = None,
        copies: Mapping[str, Path] | None = None,
    ) -> dict[str, Any]:
        """As `execute`, for a caller who has staged the folder."""
        with self.recorded(stage, copies) as record:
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
            if not (stage / "summary.json").exists():
                raise SimulatorError("the simulator exited without results; did a plugin end it?")
            record |= dataclasses.asdict(usage)
        summary: dict[str, Any] = json.loads((stage / "summary.json").read_bytes())
        return summary

    @contextmanager
    def recorded(
        self, stage: Path, copies: Mapping[str, Path] | None = None
    ) -> Iterator[dict[str, Any]]:
        """Writes what a run's folder holds besides the simulator's own files. Yields run.json."""
        (stage / "scenario.toml").write_text(self.scenario_toml, encoding="utf-8")
        for name, file in self.attached:
            shutil.copyfile(_here(file, copies), stage / name)
        record: dict[str, Any] = {
            "schema_version": RECORD_VERSION,
            "versions": native_files.versions() | {"python": platform.python_version()},
            "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        }
        yield record
        record["inputs"] = {str(file.source): file.digest for file in self.files}
        record["files"] = sorted(path.name for path in stage.iterdir())
        record["contents"] = _integrity.measure_all(stage)
        record["declared"] = _declared(stage)
        # Indenting it all would take a third as long as a small run does.
        entries = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
        (stage / "run.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")

    def _in_users_terms(self, error: InputError) -> InputError:
        """The simulator knows only our prepared copies of the user's files."""
        place, cause = error.place, error.cause
        for file in self.files:
            place = place.replace(str(file.path), str(file.source))
            cause = cause.replace(str(file.path), str(file.source))
        return InputError(place, cause)


def _declared(stage: Path) -> dict[str, Any]:
    """The units and meanings of a run's figures and tables, and the columns of those it lacks."""
    summary = json.loads((stage / "summary.json").read_bytes())
    figures = {name: each for name, each in native_files.figures().items() if name in summary}
    tables: dict[str, Any] = {
        name: table
        if (stage / f"{name}.csv").exists()
        else {"columns": {column: {} for column in table["columns"]}}
        for name, table in native_files.declarations()["tables"].items()
    }
    return {"figures": figures, "tables": tables}


def _here(file: InputFile, copies: Mapping[str, Path] | None) -> Path:
    return copies[file.digest] if copies else file.path


_Prepare = Callable[[Key, Path], InputFile]


def _lines(section: Section, inputs: Inputs, prepare: _Prepare) -> Iterator[_Line]:
    blocks: dict[str, list[_Line]] = {section.name: []}
    for key, value in section.active.items():
        try:
            lines = _lines_of_key(key, value, inputs, prepare)
            blocks.setdefault(key.block or section.name, []).extend(lines)
        except (TraceError, _KeyError) as error:
            raise InputError(dotted(section.name, key.name), str(error)) from None
    for name, block in blocks.items():
        yield from [f"[{name}]", *block] if name else block


def _lines_of_key(key: Key, value: Any, inputs: Inputs, prepare: _Prepare) -> Iterator[_Line]:
    if key.function and key.option(value) is key.function:
        yield f"{key.name}={PYTHON_POLICY}"
        if isinstance(value, Attachment):
            code, name = inputs.attachment(value), str(value)
        else:
            file, name = named_function(value) or ("", "")
            try:
                code = inputs.policy(Path(file))
            except InputError as error:
                raise _KeyError(error) from None
        yield "code", code
        yield _Remark(f"source={as_setting(code.source)}")
        yield f"function={name}"
    elif isinstance(value, Attachment):
        yield key.name, inputs.graph(value)
    elif values.names_a_file(key, value):
        path = Path(value)
        if key.choices and not path.suffix and not path.exists():
            raise _KeyError(f"there is no file {path}, and {not_one_of(path.name, key.choices)}")
        yield key.name, prepare(key, path)
    elif key.attribute:
        yield f"{key.name}={values.for_simulator(key, value)}"

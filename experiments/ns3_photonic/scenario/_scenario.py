"""A scenario: everything that decides one run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from ns3_photonic import display, folders
from ns3_photonic.errors import InputError, nearest
from ns3_photonic.scenario import schema, toml_files, values
from ns3_photonic.scenario.schema import TOP, WORKLOAD, Key

SCHEMA_VERSION = 1

StrPath = str | os.PathLike[str]

# The second key wins over the first, so a change to the first has to clear it to have an effect.
_OUTRANKED_BY = {"pattern": "trace", "message_size": "message_sizes"}
# Only networks of packet switches, which are those with a link_rate, read these.
_OF_PACKET_FABRICS = (
    "steering.",
    "power.",
    "transport.packet_size",
    "transport.header_size",
    "transport.credits",
)


@dataclass(frozen=True)
class Section:
    """One table of a scenario."""

    name: str
    given: dict[str, Any]
    """What the user wrote, with paths made absolute."""
    active: dict[Key, Any]
    """The keys of the chosen modes, with their checked values or defaults."""

    def resolved(self) -> dict[str, Any]:
        """The table with every default filled in."""
        table = {key.name: values.for_file(key, value) for key, value in self.active.items()}
        return table | {name: plain(v) for name, v in self.given.items() if name not in table}


class Scenario:
    """A validated scenario. It never changes; `with_values` makes a changed copy.

    >>> Scenario(network={"topology": "benes"}, workload={"pattern": "allreduce"}, seed=2)

    Paths are relative to the working directory. A bad key or value raises InputError.
    """

    def __init__(self, tables: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        self.source: Path | None = None
        """The file that it was loaded from."""
        self.sections = _resolve(_split({**(tables or {}), **more}, Path.cwd()))

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], base: StrPath) -> Scenario:
        """A scenario whose paths are relative to `base`."""
        return cls._of(_split(dict(tables), Path(base).absolute()), None)

    @classmethod
    def load(cls, path: StrPath, changes: Mapping[str, Any] | None = None) -> Scenario:
        """Reads a scenario file, and applies changes as `with_values` does."""
        path = folders.at_home(path)
        if (path / "scenario.toml").is_file():
            path /= "scenario.toml"
        tables = toml_files.read(path)
        if not tables:
            display.warn(f"{path} sets no key, so the defaults apply")
        try:
            if "scenario" in tables:
                raise InputError("", "is a sweep file; run it with `photonic sweep`")
            given = _split(tables, path.absolute().parent)
            return cls._of(_change(given, changes or {}, Path.cwd()), path)
        except InputError as error:
            raise error.within(path) from None

    @classmethod
    def _of(cls, given: _Given, source: Path | None, known: tuple[Section, ...] = ()) -> Scenario:
        scenario = cls.__new__(cls)
        scenario.source = source
        scenario.sections = _resolve(given, known)
        return scenario

    def with_values(self, changes: Mapping[str, Any], base: StrPath = ".") -> Scenario:
        """A copy with dotted keys changed, such as {"steering.policy": "none"}.

        "workload.KEY" changes every job, and "workload.0.KEY" the first. Paths are relative
        to `base`.
        """
        given = [(section.name, section.given) for section in self.sections]
        return self._of(_change(given, changes, Path(base).absolute()), self.source, self.sections)

    @property
    def name(self) -> str:
        """The stem of its file's name."""
        return self.source.stem if self.source else "scenario"

    def to_dict(self) -> dict[str, Any]:
        """The tables of a scenario file, with every default filled in."""
        tables: dict[str, Any] = {"schema_version": SCHEMA_VERSION}
        jobs = [section.resolved() for section in self.sections if section.name == WORKLOAD]
        for section in self.sections:
            if section.name == TOP:
                tables |= section.resolved()
            elif section.name == WORKLOAD:
                tables[WORKLOAD] = jobs if len(jobs) > 1 else jobs[0]
            else:
                tables[section.name] = section.resolved()
        return tables

    def to_toml(self) -> str:
        """The text of a scenario file that runs as this one does."""
        return tomli_w.dumps(self.to_dict())

    def __getitem__(self, dotted: str) -> Any:
        """The value of a dotted key as a file holds it; of the first job, for "workload.KEY"."""
        if (value := self.get(dotted)) is None:
            raise InputError(dotted, "the chosen modes do not use this key")
        return value

    def get(self, dotted: str) -> Any:
        """As `scenario[dotted]`, but None for a key that is neither given nor used."""
        sections, name = self._find(dotted)
        return sections[0].resolved().get(name) if sections else None

    def uses(self, dotted: str) -> bool:
        """Whether a key belongs to the chosen modes, and so can have an effect."""
        sections, name = self._find(dotted)
        if dotted.startswith(_OF_PACKET_FABRICS) and not self.uses("network.link_rate"):
            return False
        return any(key.name == name for section in sections for key in section.active)

    def _find(self, dotted: str) -> tuple[list[Section], str]:
        section, job, name = _parse_key(dotted)
        sections = [each for each in self.sections if each.name == section]
        return sections if job is None else sections[job : job + 1], name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        given = {
            schema.dotted(section.name, name): value
            for section in self.sections
            for name, value in section.given.items()
        }
        return f"Scenario({given})"


ScenarioLike = Scenario | Mapping[str, Any] | StrPath


def as_scenario(scenario: ScenarioLike, changes: Mapping[str, Any] | None = None) -> Scenario:
    """A scenario from itself, its tables or its file, with some dotted keys changed."""
    if isinstance(scenario, Mapping):
        scenario = Scenario(scenario)
    if isinstance(scenario, Scenario):
        return scenario.with_values(changes or {})
    return Scenario.load(scenario, changes)


def warn_of_unused(keys: Iterable[str], scenarios: Sequence[Scenario], verb: str) -> None:
    """Points out the keys that were set or varied in vain."""
    for key in keys:
        if not any(scenario.uses(key) for scenario in scenarios):
            display.warn(f"{key} is {verb}, but the chosen modes do not use it")


_Given = list[tuple[str, dict[str, Any]]]


def plain(value: Any) -> Any:
    """A value from Python, perhaps of NumPy's types, in those that TOML and JSON hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _unknown_key(section: str, name: str) -> InputError:
    everywhere = {
        schema.dotted(each, key): key
        for each in schema.sections()
        for key in schema.keys_of_any_mode(each)
    }
    guess = next((dotted for dotted, key in everywhere.items() if key == name), None)
    if not guess and section == TOP:
        guess = nearest(name, [*schema.sections(), *schema.keys_of_any_mode(TOP)])
    if not guess and (near := nearest(name, schema.keys_of_any_mode(section))):
        guess = schema.dotted(section, near)
    if not guess and (near := nearest(name, everywhere.values())):
        guess = next(dotted for dotted, key in everywhere.items() if key == near)
    hint = f"; did you mean {guess}?" if guess else "; `photonic keys` lists them all"
    return InputError(schema.dotted(section, name), f"unknown key{hint}")


def _parse_key(dotted: str) -> tuple[str, int | None, str]:
    """The section, the job if one is named, and the key."""
    match = re.fullmatch(r"(?:([^.\[]+)(?:\.(\d{1,9})|\[(\d{1,9})\])?\.)?(.*)", dotted, re.DOTALL)
    assert match
    section, job, name = match[1] or TOP, match[2] or match[3], match[4]
    if section not in schema.sections():
        guess = nearest(section, schema.sections())
        hint = f"; did you mean {guess}.{name}?" if guess else ""
        raise InputError(dotted, f'unknown section "{section}"{hint}')
    if section == TOP and name in schema.sections():
        raise InputError(dotted, f"is a section; name one of its keys, as {name}.KEY")
    if name not in schema.keys_of_any_mode(section):
        raise _unknown_key(section, name)
    if job and section != WORKLOAD:
        raise InputError(dotted, "only [[workload]] has numbered tables")
    return section, int(job) if job else None, name


def _anchor(section: str, name: str, value: Any, base: Path) -> Any:
    """A given value, made independent of the working directory if it is a path."""
    keys = schema.keys_of_any_mode(section).get(name)
    if not keys:
        raise _unknown_key(section, name)
    value = plain(value)
    if any(values.names_a_file(key, value) for key in keys) and "\0" not in str(value):
        path = base / folders.at_home(str(value))
        # The last part keeps its name, which may tell a trace's format, even if it is a link.
        return str(path.resolve() if path.name == ".." else path.parent.resolve() / path.name)
    return value


def _split(tables: dict[str, Any], base: Path) -> _Given:
    """The tables of a file, one for each section and job, whether it has them or not."""
    toml_files.take_version(tables, SCHEMA_VERSION)
    top = {
        name: value for name, value in tables.items() if not name or name not in schema.sections()
    }
    dotted = {name: top.pop(name) for name in list(top) if "." in name}
    given = []
    for section in schema.sections():
        found = top if section == TOP else tables.get(section, {})
        is_list = section == WORKLOAD and isinstance(found, list | tuple) and found
        for table in found if is_list else [found]:
            if not isinstance(table, Mapping):
                raise InputError(section, f"must be a table, written [{section}]")
            anchored = {name: _anchor(section, name, v, base) for name, v in table.items()}
            given.append((section, anchored))
    return _change(given, dotted, base)


def flatten(changes: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Dotted keys, from those and from nested tables such as {"network": {"pods": 4}}."""
    if not isinstance(changes, Mapping) or not all(isinstance(name, str) for name in changes):
        cause = 'expected keys with their values, such as {"network.pods": 4}'
        raise InputError(repr(changes)[:80], cause)
    for name, value in changes.items():
        is_table = name in schema.sections() or re.fullmatch(rf"{WORKLOAD}\.\d+", name)
        if is_table and isinstance(value, Mapping):
            yield from flatten({f"{name}.{key}": item for key, item in value.items()})
        else:
            yield name, value


def _change(given: _Given, changes: Mapping[str, Any], base: Path) -> _Given:
    changed = [(section, dict(table)) for section, table in given]
    assignments = []
    for dotted, value in flatten(changes):
        section, job, name = _parse_key(dotted)
        tables = [table for each, table in changed if each == section]
        if job is not None and job >= len(tables):
            raise InputError(dotted, f"jobs are numbered 0 to {len(tables) - 1}")
        for table in tables if job is None else [tables[job]]:
            if section == WORKLOAD:
                table.pop(_OUTRANKED_BY.get(name, ""), None)
            assignments.append((table, name, _anchor(section, name, value, base)))
    for table, name, value in assignments:
        table[name] = value
    return changed


def _resolve(given: _Given, known: tuple[Section, ...] = ()) -> tuple[Section, ...]:
    """Checks each table, except those that are among the `known` ones."""
    sections: list[Section] = []
    several_jobs = sum(name == WORKLOAD for name, _ in given) > 1
    for index, (name, table) in enumerate(given):
        # As texts, since 1 == 1.0 == True.
        if known and repr(known[index].given) == repr(table):
            sections.append(known[index])
            continue
        job = sum(section.name == WORKLOAD for section in sections)
        label = f"{name}.{job}" if name == WORKLOAD and several_jobs else name
        sections.append(Section(name, table, _check_table(name, label, table)))
    return tuple(sections)


def _check_table(section: str, label: str, table: dict[str, Any]) -> dict[Key, Any]:
    def check(keys: list[Key]) -> Any:
        causes = []
        for key in keys:
            try:
                return values.check(key, table[key.name])
            except ValueError as error:
                causes.append(str(error))
        raise InputError(schema.dotted(label, keys[0].name), causes[0])

    active: dict[Key, Any] = {}
    has_trace = section == WORKLOAD and bool(table.get("trace"))

    def add(keys: tuple[Key, ...]) -> None:
        for key in keys:
            is_idle = key.name == "pattern" if has_trace else key.attribute is None
            if not is_idle:
                value = active[key] = check([key]) if key.name in table else values.default(key)
                if key.options and value in key.options:
                    add(key.options[value].keys)

    add(schema.sections()[section])
    used = {key.name for key in active}
    for name in table:
        if name not in used:
            check(schema.keys_of_any_mode(section)[name])
    return active

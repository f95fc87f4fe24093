"""A scenario: everything that decides one run."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w

from ns3_photonic import display, folders, native_files
from ns3_photonic.errors import InputError
from ns3_photonic.scenario import schema, toml_files, values
from ns3_photonic.scenario._attachments import Attachment
from ns3_photonic.scenario._tables import Table, Tables, flatten, parse_key, unknown_key
from ns3_photonic.scenario.schema import PLUGINS, WORKLOAD, Key, Schema

SCHEMA_VERSION = 1

StrPath = str | os.PathLike[str]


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
        return table | {name: v for name, v in self.given.items() if name not in table}


class Scenario:
    """A validated scenario. It never changes; `with_values` makes a changed copy.

    >>> Scenario(network={"topology": "benes"}, workload={"pattern": "allreduce"}, seed=2)

    Paths are relative to the working directory. A bad key or value raises InputError.
    """

    source: Path | None = None
    """The file that it was loaded from."""
    sections: tuple[Section, ...]
    _tables: Tables
    _named: tuple[str, ...]
    """The keys that somebody chose to set, and that were not merely written out."""

    def __init__(self, tables: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        self._read({**(tables or {}), **more}, Path.cwd(), {})

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], base: StrPath) -> Scenario:
        """A scenario whose paths are relative to `base`."""
        scenario = cls.__new__(cls)
        scenario._read(dict(tables), Path(base).absolute(), {})
        return scenario

    @classmethod
    def load(cls, path: StrPath, changes: Mapping[str, Any] | None = None) -> Scenario:
        """Reads a scenario file, and applies changes as `with_values` does."""
        path = folders.at_home(path)
        if (path / "scenario.toml").is_file():
            path /= "scenario.toml"
        tables = toml_files.read(path)
        if not tables:
            display.warn(f"{path} sets no key, so the defaults apply")
        scenario = cls.__new__(cls)
        scenario.source = path
        try:
            if "scenario" in tables:
                raise InputError("", "is a sweep file; run it with `photonic sweep`")
            scenario._read(tables, path.absolute().parent, changes or {})
        except InputError as error:
            raise error.within(path) from None
        return scenario

    def _read(self, document: Table, base: Path, changes: Mapping[str, Any]) -> None:
        is_written_out = "schema_version" in document
        toml_files.take_version(document, SCHEMA_VERSION)
        is_of_first_release = is_written_out and PLUGINS not in document and "power" in document
        flat = dict(flatten(changes))
        if PLUGINS in flat:
            # The file's own keys may be those of the plugins that replace its own.
            document[PLUGINS] = Tables.of({PLUGINS: flat[PLUGINS]}, Path.cwd()).plugins
        tables = Tables.of(document, base)
        self._tables = tables.changed(flat, Path.cwd())
        self._named = (*(() if is_written_out else tables.dotted_keys()), *flat)
        self.sections = _resolve(self._tables)
        if is_of_first_release:
            self._forget_former_defaults()

    def _forget_former_defaults(self) -> None:
        """Release 0.1 wrote out defaults that are auto today. Where idle, they must not warn."""
        for section in self.sections:
            for key in section.active:
                dotted = schema.dotted(section.name, key.name)
                if (
                    key.default == values.AUTO
                    and dotted not in self._named
                    and not self.uses(dotted)
                ):
                    section.given.pop(key.name, None)
        self.sections = _resolve(self._tables)
        del self._by_name

    def with_values(self, changes: Mapping[str, Any], base: StrPath = ".") -> Scenario:
        """A copy with dotted keys changed, such as {"steering.policy": "none"}.

        "workload.KEY" changes every job, and "workload.0.KEY" the first. Paths are relative
        to `base`.
        """
        copy = self.__new__(type(self))
        copy.source = self.source
        copy._tables = self._tables.changed(changes, Path(base).absolute())
        copy._named = (*self._named, *dict(flatten(changes)))
        is_same = copy._tables.schema is self._tables.schema
        copy.sections = _resolve(copy._tables, self.sections if is_same else ())
        return copy

    @property
    def name(self) -> str:
        """The stem of its file's name."""
        return self.source.stem if self.source else "scenario"

    def to_dict(self) -> dict[str, Any]:
        """The tables of a scenario file, with every default filled in."""
        document: dict[str, Any] = {"schema_version": SCHEMA_VERSION}
        for name, sections in self._by_name.items():
            tables = [section.resolved() for section in sections]
            is_list = len(tables) > 1 or (name in self._tables.schema.repeated and name != WORKLOAD)
            document |= {name: tables if is_list else tables[0]} if name else tables[0]
        return document

    def to_toml(self) -> str:
        """The text of a scenario file that runs as this one does.

        A function or a graph from Python stands as the name of its copy in a run's folder.
        """
        document = self.to_dict()
        for table in document.values():
            for name, value in table.items() if isinstance(table, dict) else ():
                if isinstance(value, Attachment):
                    table[name] = value.as_stored()
        return tomli_w.dumps(document)

    def __getitem__(self, dotted: str) -> Any:
        """The value of a dotted key as a file holds it; of the first job, for "workload.KEY"."""
        if (value := self.get(dotted)) is None:
            raise InputError(dotted, "the chosen modes do not use this key")
        return value

    def get(self, dotted: str) -> Any:
        """As `scenario[dotted]`, but None for a key that is neither given nor used."""
        if dotted in self._tables.schema.repeated:
            return [dict(section.given) for section in self._by_name.get(dotted, [])]
        sections, name, parameter = self._find(dotted)
        value = sections[0].resolved().get(name) if sections else None
        return (value or {}).get(parameter) if parameter else value

    def uses(self, dotted: str) -> bool:
        """Whether a key belongs to the chosen modes, and so can have an effect."""
        return reads(self, dotted) and reads(self, dotted, self._idle)

    @cached_property
    def _idle(self) -> list[str]:
        """The attributes that the simulator says this network and transport do not read."""
        lines = [f"plugin={plugin.library}" for plugin in self._tables.schema.plugins]
        for section in self.sections:
            if section.name not in self._tables.schema.repeated:
                lines += [f"[{section.name}]"] if section.name else []
                for key, value in section.active.items():
                    if key.function and key.option(value) is key.function:
                        lines.append(f"{key.name}=max-weight")  # It too steers by the demand.
                    elif key.block or key.name == schema.PARAMETERS:
                        continue
                    elif key.attribute and not values.names_a_file(key, value):
                        lines.append(f"{key.name}={values.for_simulator(key, value)}")
        done = subprocess.run(
            [native_files.simulator(), "--check"],
            input="\n".join(lines),
            encoding="utf-8",
            errors="surrogateescape",
            capture_output=True,
        )
        if done.returncode:
            return []  # It may well refuse a network whose files it has not been given.
        return list(native_files.printed_object(done.stdout)["idle_attributes"])

    @cached_property
    def _ignored(self) -> set[str]:
        """The sections that only other components than the chosen ones read."""
        chosen = (key.option(v) for section in self.sections for key, v in section.active.items())
        read = {name for option in chosen if option for name in option.reads}
        return self._tables.schema.read_by_some - read

    @cached_property
    def _by_name(self) -> dict[str, list[Section]]:
        by_name: dict[str, list[Section]] = {}
        for section in self.sections:
            by_name.setdefault(section.name, []).append(section)
        return by_name

    def _find(self, dotted: str) -> tuple[list[Section], str, str]:
        place = parse_key(self._tables.schema, dotted)
        sections = self._by_name.get(place.section, [])
        if place.number is not None:
            sections = sections[place.number : place.number + 1]
        return sections, place.name, place.parameter

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scenario)
            and self.to_dict() == other.to_dict()
            and repr(attachments(self)) == repr(attachments(other))
        )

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
        return with_present_plugins(scenario).with_values(changes or {})
    return Scenario.load(scenario, changes)


def with_present_plugins(scenario: Scenario) -> Scenario:
    """A scenario keeps its plugins as they were compiled for it. This takes up later edits."""
    plugins = scenario._tables.plugins
    return scenario.with_values({PLUGINS: plugins}) if plugins else scenario


def schema_of(scenario: Scenario) -> Schema:
    """The keys that a scenario may hold, and the plugins that bring some of them."""
    return scenario._tables.schema


def attachments(scenario: Scenario) -> list[Attachment]:
    """The objects from Python that a scenario holds."""
    given = (value for section in scenario.sections for value in section.given.values())
    return [value for value in given if isinstance(value, Attachment)]


def sets_seed(scenario: Scenario) -> bool:
    """Whether the seed was given, rather than left to its default."""
    return any("seed" in section.given for section in scenario.sections if not section.name)


def active_key(scenario: Scenario, dotted: str) -> Key | None:
    """The chosen components' key of a name, if they have one."""
    sections, name, _ = scenario._find(dotted)
    return next((key for section in sections for key in section.active if key.name == name), None)


def reads(scenario: Scenario, dotted: str, idle: Container[str | None] = ()) -> bool:
    """Whether a chosen component has a key, whose attribute is not among the idle ones."""
    if dotted in schema_of(scenario).repeated:
        return dotted not in scenario._ignored
    sections, name, _ = scenario._find(dotted)
    return any(
        key.name == name and key.attribute not in idle
        for section in sections
        if section.name not in scenario._ignored
        for key in section.active
    )


def located(error: InputError, scenario: Scenario) -> InputError:
    """The error within the scenario's file, at its line if it is about a table like [[failure]]."""
    section, _, rest = error.place.partition(".")
    if scenario.source and section in schema_of(scenario).repeated and section != WORKLOAD:
        lines = toml_files.lines_of_tables(scenario.source, section)
        number = re.match(r"\d*", rest)
        index = int(number[0] or 0) if number else 0
        if index < len(lines) == len(scenario._by_name.get(section, [])):
            error = error.within(f"line {lines[index]}")
    return error.within(scenario.source)


def unused(key: str, verb: str = "set") -> str:
    """The warning for a key that is set or varied in vain."""
    return f"{key} is {verb}, but the chosen modes do not use it"


def warn_of_unused(keys: Iterable[str], scenarios: Sequence[Scenario], verb: str) -> None:
    """Points out the keys that were set or varied in vain."""
    for key in keys:
        if not any(scenario.uses(key) for scenario in scenarios):
            display.warn(unused(key, verb))


def foreign_keys(scenario: Scenario) -> Iterator[str]:
    """The keys that no chosen component has, and that differ from their defaults.

    The simulator never sees these. It warns by itself of those that it is given and does not read.
    """
    for label, sections in scenario._by_name.items():
        numbers: dict[str, list[int]] = {}
        for number, section in enumerate(sections):
            active = {key.name for key in section.active}
            for name in section.given:
                if name not in active and not _is_default(scenario, section, name):
                    numbers.setdefault(name, []).append(number)
        for name, found in numbers.items():
            where = label if len(found) == len(sections) else f"{label}.{found[0]}"
            yield schema.dotted(where, name)


def idle_defaults(scenario: Scenario) -> Iterator[str]:
    """The keys that the user set in vain, but only to their defaults, which misleads no result."""
    for dotted in dict.fromkeys(scenario._named):
        if dotted not in schema_of(scenario).repeated and not reads(scenario, dotted):
            sections, name, _ = scenario._find(dotted)
            holders = [section for section in sections if name in section.given]
            if holders and all(_is_default(scenario, section, name) for section in holders):
                yield dotted


def _is_default(scenario: Scenario, section: Section, name: str) -> bool:
    keys = schema_of(scenario).keys_of_any_mode(section.name)[name]
    active = [key for key in keys if key in section.active]
    return any(values.is_default(key, section.given[name]) for key in active or keys)


def _resolve(tables: Tables, checked: Iterable[Section] = ()) -> tuple[Section, ...]:
    """Checks each table, except those that are `checked` already."""
    # As texts, since 1 == 1.0 == True.
    known = {(section.name, repr(section.given)): section for section in checked}
    sections = []
    for name, group in tables.by_section.items():
        for number, table in enumerate(group):
            if (identity := (name, repr(table))) not in known:
                label = f"{name}.{number}" if len(group) > 1 else name
                known[identity] = Section(name, table, _check(tables.schema, name, label, table))
            sections.append(known[identity])
    return tuple(section for section in sections if section.name in tables.schema.sections)


def _check(known: Schema, section: str, label: str, table: Table) -> dict[Key, Any]:
    def check(keys: list[Key]) -> Any:
        causes = []
        for key in keys:
            try:
                return values.check(key, table[key.name])
            except ValueError as error:
                causes.append(str(error))
        raise InputError(schema.dotted(label, keys[0].name), causes[0])

    active: dict[Key, Any] = {}
    named: dict[str, Key] = {}
    has_trace = section == WORKLOAD and bool(table.get("trace"))

    def add(keys: tuple[Key, ...]) -> None:
        for key in keys:
            is_idle = key.name == "pattern" if has_trace else key.attribute is None
            if not is_idle:
                if other := named.get(key.name):
                    cause = f"would set both {other.attribute} and {key.attribute}; rename one"
                    raise InputError(schema.dotted(label, key.name), cause)
                named[key.name] = key
                value = active[key] = check([key]) if key.name in table else values.default(key)
                if option := key.option(value):
                    add(option.keys)

    add(known.sections.get(section, ()))
    for name in table:
        if name not in known.keys_of_any_mode(section):
            raise unknown_key(known, section, name)
        if name not in named:
            check(known.keys_of_any_mode(section)[name])
    return active

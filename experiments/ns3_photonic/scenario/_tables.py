"""The tables of a scenario as the user wrote them, and changes to them by dotted keys."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ns3_photonic import folders
from ns3_photonic.errors import InputError, nearest
from ns3_photonic.scenario import schema, values
from ns3_photonic.scenario._attachments import plain
from ns3_photonic.scenario.schema import PARAMETERS, PLUGINS, TOP, WORKLOAD, Schema

Table = dict[str, Any]

# The second key wins over the first, so a change to the first has to clear it to have an effect.
_OUTRANKED_BY = {"pattern": "trace", "message_size": "message_sizes"}
_DOTTED = re.compile(r"(?:([^.\[]+)(?:\.(\d{1,9})|\[(\d{1,9})\])?\.)?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Place:
    """What a dotted key names."""

    section: str
    number: int | None
    """One table of a repeated section, or else all of them."""
    name: str
    parameter: str = ""
    """One entry of a table of parameters."""


@dataclass(frozen=True)
class Tables:
    """Each section's tables, whose keys are known and whose paths are absolute."""

    schema: Schema
    by_section: dict[str, list[Table]]

    @classmethod
    def of(cls, document: Mapping[str, Any], base: Path) -> Tables:
        """The tables of a file, with an empty one for each section that it leaves out."""
        known = _schema(document.get(PLUGINS, []), base)
        top = {k: v for k, v in document.items() if not k or k not in known.sections}
        dotted = {name: top.pop(name) for name in list(top) if "." in name}
        by_section = {
            section: _section(known, section, document.get(section) if section else top, base)
            for section in known.sections
        }
        return cls(known, by_section).changed(dotted, base)

    @property
    def plugins(self) -> list[str]:
        """The paths of the plugins' sources or libraries."""
        return [str(plugin.source) for plugin in self.schema.plugins]

    def dotted_keys(self) -> Iterator[str]:
        """The keys that the tables hold."""
        for section, tables in self.by_section.items():
            for name in dict.fromkeys(name for table in tables for name in table):
                yield schema.dotted(section, name)

    def changed(self, changes: Mapping[str, Any], base: Path) -> Tables:
        """A copy with dotted keys changed. A repeated section's name takes all its tables."""
        flat = dict(flatten(changes))
        known = _schema(flat[PLUGINS], base) if PLUGINS in flat else self.schema
        by_section = {name: [] if name in known.repeated else [Table()] for name in known.sections}
        by_section |= {name: list(map(dict, tables)) for name, tables in self.by_section.items()}
        for section in known.repeated.keys() & flat.keys():
            by_section[section] = _section(known, section, flat.pop(section), base)
        assignments = []
        for dotted, value in flat.items():
            place = parse_key(known, dotted)
            value = _anchor(known, place.section, place.name, value, base)
            for table in _chosen(by_section[place.section], place, dotted):
                if place.section == WORKLOAD:
                    table.pop(_OUTRANKED_BY.get(place.name, ""), None)
                assignments.append((table, place, value))
        for table, place, value in assignments:
            if place.parameter:
                others = table.get(place.name)
                value = (others if isinstance(others, dict) else {}) | {place.parameter: value}
            table[place.name] = value
        return Tables(known, by_section)


def flatten(changes: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Dotted keys, from those and from nested tables such as {"network": {"pods": 4}}."""
    if not isinstance(changes, Mapping) or not all(isinstance(name, str) for name in changes):
        cause = 'expected keys with their values, such as {"network.pods": 4}'
        raise InputError(repr(changes)[:80], cause)
    for name, value in changes.items():
        is_table = isinstance(value, Mapping) and re.fullmatch(rf"\w+(\.\d+|\.{PARAMETERS})?", name)
        if is_table and name not in schema.keys_of_any_mode(TOP):
            yield from flatten({f"{name}.{key}": item for key, item in value.items()})
        else:
            yield name, value


def parse_key(known: Schema, dotted: str) -> Place:
    """Raises InputError for a key that no mode has."""
    match = _DOTTED.fullmatch(dotted)
    assert match
    section, number, name, parameter = match[1] or TOP, match[2] or match[3], match[4], ""
    if section not in known.sections:
        guess = nearest(section, known.sections)
        hint = f"; did you mean {guess}.{name}?" if guess else ""
        raise InputError(dotted, f'unknown section "{section}"{hint}')
    if section == TOP and name in known.sections:
        raise InputError(dotted, f"is a section; name one of its keys, as {name}.KEY")
    if name.startswith(f"{PARAMETERS}."):
        name, _, parameter = name.partition(".")
    if name not in known.keys_of_any_mode(section):
        raise unknown_key(known, section, name)
    if number and section not in known.repeated:
        repeated = ", ".join(f"[[{each}]]" for each in known.repeated)
        raise InputError(dotted, f"tables are numbered only in {repeated}")
    return Place(section, int(number) if number else None, name, parameter)


def unknown_key(known: Schema, section: str, name: str) -> InputError:
    """The error for a key that a section cannot hold, with the key that was most likely meant."""
    everywhere = {
        schema.dotted(each, key): key
        for each in known.sections
        for key in known.keys_of_any_mode(each)
    }
    guess = next((dotted for dotted, key in everywhere.items() if key == name), None)
    if not guess and section == TOP:
        guess = nearest(name, [*known.sections, *known.keys_of_any_mode(TOP)])
    if not guess and (near := nearest(name, known.keys_of_any_mode(section))):
        guess = schema.dotted(section, near)
    if not guess and (near := nearest(name, everywhere.values())):
        guess = next(dotted for dotted, key in everywhere.items() if key == near)
    hint = f"; did you mean {guess}?" if guess else "; `photonic keys` lists them all"
    return InputError(schema.dotted(section, name), f"unknown key{hint}")


def _schema(plugins: Any, base: Path) -> Schema:
    built_in = schema.with_plugins()
    (key,) = built_in.keys_of_any_mode(TOP)[PLUGINS]
    try:
        paths = values.check(key, _anchor(built_in, TOP, PLUGINS, plugins, base))
    except ValueError as error:
        raise InputError(PLUGINS, str(error)) from None
    return schema.with_plugins(*map(Path, paths))


def _section(known: Schema, section: str, found: Any, base: Path) -> list[Table]:
    most = known.repeated.get(section)
    is_optional = bool(most) and section != WORKLOAD
    if found is None or (is_optional and found in ([], ())):
        return [] if is_optional else [{}]
    tables = found if most and isinstance(found, list | tuple) and found else [found]
    if most and len(tables) > most:
        noun = "jobs" if section == WORKLOAD else "tables"
        raise InputError(section, f"there can be at most {most:,} {noun}, not {len(tables):,}")
    if not all(isinstance(table, Mapping) for table in tables):
        written = f"[[{section}]]" if is_optional else f"[{section}]"
        raise InputError(section, f"must be a table, written {written}")
    return [{k: _anchor(known, section, k, v, base) for k, v in each.items()} for each in tables]


def _chosen(tables: list[Table], place: Place, dotted: str) -> list[Table]:
    """The tables that a change goes to. The next number starts a new one, but never a job."""
    if (place.number or 0) == len(tables) and place.section != WORKLOAD:
        tables.append({})
    if place.number is None:
        return tables
    if place.number >= len(tables):
        if place.section == WORKLOAD:
            raise InputError(dotted, f"jobs are numbered 0 to {len(tables) - 1}")
        raise InputError(dotted, f"tables are numbered from 0, and the next is {len(tables)}")
    return [tables[place.number]]


def _anchor(known: Schema, section: str, name: str, value: Any, base: Path) -> Any:
    """A given value, made independent of the working directory if it holds a path."""
    keys = known.keys_of_any_mode(section).get(name)
    if not keys:
        raise unknown_key(known, section, name)
    value = plain(value)
    dotted = schema.dotted(section, name)
    if dotted == PLUGINS:
        paths = value if isinstance(value, list) else [value]
        return [_absolute(p, base, dotted) if isinstance(p, str) and p else p for p in paths]
    if any(key.function for key in keys) and (named := schema.named_function(value)):
        return f"{_absolute(named[0], base, dotted)}:{named[1]}"
    if any(values.names_a_file(key, value) for key in keys):
        return _absolute(str(value), base, dotted)
    return value


def _absolute(text: str, base: Path, dotted: str) -> str:
    if "\0" in text:
        return text
    try:
        path = base / folders.at_home(text)
        # The last part keeps its name, which may tell a trace's format, even if it is a link.
        return str(path.resolve() if path.name == ".." else path.parent.resolve() / path.name)
    except InputError as error:
        raise error.within(dotted) from None

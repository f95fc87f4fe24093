"""The reference of scenario keys, generated from the attributes behind them."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ns3_photonic.scenario import schema, values
from ns3_photonic.scenario.schema import Key, Schema
from photonic_traces.units import TIME

_INTRODUCTION = """\
# Scenario keys

Every key of a [scenario file](scenarios.md). The attribute beside a key sets the same thing in a
C++ program, after `ns3::photonic::`. This page is the output of `photonic keys --markdown`.
"""
_KIND_NAMES = {
    "int": "whole number",
    "float": "number",
    "bool": "true or false",
    "bytes": "size",
    "string": "text",
    "time-list": "list of times",
    "int-list": "list of whole numbers",
    "int-table": "list of lists of whole numbers",
    "string-list": "list of names",
    "path-list": "list of paths",
    "size-mix": "table of sizes and shares",
}
_FUNCTION = "FILE.py:FUNCTION"
# Limits from here up are those of the machine's types, and say nothing about the key.
_NO_LIMIT = {"int": 2**32 - 1, "float": 1e300, "time": 9 * 10**18, "bytes": 2**62}


@dataclass(frozen=True)
class _Group:
    """Keys that are listed together: a section's own, or those that a choice brings."""

    heading: str
    is_section: bool
    choices: dict[str, str]
    keys: list[Key]


def _groups(section: str, known: Schema) -> Iterator[_Group]:
    keys = known.sections[section]
    own = [key for key in keys if key.attribute is not None]
    is_repeated = section in known.repeated and section != schema.WORKLOAD
    heading = f"[[{section}]]" if is_repeated else f"[{section}]" if section else "Top level"
    yield _Group(heading, True, {}, own)
    if converter := [key for key in keys if key.attribute is None]:
        yield _Group("Reading a trace", False, {}, converter)
    yield from _choices(section, keys, "", set())


def _choices(section: str, keys: Sequence[Key], within: str, seen: set[Any]) -> Iterator[_Group]:
    for key in keys:
        if not key.options or key.attribute in seen:
            continue
        seen.add(key.attribute)
        name = schema.dotted(section, key.name)
        options = key.options | ({_FUNCTION: key.function} if key.function else {})
        yield _Group(name + within, False, {n: o.summary for n, o in options.items()}, [])
        # Keys that several choices share are listed once, under them all.
        owners: dict[str | None, tuple[Key, list[str]]] = {}
        for choice, option in options.items():
            for each in option.keys:
                owners.setdefault(each.attribute, (each, []))[1].append(choice)
        by_owners: dict[tuple[str, ...], list[Key]] = {}
        for each, choices in owners.values():
            by_owners.setdefault(tuple(choices), []).append(each)
        for owned_by, own in by_owners.items():
            is_all = len(owned_by) == len(options) > 1
            which = f"any {key.name}" if is_all else ", ".join(owned_by)
            yield _Group(f"{name}: keys of {which}{within}", False, {}, own)
            yield from _choices(section, own, "" if is_all else f" ({which})", seen)


def _literal(key: Key, value: Any) -> str:
    return json.dumps(values.for_file(key, value), ensure_ascii=False).replace('": ', '" = ')


def _allowed(key: Key) -> str:
    words = [*key.choices, *[_FUNCTION] * bool(key.function), *["auto"] * key.auto]
    if key.kind in ("choice", "component"):
        return ", ".join(words)
    kind = _KIND_NAMES.get(key.kind, key.kind)
    if key.kind in _NO_LIMIT:
        low, high = values.limits(key)
        words += ["unlimited"] * (key.kind == "bytes" and high == values.UNLIMITED)
        if high is not None and high < _NO_LIMIT[key.kind]:
            kind += f", {_bound(key, low or 0)} to {_bound(key, high)}"
        elif low is not None and low > 0:
            kind += f", from {_bound(key, low)}"
    return "; or ".join([kind, ", ".join(words)]) if words else kind


def _bound(key: Key, value: Any) -> str:
    if key.kind == "time" and value and value % TIME.units["d"] == 0:
        return f"{value // TIME.units['d']}d"
    return f"{value:g}" if key.kind == "float" else str(values.for_file(key, value))


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def as_markdown(sections: Sequence[str], known: Schema | None = None) -> str:
    """The manual's page."""
    lines = [_INTRODUCTION]
    known = known or schema.with_plugins()
    for group in (group for section in sections for group in _groups(section, known)):
        lines += [f"{'##' if group.is_section else '###'} {group.heading}", ""]
        if group.choices:
            lines += [*(f"- `{name}`: {text}" for name, text in group.choices.items()), ""]
        if group.keys:
            lines += [_row("Key", "Default", "Values", "Meaning", "Attribute"), "|---" * 5 + "|"]
            for key in group.keys:
                default = _literal(key, values.default(key))
                attribute = (key.attribute or "").removeprefix("ns3::photonic::")
                lines.append(
                    _row(f"`{key.name}`", f"`{default}`", _allowed(key), key.help, attribute)
                )
            lines.append("")
    return "\n".join(lines).rstrip()


def as_text(sections: Sequence[str], known: Schema | None = None) -> str:
    """The same for a terminal."""

    def indented(text: str) -> str:
        return textwrap.fill(text, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)

    lines = []
    known = known or schema.with_plugins()
    for group in (group for section in sections for group in _groups(section, known)):
        lines += ["", group.heading]
        for name, summary in group.choices.items():
            lines += [f'  "{name}"', indented(summary)]
        for key in group.keys:
            default = _literal(key, values.default(key))
            lines += [f"  {key.name} = {default}  ({_allowed(key)})", indented(key.help)]
    return "\n".join(lines).strip()

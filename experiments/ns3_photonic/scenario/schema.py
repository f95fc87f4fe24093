"""The keys of a scenario, as the simulator describes its attributes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, get_args, get_origin

from ns3_photonic import native_files
from photonic_traces import ConvertOptions

TOP = ""
"""The section of the keys that stand before any [section]."""
WORKLOAD = "workload"
_ORDER = (TOP, "network", "steering", "transport", WORKLOAD, "power", "record")


@dataclass(frozen=True, eq=False)
class Option:
    """One choice of a key that names a component, with the keys that choosing it brings."""

    summary: str
    keys: tuple[Key, ...]


@dataclass(frozen=True, eq=False)
class Key:
    """A scenario key. Its default and limits are texts, as the attribute writes them."""

    name: str
    kind: str
    help: str
    default: str
    attribute: str | None = None
    """The ns-3 attribute behind it; None for the options of the trace converter."""
    minimum: str | None = None
    maximum: str | None = None
    choices: tuple[str, ...] = ()
    auto: bool = False
    options: dict[str, Option] = field(default_factory=dict)


def _key(entry: dict[str, Any]) -> Key:
    options = {
        name: Option(option["summary"], tuple(map(_key, option["keys"])))
        for name, option in entry.get("options", {}).items()
    }
    return Key(
        name=entry["key"],
        kind=entry["kind"],
        help=entry["help"],
        default=entry["default"],
        attribute=entry.get("attribute"),
        minimum=entry.get("min"),
        maximum=entry.get("max"),
        choices=tuple(entry.get("choices", options)),
        auto=entry.get("auto", False),
        options=options,
    )


def _converter_keys() -> Iterator[dict[str, Any]]:
    """The options of the trace converter, described as the simulator describes its keys."""
    for name, option in ConvertOptions.model_fields.items():
        default = option.default
        entry = {"key": name, "help": option.description, "default": str(default)}
        if get_origin(option.annotation) is Literal:
            yield entry | {"kind": "choice", "choices": get_args(option.annotation)}
        elif isinstance(default, str):
            yield entry | {"kind": "string"}
        else:
            yield entry | {"kind": type(default).__name__, "default": json.dumps(default)}


@cache
def sections() -> dict[str, tuple[Key, ...]]:
    """Each section's own keys, in the order in which a scenario is written."""
    described = json.loads((native_files.folder() / "schema.json").read_bytes())
    described[WORKLOAD] = [*described.get(WORKLOAD, []), *_converter_keys()]
    names = [name for name in dict.fromkeys([*_ORDER, *described]) if name in described]
    return {name: tuple(map(_key, described[name])) for name in names}


def _walk(keys: tuple[Key, ...]) -> Iterator[Key]:
    for key in keys:
        yield key
        for option in key.options.values():
            yield from _walk(option.keys)


@cache
def keys_of_any_mode(section: str) -> dict[str, list[Key]]:
    """Every key that a section can hold. Several components may each define one name."""
    by_name: dict[str, list[Key]] = {}
    for key in _walk(sections().get(section, ())):
        by_name.setdefault(key.name, []).append(key)
    return by_name


def dotted(section: str, name: str) -> str:
    """A key's name as `--set` takes it."""
    return f"{section}.{name}" if section else name

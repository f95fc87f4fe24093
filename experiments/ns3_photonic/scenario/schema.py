"""The keys of a scenario, as the simulator describes its attributes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from ns3_photonic import native_files
from ns3_photonic.scenario import _plugins
from photonic_traces import ConvertOptions

TOP = ""
"""The section of the keys that stand before any [section]."""
WORKLOAD = "workload"
PLUGINS = "plugins"
PARAMETERS = "parameters"
PYTHON_POLICY = "ns3::photonic::PythonPolicy"
_ORDER = (TOP, "network", "link", "failure", "steering", "transport", "scheduler", WORKLOAD)
_FUNCTION = re.compile(r"(.+\.(?:py|pickle)):(.+)")

# The two keys whose values are code, which has to be prepared before the simulator can take it.
_PLUGINS_KEY = {
    "key": PLUGINS,
    "kind": "path-list",
    "attribute": "",
    "default": "",
    "help": "C++ sources or shared libraries whose components and congestion controls the "
    "scenario may name. Reading the scenario compiles and runs them.",
}
_FUNCTION_OPTION = {
    "summary": "A function in a Python file, which is given the demand and returns the circuits.",
    "keys": [
        {
            "key": PARAMETERS,
            "kind": "table",
            "attribute": f"{PYTHON_POLICY}::Parameters",
            "default": "",
            "help": "Keyword arguments for the function. Each can be set and swept by itself, as "
            "steering.parameters.NAME.",
        }
    ],
}


@dataclass(frozen=True, eq=False)
class Option:
    """One choice of a key that names a component, with the keys that choosing it brings."""

    summary: str
    keys: tuple[Key, ...]
    reads: tuple[str, ...] = ()
    """The sections that it reads, of those which only some components do."""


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
    content: str = ""
    """What the file of a path holds, such as "matrix"."""
    function: Option | None = None
    """The option of a value that is a Python function, if the key takes one."""
    block: str = ""
    """The heading under which the simulator takes it, if that is not its section's."""

    def option(self, value: object) -> Option | None:
        """The option that a checked value chooses."""
        if not isinstance(value, str):
            return None
        if self.function and (hasattr(value, "content") or named_function(value)):
            return self.function
        return self.options.get(value if self.choices else _short_name(value))


@dataclass(frozen=True, eq=False)
class Schema:
    """The keys of a simulator, with those that its plugins bring."""

    sections: dict[str, tuple[Key, ...]]
    """Each section's own keys, in the order in which a scenario is written."""
    repeated: dict[str, int]
    """The sections that are written [[name]], each with the most tables that it can have."""
    plugins: tuple[_plugins.Plugin, ...]

    def keys_of_any_mode(self, section: str) -> dict[str, list[Key]]:
        """Every key that a section can hold. Several components may each define one name."""
        return self._by_name.get(section, {})

    @cached_property
    def read_by_some(self) -> set[str]:
        """The sections that are read only if a chosen component says so."""
        keys = (key for own in self.sections.values() for key in _walk(own))
        return {name for key in keys for option in key.options.values() for name in option.reads}

    @cached_property
    def _by_name(self) -> dict[str, dict[str, list[Key]]]:
        by_name: dict[str, dict[str, list[Key]]] = {section: {} for section in self.sections}
        for section, keys in self.sections.items():
            for key in _walk(keys):
                by_name[section].setdefault(key.name, []).append(key)
        return by_name


def named_function(value: object) -> tuple[str, str] | None:
    """The file and the function of a value such as "greedy.py:choose"."""
    match = _FUNCTION.fullmatch(value) if isinstance(value, str) else None
    return (match[1], match[2]) if match else None


def _short_name(name: str) -> str:
    """A congestion control's name as the simulator compares it: ns3::TcpNewReno is newreno."""
    return re.sub(r"^(ns3::)?(tcp)?", "", re.sub("[-_]", "", name.lower()))


def _option(entry: dict[str, Any]) -> Option:
    return Option(entry["summary"], tuple(map(_key, entry["keys"])), tuple(entry.get("reads", ())))


def _key(entry: dict[str, Any]) -> Key:
    options = {name: _option(option) for name, option in entry.get("options", {}).items()}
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
        content=entry.get("content", ""),
        function=_option(entry["function"]) if "function" in entry else None,
        block=entry.get("block", ""),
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


def _entry(entries: list[dict[str, Any]], name: str) -> dict[str, Any]:
    return next(entry for entry in entries if entry["key"] == name)


def _adopt_congestion_controls(described: dict[str, Any]) -> None:
    """A plugin's congestion control is described as a section, and its keys are TCP's."""
    tcp = _entry(described["transport"], "kind")["options"]["tcp"]
    for block in [name for name in described if name.startswith("tcp:")]:
        keys = [entry | {"block": block} for entry in described.pop(block)]
        choice = _entry(tcp["keys"], "congestion_control")
        choice["choices"] = []
        name = block.removeprefix("tcp:")
        choice.setdefault("options", {})[_short_name(name)] = {"summary": name, "keys": keys}


@cache
def _schema(plugins: tuple[_plugins.Plugin, ...]) -> Schema:
    file = native_files.folder() / "schema.json"
    described: Any = _plugins.describe(plugins) if plugins else json.loads(file.read_bytes())
    _adopt_congestion_controls(described)
    _entry(described["steering"], "policy")["function"] = _FUNCTION_OPTION
    described[TOP].append(_PLUGINS_KEY)
    described[WORKLOAD] += _converter_keys()
    names = [name for name in dict.fromkeys([*_ORDER, *described]) if name in described]
    keys = {name: tuple(map(_key, described[name])) for name in names}
    most = {name: key["tables"] for name in names for key in described[name][:1] if "tables" in key}
    return Schema(keys, most, plugins)


def with_plugins(*sources: Path) -> Schema:
    """The schema with these plugins, which are compiled if need be and loaded by a simulator."""
    return _schema(tuple(map(_plugins.build, dict.fromkeys(sources))))


def sections() -> dict[str, tuple[Key, ...]]:
    """Each section's own keys, in the order in which a scenario is written."""
    return _schema(()).sections


def keys_of_any_mode(section: str) -> dict[str, list[Key]]:
    """Every key that a section can hold. Several components may each define one name."""
    return _schema(()).keys_of_any_mode(section)


def _walk(keys: tuple[Key, ...]) -> Iterator[Key]:
    for key in keys:
        yield key
        for option in filter(None, [*key.options.values(), key.function]):
            yield from _walk(option.keys)


def dotted(section: str, name: str) -> str:
    """A key's name as `--set` takes it."""
    return f"{section}.{name}" if section else name

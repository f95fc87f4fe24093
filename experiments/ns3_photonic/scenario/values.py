"""Checks the value of one key, and writes it for a scenario file and for the simulator."""

import json
import math
import numbers
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from ns3_photonic.errors import not_one_of
from ns3_photonic.scenario._attachments import NETWORK_FILE, POLICY_FILE, Attachment
from ns3_photonic.scenario.schema import Key, named_function
from photonic_traces import ConvertOptions
from photonic_traces.units import RATE, SIZE, TIME

AUTO = "auto"
UNLIMITED = 2**64 - 1
_LARGEST = 2**63 - 1
_FASTEST_RATE = "1000Tbps"


def _size(value: object) -> int:
    if value in ("unlimited", str(UNLIMITED)):
        return UNLIMITED
    if (size := SIZE.parse(value)) > _LARGEST:
        raise ValueError(f"{value} is larger than any size can be")
    return size


def _format_size(size: int) -> str | int:
    if size < 10_000 and size % 1024:
        return size  # An MTU is known as 1500, not as 1.5KB.
    return "unlimited" if size == UNLIMITED else SIZE.format(size)


def _quotes_hint(value: object) -> str:
    is_quoted = isinstance(value, str) and re.fullmatch(r"[-+]?\d+(\.\d+)?|true|false", value)
    return "; write it without quotes" if is_quoted else ""


def _whole(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0:
        raise ValueError(f"{_show(value)} is not a whole number{_quotes_hint(value)}")
    return int(math.floor(value))  # noqa: RUF046 (NumPy floors to its own types)


def _real(value: object) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not abs(float(value)) < math.inf
    ):
        raise ValueError(f"{_show(value)} is not a finite number{_quotes_hint(value)}")
    return float(value)


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{_show(value)} is neither true nor false{_quotes_hint(value)}")
    return value


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | os.PathLike):
        raise ValueError(f"{_show(value)} is not a text")
    if re.search(r"[\x00-\x1f\ud800-\udfff]", str(value)):
        raise ValueError(f"{str(value)!r} holds a line break, a control code or invalid UTF-8")
    return str(value)


def _items(value: object) -> list[Any]:
    if isinstance(value, list | tuple | range):
        return list(value)
    if isinstance(value, str):
        return value.split(",") if value else []
    return [value]


def _times(value: object) -> list[int]:
    times = [TIME.parse(item) for item in _items(value)]
    if any(time > _LARGEST for time in times):
        raise ValueError("a time is beyond the clock's range of 106 days")
    return times


def _counts(value: object) -> list[int]:
    items = _items(value)
    if isinstance(value, str):
        items = [int(item) if item.strip().isdecimal() else item for item in items]
    counts = [_whole(item) for item in items]
    for count in counts:
        if not 0 <= count < 2**32:
            raise ValueError(f"{count} is not between 0 and {2**32 - 1}")
    return counts


def _table(value: object) -> list[list[int]]:
    if isinstance(value, str):
        return [_counts(row) for row in value.split(";") if row]
    rows = _items(value)
    if not all(isinstance(row, list | tuple) and row for row in rows):
        raise ValueError("expected a list of lists, such as [[0, 1], [2, 3]]")
    return [_counts(row) for row in rows]


def _mix(value: object) -> dict[int, float]:
    if isinstance(value, str) and all(":" in item for item in _items(value)):
        value = {item.split(":")[0]: float(item.split(":")[1]) for item in _items(value)}
    if not isinstance(value, Mapping):
        raise ValueError('expected sizes with their shares, such as { "4KiB" = 0.8, "1MB" = 0.2 }')
    mix = {_size(size): _real(share) for size, share in value.items()}
    if len(mix) < len(value):
        raise ValueError("a size is listed twice")
    if any(share < 0 for share in mix.values()) or (mix and not any(mix.values())):
        raise ValueError("shares cannot be negative, nor all zero")
    return mix


def _names(value: object) -> list[str]:
    names = [_text(item).strip() for item in _items(value)]
    if any("," in name or not name for name in names):
        raise ValueError("a name is empty or holds a comma")
    return names


def _paths(value: object) -> list[str]:
    return [_text(item) for item in (value if isinstance(value, list) else [value]) if item != ""]


def _is_data(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_data, [*value, *value.values()] if isinstance(value, dict) else value))
    return isinstance(value, int | float) or (type(value) is str and _text(value) == value)


def _parameters(value: Any) -> dict[str, Any]:
    if value != "" and not (isinstance(value, dict) and _is_data(value)):
        raise ValueError("expected a table of numbers, texts and lists, such as { depth = 2 }")
    return dict(value)


def _show(value: object) -> str:
    text = f'"{value}"' if isinstance(value, str) else str(value)
    return text.lower() if isinstance(value, bool) else text[:80]


def _joined(counts: list[int]) -> str:
    return ",".join(map(str, counts))


def _same(value: Any) -> Any:
    return value


_Convert = Callable[[Any], Any]
# For each kind: how it is read, written in TOML, and written for the simulator.
_KINDS: dict[str, tuple[_Convert, _Convert, Callable[[Any], str]]] = {
    "int": (_whole, _same, str),
    "float": (_real, _same, repr),
    "bool": (_flag, _same, lambda flag: str(flag).lower()),
    "time": (TIME.parse, TIME.format, "{}ps".format),
    "rate": (RATE.parse, RATE.format, "{}bps".format),
    "bytes": (_size, _format_size, lambda size: "unlimited" if size == UNLIMITED else str(size)),
    "time-list": (
        _times,
        lambda times: [TIME.format(time) for time in times],
        lambda times: ",".join(f"{time}ps" for time in times),
    ),
    "int-list": (_counts, _same, _joined),
    "int-table": (_table, _same, lambda rows: ";".join(map(_joined, rows))),
    "string-list": (_names, _same, ",".join),
    "path-list": (_paths, list, ",".join),
    "table": (_parameters, dict, lambda table: json.dumps(table, sort_keys=True)),
    "size-mix": (
        _mix,
        lambda mix: {SIZE.format(size): share for size, share in mix.items()},
        lambda mix: ",".join(f"{size}:{share!r}" for size, share in mix.items()),
    ),
}
_TEXT = (_text, _same, str)


def _from_attribute(key: Key, text: str) -> Any:
    literal: dict[str, _Convert] = {"int": int, "float": float, "bool": "true".__eq__}
    return (literal.get(key.kind) or _KINDS.get(key.kind, _TEXT)[0])(text)


@cache
def default(key: Key) -> Any:
    """The value that a key has when it is left out."""
    return AUTO if key.auto and key.default == AUTO else _from_attribute(key, key.default)


@cache
def limits(key: Key) -> tuple[Any, Any]:
    """The least and the greatest value of a key; None where there is no limit."""
    if key.kind == "rate":
        return int(default(key) != 0), RATE.parse(_FASTEST_RATE)
    low, high = key.minimum, key.maximum
    if key.kind == "time" and low and high:
        # ns-3 prints the ends of its clock rounded, which puts them just outside it.
        return (0 if low.startswith("-") else TIME.parse(low)), min(TIME.parse(high), _LARGEST)
    return (
        None if low is None else _from_attribute(key, low),
        None if high is None else _from_attribute(key, high),
    )


@cache
def _adapter(key: Key) -> TypeAdapter[Any]:
    low, high = limits(key)
    read = BeforeValidator(_KINDS.get(key.kind, _TEXT)[0])
    held: Any = Any if low is None and high is None else float if key.kind == "float" else int
    return TypeAdapter(Annotated[held, Field(ge=low, le=high), read])


def check(key: Key, value: object) -> Any:
    """A user's value in the key's smallest unit. Raises ValueError with the cause."""
    if key.auto and isinstance(value, str) and value == AUTO:
        return AUTO
    if isinstance(value, Attachment):
        return _attachment(key, value)
    if key.function and named_function(value):
        return _text(value)
    try:
        checked = _adapter(key).validate_python(value)
    except OverflowError:
        raise ValueError(f"{_show(value)} is too large") from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "value_error":
            hint = ' (this key also takes "auto")' if key.auto else ""
            raise ValueError(f"{first['ctx']['error']}{hint}") from None
        low, high = limits(key)
        if first["type"] == "greater_than_equal":
            raise ValueError(f"{_show(value)} is below the least, {for_file(key, low)}") from None
        raise ValueError(f"{_show(value)} is above the most, {for_file(key, high)}") from None
    if key.choices and key.kind != "path" and checked not in key.choices:
        if key.function and ".py" in checked:
            raise ValueError('name a function in the file too, as in "greedy.py:choose"')
        raise ValueError(not_one_of(checked, key.choices))
    if key.attribute is None:
        _check_converter_option(key.name, checked)
    return checked


def _attachment(key: Key, value: Attachment) -> Attachment:
    taken = POLICY_FILE if key.function else NETWORK_FILE if key.content == "topology" else ""
    if value.file_name != taken:
        raise ValueError(f"cannot be a {'function' if value.file_name == POLICY_FILE else 'graph'}")
    return value


def is_default(key: Key, value: object) -> bool:
    """Whether a user's value means the same as leaving the key out."""
    try:
        return bool(check(key, value) == default(key))
    except ValueError:
        return False


def _check_converter_option(name: str, value: object) -> None:
    try:
        ConvertOptions.model_validate({name: value})
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ValueError(cause.replace("Input", _show(value), 1)) from None


def for_file(key: Key, value: Any) -> Any:
    """A checked value as a scenario file holds it."""
    return AUTO if key.auto and value == AUTO else _KINDS.get(key.kind, _TEXT)[1](value)


def for_simulator(key: Key, value: Any) -> str:
    """A checked value as the attribute reads it."""
    return AUTO if key.auto and value == AUTO else _KINDS.get(key.kind, _TEXT)[2](value)


def names_a_file(key: Key, value: object) -> bool:
    """Whether a value is a path, and not a word such as "linear" or nothing."""
    is_text = isinstance(value, str | int | os.PathLike) and not isinstance(
        value, bool | Attachment
    )
    return key.kind == "path" and is_text and value not in ("", *key.choices)

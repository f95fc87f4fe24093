"""Reads TOML as people save and type it."""

import datetime
import re
import tomllib
from pathlib import Path
from typing import Any

from ns3_photonic.errors import InputError
from photonic_traces.io.text import decode

LARGEST_FILE = 16 * 2**20


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise InputError(path, "is over 16 MiB, too large to be a scenario or a sweep")
    # No-break spaces come with text that is copied from a page. Inside quotes they may be meant.
    text = decode(data)
    if "\xa0" in text:
        text = re.sub(r"""(".*?"|'.*?')|\xa0""", lambda match: match[1] or " ", text)
    return text


def read(path: Path) -> dict[str, Any]:
    """The tables of a file, which may be UTF-8, UTF-16 or Windows-1252 with any line ends."""
    text = _text(path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(path, "is nested too deeply") from None
    except ValueError as error:
        raise _syntax_error(path, text, str(error)) from None


def lines_of_tables(path: Path, name: str) -> list[int]:
    """The numbers of the lines on which a file's [[name]] tables begin."""
    heading = re.compile(rf"\s*\[\[?\s*{re.escape(name)}\s*\]")
    lines = _text(path).split("\n") if path.is_file() else []
    return [number for number, line in enumerate(lines, 1) if heading.match(line)]


def _syntax_error(path: Path, text: str, message: str) -> InputError:
    match = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", message)
    if not match:
        return InputError(path, f"is not valid TOML: {message}")
    line = text.split("\n")[int(match[2]) - 1].strip()
    is_bare = re.fullmatch(r"""[\w."-]+\s*=\s*[^"'\[{\s][^"']*[^\W\d].*""", line)
    hint = "; words and quantities with units need quotes" if is_bare else ""
    return InputError(f"{path}: line {match[2]}", f"{match[1].lower()} in {line[:80]!r}{hint}")


def parse_value(text: str) -> Any:
    """A value typed on the command line: TOML, in which a bare word is a string."""
    text = text.strip()
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except (ValueError, RecursionError):
        # A shell has often taken the quotes out of ["2ms", "4ms"].
        if re.fullmatch(r"\[[^\[\]]+\]", text):
            return [parse_value(item) for item in text[1:-1].split(",")]
        return text
    return text if isinstance(value, datetime.date | datetime.time) else value


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """The keys and values of some KEY=VALUE arguments. The last of a key wins."""
    parsed: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {assignment}", "expected KEY=VALUE, as in seed=2")
        parsed.pop(key.strip(), None)
        parsed[key.strip()] = parse_value(value)
    return parsed


def take_version(tables: dict[str, Any], current: int) -> None:
    """Removes a file's `schema_version`, and refuses one that this release cannot read."""
    version = tables.pop("schema_version", current)
    if version != current or isinstance(version, bool):
        raise InputError("schema_version", f"this release reads version {current}, not {version}")

"""Plugins: a user's C++, compiled once into a library that the simulator loads."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ns3_photonic import _cache, _compiler, display, folders, native_files
from ns3_photonic.errors import InputError
from photonic_traces.io import atomic

_SOURCES = (".cc", ".cpp", ".cxx")
_MOST_MESSAGE_LINES = 40


@dataclass(frozen=True)
class Plugin:
    source: Path
    """What the user named."""
    library: Path
    """What the simulator loads. Its stem is its SHA-256."""


def build(source: Path) -> Plugin:
    """Compiles a source, unless the cache has done that for it and its headers as they are."""
    try:
        content = source.read_bytes()
    except OSError as error:
        raise InputError("plugins", f"{source}: {error.strerror}") from None
    if content.startswith(b"\x7fELF"):
        return Plugin(source, _cache.keep(content, ".so"))
    if source.suffix not in _SOURCES:
        cause = f"is neither a C++ source ({', '.join(_SOURCES)}) nor a shared library"
        raise InputError("plugins", f"{source} {cause}")
    origin = (source, _cache.digest(content), native_files.versions(), _compiler.users_settings())
    note = _cache.folder() / f"{_cache.digest(ascii(origin).encode())}.plugin"
    made = folders.read_json(note) or {}
    headers, name = made.get("headers"), str(made.get("library"))
    is_current = isinstance(headers, dict) and headers == _digests(list(headers))
    if not (is_current and (library := _cache.find(name))):
        library, paths = _compile(source)
        if source.read_bytes() == content:
            folders.write_json(note, {"library": library.name, "headers": _digests(paths)})
    return Plugin(source, library)


def _digests(paths: list[str]) -> dict[str, str]:
    return {path: _cache.digest(Path(path).read_bytes()) for path in paths if Path(path).is_file()}


def _compile(source: Path) -> tuple[Path, list[str]]:
    """Returns the library, and the user's files that went into it."""
    display.note(f"Compiling {folders.shown(source)}")
    with atomic.scratch_folder(_cache.folder()) as scratch:
        library, rule = scratch / "plugin.so", scratch / "plugin.d"
        done = _compiler.run(
            [
                *("-shared", "-fPIC", str(source), "-o", str(library)),
                # Or a function of the module or of ns-3 would stand in for one of the same name.
                "-Wl,-Bsymbolic",
                *("-MMD", "-MT", "plugin", "-MF", str(rule)),
                # So that a copy of the source elsewhere gives the same library, and the same runs.
                f"-ffile-prefix-map={source.parent}=.",
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        messages = "\n".join(done.stdout.splitlines()[:_MOST_MESSAGE_LINES])
        if done.returncode:
            raise InputError("plugins", f"{source} did not compile:\n{messages}")
        if messages:
            display.note(messages)
        # A rule for make, in which a backslash comes before a space in a name and a line's end.
        words = re.findall(r"(?:\\[ #]|[^\s\\])+", os.fsdecode(rule.read_bytes()))[1:]
        names = [re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in words]
        return _cache.keep(library.read_bytes(), ".so"), [str(Path(n).absolute()) for n in names]


def describe(plugins: tuple[Plugin, ...]) -> dict[str, object]:
    """The schema of a simulator that has loaded these."""
    words = [word for plugin in plugins for word in ("--plugin", str(plugin.library))]
    done = subprocess.run(
        [native_files.simulator(), "--describe", *words], capture_output=True, errors="replace"
    )
    if done.returncode:
        cause = " ".join(done.stderr.splitlines()[-3:]) or "the simulator crashed"
        for plugin in plugins:
            cause = cause.replace(str(plugin.library), str(plugin.source))
        raise InputError("plugins", f"cannot be loaded: {cause.removeprefix('error: plugins: ')}")
    return native_files.printed_object(done.stdout)

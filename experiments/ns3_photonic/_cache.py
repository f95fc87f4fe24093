"""Our part of the cache: files that are named after their content, so that damage shows."""

import hashlib
import os
import weakref
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import photonic_traces
from ns3_photonic import folders
from photonic_traces.io import atomic


def folder() -> Path:
    """Where they are, beside the converted traces."""
    return photonic_traces.cache_folder()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def find(name: str) -> Path | None:
    """The file of this name, unless it is missing or damaged."""
    path = folder() / name
    try:
        if digest(path.read_bytes()) != path.stem:
            return None
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # Pruning goes by the last use.
    return path


def keep(content: bytes, suffix: str) -> Path:
    """A file with this content, whose stem is its SHA-256."""
    path = folder() / f"{digest(content)}{suffix}"
    if not find(path.name):
        folders.write_file(path, content)
    return path


class Claims:
    """Keeps files from being pruned for as long as it lives, by their names in a locked folder."""

    def add(self, path: Path) -> None:
        # A cache that cannot be written cannot be pruned either.
        with suppress(OSError, photonic_traces.TraceError):
            (self._folder / path.name).touch()

    @cached_property
    def _folder(self) -> Path:
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(atomic.scratch_folder(folder()))


def claimed() -> set[str]:
    """The names of the files that runs and sweeps under way need."""
    atomic.remove_litter(folder())
    return {path.name for path in folder().glob(f"{atomic.PARTIAL}*/*")}

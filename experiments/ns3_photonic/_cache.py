"""Our part of the cache: files that are named after their content, so that damage shows."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import photonic_traces
from ns3_photonic import folders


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

"""Writes files and results folders so that they appear whole or not at all."""

import itertools
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ns3_photonic.errors import InputError

PARTIAL = ".partial-"
"""The start of the name of whatever is still being written."""
RESULTS = Path("results")
_LOGS = (".log", ".out", ".err", ".txt")
_OUR_PAGE = b'<meta name="generator" content="ns3-photonic">'


class WriteError(InputError):
    """The disk is full, or the folder is not ours to write."""


def _partial(folder: Path) -> Path:
    return folder / f"{PARTIAL}{secrets.token_hex(6)}"


def unwritable(path: Path, error: OSError) -> WriteError:
    """An error of the system, told of the path that the user knows."""
    return WriteError(path, f"cannot be written: {error.strerror}")


def write_file(path: Path, content: str | bytes) -> None:
    """Writes or replaces a file in one step."""
    partial = _partial(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, content: object) -> None:
    """Writes or replaces a JSON file in one step."""
    write_file(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> dict[str, Any] | None:
    """The object in a file of ours; None if the file is missing or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) else None


def at_home(path: str | os.PathLike[str]) -> Path:
    """A path with its leading ~ expanded, which no shell does for a notebook or a file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on ~nobody)


def shown(path: Path) -> Path:
    """A path as short as the working directory allows."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def is_vacant(folder: Path) -> bool:
    """Whether a folder is missing or holds only hidden files and logs, such as our own."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file, not a folder")
    return not folder.exists() or all(
        path.name.startswith(".") or path.suffix in _LOGS for path in folder.iterdir()
    )


@contextmanager
def chosen(out: str | os.PathLike[str] | None, name: str) -> Iterator[Path]:
    """The folder asked for, or else a new one under results/, which goes again if unused."""
    if out is not None:
        yield at_home(out)
        return
    for number in itertools.count(1):
        folder = RESULTS / (name if number == 1 else f"{name}-{number}")
        try:
            RESULTS.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                folder.mkdir()
                break
        except OSError as error:
            raise unwritable(folder, error) from None
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()


def remove_report(folder: Path) -> None:
    """Removes a report that is about to be out of date, but not a user's page of that name."""
    report = folder / "report.html"
    with suppress(FileNotFoundError, IsADirectoryError), report.open("rb") as file:
        if _OUR_PAGE in file.read(1024):
            report.unlink()


def _files_of_run(folder: Path) -> list[str] | None:
    record = read_json(folder / "run.json") or {}
    if "ns3-photonic" not in record.get("versions", {}):
        return None
    return [Path(name).name for name in record.get("files", [])]


def check_run_folder(folder: Path, force: bool) -> None:
    """Refuses a folder in which a run would overwrite something unasked."""
    if is_vacant(folder):
        return
    if _files_of_run(folder) is None:
        raise InputError(folder, "is not empty and does not hold a run; choose another folder")
    if not force:
        advice = "choose another folder, or pass --force (in Python, force=True)"
        raise InputError(folder, f"already holds a run; {advice}")


@contextmanager
def staged_run(folder: Path) -> Iterator[Path]:
    """A hidden folder to write a run in, which becomes `folder` if nothing is raised.

    A run that is there already is replaced then; files that the user put beside it stay.
    """
    # An existing folder may be a mount point or someone's working directory, so it is kept.
    exists = folder.is_dir()
    stage = _partial(folder if exists else folder.parent)
    try:
        stage.mkdir(parents=True)
        yield stage
        if exists:
            _replace_files(stage, folder)
        else:
            stage.rename(folder)
    except OSError as error:
        raise unwritable(folder, error) from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _replace_files(stage: Path, folder: Path) -> None:
    # Readers take summary.json as the sign of a whole run, so it goes first and comes last.
    if old := _files_of_run(folder):
        for name in ["summary.json", *old]:
            (folder / name).unlink(missing_ok=True)
        remove_report(folder)
    order = {"run.json": -1, "summary.json": 1}
    for path in sorted(stage.iterdir(), key=lambda path: order.get(path.name, 0)):
        path.replace(folder / path.name)

"""Writes files and results folders so that they appear whole or not at all."""

import hashlib
import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ns3_photonic.errors import InputError
from photonic_traces.io import atomic

PARTIAL = atomic.PARTIAL
RESULTS = Path("results")
_LOGS = (".log", ".out", ".err", ".txt")
_OUR_PAGE = b'<meta name="generator" content="ns3-photonic">'


class WriteError(InputError):
    """The disk is full, or the folder is not ours to write."""


def unwritable(path: Path, error: OSError) -> WriteError:
    """An error of the system, told of the path that the user knows."""
    return WriteError(path, f"cannot be written: {error.strerror}")


def write_file(path: Path, content: str | bytes) -> None:
    """Writes or replaces a file in one step."""
    try:
        atomic.write_file(path, content)
    except OSError as error:
        raise unwritable(path, error) from None


def write_json(path: Path, content: object) -> None:
    """Writes or replaces a JSON file in one step."""
    write_file(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> dict[str, Any] | None:
    """The object in a file of ours; None if the file is missing or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) else None


def at_home(path: str | os.PathLike[str]) -> Path:
    """A path with its leading ~ expanded, which no shell does for a notebook or a file."""
    try:
        os.fsencode(path)
    except UnicodeError:
        cause = f"cannot be a file's name in the locale's {sys.getfilesystemencoding()}"
        raise InputError(os.fspath(path), f"{cause}; set PYTHONUTF8=1") from None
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
            if any(folder.glob(f"{PARTIAL}*")):
                atomic.remove_litter(folder)
                with suppress(OSError):
                    folder.rmdir()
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
    versions, files = record.get("versions"), record.get("files", [])
    if not (isinstance(versions, dict) and "ns3-photonic" in versions and isinstance(files, list)):
        return None
    return [name for name in map(str, files) if name == Path(name).name and name.strip(".")]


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
def held(path: Path, folder: Path, create: Callable[[Path], object] | None) -> Iterator[bool]:
    """Locks a path on behalf of a results folder. Yields whether the file system has locks."""
    with ExitStack() as stack:
        # A process that looks for litter holds a lock too, but only for a moment.
        for pause in (0.02, 0.1, 0.3, None):
            try:
                is_locked = stack.enter_context(atomic.locked(path, create))
                break
            except BlockingIOError:
                if pause is None:
                    cause = "another run or another sweep is running in this folder"
                    raise WriteError(folder, cause) from None
                time.sleep(pause)
            except OSError as error:
                raise unwritable(folder, error) from None
        yield is_locked


def make(folder: Path) -> None:
    """Makes a folder and those above it, unless it is there."""
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _stage(folder: Path) -> Iterator[Path]:
    # An existing folder may be a mount point or someone's working directory, so it is kept.
    if folder.is_dir():
        with held(folder, folder, None), atomic.scratch_folder(folder) as stage:
            yield stage
        return
    # There is nothing to lock yet, so two runs for one folder meet at this name.
    stage = folder.parent / (PARTIAL + hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:16])
    with held(stage, folder, make) as is_locked:
        if is_locked:
            try:
                for litter in list(stage.iterdir()):
                    atomic.remove(litter)
                yield stage
            except BaseException:
                atomic.remove(stage)
                raise
        else:
            with atomic.scratch_folder(folder.parent) as own:
                yield own
        with suppress(OSError):
            stage.rmdir()


@contextmanager
def staged_run(folder: Path, force: bool | None = None) -> Iterator[Path]:
    """A hidden folder to write a run in, which becomes `folder` if nothing is raised.

    A run that is there already is replaced then; files that the user put beside it stay. With
    `force`, true or false, the folder is the user's choice and has to pass `check_run_folder`.
    """

    def check() -> None:
        if force is not None:
            check_run_folder(folder, force)

    check()
    try:
        with _stage(folder) as stage:
            check()
            if force is not None:
                atomic.remove_litter(folder.parent)
            yield stage
            if not folder.is_dir():
                stage.rename(folder)
                return
            if force is False and (folder / "summary.json").exists():
                check()  # Where there are no locks, another run may have finished meanwhile.
            _replace_files(stage, folder)
    except OSError as error:
        raise unwritable(folder, error) from None


def _replace_files(stage: Path, folder: Path) -> None:
    # Readers take summary.json as the sign of a whole run, so it goes first and comes last.
    if old := _files_of_run(folder):
        for name in ["summary.json", *old]:
            (folder / name).unlink(missing_ok=True)
        remove_report(folder)
    order = {"run.json": -1, "summary.json": 1}
    for path in sorted(stage.iterdir(), key=lambda path: order.get(path.name, 0)):
        path.replace(folder / path.name)

"""Files and folders that appear whole or not at all, and leave nothing behind for long.

Work in progress has a hidden name and is locked. The system lifts the lock of a process that is
killed, which tells its litter from the work of the living.
"""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".partial-"
"""The start of the name of whatever is still being written."""


@contextmanager
def locked(path: Path, create: Callable[[Path], object] | None = None) -> Iterator[bool]:
    """Hold a file or folder, which `create` makes first. Raises BlockingIOError if another does.

    Yields whether it is really locked, since some cluster file systems have no locks.
    """
    while True:
        if create:
            create(path)
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            if create:
                continue
            raise
        try:
            is_locked = _lock(descriptor)
            # Until it was locked, another process could take it for litter.
            if path.exists() and os.path.samestat(os.fstat(descriptor), path.stat()):
                yield is_locked
                return
        finally:
            os.close(descriptor)


def _lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


def remove(path: Path) -> None:
    """Remove a file or a folder, as far as that is allowed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def remove_litter(folder: Path) -> None:
    """Remove what killed processes were writing in a folder."""
    with suppress(OSError):
        for path in list(folder.glob(f"{PARTIAL}*")):
            with suppress(OSError), locked(path) as is_locked:
                if is_locked:
                    remove(path)


@contextmanager
def _partial(folder: Path, create: Callable[[Path], object]) -> Iterator[Path]:
    remove_litter(folder)
    while True:
        path = folder / f"{PARTIAL}{os.urandom(6).hex()}"
        is_ours = False
        try:
            with locked(path, create):
                is_ours = True
                yield path
                return
        except BlockingIOError:
            if is_ours:
                raise
        finally:
            remove(path)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a hidden folder, which goes again with all that is in it."""
    with _partial(parent, Path.mkdir) as folder:
        yield folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty hidden file, which becomes `path` if nothing is raised. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _partial(path.parent, Path.touch) as draft:
        yield draft
        draft.replace(path)


def write_file(path: Path, content: str | bytes) -> None:
    """Create or replace a file in one step. Text is written as UTF-8. Raises OSError."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)

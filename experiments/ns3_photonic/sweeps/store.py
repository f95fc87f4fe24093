"""A sweep's folder, which remembers the finished runs by what went into them."""

import fcntl
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ns3_photonic import folders
from ns3_photonic.errors import InputError
from ns3_photonic.running.plan import Plan
from ns3_photonic.sweeps.spec import SCHEMA_VERSION, Point, SweepSpec

_RUN_NAME = re.compile(r".*-[0-9a-f]{12}-seed\d+")


def point_name(point: Point, plan: Plan) -> str:
    """The start of the names of a point's runs: its values, and a digest of all that matters."""
    words = [Path(str(value)).name for value in point.values.values() if value is not None]
    slug = re.sub(r"[^A-Za-z0-9_.]+", "-", "_".join(words))[:60].strip("-_.") or "run"
    digest = hashlib.sha256(json.dumps([plan.digest(), str(point)]).encode())
    return f"{slug}-{digest.hexdigest()[:12]}"


def check_folder(folder: Path) -> None:
    """Refuses a folder that holds something other than a sweep."""
    if not folders.is_vacant(folder):
        description = folders.read_json(folder / "sweep.json") or {}
        if description.get("schema_version") != SCHEMA_VERSION or "varied" not in description:
            raise InputError(
                folder, "is not empty and does not hold a sweep; choose another folder"
            )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second sweep out of a folder. The system lifts the lock if we are killed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise folders.unwritable(folder, error) from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(folder, "another sweep is running in this folder") from None
        except OSError:
            pass  # Some cluster file systems have no locks.
        yield
    finally:
        os.close(descriptor)


def begin(folder: Path, spec: SweepSpec, names: Set[str]) -> set[str]:
    """Makes a folder that of a sweep with runs of these names. Returns those that it has.

    The runs of other sweeps are not lost: they move to earlier/, and back when wanted again.
    """
    runs, earlier = folder / "runs", folder / "earlier"
    try:
        for derived in ("results.csv", "means.csv"):
            (folder / derived).unlink(missing_ok=True)
        folders.remove_report(folder)
        description = {
            "schema_version": SCHEMA_VERSION,
            "varied": spec.varied,
            "seeds": spec.seeds,
            "scenario": spec.scenario.to_dict(),
        }
        folders.write_json(folder / "sweep.json", description)
        runs.mkdir(exist_ok=True)
        for path in [*folder.iterdir(), *runs.iterdir()]:
            if path.name.startswith(folders.PARTIAL):
                _remove(path)
        for path in list(runs.iterdir()):
            if path.name not in names and _RUN_NAME.fullmatch(path.name):
                earlier.mkdir(exist_ok=True)
                _remove(earlier / path.name)
                path.rename(earlier / path.name)
        for path in list(earlier.glob("*")):
            if path.name in names and not (runs / path.name).exists():
                path.rename(runs / path.name)
        with suppress(OSError):
            earlier.rmdir()
    except OSError as error:
        raise folders.unwritable(folder, error) from None
    return {path.name for path in runs.iterdir() if path.name in names and read_summary(path)}


def read_summary(run: Path) -> dict[str, Any] | None:
    """The summary of a finished run; None if there is none or it is damaged."""
    return folders.read_json(run / "summary.json")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)

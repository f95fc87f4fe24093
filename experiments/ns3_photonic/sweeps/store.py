"""A sweep's folder, which remembers the finished runs by what went into them."""

import hashlib
import json
import re
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ns3_photonic import display, folders, native_files
from ns3_photonic.errors import InputError
from ns3_photonic.running.plan import Plan
from ns3_photonic.sweeps.spec import SCHEMA_VERSION, Point, SweepSpec
from photonic_plots import _integrity
from photonic_traces.io import atomic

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
        is_sweep = description.get("schema_version") == SCHEMA_VERSION and "varied" in description
        # Runs with our names tell a sweep whose description is damaged, but not a later release's.
        has_runs = any(_RUN_NAME.fullmatch(path.name) for path in folder.glob("runs/*"))
        if not is_sweep and ("schema_version" in description or not has_runs):
            raise InputError(
                folder, "is not empty and does not hold a sweep; choose another folder"
            )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other sweeps and runs out of a folder. The system lifts the lock if we are killed."""
    with folders.held(folder, folder, folders.make):
        check_folder(folder)
        yield


def begin(folder: Path, spec: SweepSpec, names: Set[str]) -> set[str]:
    """Makes a folder that of a sweep with runs of these names. Returns those that it has.

    The runs of other sweeps are not lost: they move to earlier/, and back when wanted again.
    """
    runs, earlier = folder / "runs", folder / "earlier"
    try:
        for derived in ("results.csv", "means.csv", "break-even.json"):
            (folder / derived).unlink(missing_ok=True)
        folders.remove_report(folder)
        description = {
            "schema_version": SCHEMA_VERSION,
            "varied": spec.varied,
            "seeds": spec.seeds,
            "units": {k: v["unit"] for k, v in native_files.figures().items() if v["unit"]},
            "scenario": spec.scenario.to_dict(),
        }
        folders.write_json(folder / "sweep.json", description)
        runs.mkdir(exist_ok=True)
        for path in [*folder.iterdir(), *runs.iterdir()]:
            if path.name.startswith(folders.PARTIAL):
                atomic.remove(path)
        for path in list(runs.iterdir()):
            if path.name not in names and _RUN_NAME.fullmatch(path.name):
                earlier.mkdir(exist_ok=True)
                atomic.remove(earlier / path.name)
                path.rename(earlier / path.name)
        for path in list(earlier.glob("*")):
            if path.name in names and not (runs / path.name).exists():
                path.rename(runs / path.name)
        with suppress(OSError):
            earlier.rmdir()
    except OSError as error:
        raise folders.unwritable(folder, error) from None
    present = [path for path in runs.iterdir() if path.name in names]
    whole = {path.name for path in present if _is_whole(path)}
    if damaged := [path for path in present if path.name not in whole]:
        others = f" and {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
        display.warn(
            f"files are damaged or missing in runs/{damaged[0].name}{others}; running again"
        )
    for path in damaged:
        # Or the table would show it if the next attempt failed.
        atomic.remove(path / "summary.json" if path.is_dir() else path)
    return whole


def _is_whole(run: Path) -> bool:
    return _integrity.seems_whole(run, folders.read_json(run / "run.json") or {})


def read_summary(run: Path) -> dict[str, Any] | None:
    """The summary of a finished run; None if there is none or it is damaged."""
    summary = folders.read_json(run / "summary.json")
    return summary if summary and "completed" in summary else None

"""Options that several commands share."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import display

UNDELIVERED = 3
"""The exit status of a simulation that ended with work undelivered."""

Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the scenario, as in steering.policy=none. May be repeated.",
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The results folder; by default a new one under results/."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the results that DIR holds.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", min=1, help="Runs at a time; by default one for each core."
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
]


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """After Ctrl-C, says how to go on: without --out, the same command would start afresh."""
    try:
        yield
    except KeyboardInterrupt:
        out = shlex.quote(str(folder))
        display.note(f"Interrupted. To do only the missing runs, call it again with --out {out}")
        raise

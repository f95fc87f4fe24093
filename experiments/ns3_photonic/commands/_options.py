"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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

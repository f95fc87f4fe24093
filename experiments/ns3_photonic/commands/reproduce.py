"""`photonic reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import display, folders
from ns3_photonic.commands._options import UNDELIVERED, Jobs, Out, Scheduler, resumable
from ns3_photonic.study import ALL, find_studies, folder_name, reproduce


def command(
    study: Annotated[
        str | None, typer.Argument(metavar="STUDY", help='A study\'s name, or "all".')
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer seeds and smaller cases.")] = False,
    out: Out = None,
    traces: Annotated[
        list[Path] | None,
        typer.Option(
            "--trace",
            metavar="TRACE",
            help="Replay your own trace, in the studies that take one. May be repeated.",
        ),
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Seeds for each point, in place of the study's own."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """List the studies, or run one or all into a report.

    With --quick or --out and no STUDY, it runs all. Called again with the same DIR, it does only
    the runs that are missing.
    """
    if not (study or quick or out or traces or seeds):
        rows = [
            [each.name, each.title + (" (takes --trace)" if each.takes_traces else "")]
            for each in find_studies()
        ]
        print(display.aligned(rows))
        display.note("\nRun one with `photonic reproduce STUDY`, or `photonic reproduce all`.")
        return
    name = study or ALL
    find_studies(name)  # Before a folder is named after it.
    with folders.chosen(out, folder_name(name)) as folder, resumable(folder):
        made = reproduce(
            name,
            quick=quick,
            traces=traces or (),
            seeds=seeds,
            out=folder,
            jobs=jobs,
            scheduler=scheduler,
        )
    print(f"{made.text}\n\nReport: {made.report}")
    if made.failed_runs:
        display.note(f"error: {made.failed_runs:,} runs failed, and are missing from the report")
        raise typer.Exit(UNDELIVERED)

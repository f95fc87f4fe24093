"""`photonic sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import folders
from ns3_photonic.commands._options import UNDELIVERED, Assignments, Jobs, Out, Scheduler, resumable
from ns3_photonic.scenario.toml_files import parse_assignments
from ns3_photonic.sweeps.runner import sweep
from ns3_photonic.sweeps.spec import SweepSpec
from ns3_photonic.sweeps.tables import describe_means, describe_unfinished


def command(
    file: Annotated[Path, typer.Argument(metavar="SWEEP.toml", help="The sweep file.")],
    out: Out = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
) -> None:
    """Run a scenario over a grid of values and seeds.

    Called again with the same DIR, it does only the runs that are missing.
    """
    spec = SweepSpec.load(file, parse_assignments(assignments or []))
    with folders.chosen(out, spec.name) as folder, resumable(folder):
        result = sweep(spec, out=folder, jobs=jobs, scheduler=scheduler)
    print(describe_means(result))
    print(f"\nResults: {folders.shown(result.folder) / 'results.csv'}")
    if describe_unfinished(result):
        raise typer.Exit(UNDELIVERED)

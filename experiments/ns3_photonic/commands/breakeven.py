"""`photonic breakeven`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import folders
from ns3_photonic.commands._options import Assignments, Jobs, Out, Scheduler
from ns3_photonic.scenario.toml_files import parse_assignments, parse_value
from ns3_photonic.sweeps._search import break_even


def command(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.toml", help="The scenario file.")],
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="What makes the scenario its rival; by default steering.policy=none.",
        ),
    ] = None,
    key: Annotated[
        str, typer.Option("--key", metavar="KEY", help="The key to search.")
    ] = "steering.outage_time",
    low: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The least value to try.")
    ] = None,
    high: Annotated[str | None, typer.Option(metavar="VALUE", help="The greatest.")] = None,
    metric: Annotated[
        str, typer.Option(metavar="NAME", help="The figure to compare.")
    ] = "completion_time_s",
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Seeds for each value.")] = 5,
    assignments: Assignments = None,
    out: Out = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the longest outage with which steering still pays.

    DIR becomes a sweep's folder, whose report draws the search.
    """
    found = break_even(
        scenario,
        parse_assignments(baseline) if baseline else None,
        key,
        low=low and parse_value(low),
        high=high and parse_value(high),
        metric=metric,
        seeds=seeds,
        fixed=parse_assignments(assignments or []),
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    print(f"{found}\n\nResults: {folders.shown(found.sweep.folder)}")

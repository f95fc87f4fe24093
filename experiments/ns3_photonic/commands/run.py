"""`photonic run`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import display, folders
from ns3_photonic.commands._options import UNDELIVERED, Assignments, Force, Out
from ns3_photonic.running import runner
from ns3_photonic.scenario.toml_files import parse_assignments
from photonic_plots.units import format_quantity


def command(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.toml", help="The scenario file.")],
    assignments: Assignments = None,
    out: Out = None,
    force: Force = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only validate the scenario and its files.")
    ] = False,
) -> None:
    """Simulate one scenario and write its results."""
    changes = parse_assignments(assignments or [])
    if check:
        facts = runner.check(scenario, changes)
        rate = format_quantity(facts["host_rate_bps"], "b/s")
        memory = format_quantity(facts["memory_bytes"], "B")
        print(f"{scenario} is valid: {facts['hosts']:,} hosts at {rate}, about {memory} of memory")
        return
    result = runner.run(scenario, changes, out=out, force=force, allow_incomplete=True)
    lines = display.headlines(result.summary) | {"Results": str(folders.shown(result.folder))}
    print(display.aligned(list(lines.items())))
    if not result.completed:
        display.note(f"error: the run did not complete: {result.summary['reason']}")
        raise typer.Exit(UNDELIVERED)

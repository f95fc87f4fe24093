"""`photonic report`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

import photonic_plots
from ns3_photonic import display
from ns3_photonic.scenario.toml_files import parse_assignments


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's or a sweep's results.")],
    figures: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FORMAT",
            help="Also save each figure in DIR/figures, as pdf, svg or png. May be repeated.",
        ),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="The runs of a sweep that the others are compared with. May be repeated.",
        ),
    ] = None,
) -> None:
    """Write DIR/report.html for a run or a sweep.

    It is one self-contained page of headline figures, plots and the configuration.
    """
    results, shown = photonic_plots.load(folder), display.Warnings()
    with warnings.catch_warnings():
        warnings.simplefilter("always", photonic_plots.ResultsWarning)
        warnings.showwarning = lambda message, *_, **__: shown.give([str(message)])
        if isinstance(results, photonic_plots.Run):
            shown.give(f"{results.folder}: {text}" for text in results.damage())
        chosen = parse_assignments(baseline) if baseline else None
        print(photonic_plots.write_report(results, formats=figures or (), baseline=chosen))

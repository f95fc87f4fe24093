"""`photonic report`."""

from pathlib import Path
from typing import Annotated

import typer

import photonic_plots


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's or a sweep's results.")],
    figures: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FORMAT",
            help="Also save each figure in DIR/figures, as pdf, svg or png. May be repeated.",
        ),
    ] = None,
) -> None:
    """Write DIR/report.html for a run or a sweep.

    It is one self-contained page of headline figures, plots and the configuration.
    """
    print(photonic_plots.write_report(folder, formats=figures or ()))

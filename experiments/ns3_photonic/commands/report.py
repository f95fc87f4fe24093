"""`photonic report`."""

from pathlib import Path
from typing import Annotated

import typer

import photonic_plots


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's or a sweep's results.")],
) -> None:
    """Write DIR/report.html: one page of headline figures, plots and the configuration."""
    print(photonic_plots.write_report(folder))

"""`photonic examples`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import display
from ns3_photonic.bundled import copy_examples


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace copies that have been edited.")
    ] = False,
) -> None:
    """Copy the bundled scenarios and their traces into a folder."""
    files = [path for path in copy_examples(folder, force) if path.suffix == ".toml"]
    titles = [path.read_text().partition("\n")[0].removeprefix("# ") for path in files]
    print(display.aligned(list(zip(files, titles, strict=True))))

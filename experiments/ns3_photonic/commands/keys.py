"""`photonic keys`."""

from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic.errors import InputError, not_one_of
from ns3_photonic.scenario import reference, schema


def command(
    section: Annotated[
        str | None, typer.Argument(metavar="SECTION", help="Only this one, such as network.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write the manual's page of keys.")
    ] = False,
    plugins: Annotated[
        list[Path] | None,
        typer.Option("--plugin", metavar="FILE.cc", help="With its keys. May be repeated."),
    ] = None,
) -> None:
    """List the scenario keys, with defaults, limits and meanings."""
    known = schema.with_plugins(*(path.absolute() for path in plugins or ()))
    if section and section not in known.sections:
        raise InputError("SECTION", not_one_of(section, filter(None, known.sections)))
    write = reference.as_markdown if markdown else reference.as_text
    print(write([section] if section else list(known.sections), known))

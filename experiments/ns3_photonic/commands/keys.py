"""`photonic keys`."""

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
) -> None:
    """List the scenario keys, with defaults, limits and meanings."""
    if section and section not in schema.sections():
        raise InputError("SECTION", not_one_of(section, filter(None, schema.sections())))
    sections = [section] if section else list(schema.sections())
    print(reference.as_markdown(sections) if markdown else reference.as_text(sections))

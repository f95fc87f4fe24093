"""The `photonic trace` commands."""

import typer

app = typer.Typer(help="Inspect and convert traces.", no_args_is_help=True)

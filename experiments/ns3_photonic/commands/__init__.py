"""The subcommands of `photonic`. Each module has a function `command` or a Typer `app`."""

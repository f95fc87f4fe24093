"""Gathers the subcommands into one command line."""

import importlib
import pkgutil
from typing import Annotated

import typer

from ns3_photonic import commands, native_files


def _show_version(asked: bool) -> None:
    if asked:
        print("ns3-photonic {ns3-photonic} (ns-3 {ns3})".format_map(native_files.versions()))
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Simulate photonic networks on ns-3. `photonic demo` is a good start.

    Exit status: 0 done, 2 bad input, 3 work left undelivered.
    """


def make(wanted: str | None) -> typer.Typer:
    """The command line. If `wanted` is a subcommand, the others are not even imported."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    names = [name for name in names if not name.startswith("_") or name == wanted == "_program"]
    for name in [wanted] if wanted in names else names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app

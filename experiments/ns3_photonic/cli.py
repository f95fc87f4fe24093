"""The `photonic` command. Each module of ns3_photonic.commands is one of its subcommands."""

import importlib
import os
import pkgutil
import signal
import sys
from types import FrameType
from typing import Annotated, NoReturn

import typer

from ns3_photonic import commands, native_files
from ns3_photonic.errors import InputError, PhotonicError
from photonic_plots import ResultsError
from photonic_traces import TraceError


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


def make_app(wanted: str | None = None) -> typer.Typer:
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
    names = [name for name in names if not name.startswith("_")]
    for name in [wanted] if wanted in names else names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Leaves through every `finally`, which ends the simulators and removes partial files."""
    raise SystemExit(128 + number)


def _fail(message: object, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    """Runs the command line, and turns errors into one message and an exit status."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    try:
        make_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="photonic")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except PhotonicError as error:
        _fail(error, 2 if isinstance(error, InputError) else 1)
    except (ResultsError, TraceError) as error:
        _fail(error, 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 2)

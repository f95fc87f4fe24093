"""The `photonic` command. Each module of ns3_photonic.commands is one of its subcommands."""

import io
import os
import signal
import sys
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import typer

_FAILING = ("strict", "surrogateescape")


def make_app(wanted: str | None = None) -> "typer.Typer":
    """The command line. If `wanted` is a subcommand, the others are not even imported."""
    from ns3_photonic.commands import _app

    return _app.make(wanted)


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Leaves through every `finally`, which ends the simulators and removes partial files."""
    raise SystemExit(128 + number)


def _fail(message: object, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)


def _allow_any_text() -> None:
    if sys.getfilesystemencoding() == "ascii" and sys.orig_argv[1:] == sys.argv:
        # In that locale Python could open no file with an accent in its name.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors in _FAILING:
        is_unicode = sys.stdout.encoding.lower().startswith("utf")
        sys.stdout.reconfigure(errors="surrogateescape" if is_unicode else "backslashreplace")


def main() -> None:
    """Runs the command line, and turns errors into one message and an exit status."""
    # While modules are imported there is nothing to clean up, and no place to catch Ctrl-C.
    interrupt = signal.getsignal(signal.SIGINT)
    if interrupt is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _allow_any_text()
    app = make_app(sys.argv[1] if len(sys.argv) > 1 else None)

    from ns3_photonic.errors import InputError, PhotonicError
    from photonic_plots import ResultsError
    from photonic_traces import TraceError

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    try:
        signal.signal(signal.SIGINT, interrupt)
        app(prog_name="photonic")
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

"""The `photonic trace` commands."""

import functools
import inspect
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer
from pydantic import ValidationError

from photonic_traces import reports, units
from photonic_traces.cache import is_generated, unread_options, workload_file
from photonic_traces.errors import TraceError
from photonic_traces.io import atomic, streams
from photonic_traces.options import MAX_RANKS, ConvertOptions

app = typer.Typer(help="Inspect and convert traces.", no_args_is_help=True)

_QUIET_S = 0.5
_LOG_EVERY_S = 5.0
_RATE = "100Gbps"
_PANEL = "Reading the trace"


class _Request(NamedTuple):
    trace: Path
    options: ConvertOptions
    context: reports.Context


@contextmanager
def _progress() -> Iterator[streams.Progress]:
    """Show long work on standard error: as a bar on a terminal, and as lines in a log."""
    terminal = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_S if terminal else _LOG_EVERY_S)
    with ExitStack() as stack:

        @functools.cache
        def bar() -> Callable[[float], None]:
            from rich.console import Console
            from rich.progress import Progress

            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            task = shown.add_task("reading", total=1)
            return lambda share: shown.update(task, completed=share)

        def report(share: float) -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            if terminal:
                bar()(share)
            else:
                print(f"reading: {share:.0%}", file=sys.stderr)
                due = time.monotonic() + _LOG_EVERY_S

        yield report


def _option(
    name: str, kind: Any, default: Any, text: str | None, **limits: Any
) -> inspect.Parameter:
    option = typer.Option(
        f"--{name.replace('_', '-')}", help=text, rich_help_panel=_PANEL, **limits
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _options(values: dict[str, Any]) -> ConvertOptions:
    try:
        return ConvertOptions(**{name: values.pop(name) for name in ConvertOptions.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        flag = str(first["loc"][0]).replace("_", "-")
        raise TraceError(f"--{flag}: {first['msg'].removeprefix('Value error, ')}") from None


def _rate(text: str) -> int:
    try:
        return units.RATE.parse(text)
    except ValueError as error:
        raise TraceError(f"--link-rate: {error}") from None


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except TraceError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None


def _command(function: Callable[..., None]) -> None:
    """Add a command whose first parameter stands for the trace and all the options to read it."""

    def run(trace: Path, ranks: int | None, link_rate: str, seed: int, **values: Any) -> None:
        with _refusals():
            context = reports.Context(ranks=ranks, host_rate_bps=_rate(link_rate), seed=seed)
            options = _options(values)
            function(_Request(trace, options, context), **values)
            if (ranks, link_rate, seed) != (None, _RATE, 1) and not is_generated(trace, options):
                _warn(["--ranks, --link-rate and --seed have no effect on recorded traffic"])

    argument = typer.Argument(help="A file, a folder or an archive.", metavar="TRACE")
    own = list(inspect.signature(function).parameters.values())[1:]
    generated = "Size distributions and pair matrices: "
    parameters = [
        inspect.Parameter(
            "trace", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Annotated[Path, argument]
        ),
        *own,
        *(
            _option(name, field.annotation, field.default, field.description)
            for name, field in ConvertOptions.model_fields.items()
        ),
        _option(
            "ranks",
            int | None,
            None,
            "Distributions, pair matrices and AICB: the ranks; 16, or as many as the file names.",
            min=1,
            max=MAX_RANKS,
        ),
        _option("link_rate", str, _RATE, f"{generated}a host's link rate."),
        _option("seed", int, 1, f"{generated}the seed of the draw.", min=0),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(function.__name__.lstrip("_"), help=function.__doc__)(run)


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _shown(key: str, value: Any) -> tuple[str, str]:
    """Return a fact's label and its value, with the unit that ends its key."""
    name, _, unit = key.rpartition("_")
    if unit in ("s", "bps"):
        return name, units.with_prefix(value, "s" if unit == "s" else "b/s")
    return key, f"{value:,.0f}" if isinstance(value, int | float) else str(value)


def _print_info(facts: dict[str, Any]) -> None:
    for key, value in facts.items():
        if key != "schema_version" and not isinstance(value, list | dict | None):
            label, text = _shown(key, value)
            print(f"{label.replace('_', ' '):22}{text}")
    if facts["calls"]:
        print(f"\n{'call':32}{'records':>14}")
        for name, count in sorted(facts["calls"].items(), key=lambda item: -item[1]):
            print(f"{name:32}{count:14,}")
    if facts["sizes"]:
        print(f"\n{'size from (bytes)':>18}{'messages':>14}{'bytes':>22}")
        most = max(row["messages"] for row in facts["sizes"])
        for row in facts["sizes"]:
            bar = "#" * round(24 * row["messages"] / most)
            print(f"{row['min_bytes']:18,}{row['messages']:14,}{row['bytes']:22,} {bar}".rstrip())


def _info(
    request: _Request,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
) -> None:
    """Show a trace's ranks, duration, calls, bytes, message sizes and warnings."""
    with _progress() as request.context["progress"]:
        facts = reports.info(request.trace, request.options, **request.context)
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        _print_info(facts)
    _warn(facts["warnings"])


def _matrix(
    request: _Request,
    p2p_only: Annotated[bool, typer.Option("--p2p-only", help="Leave collectives out.")] = False,
) -> None:
    """Print the messages and bytes of each pair of ranks as CSV."""
    with ExitStack() as stack:
        with _progress() as request.context["progress"]:
            workload = workload_file(request.trace, request.options, **request.context)
            command = "p2p-matrix" if p2p_only else "matrix"
            path = stack.enter_context(
                reports.report(command, workload, request.context["progress"])
            )
        _warn(reports.header(workload)["warnings"] + unread_options(request.trace, request.options))
        shutil.copyfileobj(stack.enter_context(path.open()), sys.stdout)


def _convert(
    request: _Request,
    out: Annotated[Path, typer.Option(help="The file to write.")],
    to: Annotated[
        Literal["workload", "goal"] | None,
        typer.Option(help="What to write; GOAL if the file ends in .goal, else a workload file."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Write a trace as a workload file, which the simulator reads by itself, or as GOAL."""
    with _progress() as request.context["progress"]:
        warnings = reports.convert(
            request.trace, out, request.options, to=to, force=force, **request.context
        )
    _warn(warnings)


for _function in (_info, _matrix, _convert):
    _command(_function)


@app.command("network")
def _network(
    file: Annotated[Path, typer.Argument(help="A table of links, or another topology file.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Write a topology file in the plain form that the module reads without Python."""
    from photonic_traces.topologies import load_topology

    with _refusals(), streams.reading(out):
        reports.check_output(out, force)
        network = load_topology(file)
        atomic.write_file(out, network.content)
    _warn(network.warnings)

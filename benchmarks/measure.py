"""What the benchmark scripts share: building, timing a command, and printing a table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PHOTONIC = Path(sys.executable).with_name("photonic")


@dataclass(frozen=True)
class Measurement:
    """What a command cost, the processes that it waited for included."""

    cpu_s: float
    wall_s: float
    peak_mb: float
    stdout: str


def measure(
    command: Sequence[str | Path],
    *,
    stdin: str = "",
    repeat: int = 1,
    env: Mapping[str, str] | None = None,
) -> Measurement:
    """Run a command `repeat` times and return the run that took the least CPU time.

    CPU time is user plus system time. A command that fails ends the script with its errors.
    """
    return min((_run(command, stdin, env) for _ in range(repeat)), key=lambda run: run.cpu_s)


def _run(command: Sequence[str | Path], stdin: str, env: Mapping[str, str] | None) -> Measurement:
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as errors,
    ):
        given.write(stdin)
        given.seek(0)
        began = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=given, stdout=out, stderr=errors, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            words = " ".join(map(str, command))
            sys.exit(f"{words}\nended with status {process.returncode}:\n{errors.read()}")
        return Measurement(
            usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss * 1024 / 1e6, out.read()
        )


def run_scenario(
    scenario: Path, settings: Mapping[str, object] | None = None, *, repeat: int = 1
) -> tuple[Measurement, dict[str, Any]]:
    """Measure `photonic run` with some `--set` values.

    Return the cost and the summary, which has the contents of run.json under "run".
    """
    options = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    runs = []
    for _ in range(repeat):
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "run"
            cost = measure([PHOTONIC, "run", scenario, *options, "--out", out])
            summary = json.loads((out / "summary.json").read_text())
            runs.append((cost, summary | {"run": json.loads((out / "run.json").read_text())}))
    return min(runs, key=lambda run: run[0].cpu_s)


def build(target: str) -> Path:
    """Compile benchmarks/TARGET.cc if it has changed, and return the program."""
    measure(["make", "-C", ROOT, "build", f"TARGETS={target}"])
    return ROOT / "build" / "bin" / target


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table. Floats get three significant digits, and None is a dash."""
    cells = [list(header), *([_format(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("| " + " | ".join(padded) + " |", flush=True)


def _format(cell: object) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:#.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)

"""What people see: progress and warnings on standard error, summaries on standard output."""

import datetime
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from photonic_plots.units import format_quantity

Update = Callable[[float, str], None]
"""Takes the share that is done, and a few words on where the work stands."""

_SECONDS_BETWEEN_LINES = 15
_FURTHER_HEADLINES = [
    ("Retransmissions", "retransmissions", ""),
    ("Timeouts", "timeouts", ""),
    ("Reconfigurations", "reconfigurations", ""),
    ("Throughput", "throughput_bps", "b/s"),
    ("Median message time", "message_time_p50_s", "s"),
    ("p99 message time", "message_time_p99_s", "s"),
    ("Mean switch hops", "mean_switch_hops", ""),
    ("Through the core", "core_bytes", "B"),
    ("Contended flows", "contended_flow_share", "%"),
    ("Static power", "static_power_w", "W"),
    ("Dynamic power", "dynamic_power_w", "W"),
]


def note(text: str) -> None:
    """Tells the user something that is not a result."""
    print(text, file=sys.stderr, flush=True)


def warn(text: str) -> None:
    """Tells the user of something that may make a result mislead."""
    note(f"warning: {text}")


class Warnings:
    """Gives each warning once, however often it comes."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def give(self, texts: Iterable[str]) -> None:
        """Gives those that are new."""
        for text in texts:
            if text not in self._given:
                self._given.add(text)
                warn(text)

    def pass_on(self, line: str) -> None:
        """Shows a line of another program's, which may be a warning."""
        if line.startswith("warning: "):
            self.give([line.removeprefix("warning: ")])
        else:
            note(line)


@contextmanager
def progress(title: str, shown: bool = True) -> Iterator[Update]:
    """A bar with the time remaining on a terminal; a line now and then in a log or a notebook."""
    start = last_line = time.monotonic()

    def remaining(share: float) -> str:
        if share <= 0:
            return ""
        left = (time.monotonic() - start) * max(0, 1 - share) / share
        return f", {datetime.timedelta(seconds=round(min(left, 1e9)))} left"

    def write_line(share: float, status: str) -> None:
        nonlocal last_line
        if shown and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            note(f"{title}: {share:.0%}, {status}{remaining(share)}")

    if not (shown and sys.stderr.isatty()):
        yield write_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(title, total=1, status="")
        yield lambda share, text: bar.update(task, completed=share, status=text + remaining(share))


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """Rows as lines, with their columns lined up."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _drops(summary: Mapping[str, Any]) -> str:
    causes = ", ".join(f"{n:,} {cause}" for cause, n in summary.get("drops", {}).items() if n)
    return f"{summary['frames_dropped']:,}" + (f" ({causes})" if causes else "")


def _delivered(summary: Mapping[str, Any], what: str, unit: str) -> str:
    delivered, offered = summary[f"{what}_delivered"], summary[f"{what}_offered"]
    counts = dict.fromkeys([delivered, offered])
    return " of ".join(format_quantity(count, unit) for count in counts)


def headlines(summary: Mapping[str, Any]) -> dict[str, str]:
    """The main figures of a run's summary, each with its label."""
    time_s = summary["completion_time_s"]
    lines = {
        "Completion time": "not completed" if time_s is None else format_quantity(time_s, "s"),
        "Messages delivered": _delivered(summary, "messages", ""),
        "Payload delivered": _delivered(summary, "bytes", "B"),
        "Frames dropped": _drops(summary),
    }
    for label, key, unit in _FURTHER_HEADLINES:
        if summary.get(key) is not None:
            lines[label] = format_quantity(summary[key], unit)
    return lines

"""Starts photonic-sim, one process for each run, and listens to it."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ns3_photonic import native_files
from ns3_photonic.errors import InputError, SimulatorError

OnProgress = Callable[[float, float], None]
"""Takes the share of the work that is done, and the simulated seconds."""

_DONE, _BAD_INPUT, _UNDELIVERED = 0, 2, 3


@dataclass
class Usage:
    """What a run cost."""

    wall_time_s: float = 0.0
    cpu_time_s: float = 0.0
    peak_memory_bytes: int = 0
    events: int = 0


class Simulator:
    """Runs simulations, from any number of threads, and can end them all.

    If we are killed outright, each simulator notices and ends itself.
    """

    def __init__(self, wall_limit_s: float | None = None) -> None:
        self._wall_limit_s = wall_limit_s
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._stopped = False

    def check(self, settings: str) -> dict[str, Any]:
        """Validates settings without simulating, and returns the size of their network."""
        output, _ = self._call(["--check"], settings, None, None)
        facts: dict[str, Any] = json.loads(output[output.index("{") : output.rindex("}") + 1])
        return facts

    def run(self, settings: str, folder: Path, on_progress: OnProgress | None = None) -> Usage:
        """Simulates, and leaves the summary and the tables in a folder."""
        arguments = ["--out", str(folder), "--progress"]
        return self._call(arguments, settings, on_progress, self._wall_limit_s)[1]

    def stop(self) -> None:
        """Kills the simulations that are under way and any that start later."""
        self._stopped = True
        for pid in list(self._running):
            self._kill(pid)

    def _kill(self, pid: int) -> None:
        with self._lock:
            if pid in self._running:
                os.kill(pid, signal.SIGKILL)

    @contextmanager
    def _supervised(self, pid: int, wall_limit_s: float | None) -> Iterator[None]:
        """Makes a process one that can be killed, until just before it is reaped."""
        self._running.add(pid)
        timer = threading.Timer(wall_limit_s or 0, self._kill, [pid])
        try:
            if wall_limit_s:
                timer.start()
            if self._stopped:
                self._kill(pid)
            yield
        except BaseException:
            self._kill(pid)
            raise
        finally:
            timer.cancel()
            with self._lock:
                self._running.remove(pid)

    def _call(
        self,
        arguments: list[str],
        settings: str,
        on_progress: OnProgress | None,
        wall_limit_s: float | None,
    ) -> tuple[str, Usage]:
        usage = Usage()
        start = time.monotonic()
        with _start(arguments) as process:
            with self._supervised(process.pid, wall_limit_s):
                lines = _converse(process, settings, usage, on_progress)
            _, status, resources = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        usage.wall_time_s = round(time.monotonic() - start, 4)
        usage.cpu_time_s = round(resources.ru_utime + resources.ru_stime, 4)
        if process.returncode in (_DONE, _UNDELIVERED):
            return "\n".join(lines), usage
        if wall_limit_s and usage.wall_time_s >= wall_limit_s and process.returncode < 0:
            raise SimulatorError(f"stopped at the wall-time limit of {wall_limit_s:g} s")
        raise _failure(process.returncode, lines)


def _start(arguments: list[str]) -> subprocess.Popen[str]:
    # These would change a run behind the back of its scenario.
    hidden = ("NS_ATTRIBUTE_DEFAULT", "NS_GLOBAL_VALUE")
    try:
        return subprocess.Popen(
            [native_files.simulator(), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={name: value for name, value in os.environ.items() if name not in hidden},
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise SimulatorError(f"the simulator cannot be started: {error}") from None


def _converse(
    process: subprocess.Popen[str], settings: str, usage: Usage, on_progress: OnProgress | None
) -> list[str]:
    """Sends the settings, follows the progress, and returns the last of the other lines."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(settings)
    lines: deque[str] = deque(maxlen=200)
    for line in process.stdout:
        match line.split():
            case ["progress", share, simulated_s]:
                if on_progress:
                    on_progress(float(share), float(simulated_s))
            case ["events", count]:
                usage.events = int(count)
            case ["memory", size]:
                usage.peak_memory_bytes = int(size)
            case [first, *_] if first != "warning:":
                lines.append(line.rstrip())
    return list(lines)


def _failure(status: int, lines: list[str]) -> Exception:
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    if status == _BAD_INPUT and errors:
        place, _, cause = errors[-1].partition(": ")
        return InputError(place, cause) if cause else InputError("", place)
    if status == -signal.SIGKILL:
        return SimulatorError("the simulator was killed, perhaps for lack of memory")
    ending = f"died: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
    return SimulatorError("; ".join([f"the simulator {ending}", *lines[-3:]]))

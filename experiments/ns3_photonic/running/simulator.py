"""Has photonic-sim do runs, each in a process of its own, and listens to it."""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ns3_photonic import native_files
from ns3_photonic.errors import InputError, SimulatorError

OnProgress = Callable[[float, float], None]
"""Takes the share of the work that is done, and the simulated seconds."""

_DONE, _BAD_INPUT, _UNDELIVERED = 0, 2, 3
# These would change a run behind the back of its scenario.
_HIDDEN_VARIABLES = ("NS_ATTRIBUTE_DEFAULT", "NS_GLOBAL_VALUE")


@dataclass
class Usage:
    """What a run cost."""

    wall_time_s: float = 0.0
    cpu_time_s: float = 0.0
    peak_memory_bytes: int = 0
    events: int = 0


@dataclass
class _Reply:
    status: int = 0
    """The exit status, or the negated number of the signal that ended the process."""
    usage: Usage = field(default_factory=Usage)
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=200))
    """The last of what it printed, other than progress, usage and warnings."""


class _Server:
    """A photonic-sim that has loaded ns-3, and forks for each request. See fork-server.h.

    It dies with the thread that started it, even if we are killed outright, and its child with it.
    """

    def __init__(self) -> None:
        try:
            self.process = subprocess.Popen(
                [native_files.simulator(), "--serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={k: v for k, v in os.environ.items() if k not in _HIDDEN_VARIABLES},
            )
        except OSError as error:
            raise SimulatorError(f"the simulator cannot be started: {error}") from None
        with suppress(OSError):
            # record.pcap opens a file for each host, and the usual soft limit is 1,024.
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (most, most))
        self._talking = threading.Lock()

    def request(self, words: list[str], on_progress: OnProgress | None) -> _Reply:
        with self._talking:
            assert self.process.stdin and self.process.stdout
            reply = _Reply()
            if self.process.returncode is None:
                with suppress(BrokenPipeError):
                    self.process.stdin.write(b"".join(os.fsencode(word) + b"\0" for word in words))
                    self.process.stdin.flush()
                for line in self.process.stdout:
                    if _take(line.decode(errors="replace"), reply, on_progress):
                        return reply
            reply.status = self.process.wait() or 1
            return reply

    def close(self) -> None:
        """Kills it and its child, and waits until both have gone."""
        self.process.kill()
        with self._talking, suppress(BrokenPipeError), self.process:
            assert self.process.stdout
            if not self.process.stdout.closed:
                self.process.stdout.read()
        self.process.wait()


def _take(line: str, reply: _Reply, on_progress: OnProgress | None) -> bool:
    """Takes a line of output into a reply. Returns whether it is the last."""
    match line.split():
        case ["progress", share, simulated_s]:
            if on_progress:
                on_progress(float(share), float(simulated_s))
        case ["events", count]:
            reply.usage.events = int(count)
        case ["memory", size]:
            reply.usage.peak_memory_bytes = int(size)
        case ["ended", status, cpu_s]:
            reply.status = os.waitstatus_to_exitcode(int(status))
            reply.usage.cpu_time_s = float(cpu_s)
            return True
        case [first, *_] if first != "warning:":
            reply.lines.append(line.rstrip())
    return False


class Simulator:
    """Runs simulations from any number of threads. Leaving its `with` block kills them all."""

    def __init__(self, wall_limit_s: float | None = None) -> None:
        self._wall_limit_s = wall_limit_s
        self._lock = threading.Lock()
        self._servers: dict[threading.Thread, _Server] = {}
        self.is_closed = False

    def __enter__(self) -> Simulator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def check(self, settings: str) -> dict[str, Any]:
        """Validates settings without simulating, and returns the size of their network."""
        output = "\n".join(self._call(["--check"], settings, None, None).lines)
        facts: dict[str, Any] = json.loads(output[output.index("{") : output.rindex("}") + 1])
        return facts

    def run(self, settings: str, folder: Path, on_progress: OnProgress | None = None) -> Usage:
        """Simulates, and leaves the summary and the tables in a folder."""
        arguments = ["--out", str(folder.absolute()), *["--progress"] * bool(on_progress)]
        return self._call(arguments, settings, on_progress, self._wall_limit_s).usage

    def close(self) -> None:
        """Kills the simulations that are under way, and refuses further ones."""
        with self._lock:
            self.is_closed = True
            while self._servers:
                self._servers.popitem()[1].close()

    def _server(self) -> _Server:
        thread = threading.current_thread()
        with self._lock:
            if self.is_closed:
                raise SimulatorError("the simulator was stopped")
            if thread in self._servers and self._servers[thread].process.poll() is not None:
                self._servers.pop(thread).close()
            if thread not in self._servers:
                self._servers[thread] = _Server()
            return self._servers[thread]

    def _call(
        self,
        arguments: list[str],
        settings: str,
        on_progress: OnProgress | None,
        wall_limit_s: float | None,
    ) -> _Reply:
        start = time.monotonic()
        server = self._server()
        timer = threading.Timer(wall_limit_s or 0, server.process.kill)
        try:
            if wall_limit_s:
                timer.start()
            reply = server.request([*arguments, "", settings], on_progress)
        except BaseException:
            # Now, so that nothing writes to the folder that our caller is about to remove.
            server.close()
            raise
        finally:
            timer.cancel()
        reply.usage.wall_time_s = round(time.monotonic() - start, 4)
        is_late = wall_limit_s and reply.usage.wall_time_s >= wall_limit_s
        if is_late:
            server.close()
        if reply.status in (_DONE, _UNDELIVERED):
            return reply
        if is_late and reply.status < 0:
            raise SimulatorError(f"stopped at the wall-time limit of {wall_limit_s:g} s")
        raise _failure(reply.status, list(reply.lines))


def check(settings: str) -> dict[str, Any]:
    """As `Simulator.check`, for one call."""
    with Simulator() as simulator:
        return simulator.check(settings)


def _failure(status: int, lines: list[str]) -> Exception:
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    if status == _BAD_INPUT and errors:
        place, _, cause = errors[-1].partition(": ")
        return InputError(place, cause) if cause else InputError("", place)
    if status == -signal.SIGKILL:
        return SimulatorError("the simulator was killed, perhaps for lack of memory")
    ending = f"died: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
    return SimulatorError("; ".join([f"the simulator {ending}", *lines[-3:]]))

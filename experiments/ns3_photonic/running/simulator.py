"""Has photonic-sim do runs, each in a process of its own, and listens to it."""

from __future__ import annotations

import os
import re
import resource
import signal
import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ns3_photonic import native_files
from ns3_photonic.errors import InputError, SimulatorError
from ns3_photonic.running._policy_process import PolicyProcess

OnProgress = Callable[[float, float], None]
"""Takes the share of the work that is done, and the simulated seconds."""
OnOutput = Callable[[str], None]
"""Takes a warning as it arises, or a line that a plugin or ns-3's log has printed."""

_DONE, _BAD_INPUT, _UNDELIVERED, _THROWN = 0, 2, 3, 4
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
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=10_000))
    """The last of what it printed, other than progress, usage and warnings."""


class _Server:
    """A photonic-sim that has loaded ns-3, and forks for each request. See fork-server.h.

    It dies with the thread that started it, even if we are killed outright, and its child with it.
    """

    def __init__(self) -> None:
        listener, caller = socket.socketpair()
        self.policies = PolicyProcess(listener, caller.fileno())
        try:
            with caller:
                self.process = subprocess.Popen(
                    [native_files.simulator(), "--serve"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=[caller.fileno()],
                    env={k: v for k, v in os.environ.items() if k not in _HIDDEN_VARIABLES},
                )
        except OSError as error:
            self.policies.close()
            raise SimulatorError(f"the simulator cannot be started: {error}") from None
        with suppress(OSError):
            # record.pcap opens a file for each host, and the usual soft limit is 1,024.
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (most, most))
        self._talking = threading.Lock()

    def request(
        self, arguments: list[str], settings: str, take: Callable[[str, _Reply], bool]
    ) -> _Reply:
        with self._talking:
            assert self.process.stdin and self.process.stdout
            reply = _Reply()
            if self.process.returncode is None:
                words = [*map(os.fsencode, arguments), b"", encode(self.policies.serving(settings))]
                with suppress(BrokenPipeError):
                    self.process.stdin.write(b"\0".join(words) + b"\0")
                    self.process.stdin.flush()
                for line in self.process.stdout:
                    if take(line.decode(errors="replace").rstrip("\n"), reply):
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
        self.policies.close()


def encode(settings: str) -> bytes:
    """Settings are UTF-8 in any locale, but for the paths, which `as_setting` has prepared."""
    return settings.encode(errors="surrogateescape")


def as_setting(path: Path) -> str:
    """A path as a text that `encode` turns into the file's name."""
    return os.fsencode(path).decode(errors="surrogateescape")


def _take(
    on_progress: OnProgress | None, on_output: OnOutput | None, line: str, reply: _Reply
) -> bool:
    """Takes a line of output into a reply. Returns whether it is the last."""
    words = line.split()
    # A plugin may print anything.
    is_ours = all(re.fullmatch(r"[-+.\de]+|-?nan|inf", word) for word in words[1:])
    match words if is_ours else [line]:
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
        case [_, *_]:
            if not line.startswith("warning: "):
                reply.lines.append(line)
            if on_output and not line.startswith("error: "):
                on_output(line)
    return False


class Simulator:
    """Runs simulations from any number of threads. Leaving its `with` block kills them all."""

    def __init__(
        self, wall_limit_s: float | None = None, on_output: OnOutput | None = None
    ) -> None:
        self._on_output = on_output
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
        reply = self._call(["--check"], settings, partial(_take, None, None))
        return native_files.printed_object("\n".join(reply.lines))

    def run(self, settings: str, folder: Path, on_progress: OnProgress | None = None) -> Usage:
        """Simulates, and leaves the summary and the tables in a folder."""
        arguments = ["--out", str(folder.absolute()), *["--progress"] * bool(on_progress)]
        take = partial(_take, on_progress, self._on_output)
        return self._call(arguments, settings, take).usage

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
            server = self._servers.get(thread)
            if server and (server.process.poll() is not None or server.policies.has_died):
                self._servers.pop(thread).close()
            if thread not in self._servers:
                self._servers[thread] = _Server()
            return self._servers[thread]

    def _call(
        self, arguments: list[str], settings: str, take: Callable[[str, _Reply], bool]
    ) -> _Reply:
        wall_limit_s = self._wall_limit_s
        start = time.monotonic()
        server = self._server()
        timer = threading.Timer(wall_limit_s or 0, server.process.kill)
        try:
            if wall_limit_s:
                timer.start()
            reply = server.request(arguments, settings, take)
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
        raise _failure(reply.status, list(reply.lines), "\nplugin=" in f"\n{settings}")


def check(settings: str) -> dict[str, Any]:
    """As `Simulator.check`, for one call."""
    with Simulator() as simulator:
        return simulator.check(settings)


def _failure(status: int, lines: list[str], has_plugins: bool) -> Exception:
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    if status == _BAD_INPUT and errors:
        place, _, cause = errors[-1].partition(": ")
        return InputError(place, cause) if cause else InputError("", place)
    if status == _THROWN and errors and has_plugins:
        return InputError("plugins", f"an exception was thrown: {errors[-1]}")
    if status == -signal.SIGKILL:
        return SimulatorError("the simulator was killed, perhaps for lack of memory")
    ending = f"died: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
    return SimulatorError("; ".join([f"the simulator {ending}", *lines[-3:]]))

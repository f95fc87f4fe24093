"""Starts and stops the process in which policies in Python run."""

import os
import socket
import subprocess
import sys

from ns3_photonic.scenario.schema import PYTHON_POLICY

_CHOICE = f"\npolicy={PYTHON_POLICY}\n"
# A run has one core, and the order of a set must not change its result.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


class PolicyProcess:
    """It is started when settings first need it."""

    def __init__(self, listener: socket.socket, descriptor: int) -> None:
        """Takes our end of a socket pair, and the number that the other has in the simulator."""
        self._listener = listener
        self._descriptor = descriptor
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def has_died(self) -> bool:
        return bool(self._process and self._process.poll() is not None)

    def serving(self, settings: str) -> str:
        """The settings, with the way to this process if they choose a policy in Python."""
        if _CHOICE in settings and not self._process and self._listener.fileno() >= 0:
            program = [sys.executable, "-P", "-u", "-m", f"{__package__}._policy_server"]
            with self._listener:
                self._process = subprocess.Popen(
                    [*program, str(self._listener.fileno()), *map(os.fspath, sys.path)],
                    stdin=subprocess.DEVNULL,
                    pass_fds=[self._listener.fileno()],
                    env=_ENVIRONMENT | dict(os.environ),
                    process_group=0,  # Ctrl-C is for us.
                )
        return settings.replace(_CHOICE, f"{_CHOICE}socket={self._descriptor}\n")

    def close(self) -> None:
        self._listener.close()
        if self._process:
            self._process.kill()
            self._process.wait()

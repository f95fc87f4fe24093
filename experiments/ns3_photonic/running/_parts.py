"""Our end of a socket to the module, whose end is the class Connection."""

import socket
import sys
from contextlib import suppress

_LENGTH_BYTES = 8


class Parts:
    """Requests and answers are a number of parts, each of which follows its length."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._stream = connection.makefile("rb")

    def receive(self, count: int) -> list[bytearray]:
        """A request. Raises EOFError if the module has gone."""
        parts = []
        for _ in range(count):
            if len(length := self._stream.read(_LENGTH_BYTES)) < _LENGTH_BYTES:
                raise EOFError
            parts.append(bytearray(self._stream.read(int.from_bytes(length, sys.byteorder))))
        return parts

    def answer(self, *parts: bytes) -> None:
        self._send(b"", *parts)

    def refuse(self, message: str) -> None:
        """Has the module throw an InputError, if it is still there."""
        with suppress(OSError):
            self._send(message.encode(errors="backslashreplace"))

    def _send(self, *parts: bytes) -> None:
        framed = (len(part).to_bytes(_LENGTH_BYTES, sys.byteorder) + part for part in parts)
        self._connection.sendall(b"".join(framed))

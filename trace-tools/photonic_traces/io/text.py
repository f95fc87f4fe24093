"""Turns bytes into text: UTF-8, UTF-16 or UTF-32, with or without a byte order mark.

A byte that is not valid there is read as Windows-1252, in which Excel and Notepad long saved.
"""

import codecs
import io
import json
from typing import IO

_WINDOWS = "photonic-windows"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _as_windows_text)


def encoding(start: bytes) -> str:
    """Return the encoding of a text that starts with these bytes."""
    return json.detect_encoding(start)


def reader(stream: IO[bytes], start: bytes) -> IO[str]:
    """Return the text of a stream that starts with these bytes. Every line end becomes \\n."""
    return io.TextIOWrapper(stream, encoding(start), _WINDOWS)


def decode(content: bytes) -> str:
    """Return the text. Every line end becomes \\n."""
    return reader(io.BytesIO(content), content).read()

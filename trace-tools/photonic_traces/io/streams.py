"""Files as they are downloaded or saved: compressed or not, in any common encoding."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from photonic_traces.errors import TraceError
from photonic_traces.io import text

Progress = Callable[[float], None]
"""Told the share of the work that is done, from 0 to 1."""

MAX_LINE = 2**24
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file, mode="rb"),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\x00": lzma.LZMAFile,
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the errors of reading and decompressing into a TraceError that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except EOFError:
        raise TraceError(f"{path}: the compressed data is cut short") from None
    except (OSError, lzma.LZMAError, zlib.error, UnicodeError) as error:
        raise TraceError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def is_compressed(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        return file.read(8).startswith(tuple(_DECOMPRESSORS))


def _decompressed(stream: Any) -> Any:
    start = stream.peek(8)
    opener = next((o for magic, o in _DECOMPRESSORS.items() if start.startswith(magic)), None)
    return opener(stream) if opener else stream


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """Yield the decompressed content, and a function that tells what share of it is read."""
    with reading(path), path.open("rb") as file:
        size = max(1, path.stat().st_size)
        # Some web servers compress a compressed file again.
        yield _decompressed(_decompressed(file)), lambda: file.tell() / size


def head(path: Path, size: int = 4096) -> bytes:
    with open_bytes(path) as (stream, _):
        return stream.read(size)


@contextmanager
def _open_text(path: Path) -> Iterator[tuple[IO[str], Callable[[], float]]]:
    with open_bytes(path) as (stream, share), text.reader(stream, head(path, 4)) as reader:
        yield reader, share


def is_plain_text(path: Path) -> bool:
    """Whether the content is in bytes, not UTF-16, with lines that end in a line feed."""
    start = head(path)
    return text.encoding(start).startswith("utf-8") and (b"\n" in start or not start)


def text_chunks(path: Path, progress: Progress | None = None) -> Iterator[bytes]:
    """Yield the text in a form that the native converter reads."""
    with open_bytes(path) if is_plain_text(path) else _open_text(path) as (stream, share):
        while chunk := stream.read(2**18):
            if progress:
                progress(share())
            yield chunk if isinstance(chunk, bytes) else chunk.encode(errors="replace")


def check_length(path: Path, limit: int, what: str) -> None:
    """Refuse a file with far more lines than the limit, without waiting for them to be parsed."""
    count = 0
    for chunk in text_chunks(path):
        count += chunk.count(b"\n")
        if count > 1.01 * limit:
            raise TraceError(f"{path}: line {limit + 1}: more than the limit of {limit:,} {what}")


def lines(path: Path, progress: Progress | None = None) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, whatever the encoding and the line ends."""
    with _open_text(path) as (reader, share):
        for number, line in enumerate(iter(lambda: reader.readline(MAX_LINE), ""), start=1):
            if len(line) == MAX_LINE:
                raise TraceError(f"{path}: line {number}: longer than 16 MiB, so not a table")
            if "\0" in line:
                raise TraceError(f"{path}: line {number}: binary data where text was expected")
            if progress and number % 65536 == 0:
                progress(share())
            yield number, line.rstrip("\n\x1a").lstrip("\ufeff")

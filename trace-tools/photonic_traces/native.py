"""Runs the native converter."""

import subprocess
import sysconfig
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from photonic_traces.errors import TraceError
from photonic_traces.io.streams import Progress

_BAD_INPUT = 2


def program() -> Path:
    # In an editable install the sources stay in the checkout, and the program does not.
    for folder in (Path(__file__).parent, Path(sysconfig.get_path("platlib")) / "photonic_traces"):
        if (path := folder / "bin" / "photonic-convert").is_file():
            return path
    raise TraceError("photonic-convert: the native converter is not built; run make build")


def _listen(stream: IO[bytes], progress: Progress | None, errors: list[str]) -> None:
    for line in stream:
        if not line.startswith(b"progress "):
            errors.append(line.decode(errors="replace"))
        elif progress:
            progress(float(line.split()[1]))


def run(
    arguments: Sequence[object], feed: Iterable[bytes] = (), progress: Progress | None = None
) -> None:
    """Run a command of the converter, with `feed` as its standard input."""
    command = [str(program()), *map(str, arguments)]
    errors: list[str] = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=-1
    ) as child:
        assert child.stdin is not None
        listener = threading.Thread(target=_listen, args=(child.stderr, progress, errors))
        listener.start()
        try:
            # A converter that refuses its input stops reading it, and says why.
            with suppress(BrokenPipeError):
                for chunk in feed:
                    child.stdin.write(chunk)
            with suppress(BrokenPipeError):
                child.stdin.close()
            child.wait()
        finally:
            child.kill()
            listener.join()
            with suppress(BrokenPipeError):
                child.stdin.close()
    message = "".join(errors).strip()
    if child.returncode == _BAD_INPUT:
        raise TraceError(message)
    if child.returncode != 0:
        raise RuntimeError(f"photonic-convert ended with status {child.returncode}: {message}")

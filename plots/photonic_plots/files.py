"""Writing output so that a failure leaves the old file as it was."""

import contextlib
import os
from pathlib import Path

from photonic_plots.errors import ResultsError


def write_atomically(path: Path, content: bytes) -> Path:
    """Create or replace a file, and any folders above it."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise ResultsError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    return path

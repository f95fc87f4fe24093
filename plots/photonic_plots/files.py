"""Writing output so that a failure leaves the old file as it was."""

from pathlib import Path

from photonic_plots.errors import ResultsError
from photonic_traces.io import atomic


def write_atomically(path: Path, content: bytes) -> Path:
    """Create or replace a file, and any folders above it."""
    try:
        atomic.write_file(path, content)
    except OSError as error:
        raise ResultsError(f"{path}: cannot be written: {error.strerror}") from None
    return path

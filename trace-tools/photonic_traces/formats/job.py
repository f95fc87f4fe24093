"""What a format's module is given: a probe to recognise, and a job to read."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from photonic_traces.errors import TraceError
from photonic_traces.io import streams, text
from photonic_traces.io.table import Table
from photonic_traces.options import ConvertOptions

_UNREADABLE = {
    b"\x28\xb5\x2f\xfd": "compressed with zstd; decompress it first",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"<!DOCTYPE html": "a web page, not the trace; the download may have failed",
    b"version https://git-lfs": "a Git LFS pointer, not the trace; fetch it with git lfs pull",
}


class Probe:
    """The start of a file whose format is not known."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.start = streams.head(path, 2**16)

    @cached_property
    def text(self) -> str:
        """Raises TraceError unless it is text, so binary formats are asked first."""
        for magic, cause in _UNREADABLE.items():
            if self.start.startswith(magic):
                raise TraceError(f"{self.path}: {cause}")
        if "\0" in (decoded := text.decode(self.start)):
            raise TraceError(
                f"{self.path}: offset 0: binary, and in no format that is read "
                "(GOAL is read as text, not as the output of txt2bin)"
            )
        return decoded

    @cached_property
    def table(self) -> Table:
        return Table(self.path)


class Source(NamedTuple):
    format: str
    files: list[Path]


@dataclass(frozen=True)
class Job:
    source: Source
    options: ConvertOptions
    target: Path
    ranks: int | None
    host_rate_bps: float | None
    seed: int
    progress: streams.Progress
    scratch: Path = field(default_factory=Path)
    """A folder that is removed afterwards."""

    @property
    def path(self) -> Path:
        return self.source.files[0]

    def named_table(self) -> Table:
        """Return the trace as a table whose columns the user may have named."""
        names = self.options.columns
        return Table(self.path, self.progress, "" if names == "auto" else names)

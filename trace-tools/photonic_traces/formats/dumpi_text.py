"""What dumpi2ascii prints, in a file for each rank."""

from pathlib import Path

from photonic_traces.formats import dumpi, dumpi_files
from photonic_traces.formats.job import Job, Probe
from photonic_traces.io import streams


def is_announced(probe: Probe) -> bool:
    return dumpi_files.rank_format(probe.path) == "dumpi-text"


def files(path: Path) -> list[Path]:
    return dumpi_files.of_rank_file(path)


def _plain(path: Path, copy: Path) -> Path:
    if streams.is_plain_text(path) and not streams.is_compressed(path):
        return path
    with copy.open("wb") as file:
        file.writelines(streams.text_chunks(path))
    return copy


def read(job: Job) -> None:
    dumpi.convert(job, _plain)

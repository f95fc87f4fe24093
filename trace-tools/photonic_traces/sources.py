"""From what a user names, a file or a folder or an archive, to the files of one trace."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from photonic_traces.detection import detect
from photonic_traces.errors import TraceError
from photonic_traces.formats import chakra_files, dumpi_files, rank_files, registry
from photonic_traces.formats.job import Source as Source
from photonic_traces.io import archives, atomic, streams

ARCHIVE = "archive"
_DUMPI = ("dumpi-text", "dumpi")
_BY_RANK = ("dumpi", "dumpi-text", "chakra")
_MAX_DEPTH = 6
_MAX_NESTING = 3
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|source|_success|(md5|sha\d+|check)sums?)(\..*)?"
    r"|.*\.(md|pdf|docx|c|h|md5|sha\d+)",
    re.I,
)


def _one(folder: Path, candidates: list[Path]) -> Path:
    if len(candidates) > 1:
        names = ", ".join(str(path.relative_to(folder)) for path in candidates[:4])
        more = ", ..." if len(candidates) > 4 else ""
        raise TraceError(f"{folder}: holds several traces, so name one: {names}{more}")
    return candidates[0]


def _levels(folder: Path) -> Iterator[list[Path]]:
    """Yield the files in the folder, then those one level down, and so on."""
    folders = [folder]
    for _ in range(_MAX_DEPTH):
        entries = [
            e for f in folders for e in sorted(f.iterdir()) if not archives.is_litter(e.name)
        ]
        yield [e for e in entries if e.is_file() and not _PAPERWORK.fullmatch(e.name)]
        folders = [entry for entry in entries if entry.is_dir() and not entry.is_symlink()]


def _ranks_among(folder: Path, files: list[Path], wanted: str) -> Source | None:
    """Return the trace that has a file for each rank, if there is one."""
    metas = [path for path in files if dumpi_files.is_meta(path)]
    if metas and wanted in ("auto", "dumpi"):
        return locate(_one(folder, metas), wanted)
    found: dict[str | None, list[Path]] = {}
    for group in rank_files.numbered(files).values():
        filled = next((path for path in group.values() if path.stat().st_size), None)
        if filled:
            name = dumpi_files.rank_format(filled)
            is_chakra = not name and chakra_files.is_rank_file(filled)
            found.setdefault("chakra" if is_chakra else name, []).append(filled)
    for name in _BY_RANK:
        if name in found and wanted in ("auto", name):
            return locate(_one(folder, found[name]), name)
    return None


def _in_folder(folder: Path, wanted: str) -> Source:
    others: list[Path] = []
    for files in _levels(folder):
        if wanted in ("auto", *_BY_RANK) and (source := _ranks_among(folder, files, wanted)):
            return source
        others = others or files
    if packed := [path for path in others if archives.is_archive(path)]:
        return Source(ARCHIVE, [_one(folder, packed)])
    if not others or wanted in ("dumpi", "dumpi-text"):
        raise TraceError(f"{folder}: holds no {'' if wanted == 'auto' else f'{wanted} '}trace")
    if len(others) > 1 and all(_is_fbflow(path) for path in others):
        return Source("fbflow", others)
    return locate(_one(folder, others), wanted)


def _is_fbflow(path: Path) -> bool:
    try:
        return detect(path) == "fbflow"
    except TraceError:
        return False


def locate(trace: str | os.PathLike[str], wanted: str = "auto") -> Source:
    """Return the trace's format and files, without unpacking an archive."""
    path = Path(trace)
    with streams.reading(path):
        if path.is_dir():
            return _in_folder(path, wanted)
        # ASTRA-sim names a trace by what its files begin with.
        if not path.exists() and (first := Path(f"{path}.0.et")).is_file():
            path = first
        if not path.is_file():
            cause = "not a regular file" if path.exists() else "no such file or folder"
            raise TraceError(f"{path}: {cause}")
        if dumpi_files.is_meta(path):
            files = dumpi_files.of_meta(path, wanted)
            binary = ".bin" in files[0].suffixes
            return Source(dumpi_files.rank_format(files[0]) or _DUMPI[binary], files)
        if archives.is_archive(path):
            return Source(ARCHIVE, [path])
        name = detect(path) if wanted == "auto" else wanted
        module = registry.module(name)
        return Source(name, module.files(path) if hasattr(module, "files") else [path])


@contextmanager
def unpacked(
    source: Source, wanted: str, parent: Path, progress: streams.Progress
) -> Iterator[tuple[Source, Path]]:
    """Yield the trace inside any archives, and a scratch folder. Errors name the archive."""
    with atomic.scratch_folder(parent) as scratch:
        origins: dict[Path, Path] = {}
        try:
            while source.format == ARCHIVE:
                if len(origins) == _MAX_NESTING:
                    raise TraceError(f"{source.files[0]}: archives are nested too deeply")
                folder = scratch / f"archive-{len(origins)}"
                origins[folder] = source.files[0]
                archives.unpack(source.files[0], folder, progress)
                source = locate(folder, wanted)
            yield source, scratch
        except TraceError as error:
            message = str(error)
            for folder, archive in reversed(origins.items()):
                message = message.replace(str(folder), str(archive))
            if origins:
                message = message.replace("so name one:", "so unpack it and name one:")
            raise TraceError(message) from None

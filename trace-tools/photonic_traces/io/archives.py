"""Unpacking of tar and zip archives, and of compressed files that need random access."""

import shutil
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO

from photonic_traces.errors import TraceError
from photonic_traces.io import streams

MAX_MEMBERS = 1_000_000
_SPARE_DISK = 2**28
_CHUNK = 2**22


def is_archive(path: Path) -> bool:
    start = streams.head(path, 512)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")) or start[257:262] == b"ustar":
        return True
    try:
        # The oldest tars have no magic, only a checksum.
        return bool(tarfile.TarInfo.frombuf(start, "utf-8", "replace").name)
    except tarfile.HeaderError:
        return False


def is_litter(name: str) -> bool:
    """Whether a file is one that an operating system leaves behind, such as macOS's `._*`."""
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db")


def copy_out(stream: IO[bytes], target: Path, origin: Path, size: int = 0) -> None:
    """Write the stream to a new file, stopping before the disk is full."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        while chunk := stream.read(_CHUNK):
            if shutil.disk_usage(target.parent).free < _SPARE_DISK + size - file.tell():
                raise TraceError(f"{origin}: no room to unpack it; PHOTONIC_CACHE sets the folder")
            file.write(chunk)


def _target(archive: Path, folder: Path, name: str, count: int) -> Path | None:
    if count >= MAX_MEMBERS:
        raise TraceError(f"{archive}: more than {MAX_MEMBERS:,} files")
    parts = [p for p in PurePosixPath(name.replace("\\", "/")).parts if p.strip("/.")]
    return None if not parts or any(map(is_litter, parts)) else folder.joinpath(*parts)


def unpack(archive: Path, folder: Path, progress: streams.Progress) -> None:
    """Put the archive's regular files, and nothing else, inside the folder."""
    folder.mkdir(parents=True)
    try:
        with streams.open_bytes(archive) as (stream, share):
            if streams.head(archive, 4) in (b"PK\x03\x04", b"PK\x05\x06"):
                with zipfile.ZipFile(stream) as files:
                    if "[Content_Types].xml" in files.namelist():
                        raise TraceError(f"{archive}: a spreadsheet or document; save it as CSV")
                    for count, entry in enumerate(files.infolist()):
                        target = _target(archive, folder, entry.filename, count)
                        if target and not entry.is_dir():
                            copy_out(files.open(entry), target, archive, entry.file_size)
                            progress(share())
                return
            with tarfile.open(fileobj=stream, mode="r|", bufsize=2**16) as members:
                for count, member in enumerate(members):
                    target = _target(archive, folder, member.name, count)
                    if target and member.isfile() and (content := members.extractfile(member)):
                        copy_out(content, target, archive, member.size)
                        progress(share())
                    elif target and member.islnk():
                        first = _target(archive, folder, member.linkname, count)
                        if first and first.is_file() and not target.exists():
                            target.parent.mkdir(parents=True, exist_ok=True)
                            target.hardlink_to(first)
            # The compressor's checksum comes after the last member.
            while stream.read(_CHUNK):
                pass
    except (tarfile.TarError, zipfile.BadZipFile, RuntimeError) as error:
        raise TraceError(f"{archive}: the archive cannot be read: {error}") from None

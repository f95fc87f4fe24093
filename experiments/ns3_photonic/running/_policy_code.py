"""Gathers a policy's Python file, and the user's modules that it imports, into one file."""

import ast
import json
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from ns3_photonic.errors import InputError


def bundle(source: Path) -> bytes:
    """The texts by their paths from the file's folder, its own first. Nothing is run."""
    if source.suffix == ".pickle":
        return _read(source)
    texts: dict[str, str] = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if (name := str(path.relative_to(source.parent))) not in texts:
            try:
                texts[name] = decode_source(_read(path))
                tree = ast.parse(texts[name])
            except (SyntaxError, ValueError) as error:
                line = f": line {number}" if (number := getattr(error, "lineno", None)) else ""
                cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
                raise InputError(f"{path}{line}", cause) from None
            waiting += _imported_files(tree, path, source.parent)
    return json.dumps(texts).encode()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(path, str(error.strerror)) from None


def _imported_files(tree: ast.AST, path: Path, top: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            start, names = top, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(path.relative_to(top).parts):
            start = path.parents[node.level - 1] if node.level else top
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            folder = start
            for part in filter(None, name.split(".")):
                files = (folder / f"{part}.py", folder / part / "__init__.py")
                yield from filter(Path.is_file, files)
                folder /= part

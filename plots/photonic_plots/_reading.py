"""Reads the files of a results folder. pandas is imported when the first table is read."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photonic_plots.errors import ResultsError
from photonic_traces.io.text import decode, encoding

if TYPE_CHECKING:
    import pandas as pd

SCHEMA_VERSION = 1

Folder = str | os.PathLike[str]

TEXT_TYPES = {
    **dict.fromkeys(["kind", "state", "layer"], "category"),
    **dict.fromkeys(["name", "event", "detail", "run", "status", "reason"], "str"),
}


def at_home(folder: Folder) -> Path:
    return Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises on ~nobody)


def read_document(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        document = parse(decode(path.read_bytes()))
    except OSError as error:
        raise ResultsError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ResultsError(f"{path}: cannot be read: {error}") from None
    if not isinstance(document, dict):
        raise ResultsError(f"{path}: expected an object of keys and values")
    return document


def read_versioned(path: Path) -> dict[str, Any]:
    document = read_document(path, json.loads)
    version = document.get("schema_version")
    if version != SCHEMA_VERSION:
        raise ResultsError(
            f"{path}: schema_version is {version!r}, and this release reads {SCHEMA_VERSION}"
        )
    return document


def require_unchanged(path: Path, text: str) -> None:
    """Files are read late, and those of another run must not be taken for this one's."""
    if not path.parent.is_dir():
        raise ResultsError(f"{path.parent}: the folder is gone")
    if repr(read_versioned(path)) != text:
        raise ResultsError(f"{path.parent}: holds other results by now; load it again")


def read_csv(path: Path, required: Sequence[str], texts: Sequence[str] = ()) -> pd.DataFrame:
    import pandas as pd

    try:
        with path.open("rb") as file:
            start = file.read(2**12)
        # A spreadsheet may have saved it again, with its own separator.
        header = start.decode(encoding(start), "replace").partition("\n")[0]
        separator = max(",;\t", key=header.count)
        table = pd.read_csv(
            path,
            sep=separator,
            skipinitialspace=f"{separator} " in header,
            dtype={**TEXT_TYPES, **dict.fromkeys(texts, "str")},
            index_col=False,
            keep_default_na=False,
            na_values=[""],
            encoding=encoding(start),
            encoding_errors="replace",
            low_memory=False,
        )
    except OSError as error:
        raise ResultsError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise ResultsError(f"{path}: cannot be read: {str(error).strip()}") from None
    for name in required:
        if name not in table.columns:
            found = ", ".join(map(repr, table.columns[:4]))[:100]
            cause = f"the column {name} is missing; the line begins with {found}"
            raise ResultsError(f"{path}: line 1: {cause}")
    if table.iloc[:, 0].hasnans:
        # A spreadsheet saves its empty rows as commas.
        table = table.dropna(how="all", ignore_index=True)
    for name in table.columns:
        if isinstance(table[name].dtype, pd.StringDtype):
            # Writers put an apostrophe before text that a spreadsheet would run as a formula.
            table[name] = table[name].str.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)
    return table


def require_numbers(path: Path, table: pd.DataFrame, columns: Sequence[str]) -> None:
    import pandas as pd

    for name in columns:
        if name not in TEXT_TYPES and not pd.api.types.is_numeric_dtype(table[name]):
            numbers = pd.to_numeric(table[name], errors="coerce")
            bad = table[name][numbers.isna() & table[name].notna()]
            if len(bad):
                raise ResultsError(
                    f"{path}: row {bad.index[0] + 1}: {name} is {bad.iloc[0]!r}, not a number"
                )
            table[name] = numbers

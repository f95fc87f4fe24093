"""The columns that a format expects, and how a header names them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

NO_UNIT = -1
"""The scale of a column whose numbers need a unit, in their cells or in the header."""

_UNIT_WORDS = {
    "seconds": "s",
    "sec": "s",
    "secs": "s",
    "milliseconds": "ms",
    "microseconds": "us",
    "nanoseconds": "ns",
    "bytes": "b",
    "percent": "%",
}


@lru_cache(maxsize=256)
def _words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W_]+(?:/[sS]\b)?|%", spaced)


class Column(NamedTuple):
    name: str
    aliases: str = ""
    """Other names, separated by spaces, in lower case and without punctuation."""
    required: bool = True
    units: dict[str, int] | None = None
    """The units that its header or its cells may name."""
    scale: int = 1
    """The unit if they name none."""

    def scale_named_by(self, header: str) -> int | None:
        """Return the unit's scale if the header cell names this column, as "Start (ms)" does."""
        typed = _words(header[:200])
        words = [word.lower() for word in typed]
        names = {self.name.replace("_", ""), *self.aliases.split()}
        if "".join(words) in names:
            return self.scale
        if self.units and "".join(word for word in words[:-1] if word != "in") in names:
            # Whatever its case, gbps is bits, unless it is spelt exactly as bytes are.
            lower = {unit.lower(): scale for unit, scale in reversed(self.units.items())}
            return self.units.get(typed[-1]) or lower.get(_UNIT_WORDS.get(words[-1], words[-1]))
        return None


def doubtful_unit(header: str) -> str | None:
    """Return the unit that ends a header cell if it could be bits or bytes, as Mb could."""
    unit = _words(header[:200])[-1]
    return unit if re.fullmatch("[KMGT]i?(b|B/S)", unit) else None


def are_named(columns: Sequence[Column], cells: Sequence[str]) -> bool:
    """Whether the cells name all the columns that are required."""
    return all(
        any(column.scale_named_by(cell) for cell in cells[:1000])
        for column in columns
        if column.required
    )


def split_names(names: str) -> list[str]:
    """Return the cells of a header that the user gives as an option."""
    return [name.strip() for name in names.split("," if "," in names else None)]

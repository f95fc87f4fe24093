"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_CERTAIN = re.compile(r"\d{1,40}(\.(\d{0,2}|\d{4,40}))?([eE][-+]?\d{1,3})?", re.ASCII)
_SPACED = re.compile(r"[-+]?\d{1,3}([ '_\u00a0\u202f\u2009\u2019]\d{3})+([.,]\d*)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def _reading(text: str, mark: str) -> Decimal | None:
    """Return the number if `mark` is the decimal mark, or None if the text is then no number."""
    if len(text) >= 400:
        return None
    other = "," if mark == "." else "."
    text = text.replace("\N{MINUS SIGN}", "-")
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^-+\d.,]", "", text)
    if other in text and not _GROUPED[mark].fullmatch(text):
        return None
    text = text.replace(other, "").replace(mark, ".")
    return Decimal(text) if _PLAIN.fullmatch(text) else None


def is_number(text: str) -> bool:
    return any(_reading(text, mark) is not None for mark in ".,")


def is_ambiguous(text: str) -> bool:
    """Whether the number's value depends on the decimal mark, as that of 1,234 does."""
    return not _CERTAIN.fullmatch(text) and len({_reading(text, m) for m in ".,"} - {None}) == 2


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that the cells prove, or None if they prove neither or both."""
    proven = set()
    for cell in cells:
        if "." in cell or "," in cell:
            possible = [mark for mark in ".," if _reading(cell, mark) is not None]
            if len(possible) == 1:
                proven.add(possible[0])
    return proven.pop() if len(proven) == 1 else None


def parse(text: str, mark: str | None) -> Decimal:
    """Return the number, or raise ValueError. `mark` settles one like 1,234, if it is known."""
    if _CERTAIN.fullmatch(text):
        return Decimal(text)
    point, comma = _reading(text, "."), _reading(text, ",")
    if point is None or comma is None or point == comma:
        value = comma if point is None else point
        if value is None:
            raise ValueError(f'"{text[:40]}" is not a number' if text else "the cell is empty")
        return value
    if mark is None:
        raise ValueError(
            f'"{text}" could be {min(point, comma)} or {max(point, comma)}; '
            "write it without a thousands separator, or with more or fewer than three decimals"
        )
    return point if mark == "." else comma

"""The exceptions of this package."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from photonic_plots.results import Run


class PhotonicError(Exception):
    """The base of every error that this package raises."""


class InputError(PhotonicError, ValueError):
    """A file, key or value cannot be used. The command line exits with status 2."""

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(str(place), cause)
        self.place = str(place)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause

    def within(self, outer: object) -> InputError:
        """The same error, placed inside a file or a sweep's point."""
        return InputError(": ".join(filter(None, [str(outer or ""), self.place])), self.cause)


class SimulatorError(PhotonicError):
    """The simulator crashed, was killed, or is not installed. There are no results."""


class IncompleteRunError(PhotonicError):
    """The simulation ended with work undelivered. `result` holds what was measured until then."""

    def __init__(self, reason: str, result: Run) -> None:
        # Both go to the base, so that the error can be pickled out of a pool's process.
        super().__init__(reason, result)
        self.result = result

    def __str__(self) -> str:
        return str(self.args[0])


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was most likely meant, if any is close."""
    import difflib

    by_lower_case = {each.lower(): each for each in known}
    matches = difflib.get_close_matches(word[:100].lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def not_one_of(word: str, known: Iterable[str]) -> str:
    """Says that a word is not among those allowed, which they are, and which is nearest."""
    known = list(known)
    guess = nearest(word, known)
    hint = f'; did you mean "{guess}"?' if guess else ""
    return f'"{word}" is not one of {", ".join(known)}{hint}'

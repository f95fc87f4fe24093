"""A user's file in the plain form that the simulator reads."""

from typing import NamedTuple


class PlainFile(NamedTuple):
    content: bytes
    warnings: list[str]

"""Times, sizes and rates written with their units."""

import re
from decimal import Decimal

PICOSECONDS = {
    "ps": 1,
    "ns": 10**3,
    "us": 10**6,
    "\N{MICRO SIGN}s": 10**6,
    "\N{GREEK SMALL LETTER MU}s": 10**6,
    "ms": 10**9,
    "s": 10**12,
    "min": 60 * 10**12,
    "h": 3600 * 10**12,
}
BYTES = {"B": 1, "kB": 1000} | {
    f"{prefix}{binary}B": base**power
    for power, prefix in enumerate("KMGT", start=1)
    for binary, base in (("", 1000), ("i", 1024))
}
BITS_PER_SECOND = {
    f"{prefix}{unit}": 1000**power
    for prefix, power in (("", 0), ("k", 1), ("K", 1), ("M", 2), ("G", 3), ("T", 4))
    for unit in ("bps", "b/s", "bit/s")
}

_QUANTITY = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*(\S+)\s*")


def quantity(text: str, units: dict[str, int], example: str) -> int:
    """Return the text in the smallest of the units, or raise ValueError."""
    match = _QUANTITY.fullmatch(text)
    if not match or match[2] not in units:
        raise ValueError(f'"{text}" is not a number from 0 up with a unit, such as "{example}"')
    return round(Decimal(match[1]) * units[match[2]])


def picoseconds(text: str) -> int:
    return quantity(text, PICOSECONDS, "10ms")


def size(text: str) -> int:
    return quantity(text, BYTES, "100KB")


def rate(text: str) -> int:
    return quantity(text, BITS_PER_SECOND, "10Gbps")


def with_prefix(value: float, unit: str) -> str:
    """Return the value to three digits with an SI prefix, such as "1.44 kb/s"."""
    steps = ("T", "G", "M", "k", "", "m", "µ", "n")
    for index, prefix in enumerate(steps):
        scale = 1000.0 ** (4 - index)
        if value >= 0.9995 * scale and not (unit == "s" and scale > 1):
            return f"{float(f'{value / scale:.3g}'):g} {prefix}{unit}"
    return f"{value:.3g} {unit}"

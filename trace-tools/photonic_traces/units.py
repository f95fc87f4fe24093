"""Quantities with units, read exactly into picoseconds, bits per second and bytes."""

import re
from dataclasses import dataclass
from fractions import Fraction

_QUANTITY = re.compile(
    r"([-+]?(?:\d[\d_]{0,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d{1,3})?)\s*(.*)"
)
_DECIMAL = {"": 1, "k": 10**3, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_BINARY = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


@dataclass(frozen=True)
class Dimension:
    """A kind of quantity, held as a whole number of its smallest unit."""

    name: str
    example: str
    units: dict[str, int]
    written: tuple[str, ...]
    """The units that `format` chooses from, smallest first."""

    def parse(self, value: object) -> int:
        """Reads a quantity such as "20 µs". Raises ValueError with the cause."""
        text = str(value).strip()
        match = _QUANTITY.fullmatch(text) if isinstance(value, str | int | float) else None
        if not match or match[2].startswith((",", ".")):
            raise ValueError(f'"{text}" is not a {self.name}, such as "{self.example}"')
        number = Fraction(match[1].replace("_", ""))
        unit = match[2]
        if number < 0:
            raise ValueError(f"a {self.name} cannot be negative, but this is {text}")
        if unit not in self.units:
            if number == 0 and not unit:
                return 0
            cause = f'has the unknown unit "{unit}"' if unit else "has no unit"
            raise ValueError(f'"{text}" {cause}; write a {self.name} in {", ".join(self.written)}')
        exact = number * self.units[unit]
        # A bare 1.5 is a forgotten unit, whereas 0.1KiB is near enough to 102 bytes.
        if exact.denominator != 1 and (exact < 1 or self.units[unit] == 1):
            raise ValueError(f'"{text}" is not a whole number of {self.written[0]}')
        return round(exact)

    def format(self, count: int) -> str:
        """The shortest text that `parse` reads back as exactly this count."""
        texts = []
        for unit in reversed(self.written):
            thousandths, rest = divmod(count * 1000, self.units[unit])
            if not rest and thousandths >= 1000:
                number = f"{thousandths // 1000}.{thousandths % 1000:03}".rstrip("0").rstrip(".")
                texts.append((len(number), number + unit))
        zero = next(f"0{unit}" for unit in ("s", "bps", "B") if unit in self.written)
        return min(texts, key=lambda text: text[0])[1] if texts else zero


PICOSECONDS_PER_SECOND = 10**12

TIME = Dimension(
    "time",
    "20us",
    {"ps": 1, "ns": 10**3, "ms": 10**9, "s": 10**12}
    | dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), 10**6)
    | {"min": 60 * 10**12, "h": 3600 * 10**12, "d": 86400 * 10**12},
    ("ps", "ns", "us", "ms", "s"),
)
RATE = Dimension(
    "rate",
    "10Gbps",
    {
        prefix + unit: scale * bits
        for prefix, scale in (_DECIMAL | _BINARY).items()
        for unit, bits in {"bps": 1, "b/s": 1, "bit/s": 1, "Bps": 8, "B/s": 8}.items()
    },
    ("bps", "Kbps", "Mbps", "Gbps", "Tbps"),
)
SIZE = Dimension(
    "size",
    "4KiB",
    {"": 1, "bytes": 1} | {prefix + "B": scale for prefix, scale in (_DECIMAL | _BINARY).items()},
    ("B", "KB", "KiB", "MB", "MiB", "GB", "GiB", "TB", "TiB"),
)


def seconds(text: str) -> float:
    """The seconds in a time such as "20us"."""
    return TIME.parse(text) / PICOSECONDS_PER_SECOND


def with_prefix(value: float, unit: str) -> str:
    """Return the value to three digits with an SI prefix, such as "1.44 kb/s"."""
    steps = ("T", "G", "M", "k", "", "m", "µ", "n")
    for index, prefix in enumerate(steps):
        scale = 1000.0 ** (4 - index)
        if value >= 0.9995 * scale and not (unit == "s" and scale > 1):
            return f"{float(f'{value / scale:.3g}'):g} {prefix}{unit}"
    return f"{value:.3g} {unit}"

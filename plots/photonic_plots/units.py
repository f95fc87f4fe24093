"""Names and units of the results' columns, and numbers written for people."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from photonic_plots.errors import ResultsError
from photonic_traces.units import PICOSECONDS_PER_SECOND, RATE, SIZE, TIME, Dimension

_PREFIXES = dict(zip(range(-5, 6), [*"fpnµm", "", *"kMGTP"], strict=True))
_UNIT_OF_SUFFIX = {
    "_per_bit_j": "J/bit",
    "_bps": "b/s",
    "_bytes": "B",
    "_s": "s",
    "_w": "W",
    "_j": "J",
    "_db": "dB",
    "_dbm": "dBm",
}
_SCALED_UNITS = {"s", "B", "b/s", "W", "J", "J/bit"}
_STATISTICS = {
    "mean": "Mean",
    "p50": "Median",
    "p99": "p99",
    "p999": "p99.9",
    "max": "Highest",
}
_SECTIONS = ("network", "steering", "transport", "scheduler", "workload", "power", "record")
_WORDS = {
    **{
        word.lower(): word
        for word in ("OCS", "RTO", "RTT", "TCP", "CPU", "ToR", "ToRs", "AWGR", "PFC", "ECN")
    },
    "utilization": "utilisation",
    "usd": "(USD)",
}
_FEMTO = {prefix: 1000 ** (power + 5) for power, prefix in _PREFIXES.items()} | {"u": 10**9}
_DIMENSIONS = [
    (TIME, "s", PICOSECONDS_PER_SECOND),
    (RATE, "b/s", 1),
    (SIZE, "B", 1),
    *((Dimension("", "", {p + u: n for p, n in _FEMTO.items()}, (u,)), u, 10**15) for u in "WJ"),
]


class Quantity(NamedTuple):
    """What a column holds: a name for people, and an SI unit, "%" for shares, or ""."""

    name: str
    unit: str = ""


def describe(column: str, units: Mapping[str, str] | None = None) -> Quantity:
    """The name and unit of a summary key, column or scenario key.

    The unit is the one that `units` declares, as a table's `attrs["units"]` does, or else it goes
    by the spelling.
    """
    suffix = next((suffix for suffix in _UNIT_OF_SUFFIX if column.endswith(suffix)), "")
    unit = _UNIT_OF_SUFFIX.get(suffix, "")
    stem = column.removesuffix("_j" if unit == "J/bit" else suffix)
    if suffix == "_bytes" or column.split("_")[0] == "bytes":
        stem, unit = column, "B"
    if column.startswith("utilization") or column.endswith(("_share", "utilization")):
        unit = "%"
    if declared := (units or {}).get(column) or (units or {}).get(column.partition(".")[0]):
        unit = "%" if declared == "share" else unit if unit == "J/bit" else declared
    section, _, key = stem.partition(".")
    if key and section in _SECTIONS:
        stem = section if key == "kind" else key
    if " " in column:
        return Quantity(column, unit)
    quantity, _, statistic = stem.rpartition("_")
    is_statistic = quantity and statistic in _STATISTICS
    words = (quantity if is_statistic else stem).replace("_", " ").replace(".", ": ")
    name = re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), words)
    adjective = "Longest" if (statistic, unit) == ("max", "s") else _STATISTICS.get(statistic)
    first = f"{adjective} {name[:1]}" if is_statistic else name[:1].upper()
    return Quantity(first + name[1:], unit)


def scale(magnitude: float, unit: str) -> tuple[float, str]:
    """What to divide values of this size by, and the unit that they then have."""
    if unit == "%":
        return 0.01, unit
    if unit not in _SCALED_UNITS or not 0 < abs(magnitude) < math.inf:
        return 1.0, unit
    power = math.floor(math.log10(abs(magnitude) * (1 + 1e-9)) / 3)
    lowest = 0 if unit in ("B", "b/s") else -4 if unit == "s" else -5
    power = min(max(power, lowest), 0 if unit == "s" else 5)
    return 1000.0**power, _PREFIXES[power] + unit


def format_number(value: float, digits: int = 4) -> str:
    """A number with so many significant digits, but with all of those before the point."""
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def format_quantity(value: float | None, unit: str = "", interval: float = math.nan) -> str:
    """A text such as "12.5 ms" or "12.50 ± 0.31 ms"; a dash for no value."""
    if value is None or math.isnan(value):
        return "–"
    factor, symbol = scale(value, unit)
    value, interval = value / factor, interval / factor
    if math.isnan(interval):
        text = format_number(value)
    elif interval <= abs(value) * 1e-12:
        text = f"{format_number(value)} ± 0"
    else:
        # Two digits of the interval, and no digit of the mean beyond them.
        places = max(1 - math.floor(math.log10(interval)), 0)
        fits = places <= 6
        text = f"{value:,.{places}f} ± {interval:,.{places}f}"
        text = text if fits else f"{format_number(value)} ± {format_number(interval, 2)}"
    return f"{text}{symbol}" if symbol in ("", "%") else f"{text} {symbol}"


def parse_quantity(value: object) -> tuple[float, str] | None:
    """The size and SI unit of a setting such as 4, "20us" or "10 Gb/s", if it has them."""
    with suppress(ValueError):
        return (size, "") if math.isfinite(size := float(str(value))) else None
    # As a setting, "3d" is three dimensions more often than three days.
    for dimension, unit, per_unit in [] if str(value).endswith("d") else _DIMENSIONS:
        with suppress(ValueError):
            return dimension.parse(str(value)) / per_unit, unit
    return None


def choose(what: str, value: str, choices: list[str]) -> str:
    """The value, if it is among the choices; otherwise a ResultsError lists them."""
    if value not in choices:
        raise ResultsError(f"{what}: {value!r} is not one of {', '.join(choices)}")
    return value

"""Names and units of the results' columns, and numbers written for people."""

import math
import re
from typing import NamedTuple

from photonic_plots.errors import ResultsError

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
_NAMES = {
    "message_time_mean_s": "Mean message time",
    "message_time_p50_s": "Median message time",
    "message_time_p99_s": "p99 message time",
    "message_time_max_s": "Longest message time",
    "core_bytes": "Traffic through the core",
    "timeouts": "TCP timeouts",
}
_WORDS = {
    **{word.lower(): word for word in ("OCS", "RTO", "RTT", "TCP", "CPU", "ToR", "ToRs", "AWGR")},
    "utilization": "utilisation",
}
_QUANTITY = re.compile(r"\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*([a-zA-Zµμ]i?)??(s|B|bps|b/s|W|J)?\s*")
_FACTORS = {
    **{prefix: 1000.0**power for power, prefix in _PREFIXES.items()},
    **{"u": 1e-6, "μ": 1e-6, "K": 1e3, "Ki": 2.0**10, "Mi": 2.0**20, "Gi": 2.0**30, "Ti": 2.0**40},
}


class Quantity(NamedTuple):
    """What a column holds: a name for people, and an SI unit, "%" for shares, or ""."""

    name: str
    unit: str = ""


def describe(column: str) -> Quantity:
    """The name and unit of a summary key or scenario key, by its spelling."""
    suffix = next((suffix for suffix in _UNIT_OF_SUFFIX if column.endswith(suffix)), "")
    unit = _UNIT_OF_SUFFIX.get(suffix, "")
    stem = column.removesuffix("_j" if unit == "J/bit" else suffix)
    if suffix == "_bytes" or column.split("_")[0] == "bytes":
        stem, unit = column, "B"
    if column.startswith("utilization") or column.endswith(("_share", "utilization")):
        unit = "%"
    section, _, key = stem.partition(".")
    if key and section in ("network", "steering", "transport", "workload", "power", "record"):
        stem = section if key == "kind" else key
    if " " in column:
        return Quantity(column, unit)
    words = stem.replace("_", " ").replace(".", ": ")
    name = re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), words)
    return Quantity(_NAMES.get(column, name[:1].upper() + name[1:]), unit)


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
    match = _QUANTITY.fullmatch(str(value))
    if not match or (match[2] and not match[3]):
        return None
    try:
        return float(match[1]) * _FACTORS[match[2] or ""], (match[3] or "").replace("bps", "b/s")
    except (ValueError, KeyError):
        return None


def choose(what: str, value: str, choices: list[str]) -> str:
    """The value, if it is among the choices; otherwise a ResultsError lists them."""
    if value not in choices:
        raise ResultsError(f"{what}: {value!r} is not one of {', '.join(choices)}")
    return value

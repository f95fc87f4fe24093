"""The figure of a search for the value at which a setting stops paying."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from photonic_plots import _reading
from photonic_plots._baseline import paired, ratios
from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.results import Sweep
from photonic_plots.style import PALETTE, add_legend, axes, label_axis, styled
from photonic_plots.units import Quantity, describe, format_quantity, parse_quantity

FILE = "break-even.json"
BASELINE_RUNS = {"label": "baseline"}


def finding(sweep: Sweep) -> dict[str, Any]:
    """What the search in a sweep's folder found: key, metric, unit, value, low, high, outcome."""
    path = sweep.folder / FILE
    if not path.exists():
        raise NothingToPlotError(f"{sweep.folder}: holds no search for a break-even value")
    found = _reading.read_versioned(path)
    if missing := {"key", "metric", "unit", "value", "low", "high", "outcome"} - found.keys():
        raise ResultsError(f"{path}: the key {min(missing)} is missing")
    return found


@styled
def break_even(sweep: Sweep, *, ax: Axes | None = None) -> Figure:
    """Each value that `ns3_photonic.break_even` tried, against the baseline, and what it found."""
    found = finding(sweep)
    key, metric, unit = found["key"], found["metric"], found["unit"]
    rows = ratios(paired(sweep.results, [key], BASELINE_RUNS, metric), [key], metric)
    rows["place"] = [(parse_quantity(value) or [np.nan])[0] for value in rows[key]]
    rows = rows.sort_values("place")
    figure, ax = axes(ax)
    ax.axhline(1, color="black", linewidth=0.8, label="baseline")
    whiskers: dict[str, Any] = {"capsize": 2, "elinewidth": 0.8, "marker": "o", "markersize": 3}
    ax.errorbar(rows["place"], rows[metric], rows[f"{metric}_ci95"], color=PALETTE[0], **whiskers)
    ax.set(xscale="log", xlim=(rows["place"].min() / 1.5, rows["place"].max() * 1.5))
    if found["value"] is not None:
        label = f"break-even, {format_quantity(found['value'], unit)}"
        ax.axvline(found["value"], color=PALETTE[1], label=label)
    if found["value"] is not None and len(sweep.seeds) > 1:
        low, high = found["low"] or ax.get_xlim()[0], found["high"] or ax.get_xlim()[1]
        ax.axvspan(low, high, color=PALETTE[1], alpha=0.18, linewidth=0, label="95% interval")
    if rows[metric].max() > 10 * rows[metric].min() > 0:
        ax.set_yscale("log")
    label_axis(ax.xaxis, Quantity(describe(key).name, unit))
    label_axis(ax.yaxis, Quantity(f"{describe(metric).name}, relative"))
    add_legend(ax)
    return figure

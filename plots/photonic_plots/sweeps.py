"""Figures and tables of means over seeds, with 95% intervals.

Each takes a Sweep, or a frame with a row per run. `where` keeps the runs with given settings.
`baseline` names the settings of runs that the others are shown relative to, seed by seed.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from photonic_plots._baseline import matching, paired, ratios
from photonic_plots._baseline import setting_text as setting_text
from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.intervals import as_list, means, require_column
from photonic_plots.results import Sweep
from photonic_plots.style import (
    COLORMAP,
    MARKERS,
    PALETTE,
    add_colorbar,
    add_legend,
    axes,
    ink_on,
    label_axis,
    line_style,
    literal,
    styled,
)
from photonic_plots.units import Quantity, describe, format_number, format_quantity, parse_quantity

Data = Sweep | pd.DataFrame
Keys = str | Sequence[str] | None
Where = Mapping[str, Any] | None

_TIME = "completion_time_s"
_PARTIAL = "some runs have no value"
_MOST_ANNOTATED = 8


def independent_keys(table: pd.DataFrame, keys: Sequence[str], given: Sequence[str]) -> list[str]:
    """Those of the keys that tell runs apart which the given keys, and earlier ones, do not."""

    def points(columns: list[str]) -> int:
        return len(table[columns].drop_duplicates()) if columns else 1

    chosen = list(given)
    for key in keys:
        if key not in chosen and points([*chosen, key]) > points(chosen):
            chosen.append(key)
    return chosen[len(given) :]


def _select(
    data: Data, shown: list[str], by: Keys, where: Where, baseline: Where = None, metric: str = ""
) -> tuple[pd.DataFrame, list[str]]:
    """The runs to show, and the keys that split them into series."""
    table = data.results if isinstance(data, Sweep) else data
    series = as_list(by or [])
    for key in (*shown, *series):
        require_column(table, key)
    if baseline:
        keys = data.varied if isinstance(data, Sweep) else [*shown, *series, *(where or {})]
        table = paired(table, keys, baseline, metric)
    table = matching(table, where or {})
    hidden = independent_keys(table, data.varied if isinstance(data, Sweep) else [], shown + series)
    if hidden and by is not None:
        raise ResultsError(
            f"{hidden[0]}: the sweep varies it, and a mean over its values would mix unlike runs; "
            "show it, or choose one value with `where`"
        )
    # One alternative to a baseline still needs its name.
    named = [key for key in baseline or {} if key not in (*shown, *series, *hidden)]
    return table, series + named + hidden


def _quantity(table: pd.DataFrame, metric: str, baseline: Where) -> Quantity:
    quantity = describe(metric, table.attrs.get("units"))
    if not baseline:
        return quantity
    return Quantity(f"{quantity.name} relative to {_baseline_name(baseline)}")


def _baseline_name(baseline: Mapping[str, Any]) -> str:
    return ", ".join(map(setting_text, baseline.values()))


def _averaged(table: pd.DataFrame, keys: list[str], metric: str, baseline: Where) -> pd.DataFrame:
    """The keys as texts, and the columns mean, ci and partial."""
    require_column(table, metric)
    rows = ratios(table, keys, metric) if baseline else means(table, keys, [metric])
    if rows[metric].isna().all():
        raise NothingToPlotError(f"{metric}: no run has a value")
    columns = {"mean": rows[metric], "ci": rows[f"{metric}_ci95"]}
    columns["partial"] = rows[f"{metric}_n"] < rows["runs"]
    rows = rows[keys].astype(object).map(setting_text).assign(**columns)
    for key in keys:
        rows[key] = _without_folder(rows[key])
    return rows


def _without_folder(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Paths by their last parts, if those tell them apart."""
    short = texts.str.replace(r"^/.*/", "", regex=True)
    return short if short.nunique() == texts.nunique() else texts


def _series(rows: pd.DataFrame, by: list[str]) -> list[tuple[str, pd.DataFrame]]:
    groups = rows.groupby(by, sort=False) if by else [((), rows)]
    return [(literal(", ".join(map(str, key))), group) for key, group in groups]


def numeric_settings(values: Sequence[object]) -> tuple[list[float], str] | None:
    """The sizes and the unit of settings such as "20us", if all are quantities of one kind."""
    parsed = [quantity for quantity in map(parse_quantity, values) if quantity]
    units = {unit for size, unit in parsed if size != 0 or unit}
    if len(parsed) < len(values) or len(units) > 1:
        return None
    return [size for size, _ in parsed], units.pop() if units else ""


def _label_categories(ax: Axes, key: str, settings: list[str]) -> None:
    width = 56 // len(settings)
    slanted = any(len(word) > width for text in settings for word in text.split())
    turn: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    labels = [literal(text, 28 if slanted else max(width, 2)) for text in settings]
    step = -(-len(settings) // 24)
    ax.set_xticks(range(0, len(settings), step), labels[::step], **(turn if slanted else {}))
    ax.set_xlabel(literal(describe(key).name))
    ax.grid(False, axis="x")


def _label_numbers(ax: Axes, key: str, sizes: list[float], unit: str) -> None:
    ordered = np.unique(sizes)
    if len(ordered) > 2 and ordered[0] > 0:
        gaps, ratios = np.diff(ordered), np.diff(np.log(ordered))
        if ordered[-1] >= 8 * ordered[0] and ratios.max() / ratios.min() < gaps.max() / gaps.min():
            ax.set_xscale("log")
    label_axis(ax.xaxis, Quantity(describe(key).name, unit or describe(key).unit))
    places = np.log(ordered) if ax.get_xscale() == "log" else ordered
    longest = max(len(format_quantity(size, unit)) for size in ordered)
    if len(ordered) < 2 or np.diff(places).min() > np.ptp(places) * max(longest / 54, 1 / 9):
        ax.xaxis.set_major_locator(FixedLocator(list(ordered)))
        ax.xaxis.set_minor_locator(NullLocator())
    elif ax.get_xscale() == "linear" and not unit and np.all(ordered % 1 == 0):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _wide_ranging(values: "pd.Series[float]") -> bool:
    return bool(values.min() > 0 and values.max() > 50 * values.min())


def _finish(
    ax: Axes, rows: pd.DataFrame, y: Quantity, by: list[str], log: bool, note: Any, relative: bool
) -> None:
    if log:
        ax.set_yscale("log")
    elif rows["mean"].min() >= 0 and not relative:
        ax.set_ylim(0, ax.dataLim.y1 * 1.06 or 1)
    if relative:
        ax.axhline(1, color="black", linewidth=0.8)
        ax.use_sticky_edges = False
        ax.autoscale_view(scalex=False)
    label_axis(ax.yaxis, y)
    handles = ax.get_legend_handles_labels()[0] + ([note] if rows["partial"].any() else [])
    title = "" if by == ["label"] else ", ".join(describe(key).name for key in by)
    add_legend(ax, literal(title, 70) or None, handles)


@styled
def sweep_lines(
    data: Data,
    x: str,
    y: str = _TIME,
    *,
    by: Keys = None,
    where: Where = None,
    baseline: Where = None,
    log: bool | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The mean of y against x, with a line for each value of `by`: by default, the other keys.

    `log` makes the y axis logarithmic; by default it is where the means span more than 50 times.
    """
    table, by = _select(data, [x], by, where, baseline, y)
    rows = _averaged(table, [x, *by], y, baseline)
    settings = list(rows[x].unique())
    numbers = numeric_settings(settings)
    places = dict(zip(settings, numbers[0] if numbers else range(len(settings)), strict=True))
    figure, ax = axes(ax)
    for index, (label, line) in enumerate(_series(rows.assign(place=rows[x].map(places)), by)):
        line = line.sort_values("place")
        style = line_style(index)
        style["marker"] = MARKERS[index % len(MARKERS)]
        ax.errorbar(
            line["place"], line["mean"], line["ci"], capsize=2, elinewidth=0.8, label=label, **style
        )
        partial = line[line["partial"]]
        style.update(linestyle="", markerfacecolor="white", zorder=3)
        ax.plot(partial["place"], partial["mean"], **style)
    # A setting at which no run has a value still gets its place on the axis.
    ax.update_datalim([(place, rows["mean"].max()) for place in places.values()])
    ax.autoscale_view()
    if numbers:
        _label_numbers(ax, x, *numbers)
    else:
        _label_categories(ax, x, settings)
    note = Line2D([], [], linestyle="", marker="o", color="black", mfc="white", label=_PARTIAL)
    log = _wide_ranging(rows["mean"]) if log is None else log
    _finish(ax, rows, _quantity(table, y, baseline), by, log, note, bool(baseline))
    return figure


@styled
def sweep_bars(
    data: Data,
    x: str,
    y: str = _TIME,
    *,
    by: Keys = None,
    where: Where = None,
    baseline: Where = None,
    log: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The mean of y for each x, with a bar for each value of `by`: by default, the other keys."""
    table, by = _select(data, [x], by, where, baseline, y)
    rows = _averaged(table, [x, *by], y, baseline)
    settings = list(rows[x].unique())
    series = _series(rows, by)
    width = (0.8 if by else 0.6) / len(series)
    bottom = 1 if baseline else 0
    figure, ax = axes(ax)
    for index, (label, bars) in enumerate(series):
        places = bars[x].map(settings.index) + (index - (len(series) - 1) / 2) * width
        color = PALETTE[index % len(PALETTE)]
        whisker = {"elinewidth": 0.8, "capsize": 2}
        height, shape = bars["mean"] - bottom, (width * 0.92, bottom)
        ax.bar(places, height, *shape, yerr=bars["ci"], color=color, error_kw=whisker, label=label)
        partial = bars["partial"]
        ax.bar(places[partial], height[partial], *shape, fill=False, hatch="///", lw=0)
        for place in places[height.isna()]:
            where_missing = {"transform": ax.get_xaxis_transform(), "rotation": 90, "size": 7}
            ax.text(place, 0.02, "no value", where_missing, ha="center", color=color)
    ax.set_xlim(-0.6, len(settings) - 0.4)
    _label_categories(ax, x, settings)
    note = Patch(fill=False, hatch="///", label=_PARTIAL)
    _finish(ax, rows, _quantity(table, y, baseline), by, log, note, bool(baseline))
    return figure


def _in_order(settings: "pd.Series[str]") -> list[str]:
    texts = list(settings.unique())
    numbers = numeric_settings(texts)
    return [text for _, text in sorted(zip(numbers[0], texts, strict=True))] if numbers else texts


@styled
def sweep_heatmap(
    data: Data,
    x: str,
    y: str,
    value: str = _TIME,
    *,
    where: Where = None,
    baseline: Where = None,
    ax: Axes | None = None,
) -> Figure:
    """The mean of `value` for each x and y. Up to 8 by 8 cells show their mean and interval."""
    table, _ = _select(data, [x, y], [], where, baseline, value)
    rows = _averaged(table, [x, y], value, baseline)
    columns, lines = _in_order(rows[x]), _in_order(rows[y])
    grid = rows.pivot(index=y, columns=x, values="mean").loc[lines, columns]
    quantity = _quantity(table, value, baseline)
    figure, ax = axes(ax, (5.4, 3.4))
    image = ax.imshow(
        grid,
        cmap=colormaps[COLORMAP].with_extremes(bad="#eeeeee"),
        norm=LogNorm() if _wide_ranging(rows["mean"]) else Normalize(),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    add_colorbar(ax, image, quantity)
    annotated = max(grid.shape) <= _MOST_ANNOTATED
    for row in rows.to_dict("records"):
        text = "*" * row["partial"]
        if annotated:
            text = format_quantity(row["mean"], quantity.unit) + text
            if row["ci"] >= 0 and row["mean"]:
                text += f"\n± {format_number(round(100 * row['ci'] / abs(row['mean']), 2), 2)}%"
        ax.text(
            columns.index(row[x]),
            lines.index(row[y]),
            text,
            ha="center",
            va="center",
            size=7.5 if max(grid.shape) <= 5 else 6,
            color=ink_on(image, row["mean"]),
        )
    _label_categories(ax, x, columns)
    step = -(-len(lines) // 16)
    ax.set_yticks(range(0, len(lines), step), [literal(text, 20) for text in lines[::step]])
    ax.set_ylabel(literal(describe(y).name))
    ax.grid(False)
    if rows["partial"].any():
        ax.set_title(f"* {_PARTIAL}", loc="left", size=8)
    return figure


def relative_means(
    data: Data, baseline: Mapping[str, Any], metric: str = _TIME, *, by: Keys = None
) -> pd.DataFrame:
    """The metric's mean over the baseline's, with the columns of `means`. `M_n` counts pairs."""
    table, by = _select(data, [], by, None, baseline, metric)
    return ratios(table, by, metric)


def means_table(
    data: Data,
    metrics: str | Sequence[str] = _TIME,
    *,
    by: Keys = None,
    where: Where = None,
    baseline: Where = None,
) -> pd.DataFrame:
    """A table for people: a row for each value of `by`, with cells such as "12.50 ± 0.31 ms"."""
    metrics = as_list(metrics)
    table, keys = _select(data, [], by, where, baseline, metrics[0] if metrics else "seed")
    rows = means(table, keys, metrics)
    text = rows[keys].astype(object).map(setting_text).assign(Runs=rows["runs"])
    for metric in metrics:
        if baseline:
            rows = ratios(_select(data, [], by, where, baseline, metric)[0], keys, metric)
        name, unit = _quantity(table, metric, baseline)
        cells = rows[[metric, f"{metric}_ci95", f"{metric}_n", "runs"]].itertuples(index=False)
        text[name] = [
            format_quantity(mean, unit, ci) + (f" ({n} of {runs})" if 0 < n < runs else "")
            for mean, ci, n, runs in cells
        ]
    return text

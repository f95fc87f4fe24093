"""Figures 4 to 9 of Duro et al. 2021, each with a panel for every reading and network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ns3_photonic.studies import _awgr_cases as cases
from photonic_plots import Run, means
from photonic_plots.style import PALETTE, line_style, styled

_MOST_STORES = 4
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Part:
    """The results of one reading on one network."""

    reading: str
    network: str
    sizes: tuple[str, ...]
    runs: pd.DataFrame
    """A row for each case and seed."""
    first_seed: dict[str, Run]
    """By case, the runs that have tables of links and buffers."""

    @property
    def layouts(self) -> list[str]:
        """The names of the network's buffer layouts, from the fewest buffers to the most."""
        return list(cases.LAYOUTS[self.network])

    @property
    def buffered(self) -> list[str]:
        """The cases with buffers, by layout and then by size."""
        return [cases.label(size, layout) for layout in self.layouts for size in self.sizes]

    def mean(self, metric: str, labels: list[str]) -> pd.DataFrame:
        """The columns `metric` and `metric_ci95` for these cases, in their order."""
        return means(self.runs, ["label"], [metric]).set_index("label").reindex(labels)


@styled
def panels(parts: Sequence[Part], draw: Callable[[Axes, Part], None], y_label: str) -> Figure:
    """Networks side by side and readings one above the other, under one legend."""
    # A fixed layout, since a constrained one is worked out again for every format saved.
    figure = Figure(figsize=(8, 5.8))
    margins = {"left": 0.08, "right": 0.99, "top": 0.87, "bottom": 0.12, "hspace": 0.55}
    grid = figure.subplots(len(cases.READINGS), len(cases.NETWORKS), gridspec_kw=margins)
    entries: dict[str, Artist] = {}
    for ax, part in zip(grid.flat, parts, strict=True):
        draw(ax, part)
        ax.set_title(f"{part.network.capitalize()}, {part.reading} reading", y=1)
        ax.locator_params(axis="y", nbins=4)
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    for ax in grid[:, 0]:
        ax.set_ylabel(y_label)
    figure.legend(list(entries.values()), list(entries), loc="upper center", ncols=5)
    return figure


def _sorted_curve(ax: Axes, shares: "pd.Series[float]", name: str, color: int, dash: int) -> None:
    places = np.linspace(0, 100, _CURVE_POINTS)
    style: dict[str, Any] = line_style(dash) | {"color": PALETTE[color]}
    if len(shares):
        ax.plot(places, 100 * np.percentile(shares, places), label=name, **style)
    ax.set(xlim=(0, 100), ylim=(0, 100), xticks=[0, 50, 100])


def _column(part: Part, case: str, table: str, column: str) -> "pd.Series[float]":
    """Empty if the case's run failed."""
    if case not in part.first_seed:
        return pd.Series(dtype=float)
    rows = part.first_seed[case].table(table)
    return (rows[rows["between_switches"] == 1] if table == "channels" else rows)[column]


def _layout_names(index: int) -> str:
    return " / ".join(list(layouts)[index] for layouts in cases.LAYOUTS.values())


def _group_bars(ax: Axes, part: Part) -> list[float]:
    """Label a bar for each buffered case, in a group for each layout, and return their places."""
    count = len(part.sizes)
    places = [group * (count + 0.7) + size for group in range(3) for size in range(count)]
    short = [size.removesuffix("iB").replace(cases.UNLIMITED, "∞") for size in part.sizes]
    below = {"transform": ax.get_xaxis_transform(), "ha": "center", "va": "top"}
    for place, name in zip(places, short * 3, strict=True):
        ax.text(place, -0.02, name, below, rotation=90, size=7)
    for group, layout in enumerate(part.layouts):
        ax.text(places[group * count] + (count - 1) / 2, -0.22, layout, below, size=8)
    ax.set_xticks([])
    return places


def _stack(ax: Axes, part: Part, layers: pd.DataFrame) -> None:
    places = _group_bars(ax, part)
    bottoms = layers.cumsum(axis="columns") - layers
    for color, name in zip(PALETTE, layers.columns, strict=False):
        ax.bar(places, layers[name], bottom=bottoms[name], color=color, label=name)


def links_without_buffers(ax: Axes, part: Part) -> None:
    """Figure 4."""
    for color, case in enumerate([cases.CIRCUITS, cases.PACKETS]):
        for dash, measure in enumerate(["reserved", "data"]):
            shares = _column(part, case, "channels", f"{measure}_utilization")
            _sorted_curve(ax, shares, f"{case}, {measure}", color, dash)
    ax.set_xlabel("Links, from least to most used (%)")


def links_with_buffers(ax: Axes, part: Part) -> None:
    """Figure 5."""
    baseline = _column(part, cases.CIRCUITS, "channels", cases.RESERVED)
    _sorted_curve(ax, baseline, cases.CIRCUITS, -1, 0)
    for color, size in enumerate(cases.QUICK_SIZES):
        for dash, layout in enumerate(part.layouts):
            shares = _column(part, cases.label(size, layout), "channels", cases.RESERVED)
            _sorted_curve(ax, shares, f"{size}, {_layout_names(dash)}", color, dash)
    ax.set_xlabel("Links, from least to most used (%)")


def buffers(ax: Axes, part: Part) -> None:
    """Figure 6."""
    for color, size in enumerate(size for size in part.sizes if size != cases.UNLIMITED):
        for dash, layout in enumerate(part.layouts):
            shares = _column(part, cases.label(size, layout), "buffers", "utilization")
            _sorted_curve(ax, shares, f"{size}, {_layout_names(dash)}", color, dash)
    ax.set_xlabel("Buffers, from least to most used (%)")


def times_stored(ax: Axes, part: Part) -> None:
    """Figure 7."""
    names = ["never", "once", "twice", "3 times", f"{_MOST_STORES} or more"]
    shares = []
    for case in part.buffered:
        packets = _column(part, case, "stored", "packets").to_numpy()
        counts = [*np.pad(packets, (0, _MOST_STORES))[:_MOST_STORES], packets[_MOST_STORES:].sum()]
        shares.append(100 * np.array(counts) / max(packets.sum(), 1))
    _stack(ax, part, pd.DataFrame(shares, columns=names))


def latency(ax: Axes, part: Part) -> None:
    """Figure 8."""
    metrics = {
        "in the network": "packet_network_time_mean_s",
        "in buffers": "packet_buffer_time_mean_s",
    }
    layers = {name: 1e6 * part.mean(key, part.buffered)[key] for name, key in metrics.items()}
    _stack(ax, part, pd.DataFrame(layers))


def speed_up(ax: Axes, part: Part) -> None:
    """Figure 9."""
    labels = [cases.PACKETS, *part.buffered]
    places = [-1.7, *_group_bars(ax, part)]
    gains = 100 * part.mean(cases.GAIN, labels)
    heights, errors = gains[cases.GAIN], gains[f"{cases.GAIN}_ci95"]
    for name, chosen, color in [("packets alone", slice(1), 1), ("buffers", slice(1, None), 0)]:
        ax.bar(
            places[chosen],
            heights.iloc[chosen],
            yerr=errors.iloc[chosen],
            color=PALETTE[color],
            error_kw={"elinewidth": 0.8},
            label=name,
        )
    printed = {
        places[labels.index(row.case)]: 100 * row.value
        for row in cases.PRINTED
        if (row.network, row.metric) == (part.network, cases.GAIN) and row.case in labels
    }
    marks: dict[str, Any] = {
        "linestyle": "",
        "marker": "D",
        "color": "black",
        "markerfacecolor": "white",
    }
    ax.plot(list(printed), list(printed.values()), label="printed, for 1,728 hosts", **marks)
    ax.axhline(0, color="black", linewidth=0.7)

"""What the reports of runs, comparisons and sweeps share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
import tomli_w
from matplotlib.figure import Figure

from photonic_plots.errors import NothingToPlotError
from photonic_plots.page import Code, Item, Plot

HEADLINES = [
    "completion_time_s",
    "throughput_bps",
    "message_time_p99_s",
    "slowdown_p99",
    "mean_switch_hops",
    "frames_dropped",
    "timeouts",
    "pause_frames",
    "reconfigurations",
    "contended_flow_share",
    "job_wait_mean_s",
    "machine_utilization",
    "static_power_w",
    "dynamic_power_w",
]


def plot(draw: Callable[[], Figure], caption: str, name: str) -> list[Plot]:
    """The figure, unless it has nothing to show."""
    try:
        return [Plot(draw(), caption, name)]
    except NothingToPlotError:
        return []


def table(make: Callable[[], pd.DataFrame], *before: str) -> list[Item]:
    """The table after its paragraphs, unless it has nothing to show."""
    try:
        made = make()
    except NothingToPlotError:
        return []
    return [] if made.empty else [*before, made]


def flatten(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values; a list of tables is numbered."""
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(v, dict) for v in value):
            value = value[0] if len(value) == 1 else dict(enumerate(value))
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def scenario_code(scenario: Mapping[str, Any]) -> list[Item]:
    def without_nulls(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_nulls(item) for key, item in value.items() if item is not None}
        return [without_nulls(item) for item in value] if isinstance(value, list) else value

    return [Code(tomli_w.dumps(without_nulls(scenario)))] if scenario else []

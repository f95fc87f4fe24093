"""The part of a report that steps through the circuits and the links' loads."""

import math
from itertools import pairwise

import numpy as np

from photonic_plots.network import link_loads, topology
from photonic_plots.page import Item, Plot, Steps
from photonic_plots.results import Run
from photonic_plots.units import format_quantity

_MOST_STEPS = 12
_MOST_DRAWN_LINKS = 30_000


def _spans(run: Run, end: float) -> list[tuple[float, float]]:
    """Times in which the circuits stand still; with loads, also cut at outages and failures."""
    most = int(np.clip(_MOST_DRAWN_LINKS // max(1, len(run.links)), 3, _MOST_STEPS))
    changes = [0, *run.circuits["time_s"], end]
    if not run.link_series.empty:
        failures = run.events["time_s"][run.events["event"].isin(["down", "up"])]
        finer = [*changes, *failures, *run.reconfigurations["start_s"].dropna()]
        changes = finer if len(set(finer)) <= most + 1 else changes
    spans = list(pairwise(sorted({time for time in changes if time <= end})))
    if len(spans) > most:
        return [spans[index] for index in np.linspace(0, len(spans) - 1, most).round().astype(int)]
    parts = np.ones(len(spans), int)
    while 0 < parts.sum() < most and not run.link_series.empty:
        parts[np.argmax(np.diff(spans)[:, 0] / parts)] += 1
    return [
        part
        for span, count in zip(spans, parts, strict=True)
        for part in pairwise(np.linspace(*span, count + 1))
    ]


def _caption(run: Run, start: float, end: float) -> str:
    middle, outages = (start + end) / 2, run.reconfigurations
    is_dark = (outages["start_s"] <= start) & (middle < outages["end_s"].fillna(math.inf))
    times = f"From {format_quantity(start, 's')} to {format_quantity(end, 's')}"
    return f"{times}, in an outage." if is_dark.any() else f"{times}."


def over_time(run: Run) -> list[Item]:
    """Nothing, unless there are at least two pictures to show."""
    whole = run.summary.get("end_time_s") or 0
    known = min(whole, run._circuits_known_until)
    spans = _spans(run, known)
    if len(spans) < 2 or run.nodes.empty:
        return []
    plots = {}
    has_loads = not run.link_series.empty
    for number, (start, end) in enumerate(spans, 1):
        figure = link_loads(run, start, end) if has_loads else topology(run, time=start)
        plots[f"{number}: {format_quantity(start, 's')}"] = Plot(figure, _caption(run, start, end))
    words = ["Choose a time, and step with the arrow keys."]
    if has_loads:
        words.append("A line has the colour of its busiest link; grey ones carried nothing.")
    else:
        words.append("With record.link_series = true, the links also show their loads.")
    if (settings := run.circuits["time_s"].nunique()) > len(spans):
        words.append(f"These are {len(spans)} of the {settings:,} settings of the circuits.")
    if known < whole:
        words.append("They end where steering.log_limit was reached.")
    return [" ".join(words), Steps(plots)]

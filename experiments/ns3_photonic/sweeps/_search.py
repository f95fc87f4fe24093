"""Searches for the value of a key at which a scenario does just as well as its baseline."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ns3_photonic import display, folders
from ns3_photonic.errors import InputError
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import Scenario, ScenarioLike, StrPath, as_scenario, flatten, values
from ns3_photonic.scenario._scenario import active_key
from ns3_photonic.scenario.schema import Key
from ns3_photonic.sweeps.runner import NO_EFFECT, PreparedSweep
from ns3_photonic.sweeps.spec import LABEL, SweepSpec
from photonic_plots import Sweep
from photonic_plots.units import format_quantity

if TYPE_CHECKING:
    from distributed import Client

_UNITS = {
    "time": ("s", 1e-12),
    "rate": ("b/s", 1),
    "bytes": ("B", 1),
    "int": ("", 1),
    "float": ("", 1),
}
"""For each kind of key, the unit of the answer and how much of it the key's smallest step is."""
_SHORTEST_PS = 1000
_PRECISION = 0.01

_Differences = dict[float, tuple[float, float]]
"""For each value tried, by how much the metric exceeds the baseline's: mean and half interval."""


@dataclass(frozen=True)
class BreakEven:
    """What a search found, in seconds, bytes or bits per second."""

    value: float | None
    """Where the means are equal; None if that is outside the range searched."""
    low: float | None
    """The ends of its 95% interval; None where that reaches beyond the range."""
    high: float | None
    outcome: str
    """The same in a sentence."""
    sweep: Sweep
    """The runs. Those of the baseline have the label "baseline"."""

    def __str__(self) -> str:
        return self.outcome


def break_even(
    scenario: ScenarioLike,
    baseline: Mapping[str, Any] | None = None,
    key: str = "steering.outage_time",
    *,
    low: Any = None,
    high: Any = None,
    metric: str = "completion_time_s",
    seeds: int | Iterable[int] = 5,
    fixed: Mapping[str, Any] | None = None,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = True,
) -> BreakEven:
    """Finds, to 1%, the longest outage with which steering still pays, or the like for another key.

    It bisects on a logarithmic scale, with the runs of each seed paired. Its interval holds the
    values at which the 95% interval of the difference includes zero.

    Args:
        baseline: the dotted keys that make the scenario its rival; by default, no steering.
        key: what to search. It has to be a time, rate, size or number.
        low, high: the range. For a time, by default 1 ns to ten times the baseline's duration.
        metric: a figure of the summary. A run without it counts as having the highest.

    The other arguments are those of `sweep`, and `out` becomes a sweep's folder.
    """
    from photonic_plots import _break_even

    scenario = as_scenario(scenario, fixed)
    rival = dict(flatten({"steering.policy": "none"} if baseline is None else baseline))
    searched = _searched_key(scenario, key, rival)
    ends = [_end(searched, name, value) for name, value in (("low", low), ("high", high))]
    seeds = seeds if isinstance(seeds, int) else list(seeds)
    # That the baseline ignores the settings of its rival is no news.
    with Simulator() as simulator:
        facts = Plan.of(scenario.with_values(rival), Inputs(progress)).check(simulator)
    warned = {text for text in facts["warnings"] if NO_EFFECT in text}
    unit, step = _UNITS[searched.kind]
    with (
        folders.chosen(out, f"{scenario.name}-break-even") as folder,
        display.progress("Searching", progress) as update,
    ):

        def swept(tried: Iterable[float]) -> Sweep:
            points = [_break_even.BASELINE_RUNS | rival]
            points += [{LABEL: "tried", key: values.for_file(searched, v)} for v in sorted(tried)]
            spec = SweepSpec(scenario, points=points, seeds=seeds)
            return PreparedSweep(spec, folder, jobs, False, given=warned).run(scheduler)

        sweep = swept([])
        if metric not in sweep.results or sweep.results[metric].isna().any():
            raise InputError("metric", f"not every run of the baseline has a {metric}")
        longest = 10 * sweep.results["end_time_s"].max() / step
        tried = {ends[0] or _SHORTEST_PS, ends[1] or _rounded(searched, longest)}
        if len(tried) < 2 or min(tried) != (ends[0] or _SHORTEST_PS):
            raise InputError("low", "has to be below high")
        steps = max(1, math.log2(math.log(max(tried) / min(tried)) / _PRECISION)) + 1
        for done in itertools.count():
            update(min(1, done / steps), f"{len(tried)} values")
            sweep = swept(tried)
            differences = _differences(sweep, sorted(tried), metric)
            brackets = _brackets(differences)
            wide = [pair for pair in brackets if pair and pair[1] > pair[0] * (1 + _PRECISION)]
            middles = {_rounded(searched, math.sqrt(a * b)) for a, b in wide}
            if middles <= tried:
                break
            tried |= middles
        found = _conclusion(differences, brackets, step)
        outcome = _sentence(key, metric, differences, found, step, unit)
        record = {"schema_version": 1, "key": key, "metric": metric, "unit": unit}
        folders.write_json(folder / _break_even.FILE, record | found | {"outcome": outcome})
    return BreakEven(**found, outcome=outcome, sweep=sweep)


def _searched_key(scenario: Scenario, key: str, rival: Mapping[str, Any]) -> Key:
    if scenario.with_values(rival) == scenario:
        raise InputError("baseline", "is the scenario itself; is the scenario steered?")
    searched = active_key(scenario, key)
    if not searched or not scenario.uses(key):
        raise InputError(key, "the chosen modes do not use this key")
    if searched.kind not in _UNITS:
        raise InputError(key, "is no time, rate, size or number, so it cannot be searched")
    return searched


def _end(key: Key, name: str, value: Any) -> Any:
    if value is None and key.kind != "time":
        raise InputError(name, "has to be given, since the key is no time")
    try:
        checked = None if value is None else values.check(key, value)
    except ValueError as error:
        raise InputError(name, str(error)) from None
    if checked is not None and (checked == values.AUTO or checked <= 0):
        raise InputError(name, "has to be above zero, since the search is logarithmic")
    return checked


def _rounded(key: Key, value: float) -> Any:
    short = float(f"{value:.3g}")
    return short if key.kind == "float" else round(short)


def _differences(sweep: Sweep, tried: list[float], metric: str) -> _Differences:
    from photonic_plots import mean_interval

    table = sweep.results
    if len(failed := table[table["status"] == "failed"]):
        raise InputError(f"run {failed['run'].iloc[0]}", failed["reason"].iloc[0])
    baseline, *others = table[metric].to_numpy(float).reshape(-1, len(sweep.seeds))
    differences = {}
    for value, figures in zip(tried, others, strict=True):
        mean, half = mean_interval(figures - baseline)
        is_whole = not any(map(math.isnan, figures))
        differences[value] = (mean, half if half > 0 else 0) if is_whole else (math.inf, 0)
    return differences


def _brackets(differences: _Differences) -> list[tuple[float, float] | None]:
    """The neighbours between which the low end, the value itself, and the high end lie."""
    tried = sorted(differences)
    side = 1 if differences[tried[0]][0] < 0 else -1
    if (
        side * differences[tried[-1]][0] < 0
        or differences[tried[0]][0] == differences[tried[-1]][0]
    ):
        return [None] * 3

    def crossings(has_crossed: Callable[[float, float], bool]) -> list[tuple[float, float]]:
        crossed = {v: has_crossed(side * mean, half) for v, (mean, half) in differences.items()}
        return [(a, b) for a, b in itertools.pairwise(tried) if crossed[b] and not crossed[a]]

    first, last = (side * differences[v][0] for v in (tried[0], tried[-1]))
    first_half, last_half = (differences[v][1] for v in (tried[0], tried[-1]))
    lows = crossings(lambda mean, half: mean + half >= 0) if first + first_half < 0 else []
    highs = crossings(lambda mean, half: mean - half >= 0) if last - last_half >= 0 else []
    means = crossings(lambda mean, _: mean >= 0)
    return [lows[0] if lows else None, means[0] if means else None, highs[-1] if highs else None]


def _conclusion(
    differences: _Differences, brackets: list[tuple[float, float] | None], step: float
) -> dict[str, Any]:
    low, middle, high = brackets
    if not middle:
        return dict.fromkeys(("value", "low", "high"))
    before, after = (differences[value][0] for value in middle)
    value = middle[0] + (middle[1] - middle[0]) * before / (before - after)
    return {"value": value * step, "low": low and low[0] * step, "high": high and high[1] * step}


def _sentence(
    key: str, metric: str, differences: _Differences, found: dict[str, Any], step: float, unit: str
) -> str:
    first, last = (format_quantity(end(differences) * step, unit) for end in (min, max))
    signs = [differences[value][0] < 0 for value in sorted(differences)]
    side = "below" if signs[0] else "not below"
    if found["value"] is None:
        return f"{metric} is {side} the baseline's with a {key} of both {first} and {last}."
    value = format_quantity(found["value"], unit)
    low = format_quantity(found["low"], unit) if found["low"] else f"under {first}"
    high = format_quantity(found["high"], unit) if found["high"] else f"over {last}"
    again = (
        " It crosses more than once."
        if sum(a != b for a, b in itertools.pairwise(signs)) > 1
        else ""
    )
    return (
        f"{metric} is {side} the baseline's up to a {key} of {value} "
        f"(95% interval: {low} to {high}).{again}"
    )

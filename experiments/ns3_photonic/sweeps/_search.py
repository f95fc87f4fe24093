"""Searches for the value of a key at which a scenario does just as well as its baseline."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ns3_photonic import display, folders
from ns3_photonic.errors import InputError, nearest
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import Scenario, ScenarioLike, StrPath, as_scenario, flatten, values
from ns3_photonic.scenario._scenario import active_key, located, reads
from ns3_photonic.scenario.schema import PARAMETERS, Key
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
    """The ends of its 95% interval; None where that reaches beyond the range, and with one seed."""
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
        key: what to search. It has to be a time, rate, size or number. If the baseline reads it
            and does not set it, it changes on both sides.
        low, high: the range. For a time, by default 1 ns to ten times the baseline's duration.
        metric: a figure of the summary. A run without it counts as having the highest.

    The other arguments are those of `sweep`, and `out` becomes a sweep's folder.
    """
    from photonic_plots import _break_even

    scenario = as_scenario(scenario, fixed)
    rival = dict(flatten({"steering.policy": "none"} if baseline is None else baseline))
    if (other := scenario.with_values(rival)) == scenario:
        raise InputError("baseline", "is the scenario itself; is the scenario steered?")
    facts, others_facts = (_facts(each, progress) for each in (scenario, other))
    searched = _searched_key(scenario, key, facts["idle_attributes"])
    is_shared = key not in rival and reads(other, key, others_facts["idle_attributes"])
    ends = [_end(searched, name, value) for name, value in (("low", low), ("high", high))]
    seeds = seeds if isinstance(seeds, int) else list(seeds)
    # That the baseline ignores the settings of its rival is no news.
    warned = {text for text in others_facts["warnings"] if NO_EFFECT in text}
    warned -= set(facts["warnings"])
    unit, step = _UNITS[searched.kind]
    with (
        folders.chosen(out, f"{scenario.name}-break-even") as folder,
        display.progress("Searching", progress) as update,
    ):

        def swept(tried: Iterable[float]) -> Sweep:
            settings = [{key: values.for_file(searched, value)} for value in sorted(tried)]
            shared = settings if is_shared and settings else [{}]
            points = [_break_even.BASELINE_RUNS | rival | setting for setting in shared]
            points += [{LABEL: "tried"} | setting for setting in settings]
            spec = SweepSpec(scenario, points=points, seeds=seeds)
            return PreparedSweep(spec, folder, jobs, False, given=warned).run(scheduler)

        sweep = swept([])
        if any(map(math.isnan, _figures(sweep, metric)[0])):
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
        has_interval = len(sweep.seeds) > 1
        found = _conclusion(differences, brackets, step)
        found |= {} if has_interval else {"low": None, "high": None}
        outcome = _sentence(key, metric, differences, found, has_interval, step, unit)
        record = {"schema_version": 1, "key": key, "metric": metric, "unit": unit}
        folders.write_json(folder / _break_even.FILE, record | found | {"outcome": outcome})
    return BreakEven(**found, outcome=outcome, sweep=sweep)


def _facts(scenario: Scenario, progress: bool) -> dict[str, Any]:
    try:
        with Simulator() as simulator:
            return Plan.of(scenario, Inputs(progress)).check(simulator)
    except InputError as error:
        raise located(error, scenario) from None


def _searched_key(scenario: Scenario, key: str, idle: list[str]) -> Key:
    searched = active_key(scenario, key)
    if not searched or not reads(scenario, key, idle):
        raise InputError(key, "the chosen modes do not use this key")
    if f".{PARAMETERS}." in key:
        return replace(searched, kind="int" if type(scenario.get(key)) is int else "float")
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


def _figures(sweep: Sweep, metric: str) -> Any:
    """The metric, with a row for each point and a column for each seed."""
    table = sweep.results
    if len(failed := table[table["status"] == "failed"]):
        raise InputError(f"run {failed['run'].iloc[0]}", failed["reason"].iloc[0])
    if metric not in (numbers := table.select_dtypes("number")):
        guess = nearest(metric, numbers.columns)
        hint = f"; did you mean {guess}?" if guess else ""
        raise InputError("metric", f"the summary has no number called {metric}{hint}")
    if len(cut := table[(table["status"] == "incomplete") & table[metric].notna()]):
        cause = f"did not complete, so its {metric} cannot be compared: {cut['reason'].iloc[0]}"
        raise InputError(f"run {cut['run'].iloc[0]}", cause)
    return table[metric].to_numpy(float).reshape(-1, len(sweep.seeds))


def _differences(sweep: Sweep, tried: list[float], metric: str) -> _Differences:
    from photonic_plots import mean_interval

    figures = _figures(sweep, metric)
    baselines, others = itertools.cycle(figures[: -len(tried)]), figures[-len(tried) :]
    differences: _Differences = {}
    for value, own, baseline in zip(tried, others, baselines, strict=False):
        own_lacks, baseline_lacks = (any(map(math.isnan, each)) for each in (own, baseline))
        if own_lacks and baseline_lacks:
            cause = f"at one value, runs of both sides have no {metric}; search a narrower range"
            raise InputError(sweep.folder / "results.csv", cause)
        if own_lacks or baseline_lacks:
            differences[value] = (math.inf if own_lacks else -math.inf, 0)
        else:
            mean, half = mean_interval(own - baseline)
            differences[value] = (mean, half if half > 0 else 0)
    return differences


def _brackets(differences: _Differences) -> list[tuple[float, float] | None]:
    """The neighbours between which the low end, the value itself, and the high end lie."""
    tried = sorted(differences)

    def crossings(halves: int) -> list[tuple[float, float]]:
        """Where the mean, or an end of its interval, leaves the side of zero that it starts on."""
        is_below = {value: mean + halves * half < 0 for value, (mean, half) in differences.items()}
        first, last = is_below[tried[0]], is_below[tried[-1]]
        pairs = itertools.pairwise(tried)
        return [(a, b) for a, b in pairs if is_below[a] == first != last == is_below[b]]

    side = 1 if differences[tried[0]][0] < 0 else -1
    lows, means, highs = map(crossings, (side, 0, -side))
    if not means:
        return [None] * 3
    return [lows[0] if lows else None, means[0], highs[-1] if highs else None]


def _conclusion(
    differences: _Differences, brackets: list[tuple[float, float] | None], step: float
) -> dict[str, Any]:
    low, middle, high = brackets
    if not middle:
        return dict.fromkeys(("value", "low", "high"))
    before, after = (differences[value][0] for value in middle)
    share = before / (before - after) if math.isfinite(before - after) else 0.5
    value = middle[0] + (middle[1] - middle[0]) * share
    return {"value": value * step, "low": low and low[0] * step, "high": high and high[1] * step}


def _sentence(
    key: str,
    metric: str,
    differences: _Differences,
    found: dict[str, Any],
    has_interval: bool,
    step: float,
    unit: str,
) -> str:
    first, last = (format_quantity(end(differences) * step, unit) for end in (min, max))
    signs = [differences[value][0] < 0 for value in sorted(differences)]
    start = f"{metric} is {'below' if signs[0] else 'not below'} the baseline's"
    if found["value"] is None:
        return f"No break-even was found: {start} with a {key} of both {first} and {last}."
    value = format_quantity(found["value"], unit)
    low = format_quantity(found["low"], unit) if found["low"] else f"under {first}"
    high = format_quantity(found["high"], unit) if found["high"] else f"over {last}"
    interval = f"95% interval: {low} to {high}" if has_interval else "one seed gives no interval"
    crosses_again = sum(a != b for a, b in itertools.pairwise(signs)) > 1
    again = " It crosses more than once." if crosses_again else ""
    return f"{start} up to a {key} of {value} ({interval}).{again}"

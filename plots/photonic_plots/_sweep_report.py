"""What goes into the report of a sweep."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from photonic_plots import _break_even, _sections, sweeps
from photonic_plots._baseline import matching, unmatched
from photonic_plots._sections import HEADLINES, plot, scenario_code
from photonic_plots.page import Headlines, Item, Notice, Plot, Section
from photonic_plots.results import Sweep
from photonic_plots.style import PALETTE
from photonic_plots.units import describe, format_quantity

_MOST_SWEEP_PANELS = 8
_RIVALS = ("steering.policy", "transport.congestion_control", "label")
"""The keys whose first value is most likely meant as the baseline."""


def _sweep_plots(
    sweep: Sweep, metric: str, baseline: Mapping[str, Any] | None = None
) -> list[Plot]:
    """A metric against the key with the most numeric values, in panels of few enough series."""
    table = sweep.results
    if baseline:
        table = table.drop(matching(table, baseline).index)

    def merit(key: str) -> tuple[bool, int]:
        settings = list(table[key].unique())
        return len(settings) > 2 and bool(sweeps.numeric_settings(settings)), len(settings)

    keys = sweeps.independent_keys(table, sorted(sweep.varied, key=merit, reverse=True), [])
    keys = keys or list(baseline or {})
    if not keys:
        return plot(partial(sweeps.sweep_lines, table, "seed", metric), "By seed.", metric)
    x, *by = keys
    fixed: list[str] = []
    while len(by) > 1 and len(table[by].drop_duplicates()) > len(PALETTE):
        fixed.append(by.pop())
    panels = table[fixed].drop_duplicates().to_dict("records") if fixed else [{}]
    draw = sweeps.sweep_lines if merit(x)[0] else sweeps.sweep_bars
    plots, name = [], f"{metric} relative" if baseline else metric
    for number, panel in enumerate(panels[:_MOST_SWEEP_PANELS], start=1):
        where = {str(key): value for key, value in panel.items()}
        chosen_runs: dict[str, Any] = {"where": where, "baseline": baseline}
        chosen = "".join(f", {key} = {sweeps.setting_text(v)}" for key, v in where.items())
        part = f" (panel {number} of {len(panels)})" if fixed else ""
        caption = f"{describe(metric).name}{chosen}{part}."
        series = table[by[0]].nunique() if len(by) == 1 else 0
        if series <= len(PALETTE):
            plots += plot(partial(draw, sweep, x, metric, **chosen_runs), caption, name)
        if series > len(PALETTE) or (series > 2 and metric == HEADLINES[0]):
            heatmap = partial(sweeps.sweep_heatmap, sweep, x, by[0], metric, **chosen_runs)
            plots += plot(heatmap, caption, f"{name} map")
    return plots


def _first_rival(sweep: Sweep) -> dict[str, Any]:
    """The first value of the key that most looks like a choice between rivals, if there is one."""
    table = sweep.results
    words = [k for k in sweep.varied if not sweeps.numeric_settings(list(table[k].unique()))]
    for key in [*_RIVALS, *words]:
        if key in sweep.varied and table[key].nunique() > 1:
            return {key: table[key].iloc[0]}
    return {}


def _relative(sweep: Sweep, metrics: Sequence[str], baseline: Mapping[str, Any]) -> Section:
    baseline = {**baseline, **unmatched(sweep.results, sweep.varied, baseline)}
    named = ", ".join(f"{key} = {sweeps.setting_text(value)}" for key, value in baseline.items())
    means = sweeps.means_table(sweep, metrics, by=sweep.varied, baseline=baseline)
    means = means.rename(columns=lambda name: name.partition(" relative to ")[0])
    return Section(
        "Relative to the baseline",
        f"Each mean over that of the runs with {named}. Runs of the same seed are paired, so the "
        "95% intervals leave out what a seed does to both.",
        *_sweep_plots(sweep, metrics[0], baseline),
        means.set_index(sweep.varied),
    )


def _search(sweep: Sweep) -> list[Section]:
    found = _break_even.finding(sweep)
    key, metric, baseline = found["key"], found["metric"], _break_even.BASELINE_RUNS
    value, low, high = (format_quantity(found[k], found["unit"]) for k in ("value", "low", "high"))
    headlines = {f"Break-even {describe(key).name.lower()}": value}
    if len(sweep.seeds) > 1:
        headlines |= {"95% interval, from": low, "95% interval, to": high}
    caption = "Whiskers are 95% intervals, with the runs of each seed paired."
    means = partial(sweeps.means_table, sweep, metric, by=sweep.varied, baseline=baseline)
    return [
        Section(
            "Break-even",
            *([] if found["value"] is None else [Headlines(headlines)]),
            found["outcome"],
            *plot(partial(_break_even.break_even, sweep), caption, "break_even"),
        ),
        Section("Values tried", *_sections.table(means)),
        Section("Configuration", *scenario_code(sweep.scenario)),
    ]


def sweep_sections(
    sweep: Sweep, metrics: Sequence[str] | None = None, baseline: Mapping[str, Any] | None = None
) -> list[Section]:
    """The sections of a sweep's report: by default of the main metrics that vary.

    The baseline is by default the first policy, congestion control, label or other named choice.
    """
    if metrics is None and baseline is None and (sweep.folder / _break_even.FILE).exists():
        return _search(sweep)
    table = sweep.results
    baseline = _first_rival(sweep) if baseline is None else baseline
    if metrics is None:
        metrics = [key for key in HEADLINES[1:] if key in table and table[key].nunique() > 1]
        metrics = [key for key in HEADLINES[:1] if key in table] + metrics
    completed = table["completed"].eq(True) if "completed" in table else table["seed"].isna()
    failed = table[~completed]
    headlines = {
        "Runs": f"{len(table):,}",
        "Completed": f"{completed.sum():,}",
        "Points": f"{len(table[sweep.varied].drop_duplicates()) if sweep.varied else 1:,}",
        "Seeds": f"{len(sweep.seeds):,}",
    }
    damaged = [Notice(f"{text}; sweep again to restore it.") for text in sweep.damage()]
    result: list[Item] = [*damaged, Headlines(headlines)]
    if len(failed):
        result.append(
            Notice(
                f"{len(failed):,} of {len(table):,} runs did not complete. They have no completion "
                "time, so its means leave them out; their other figures cover a part of the work."
            )
        )
    means = [sweeps.means_table(sweep, metrics, by=sweep.varied)] if metrics else []
    if means:
        means[0] = means[0].set_index(sweep.varied) if sweep.varied else means[0]
        result.append(
            "Means over the seeds. Whiskers and ± give 95% confidence intervals (Student's t)."
        )
        result += [each for metric in metrics for each in _sweep_plots(sweep, metric)]
    reasons = failed[[c for c in (*sweep.varied, "seed", "run", "status", "reason") if c in table]]
    return [
        Section("Result", *result),
        Section("Means", *means),
        *([_relative(sweep, metrics, baseline)] if baseline and metrics else []),
        Section("Runs that did not complete", *([reasons] if len(failed) else [])),
        Section("Configuration", *scenario_code(sweep.scenario)),
    ]

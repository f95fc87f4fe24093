"""What goes into the report of a run, of several runs side by side, and of a sweep."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w
from matplotlib.figure import Figure

from photonic_plots import sweeps
from photonic_plots.benes import benes_fabric
from photonic_plots.distributions import link_utilization, message_times
from photonic_plots.errors import NothingToPlotError
from photonic_plots.matrices import circuit_matrix, traffic_matrix
from photonic_plots.network import topology
from photonic_plots.page import Code, Headlines, Item, Notice, Plot, Section, cell_text, write_page
from photonic_plots.results import Folder, Run, Sweep, load
from photonic_plots.series import goodput, layer_throughput, link_throughput, tcp_rtt, tcp_window
from photonic_plots.style import PALETTE
from photonic_plots.timeline import rank_timeline
from photonic_plots.units import describe


def _rank_timeline(run: Run) -> Figure:
    if run.timeline["state"].nunique() < 2:
        raise NothingToPlotError("ranks that only wait would make a panel of one colour")
    return rank_timeline(run)


_GOODPUT = "Payload over all hosts, counted when the transport hands it over."
_MESSAGE_TIMES = "From a message's start to its delivery."
_UTILIZATION = "Each link's share of its capacity, over the whole run."
_RUN_FIGURES: dict[str, list[tuple[Callable[[Run], Figure], str]]] = {
    "Traffic": [
        (goodput, _GOODPUT),
        (message_times, _MESSAGE_TIMES),
        (traffic_matrix, "Payload between hosts. White cells had none."),
        (_rank_timeline, "What each rank did. Spells shorter than a pixel mix their colours."),
    ],
    "Network": [
        (topology, "The network at the end of the run. Parallel links make a line heavier."),
        (benes_fabric, "The Benes switch when the most paths are lit. Light goes left to right."),
        (link_throughput, "The sum over each layer's links."),
        (link_utilization, _UTILIZATION),
        (circuit_matrix, "Optical circuits at the end of the run."),
    ],
    "TCP": [
        (tcp_window, "Congestion windows of the busiest connections."),
        (tcp_rtt, "Round-trip times of the busiest connections."),
    ],
}
_HEADLINES = [
    "completion_time_s",
    "throughput_bps",
    "message_time_p99_s",
    "mean_switch_hops",
    "frames_dropped",
    "timeouts",
    "reconfigurations",
    "contended_flow_share",
    "static_power_w",
    "dynamic_power_w",
]
_STEERED_LAYERS = ("agg-core", "global")
_MOST_RECORDS_AS_COLUMNS = 6
_MOST_SWEEP_PANELS = 8
_MOST_COMPARED_NETWORKS = 3


def _plot(draw: Callable[[], Figure], caption: str, name: str) -> list[Plot]:
    try:
        return [Plot(draw(), caption, name)]
    except NothingToPlotError:
        return []


def _flatten(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values; a list of tables is numbered."""
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(v, dict) for v in value):
            value = value[0] if len(value) == 1 else dict(enumerate(value))
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _summary_texts(run: Run) -> dict[str, str]:
    shown_elsewhere = ("schema_version", "reason", "warnings", "jobs")
    summary = {key: value for key, value in run.summary.items() if key not in shown_elsewhere}
    return {
        key: str(value) if key == "seed" else cell_text(value, describe(key).unit)
        for key, value in _flatten(summary)
    }


def _notices(run: Run, prefix: str = "") -> list[Notice]:
    texts = [f"Warning: {warning}" for warning in run.summary.get("warnings") or []]
    texts[:0] = [f"These results are not as the run left them: {text}." for text in run.damage()]
    if not run.completed:
        reason = run.summary.get("reason") or "no reason was recorded"
        texts.insert(0, f"The run did not complete, so its figures cover a part only: {reason}")
    return [Notice(prefix + text) for text in texts]


def _scenario_code(scenario: Mapping[str, Any]) -> list[Item]:
    def without_nulls(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_nulls(item) for key, item in value.items() if item is not None}
        return [without_nulls(item) for item in value] if isinstance(value, list) else value

    return [Code(tomli_w.dumps(without_nulls(scenario)))] if scenario else []


def _side_by_side(columns: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    series = {label: pd.Series(texts, dtype=str) for label, texts in columns.items()}
    return pd.concat(series, axis=1, sort=False)


def _records(table: pd.DataFrame) -> pd.DataFrame:
    """A wide table, turned on its side if it has few rows."""
    if len(table) > _MOST_RECORDS_AS_COLUMNS:
        return table
    texts = {
        describe(key).name: [cell_text(value, describe(key).unit) for value in table[key]]
        for key in table.columns
    }
    first = next(iter(texts))
    return pd.DataFrame(texts).set_index(first).T.rename_axis(index=first)


def run_sections(run: Run) -> list[Section]:
    """The sections of a run's report. Figures of what was not recorded are left out."""
    texts = _summary_texts(run)
    headlines = {
        describe(key).name: texts[key]
        for key in _HEADLINES
        if key in texts and (run.summary[key] or key in ("completion_time_s", "frames_dropped"))
    }
    sections = [Section("Result", *_notices(run), Headlines(headlines))]
    for title, figures in _RUN_FIGURES.items():
        plots = [
            _plot(partial(draw, run), caption, draw.__name__.strip("_"))
            for draw, caption in figures
        ]
        sections.append(Section(title, *(plot for found in plots for plot in found)))
    if not run.reconfigurations.empty:
        sections.append(Section("Reconfigurations", _records(run.reconfigurations)))
    if len(run.jobs) > 1:
        sections.append(Section("Jobs", run.jobs))
    record = {key: cell_text(value, describe(key).unit) for key, value in _flatten(run.record)}
    listing = [Code("\n".join(f"{k} = {v}" for k, v in t.items())) for t in (texts, record) if t]
    return [
        *sections,
        Section("Summary", *listing[:1]),
        Section("Configuration", *_scenario_code(run.scenario)),
        Section("Versions and cost", *listing[1:]),
    ]


def comparison_sections(runs: Mapping[str, Run]) -> list[Section]:
    """Sections that set runs side by side. Speed-ups are against the first."""
    (first_label, first), *others = runs.items()
    headlines = {label: cell_text(run.completion_time, "s") for label, run in runs.items()}
    for label, run in others:
        if first.completion_time and run.completion_time:
            ratio = first.completion_time / run.completion_time
            headlines[f"Speed-up of {label} over {first_label}"] = f"{ratio:.2f} ×"
    notices = [notice for label, run in runs.items() for notice in _notices(run, f"{label}: ")]

    figures = _side_by_side({label: _summary_texts(run) for label, run in runs.items()})
    main = figures.loc[[key for key in (*_HEADLINES, "core_bytes") if key in figures.index]]
    main = main[~main.fillna("–").isin(["–"]).all(axis=1)].rename(lambda k: describe(k).name)

    traffic = _plot(partial(goodput, runs), _GOODPUT, "goodput")
    traffic += _plot(partial(message_times, runs), _MESSAGE_TIMES, "message_times")
    layers = list(first.throughput["layer"].unique())
    for layer in [name for name in layers if name in _STEERED_LAYERS] or layers[-1:]:
        caption = f"What the {layer} links carried together."
        traffic += _plot(partial(layer_throughput, runs, layer), caption, "layer_throughput")
    traffic += _plot(partial(link_utilization, runs), _UTILIZATION, "link_utilization")
    caption = f"Payload between hosts in {first_label}."
    traffic += _plot(partial(traffic_matrix, first), caption, "traffic_matrix")
    networks, timelines = [], []
    for label, run in list(runs.items())[:_MOST_COMPARED_NETWORKS]:
        networks += _plot(partial(topology, run), f"{label}, at the end.", f"topology {label}")
        timelines += _plot(partial(_rank_timeline, run), f"{label}.", f"rank_timeline {label}")

    settings = _side_by_side({label: dict(_flatten(run.scenario)) for label, run in runs.items()})
    differing = settings[settings.nunique(axis=1, dropna=False) > 1]
    configuration: list[Item] = [] if differing.empty else ["The runs differ in:", differing]
    if first.scenario:
        configuration += [f"The scenario of {first_label}:", *_scenario_code(first.scenario)]
    return [
        Section("Completion time", *notices, Headlines(headlines), main),
        Section("Traffic", *traffic),
        Section("Networks", *networks),
        Section("Ranks", *timelines),
        Section("Summary", figures),
        Section("Configuration", *configuration),
    ]


def _sweep_plots(sweep: Sweep, metric: str) -> list[Plot]:
    """A metric against the key with the most numeric values, in panels of few enough series."""
    table = sweep.results

    def merit(key: str) -> tuple[bool, int]:
        settings = list(table[key].unique())
        return len(settings) > 2 and bool(sweeps.numeric_settings(settings)), len(settings)

    keys = sweeps.independent_keys(table, sorted(sweep.varied, key=merit, reverse=True), [])
    if not keys:
        return _plot(partial(sweeps.sweep_lines, table, "seed", metric), "By seed.", metric)
    x, *by = keys
    fixed: list[str] = []
    while len(by) > 1 and len(table[by].drop_duplicates()) > len(PALETTE):
        fixed.append(by.pop())
    panels = table[fixed].drop_duplicates().to_dict("records") if fixed else [{}]
    draw = sweeps.sweep_lines if merit(x)[0] else sweeps.sweep_bars
    plots = []
    for number, panel in enumerate(panels[:_MOST_SWEEP_PANELS], start=1):
        where = {str(key): value for key, value in panel.items()}
        chosen = "".join(f", {key} = {sweeps.setting_text(v)}" for key, v in where.items())
        part = f" (panel {number} of {len(panels)})" if fixed else ""
        caption = f"{describe(metric).name}{chosen}{part}."
        series = table[by[0]].nunique() if len(by) == 1 else 0
        if series <= len(PALETTE):
            plots += _plot(partial(draw, sweep, x, metric, where=where), caption, metric)
        if series > len(PALETTE) or (series > 2 and metric == _HEADLINES[0]):
            heatmap = partial(sweeps.sweep_heatmap, sweep, x, by[0], metric, where=where)
            plots += _plot(heatmap, caption, f"{metric} map")
    return plots


def sweep_sections(sweep: Sweep, metrics: Sequence[str] | None = None) -> list[Section]:
    """The sections of a sweep's report: by default of the main metrics that vary."""
    table = sweep.results
    if metrics is None:
        metrics = [key for key in _HEADLINES[1:] if key in table and table[key].nunique() > 1]
        metrics = [key for key in _HEADLINES[:1] if key in table] + metrics
    completed = table["completed"].eq(True) if "completed" in table else table["seed"].isna()
    failed = table[~completed]
    headlines = {
        "Runs": f"{len(table):,}",
        "Completed": f"{completed.sum():,}",
        "Points": f"{len(table[sweep.varied].drop_duplicates()) if sweep.varied else 1:,}",
        "Seeds": f"{len(sweep.seeds):,}",
    }
    result: list[Item] = [Headlines(headlines)]
    if len(failed):
        result.append(
            Notice(
                f"{len(failed):,} of {len(table):,} runs did not complete. They have no completion "
                "time, so its means leave them out; their other figures cover a part of the work."
            )
        )
    means = [sweeps.means_table(sweep, metrics, by=sweep.varied)] if metrics else []
    if means:
        result.append(
            "Means over the seeds. Whiskers and ± give 95% confidence intervals (Student's t)."
        )
        result += [plot for metric in metrics for plot in _sweep_plots(sweep, metric)]
    reasons = failed[[c for c in (*sweep.varied, "seed", "run", "status", "reason") if c in table]]
    return [
        Section("Result", *result),
        Section("Means", *means),
        Section("Runs that did not complete", *([reasons] if len(failed) else [])),
        Section("Configuration", *_scenario_code(sweep.scenario)),
    ]


def write_report(results: Folder | Run | Sweep, *, formats: Sequence[str] = ()) -> Path:
    """Write report.html into a run's or a sweep's folder, and return its path.

    For each of `formats` ("pdf", "svg", "png") the figures are also saved in `figures/`.
    """
    if not isinstance(results, Run | Sweep):
        results = load(results)
    name = results.folder.resolve().name
    if isinstance(results, Sweep):
        title, sections = f"Sweep: {name}", sweep_sections(results)
        intro = f"Varied: {', '.join([*results.varied, 'seed'])}."
    else:
        title, sections = f"Run: {name}", run_sections(results)
        keys = [key for key in ("topology", "hosts", "transport", "seed") if key in results.summary]
        intro = " · ".join(f"{describe(key).name}: {results.summary[key]}" for key in keys)
    return write_page(results.folder / "report.html", title, sections, intro=intro, formats=formats)


def write_comparison(
    path: str | os.PathLike[str],
    runs: Mapping[str, Run],
    *,
    title: str | None = None,
    intro: str = "",
    formats: Sequence[str] = (),
) -> Path:
    """Write a page that compares labelled runs, and return its path."""
    title = title or " against ".join(runs)
    return write_page(path, title, comparison_sections(runs), intro=intro, formats=formats)

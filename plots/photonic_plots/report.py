"""What goes into the report of a run, of several runs side by side, and of a sweep."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from photonic_plots._machine import job_gantt, machine_use
from photonic_plots._messages import message_tails, slowdown, slowdown_table, tails_table
from photonic_plots._over_time import over_time
from photonic_plots._sections import HEADLINES, flatten, plot, scenario_code, table
from photonic_plots._sweep_report import sweep_sections as sweep_sections
from photonic_plots._transport import queue_depth, queue_table, retransmission_table, sequence
from photonic_plots.benes import benes_fabric
from photonic_plots.distributions import link_utilization, message_times
from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.matrices import circuit_matrix, traffic_matrix
from photonic_plots.network import topology
from photonic_plots.page import (
    Code,
    Headlines,
    Item,
    Notice,
    Section,
    cell_text,
    write_page,
)
from photonic_plots.results import Folder, Run, Sweep, load
from photonic_plots.series import goodput, layer_throughput, link_throughput, tcp_rtt, tcp_window
from photonic_plots.style import FORMATS
from photonic_plots.timeline import rank_timeline
from photonic_plots.units import choose, describe, format_quantity


def _rank_timeline(run: Run) -> Figure:
    if run.timeline["state"].nunique() < 2:
        raise NothingToPlotError("ranks that only wait would make a panel of one colour")
    return rank_timeline(run)


_GOODPUT = "Payload over all hosts, by when it reached them."
_MESSAGE_TIMES = "From a message's start to its delivery."
_UTILIZATION = "Each link's share of its capacity, over the whole run."
_TAILS = "The same on logarithmic axes, which show the slowest messages."
_SLOWDOWN = "A message's time over the least that its links allow, for bins of sizes."
_RUN_FIGURES: dict[str, list[tuple[Callable[[Run], Figure], str]]] = {
    "Traffic": [
        (goodput, _GOODPUT),
        (traffic_matrix, "Payload between hosts. White cells had none."),
        (_rank_timeline, "What each rank did. Spells shorter than a pixel mix their colours."),
    ],
    "Message times": [
        (message_times, _MESSAGE_TIMES),
        (message_tails, _TAILS),
        (slowdown, _SLOWDOWN),
    ],
    "Network": [
        (topology, "The network at the end of the run. Parallel links make a line heavier."),
        (benes_fabric, "The Benes switch when the most paths are lit. Light goes left to right."),
        (link_throughput, "The sum over each layer's links."),
        (link_utilization, _UTILIZATION),
        (circuit_matrix, "Optical circuits at the end of the run."),
    ],
    "Queues": [(queue_depth, "The bytes that waited at the ports with the highest peaks.")],
    "Connections": [
        (sequence, "The connection that suffered most, around its first loss."),
        (tcp_window, "Congestion windows of the busiest connections."),
        (tcp_rtt, "Round-trip times of the busiest connections."),
    ],
}
_MOST_RECORDS_AS_COLUMNS = 6
_MOST_LISTED = 10
_MOST_COMPARED_NETWORKS = 3


def _summary_texts(run: Run) -> dict[str, str]:
    units = run.units()
    shown_elsewhere = ("schema_version", "reason", "warnings", "jobs")
    summary = {key: value for key, value in run.summary.items() if key not in shown_elsewhere}
    return {
        key: str(value) if key == "seed" else cell_text(value, describe(key, units).unit)
        for key, value in flatten(summary)
    }


def _notices(run: Run, prefix: str = "") -> list[Notice]:
    texts = [f"Warning: {warning}" for warning in run.summary.get("warnings") or []]
    texts[:0] = [f"These results are not as the run left them: {text}." for text in run.damage()]
    if not run.completed:
        reason = run.summary.get("reason") or "no reason was recorded"
        texts.insert(0, f"The run did not complete, so its figures cover a part only: {reason}")
    return [Notice(prefix + text) for text in texts]


def _side_by_side(columns: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    series = {label: pd.Series(texts, dtype=str) for label, texts in columns.items()}
    return pd.concat(series, axis=1, sort=False)


def _records(records: pd.DataFrame) -> list[Item]:
    """A wide table: on its side if it has few rows, and else without what all rows agree in."""
    units = records.attrs.get("units")

    def texts(key: str, rows: int) -> list[str]:
        return [cell_text(value, describe(key, units).unit) for value in records[key][:rows]]

    if len(records) <= _MOST_RECORDS_AS_COLUMNS:
        columns = {describe(key).name: texts(key, len(records)) for key in records.columns}
        first = next(iter(columns))
        return [pd.DataFrame(columns).set_index(first).T.rename_axis(index=first)]
    alike = [key for key in records.columns if records[key].nunique(dropna=False) == 1]
    common = "; ".join(f"{describe(key).name}: {texts(key, 1)[0]}" for key in alike)
    return [*([f"The same in all rows. {common}."] if alike else []), records.drop(columns=alike)]


def _jobs(run: Run) -> list[Item]:
    items: list[Item] = [*plot(partial(job_gantt, run), "The hosts of each job.", "job_gantt")]
    for column in ("busy_hosts", "waiting_jobs", "fragmentation"):
        items += plot(partial(machine_use, run, column), "", column)
    return [*items, *_records(run.jobs)]


def _tables(run: Run) -> dict[str, list[Item]]:
    """What follows the figures of each section."""
    warm_up = f"Messages sent before {format_quantity(run.warm_up, 's')} are left out."

    def slowdowns() -> pd.DataFrame:
        return slowdown_table(run).drop(columns="median_bytes")

    def losses() -> pd.DataFrame:
        return retransmission_table(run).query("retransmissions > 0").head(_MOST_LISTED)

    return {
        "Message times": [
            *table(partial(tails_table, run), *[warm_up] * bool(run.warm_up)),
            *table(slowdowns),
        ],
        "Queues": table(lambda: queue_table(run).head(_MOST_LISTED)),
        "Connections": table(losses),
    }


def _summary(run: Run, texts: Mapping[str, str]) -> Item:
    if not (declared := run.declared()):
        return Code("\n".join(f"{key} = {text}" for key, text in texts.items()))
    # A group of figures, such as the drops by cause, is explained at its first.
    rows = [
        (k, text, declared.pop(k.partition(".")[0], {}).get("help", ""))
        for k, text in texts.items()
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "meaning"])


def run_sections(run: Run) -> list[Section]:
    """The sections of a run's report. Figures of what was not recorded are left out."""
    texts = _summary_texts(run)
    headlines = {
        describe(key).name: texts[key]
        for key in HEADLINES
        if key in texts and (run.summary[key] or key in ("completion_time_s", "frames_dropped"))
    }
    sections = [Section("Result", *_notices(run), Headlines(headlines))]
    tables = _tables(run)
    for title, figures in _RUN_FIGURES.items():
        plots = [
            each
            for draw, caption in figures
            for each in plot(partial(draw, run), caption, draw.__name__.strip("_"))
        ]
        sections.append(Section(title, *plots, *tables.get(title, [])))
    sections.append(Section("Over time", *over_time(run)))
    if not run.reconfigurations.empty:
        sections.append(Section("Reconfigurations", *_records(run.reconfigurations)))
    if len(run.jobs) > 1:
        sections.append(Section("Jobs", *_jobs(run)))
    record = {
        key: value for key, value in run.record.items() if key not in ("contents", "declared")
    }
    lines = [f"{key} = {cell_text(value, describe(key).unit)}" for key, value in flatten(record)]
    changed = "A program loaded this scenario, and may have changed it before the run."
    return [
        *sections,
        Section("Summary", _summary(run, texts)),
        Section(
            "Configuration", *[changed] * ("by_program" in record), *scenario_code(run.scenario)
        ),
        Section("Versions and cost", *([Code("\n".join(lines))] if lines else [])),
    ]


def _relieved_layers(run: Run) -> list[str]:
    """The layers of links that lead to the highest level of switches, or run within it."""
    level = run.links["dst"].map(run.nodes["level"])
    names = run.links[level == level.max()]["layer"].unique()
    recorded = list(run.throughput["layer"].unique())
    return [name for name in recorded if name in names][-1:] or recorded[-1:]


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
    main = figures.loc[[key for key in (*HEADLINES, "core_bytes") if key in figures.index]]
    main = main[~main.fillna("–").isin(["–"]).all(axis=1)].rename(lambda k: describe(k).name)

    traffic = plot(partial(goodput, runs), _GOODPUT, "goodput")
    traffic += plot(partial(message_times, runs), _MESSAGE_TIMES, "message_times")
    traffic += plot(partial(message_tails, runs), _TAILS, "message_tails")
    traffic += plot(partial(slowdown, runs), _SLOWDOWN, "slowdown")
    for layer in _relieved_layers(first):
        caption = f"What the {layer} links carried together."
        traffic += plot(partial(layer_throughput, runs, layer), caption, "layer_throughput")
    traffic += plot(partial(link_utilization, runs), _UTILIZATION, "link_utilization")
    caption = f"Payload between hosts in {first_label}."
    traffic += plot(partial(traffic_matrix, first), caption, "traffic_matrix")
    networks, timelines = [], []
    for label, run in list(runs.items())[:_MOST_COMPARED_NETWORKS]:
        networks += plot(partial(topology, run), f"{label}, at the end.", f"topology {label}")
        timelines += plot(partial(_rank_timeline, run), f"{label}.", f"rank_timeline {label}")

    settings = _side_by_side({label: dict(flatten(run.scenario)) for label, run in runs.items()})
    differing = settings[settings.nunique(axis=1, dropna=False) > 1]
    configuration: list[Item] = [] if differing.empty else ["The runs differ in:", differing]
    if first.scenario:
        configuration += [f"The scenario of {first_label}:", *scenario_code(first.scenario)]
    return [
        Section("Completion time", *notices, Headlines(headlines), main),
        Section("Traffic", *traffic),
        Section("Networks", *networks),
        Section("Ranks", *timelines),
        Section("Summary", figures),
        Section("Configuration", *configuration),
    ]


def write_report(
    results: Folder | Run | Sweep,
    *,
    formats: Sequence[str] = (),
    baseline: Mapping[str, Any] | None = None,
) -> Path:
    """Write report.html into a run's or a sweep's folder, and return its path.

    For each of `formats` ("pdf", "svg", "png") the figures are also saved in `figures/`.
    `baseline` has the settings of those runs of a sweep that the others are compared with.
    """
    for suffix in formats:
        choose("format", suffix, FORMATS)
    if not isinstance(results, Run | Sweep):
        results = load(results)
    name = results.folder.resolve().name
    if isinstance(results, Sweep):
        title, sections = f"Sweep: {name}", sweep_sections(results, baseline=baseline)
        intro = f"Varied: {', '.join([*results.varied, 'seed'])}."
    elif baseline:
        raise ResultsError(f"{results.folder}: holds one run, and a baseline needs a sweep")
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

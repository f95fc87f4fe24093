"""A sweep's tables: results.csv, means.csv, and what the terminal shows of them."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ns3_photonic import display, folders
from photonic_plots import Sweep, _integrity
from photonic_plots.units import format_quantity

_MOST_POINTS_SHOWN = 40


def _scalars(summary: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in summary.items():
        if isinstance(value, dict):
            yield from _scalars(value, f"{prefix}{key}.")
        elif key == "jobs" and len(value) > 1:
            yield from _scalars({str(number): job for number, job in enumerate(value)}, "jobs.")
        elif not isinstance(value, list):
            yield prefix + key, value


def row(
    values: Mapping[str, Any], seed: int, run: str, outcome: Mapping[str, Any] | str
) -> dict[str, Any]:
    """The row of a run, from its summary or the reason why it has none."""
    if isinstance(outcome, str):
        cells = {"completed": False, "completion_time_s": None, "reason": outcome}
        return {**values, "seed": seed, **cells, "run": run, "status": "failed"}
    status = "completed" if outcome["completed"] else "incomplete"
    return {**dict(_scalars(outcome)), **values, "seed": seed, "run": run, "status": status}


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value)
    if isinstance(value, float) and math.isnan(value):
        return None
    # A spreadsheet would run such a text as a formula. Our loaders drop the apostrophe.
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _line(cells: Iterable[object]) -> str:
    text = io.StringIO()
    # Older Pythons quote a carriage return only if it is part of the line's end.
    csv.writer(text, lineterminator="\r\n").writerow(map(_cell, cells))
    return text.getvalue().removesuffix("\r\n") + "\n"


def write_csv(path: Path, columns: Sequence[Any], rows: Iterable[Iterable[object]]) -> None:
    """Writes a table in one step, with every text kept a text."""
    folders.write_file(path, "".join(map(_line, [columns, *rows])))


def write(folder: Path, varied: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """Writes results.csv and means.csv."""
    first, last = [*varied, "seed"], ["run", "status", "reason"]
    # Failed runs have few keys, so the others set the order.
    ordered = sorted(rows, key=lambda each: each["status"] == "failed")
    found = dict.fromkeys(key for each in ordered for key in each)
    columns = [*first, *(key for key in found if key not in first + last), *last]
    write_csv(folder / "results.csv", columns, (map(each.get, columns) for each in rows))
    contents = {"contents": {"results.csv": _integrity.measure(folder / "results.csv")}}
    folders.write_json(folder / "sweep.json", Sweep(folder).description | contents)
    means = Sweep(folder).means()
    write_csv(folder / "means.csv", list(means.columns), means.itertuples(index=False))


def keys_without_effect(varied: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys whose values all gave the same results, wherever they alone differed."""
    ignored = {*varied, "run"}
    outcomes = [
        (each, hash(repr([item for item in each.items() if item[0] not in ignored])))
        for each in rows
        if each["status"] == "completed"
    ]

    def is_idle(key: str) -> bool:
        others = [other for other in (*varied, "seed") if other != key]
        pairs = {(repr([each[other] for other in others]), digest) for each, digest in outcomes}
        return len(pairs) == len({setting for setting, _ in pairs}) < len(outcomes)

    return list(filter(is_idle, varied)) if len(outcomes) == len(rows) else []


def describe_means(sweep: Sweep) -> str:
    """Each point's mean completion time and 95% interval, for a terminal."""
    means = sweep.means("completion_time_s")
    lines: list[list[object]] = [[*sweep.varied, "completed", "completion time, 95% interval"]]
    for point in means.head(_MOST_POINTS_SHOWN).to_dict("records"):
        mean, interval = point["completion_time_s"], point["completion_time_s_ci95"]
        time = format_quantity(mean, "s", interval)
        values = ["" if point[key] != point[key] else point[key] for key in sweep.varied]
        lines.append([*values, f"{point['completion_time_s_n']} of {point['runs']}", time])
    hidden = len(means) - _MOST_POINTS_SHOWN
    return display.aligned(lines) + (f"\nand {hidden:,} more in means.csv" if hidden > 0 else "")


def describe_unfinished(sweep: Sweep) -> str | None:
    """How many runs did not complete and why the first did not; None if all did."""
    results = sweep.results
    unfinished = results[results["status"] != "completed"]
    if unfinished.empty:
        return None
    first = unfinished.iloc[0]
    return (
        f"{len(unfinished):,} of {len(results):,} runs did not complete; "
        f"the first is {first['run']}: {first['reason']}"
    )

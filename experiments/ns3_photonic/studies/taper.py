"""Plain against steered as a fat tree's taper grows.

A recorded application runs over TCP on the 32-host testbed of Michelogiannakis et al. 2019, with
its computation left out. Taper is the number of ToR-aggregation links for each aggregation-core
link. Seeds change the ECMP choices, and intervals are 95% over them.
"""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import photonic_plots as plots
import photonic_traces
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

TAKES_TRACES = True

_TAPER = "network.taper"
_TIME = "completion_time_s"
_TREE = "Fat tree"
_POINTS = [
    {"label": "plain", "steering.policy": "none"},
    {"label": "steered", "steering.policy": "max-weight"},
]
_HOSTS_PER_POD = 16


def _own_trace(trace: Path) -> dict[str, Any]:
    pods = max(2, math.ceil(photonic_traces.count_ranks(trace) / _HOSTS_PER_POD))
    network = {"network.pods": pods, "network.ocs_radix": 2 * pods}
    return network | {"workload.trace": trace, "workload.placement": "random"}


def sweeps(options: Options) -> dict[str, SweepSpec]:
    workloads = {name: _own_trace(trace) for name, trace in options.named_traces.items()}
    return {
        name: SweepSpec(
            example("testbed-fat-tree"),
            {_TAPER: [1, 2, 4]},
            points=_POINTS,
            seeds=options.seeds or (3 if options.quick else 20),
            fixed=SUMMARY_ONLY | fixed | {"workload.size_scale": 0.1 if options.quick else 1},
        )
        for name, fixed in (workloads or {"toroidal-32": {}}).items()
    }


def _speed_ups(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each taper and seed, in which the plain and the steered run are paired."""
    times = runs.pivot(index=[_TAPER, "seed"], columns=_TREE, values=_TIME)
    return (times["plain"] / times["steered"]).rename("Speed-up from steering").reset_index()


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    setting = (
        "The tree has as many pods of 16 hosts as the trace needs, and ranks are placed at random."
        if options.traces
        else "Ring neighbours sit in different pods, so all point-to-point traffic wants the core."
    )
    if options.quick:
        setting += " In this quick size, messages are a tenth as long as recorded."
    sections = []
    for name, sweep in results.items():
        runs = sweep.results.rename(columns={"label": _TREE})
        speed_ups = _speed_ups(runs)
        sections.append(
            plots.Section(
                f"Taper: {name}",
                setting,
                plots.means_table(runs, [_TIME, "core_bytes"], by=[_TAPER, _TREE]),
                plots.means_table(speed_ups, "Speed-up from steering", by=_TAPER),
                plots.Plot(
                    plots.sweep_lines(runs, _TAPER, _TIME, by=_TREE),
                    "Completion time as core links are removed.",
                    f"{name}-time",
                ),
                plots.Plot(
                    plots.sweep_bars(runs, _TAPER, "core_bytes", by=_TREE),
                    "Bytes that enter the core switches.",
                    f"{name}-core",
                ),
            )
        )
    return sections

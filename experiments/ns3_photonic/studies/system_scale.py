"""Steering at system scale: section 7 of Michelogiannakis et al. 2019.

Fat trees of 100 Gb/s links carry 256-byte packets under credit-based flow control, with the
circuits set before the run. As in the paper, a steered tree is run with both routing rules and the
one with the higher throughput counts. The paper's HPC traces are not available, so patterns at its
scale stand in for them, and their rows are no test of its figures. Pass --trace to run your own
traces instead; facebook_2699.txt is very probably the paper's Facebook (2699).

Throughput is the highest sustained rate of delivery: the rate between the arrival of the first
and the last tenth of the bytes, with no computation and with all recorded flows offered at once.
Changes are against the plain tree with the same seed, and intervals are 95% over the seeds.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec
from ns3_photonic.studies._system_workloads import Workload, choose
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

TAKES_TRACES = True

_POLICY = "steering.policy"
_ROUTING = "network.routing"
_TAPER = "network.taper"
_RADIX = "network.ocs_radix"
_SCALE = "workload.time_scale"
_SUSTAINED = "sustained_throughput_bps"
_LATENCY = "packet_latency_mean_s"
_STEERED = [
    {_POLICY: policy, _ROUTING: routing}
    for policy in ("max-weight", "per-tor")
    for routing in ("shortest", "balanced")
]
_POINTS = [{_POLICY: "none", _ROUTING: "shortest"}, *_STEERED]
_CHANGES = {
    "Throughput, %": _SUSTAINED,
    "Whole run's throughput, %": "throughput_bps",
    "Mean latency, %": _LATENCY,
    "Switch hops, %": "mean_switch_hops",
    "Upper to lower use, %": "upper_to_lower_utilization",
    "Static power per throughput, %": "static_per_throughput",
    "Dynamic energy per bit, %": "dynamic_energy_per_bit_j",
}


def sweeps(options: Options) -> dict[str, SweepSpec]:
    def spec(scenario: dict[str, Any], vary: dict[str, Any], points: Any = _POINTS) -> SweepSpec:
        seeds = options.seeds or (1 if options.quick else 3)
        return SweepSpec(scenario, vary, points=points, seeds=seeds, fixed=SUMMARY_ONLY)

    specs = {}
    for number, (name, workload) in enumerate(choose(options).items()):
        is_tapered = number == 0 or options.traces
        tapers = ([1, 4] if options.quick else [1, 2, 4, 8, 16]) if is_tapered else [1]
        other_placement = "linear" if workload.placement == "random" else "random"
        specs[name] = spec(workload.scenario(), {_TAPER: tapers})
        specs[f"{name}-moved"] = spec(workload.scenario(other_placement), {})
        specs[f"{name}-radix"] = spec(
            workload.scenario(), {_RADIX: [3 if options.quick else 8]}, _STEERED
        )
        if workload.time_scales:
            specs[f"{name}-load"] = spec(workload.scenario(), {_SCALE: [*workload.time_scales, 0]})
    return specs


def sustained_throughput(run: plots.Run) -> float:
    """Bits per second between the delivery of the first and of the last tenth of the payload."""
    import numpy as np

    bins = run.goodput
    delivered = np.concatenate([[0], bins["bytes"].cumsum()])
    times = np.concatenate([[0], bins["time_s"] + bins["width_s"]])
    first, last = np.interp([0.1 * delivered[-1], 0.9 * delivered[-1]], delivered, times)
    return float(8 * 0.8 * delivered[-1] / (last - first))


def _with_best_routing(sweep: plots.Sweep, keys: list[str]) -> pd.DataFrame:
    """The runs, keeping for each policy and each value of the keys the rule that delivers most."""
    runs = sweep.results.copy()
    runs[_SUSTAINED] = [sustained_throughput(sweep.run(name)) for name in runs["run"]]
    runs["static_per_throughput"] = runs["static_power_w"] / runs[_SUSTAINED]
    means = runs.groupby([*keys, _POLICY, _ROUTING])[_SUSTAINED].transform("mean")
    return runs[
        means == means.groupby([runs[key] for key in [*keys, _POLICY]]).transform("max")
    ].drop_duplicates([*keys, _POLICY, "seed"])


def _changes(runs: pd.DataFrame, plain: pd.DataFrame, case: str) -> list[dict[str, Any]]:
    """A row for each steering policy, in per cent of the plain tree's figures."""
    base = plain[plain[_POLICY] == "none"].set_index("seed")
    rows = []
    for policy, steered in runs[runs[_POLICY] != "none"].groupby(_POLICY):
        row = {"case": case, "policy": policy, "routing": steered[_ROUTING].iloc[0]}
        for title, column in _CHANGES.items():
            mean, interval = plots.mean_interval(
                100 * (steered.set_index("seed")[column] / base[column] - 1)
            )
            row[title] = f"{mean:+.0f} ± {interval:.0f}" if interval >= 0 else f"{mean:+.0f}"
        rows.append(row)
    return rows


def _section(name: str, workload: Workload, results: dict[str, plots.Sweep]) -> plots.Section:
    import pandas as pd

    tapered = _with_best_routing(results[name], [_TAPER])
    moved = _with_best_routing(results[f"{name}-moved"], [])
    narrow = _with_best_routing(results[f"{name}-radix"], [])
    full = tapered[tapered[_TAPER] == 1]
    rows = [
        *_changes(full, full, f"{workload.placement} placement"),
        *_changes(
            moved, moved, f"{'linear' if workload.placement == 'random' else 'random'} placement"
        ),
        *_changes(narrow, full, f"radix {narrow[_RADIX].iloc[0]}"),
    ]
    for taper, runs in tapered[tapered[_TAPER] > 1].groupby(_TAPER):
        rows += _changes(runs, runs, f"taper {taper}")

    paper = "The paper has no such workload."
    if workload.paper_name:
        paper = (
            f"The paper's {workload.paper_name}: throughput "
            f"{workload.paper_throughput_gain or 'about unchanged'}, and an upper to "
            f"lower utilisation ratio that is {workload.paper_ratio_reduction} lower."
        )
    figures = [
        _SUSTAINED,
        _LATENCY,
        "packet_latency_p99_s",
        "mean_switch_hops",
        "static_power_w",
        "dynamic_power_w",
    ]
    items: list[Any] = [
        f"A {workload.arity}-ary 3-tree. Unless a case says otherwise it is untapered, with "
        f"{workload.placement} placement and OCSs of radix 16. {paper}",
        pd.DataFrame(rows),
        plots.means_table(full, figures, by=_POLICY),
    ]
    if tapered[_TAPER].nunique() > 1:
        items += [
            plots.Plot(
                plots.sweep_lines(tapered, _TAPER, column, by=_POLICY),
                f"{what} as the core is tapered.",
                f"{name}-{file}",
            )
            for column, what, file in [
                (_SUSTAINED, "Throughput", "throughput"),
                (_LATENCY, "Latency", "latency"),
                ("static_power_w", "Static power", "power"),
            ]
        ]
    else:
        items.append(
            plots.Plot(
                plots.sweep_bars(full, _POLICY, _SUSTAINED, by=[]),
                "Throughput by policy.",
                f"{name}-throughput",
            )
        )
    if workload.time_scales:
        loaded = _with_best_routing(results[f"{name}-load"], [_SCALE])
        items += [
            "The same as the offered load rises to saturation, where the time scale is 0:",
            plots.means_table(
                loaded,
                ["offered_load", _SUSTAINED, _LATENCY, "upper_to_lower_utilization"],
                by=[_SCALE, _POLICY],
            ),
        ]
    return plots.Section(f"System scale: {name}", *items)


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    return [_section(name, workload, results) for name, workload in choose(options).items()]

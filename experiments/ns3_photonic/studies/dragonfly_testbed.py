"""The dragonfly testbeds of Shen et al. 2019.

Four groups of eight hosts run a skeleton of GTC, for which the toroidal pattern stands in at a
small fraction of the volume. For each testbed only the compute time is calibrated, on one pair of
times. Intervals are 95% over the seeds, which change the ECMP choices.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example, folders
from ns3_photonic.studies._testbeds import COMPUTE, TOROIDAL, Curves, compare
from ns3_photonic.study import SUMMARY_ONLY, Options

_HOSTS = 32
_DOMAINS = 8
_CROSSED = [3, 2, 1, 0]
_PAIRED = [1, 0, 3, 2]

_ONE_SWITCH = {"standard": [_CROSSED], "steered": [_PAIRED]}
_ONE_SWITCH_PAPER_S = {64: (30, 20), 128: (46, 30), 256: (105, 70), 512: (252, 186)}
_CALIBRATED_RANKS = 256
# The ring crosses three times between groups 0 and 1 and between 2 and 3, and never diagonally.
_FIRST_HOST_OF_DOMAIN = [0, 8, 4, 12, 24, 16, 28, 20]

_TWO_SWITCHES = {
    "crossed": [_CROSSED, _CROSSED],
    "partial match": [_PAIRED, _CROSSED],
    "full match": [_PAIRED, [2, 3, 0, 1]],
}
_TWO_SWITCHES_PAPER_S = {"crossed": 85, "partial match": 82, "full match": 57}


def _write_placement(folder: Path, ranks: int) -> Path:
    per_domain, per_host = ranks // _DOMAINS, ranks // _HOSTS
    rows = [
        f"{rank},{_FIRST_HOST_OF_DOMAIN[rank // per_domain] + rank % per_domain // per_host}\n"
        for rank in range(ranks)
    ]
    path = folder / f"placement-{ranks}.csv"
    folders.write_file(path, "".join(["rank,host\n", *rows]).encode())
    return path


def _sweep(
    options: Options,
    settings: dict[str, list[list[int]]],
    computes_us: list[int],
    fixed: dict[str, Any],
) -> SweepSpec:
    return SweepSpec(
        example("testbed-dragonfly"),
        {COMPUTE: [f"{each}us" for each in (computes_us[::2] if options.quick else computes_us)]},
        points=[{"label": label, "steering.circuits": each} for label, each in settings.items()],
        seeds=options.seeds or (1 if options.quick else 5),
        fixed=SUMMARY_ONLY | TOROIDAL | fixed,
    )


def sweeps(options: Options) -> dict[str, SweepSpec]:
    specs = {"two-switches": _sweep(options, _TWO_SWITCHES, [0, 500, 2000], {})}
    for ranks in [_CALIBRATED_RANKS] if options.quick else _ONE_SWITCH_PAPER_S:
        per_host = ranks // _HOSTS
        fixed = {
            "network.ocs_count": 1,
            "workload.placement": _write_placement(options.folder, ranks),
            "workload.ranks_per_domain": ranks // _DOMAINS,
            "workload.size_scale": 0.125,
        }
        computes_us = [each * per_host for each in (0, 100, 400)]
        specs[f"one-switch-{ranks}"] = _sweep(options, _ONE_SWITCH, computes_us, fixed)
    return specs


def _one_switch(results: dict[str, plots.Sweep]) -> plots.Section:
    import pandas as pd

    runs = {
        ranks: results[name].results
        for ranks in _ONE_SWITCH_PAPER_S
        if (name := f"one-switch-{ranks}") in results
    }
    curves = {ranks: Curves.of(table, ranks // _HOSTS) for ranks, table in runs.items()}
    pair = ("standard", "steered")
    compute = curves[_CALIBRATED_RANKS].calibrate(*pair, 105 / 70)
    rows, times = [], []
    for ranks, each in curves.items():
        paper_s = dict(zip(pair, _ONE_SWITCH_PAPER_S[ranks], strict=True))
        rows.append(
            {"ranks": ranks} | compare(each, paper_s, pair, compute, ranks == _CALIBRATED_RANKS)
        )
        times += [
            {"ranks": ranks, "label": label, "completion_time_s": time}
            for label in pair
            for time in each.at(label, compute)
        ]
    share = curves[_CALIBRATED_RANKS].compute_share("steered", compute)
    return plots.Section(
        "Dragonfly with one switch",
        "Steering moves two idle links to the two congested pairs of groups. The paper's placement "
        "is not printed: ours is assumed, and has the property that it describes. Each rank keeps "
        "its volume as the job grows, and the ranks of a host are taken to compute in turn. The "
        f"calibrated computation is {share:.0%} of the steered run at {_CALIBRATED_RANKS} ranks.",
        pd.DataFrame(rows),
        plots.Plot(
            plots.sweep_bars(pd.DataFrame(times), "ranks", by="label"),
            "Completion time at the calibrated compute time.",
            "one-switch",
        ),
    )


def _two_switches(sweep: plots.Sweep) -> plots.Section:
    import pandas as pd

    runs = sweep.results
    curves = Curves.of(runs)
    calibration = ("crossed", "full match")
    compute = curves.calibrate(*calibration, 85 / 57)
    pairs = [calibration, ("partial match", "full match"), ("crossed", "partial match")]
    rows = [
        compare(curves, _TWO_SWITCHES_PAPER_S, pair, compute, pair == calibration) for pair in pairs
    ]
    return plots.Section(
        "Dragonfly with two switches",
        "Traffic runs round the groups, with one rank a host. The calibrated computation is "
        f"{curves.compute_share('full match', compute):.0%} of the run with the full match. "
        "Hashing a few flows over two parallel links seldom splits them evenly, which limits "
        "what a second link gains even without computation.",
        pd.DataFrame(rows),
        plots.Plot(
            plots.sweep_lines(runs, COMPUTE, by="label"),
            "Completion time against the compute time of a step.",
            "two-switches",
        ),
    )


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    return [_one_switch(results), _two_switches(results["two-switches"])]

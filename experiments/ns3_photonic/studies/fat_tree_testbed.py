"""The fat-tree testbed of Michelogiannakis et al. 2019.

On 32 hosts, the paper's skeleton of GTC takes 72 s on the plain tree, 115 s with half the core
links removed, and 56 s when steered, with or without those links. Here the toroidal pattern runs
over TCP on the same network, at a small fraction of the volume. Only its compute time is
calibrated, on the tapered pair of times. Intervals are 95% over the seeds, which change the ECMP
choices.
"""

from __future__ import annotations

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.studies._testbeds import COMPUTE, TOROIDAL, Curves, compare
from ns3_photonic.study import Options

_SETTINGS = {
    "plain": ("none", 2),
    "plain, tapered": ("none", 4),
    "steered": ("max-weight", 2),
    "steered, tapered": ("max-weight", 4),
}
_PAPER_S = {"plain": 72, "plain, tapered": 115, "steered": 56, "steered, tapered": 56}
_CALIBRATION = ("plain, tapered", "steered, tapered")


def sweeps(options: Options) -> dict[str, SweepSpec]:
    points = [
        {"label": label, "steering.policy": policy, "network.taper": taper}
        for label, (policy, taper) in _SETTINGS.items()
    ]
    computes = [0, 4000] if options.quick else [0, 1000, 4000]
    spec = SweepSpec(
        example("testbed-fat-tree"),
        {COMPUTE: [f"{microseconds}us" for microseconds in computes]},
        points=points,
        seeds=options.seeds or (1 if options.quick else 10),
        fixed=TOROIDAL | {"record.messages": False, "record.timeline": False},
    )
    return {"testbed": spec}


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    import pandas as pd

    sweep = results["testbed"]
    runs = sweep.results
    curves = Curves.of(runs)
    compute = curves.calibrate(*_CALIBRATION, 115 / 56)
    pairs = [
        _CALIBRATION,
        ("plain", "steered"),
        ("plain, tapered", "plain"),
        ("steered, tapered", "steered"),
    ]
    rows = [compare(curves, _PAPER_S, pair, compute, pair == _CALIBRATION) for pair in pairs]

    nearest = min(curves.times.index, key=lambda each: abs(each - compute))
    shown = runs[(runs[COMPUTE] == f"{nearest * 1e6:.0f}us") & (runs["seed"] == runs["seed"].min())]
    by_label = {
        label: sweep.run(run) for label, run in zip(shown["label"], shown["run"], strict=True)
    }
    return [
        plots.Section(
            "Fat-tree testbed: ratios of run times",
            f"The calibrated compute time is {compute * 1e3:.2f} ms a step, which is "
            f"{curves.compute_share('steered, tapered', compute):.0%} of the steered run.",
            pd.DataFrame(rows),
            plots.Plot(
                plots.sweep_lines(runs, COMPUTE, by="label"),
                "Completion time against the compute time of a step.",
                "time",
            ),
            plots.Plot(
                plots.layer_throughput(by_label, "agg-core"),
                f"Throughput into the core, as in the paper's figures 6 and 7, with "
                f"{nearest * 1e3:g} ms of computation a step.",
                "core-throughput",
            ),
        )
    ]

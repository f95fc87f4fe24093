"""A day of jobs on a large fat tree, plain against steered at each job.

Michelogiannakis et al. 2019 argue from a machine that its scheduler fragments, on which a job
starts every 17 seconds (their sections 2 and 4.5). Here such jobs come to their 14-ary 3-tree of
2,744 hosts, are backfilled, and take the free hosts in order. The network is steered for the
running jobs whenever one starts or ends, by either policy, and carries messages as fluid flows.

The jobs' sizes, run times and traffic are assumed, since the paper gives none. Half are stencils on
a plane and half exchange with the other half of their ranks. A job's traffic is gathered into one
exchange, which takes 16 s at its hosts' full rate, after three minutes of computation on average.
Every point has the same jobs for the same seed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

_TAPER = "network.taper"
_TREE = "Fat tree"
_RUN_TIME = "job_run_mean_s"
_GAIN = "Speed-up of a job from steering"
_PLAIN = "plain"
_JOBS_IN_A_DAY = 86_400 // 17


def _scenario(quick: bool = False) -> dict[str, Any]:
    """The plain machine. The quick one has 216 hosts and half an hour of jobs."""
    sides = ["pods", "tors_per_pod", "hosts_per_tor", "aggs_per_pod"]
    return {
        "network": dict.fromkeys(sides, 6 if quick else 14) | {"link_rate": "100Gbps"},
        "transport": {"kind": "fluid"},
        "scheduler": {
            "policy": "easy",
            "jobs": _JOBS_IN_A_DAY // (48 if quick else 1),
            "min_ranks": 2 if quick else 16,
            "max_run_time": "10min",
        },
        "workload": [
            {"pattern": "stencil", "dimensions": 2, "message_size": "50GB"},
            {"pattern": "shift", "message_size": "200GB"},
        ],
    }


def _steering(policy: str, outage: str) -> dict[str, object]:
    """The changes that steer it at each job."""
    keys = {"steering.policy": policy, "steering.trigger": "jobs", "steering.outage_time": outage}
    return {**keys, "network.ocs_radix": 16, "steering.log_limit": 1_000_000}


def sweeps(options: Options) -> dict[str, SweepSpec]:
    points: list[dict[str, object]] = [
        {"label": _PLAIN},
        *(
            {"label": f"{policy}, {outage}"} | _steering(policy, outage)
            for policy in ("max-weight", "per-tor")
            for outage in (["204ms"] if options.quick else ["20us", "204ms"])
        ),
    ]
    return {
        "day": SweepSpec(
            _scenario(options.quick),
            {_TAPER: [1, 6] if options.quick else [1, 2, 4, 8, 16]},
            points=points,
            seeds=options.seeds or 1,
            fixed=SUMMARY_ONLY,
        )
    }


def _gains(runs: pd.DataFrame) -> pd.DataFrame:
    """The steered runs, each set against the plain one with the same taper and jobs."""
    keys = [_TAPER, "seed"]
    plain = runs[runs[_TREE] == _PLAIN].set_index(keys)[_RUN_TIME].rename(_PLAIN)
    steered = runs[runs[_TREE] != _PLAIN].join(plain, on=keys)
    return steered.assign(**{_GAIN: steered[_PLAIN] / steered[_RUN_TIME]})


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    runs = results["day"].results.rename(columns={"label": _TREE})
    runs = runs.sort_values(_TAPER, kind="stable")
    figures = [_RUN_TIME, "job_wait_mean_s", "machine_utilization", "fragmentation_mean"]
    setting = (
        "Fragmentation is the pods that a job spans, over the fewest that could hold it. If jobs "
        "run so slowly that the machine cannot keep up, the queue grows all day, and the waits say "
        "only that."
    )
    if options.quick:
        setting += " This quick size has 216 hosts and half an hour of jobs."
    return [
        plots.Section(
            "Job arrivals",
            setting,
            plots.means_table(runs, [*figures, "reconfigurations"], by=[_TAPER, _TREE]),
            plots.means_table(_gains(runs), _GAIN, by=[_TAPER, _TREE]),
            *(
                plots.Plot(plots.sweep_lines(runs, _TAPER, column, by=_TREE), caption, name)
                for column, caption, name in [
                    (_RUN_TIME, "A job's mean time from its start to its end.", "run-time"),
                    ("job_wait_mean_s", "A job's mean wait for hosts.", "wait"),
                    ("fragmentation_mean", "A job's mean fragmentation.", "fragmentation"),
                ]
            ),
        )
    ]

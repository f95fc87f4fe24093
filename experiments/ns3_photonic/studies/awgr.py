"""Segment Switching on a torus and a tree of AWGR switches.

Figures 4 to 9 of Duro et al. 2021. Each of 1,728 hosts sends 100 messages to random others, 80% of
4 KiB and 20% of 512 KiB. Speed-ups are over whole-message circuits with the same traffic, and
intervals are 95% over the seeds. --seeds 20 gives the paper's count, and adds two buffer sizes.

The paper leaves open how hosts send and how long a cycle is, so there are two readings. Plain: a
cycle is 1 ns, a host has up to five transfers and reserves them one after another, and a refusal
is retried within 20 ns. Fitted: a host sends one message at a time, as one circuit or as five
parallel packets, and retries at once; the cycle is 3 ns on the torus and 20 ns on the tree.
"""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.studies import _awgr_cases as cases
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

    from ns3_photonic.studies._awgr_figures import Part

_PARTS = list(itertools.product(cases.READINGS, cases.NETWORKS))
_TIME = "completion_time_s"
_QUICK_MESSAGES = 15
_PAPERS_SEEDS = 20
_CALIBRATION = (
    "The two fitted cycles are calibrated: they were chosen so that packets alone gain about what "
    "the paper prints, so those two rows confirm nothing. No one cycle fits both networks, and the "
    "fit does not carry to other sizes. Nothing in the plain reading is calibrated."
)
_VERDICT = (
    "The paper's speed-ups over circuits do not follow from its text. Under the plain reading, "
    "packets alone are slower than circuits. Neither reading gives the tree's 90%, nor the torus's "
    "50% utilisation without buffers. What holds under both is that buffers beat packets alone."
)
_UTILIZATION = (
    "The paper's utilisation is set beside the time for which channels are reserved. It cannot be "
    "data carried: the same bytes cross equally long paths in every case, so going from 20% to 50% "
    "would be a speed-up of 150%, where the paper has 5%."
)


def _sizes(options: Options) -> tuple[str, ...]:
    if options.quick:
        return cases.QUICK_SIZES
    return cases.ALL_SIZES if (options.seeds or 0) >= _PAPERS_SEEDS else cases.SIZES


def sweeps(options: Options) -> dict[str, SweepSpec]:
    count = options.seeds or (2 if options.quick else 3)
    specs = {}
    for reading, network in _PARTS:
        fixed = SUMMARY_ONLY | cases.reading_keys(reading, network)
        if options.quick:
            fixed |= cases.SIXTY_FOUR_HOSTS[network]
            fixed["workload.messages_per_rank"] = _QUICK_MESSAGES
        # The tables of links are large, so the first seed alone writes them.
        for suffix, seeds in [("first", [1]), ("rest", list(range(2, count + 1)))]:
            if seeds:
                specs[f"{reading}-{network}-{suffix}"] = SweepSpec(
                    example(f"awgr-{network}"),
                    points=cases.points(network, _sizes(options)),
                    seeds=seeds,
                    fixed=fixed | {"record.links": suffix == "first"},
                )
    return specs


def with_gains(runs: pd.DataFrame) -> pd.DataFrame:
    """Adds how much faster each run was than circuits, and than packets, with the same seed."""
    times = runs.pivot(index="seed", columns="label", values=_TIME)
    baselines = {cases.GAIN: cases.CIRCUITS, cases.GAIN_OVER_PACKETS: cases.PACKETS}
    return runs.assign(
        **{
            name: runs["seed"].map(times[case]) / runs[_TIME] - 1
            for name, case in baselines.items()
        }
    )


def _gather(results: dict[str, plots.Sweep], reading: str, network: str, options: Options) -> Part:
    import pandas as pd

    from ns3_photonic.studies._awgr_figures import Part

    name = f"{reading}-{network}-"
    runs = pd.concat([sweep.results for key, sweep in results.items() if key.startswith(name)])
    first = results[f"{name}first"]
    done = first.results.dropna(subset=_TIME)
    first_seed = dict(zip(done["label"], map(first.run, done["run"]), strict=True))
    runs = with_gains(runs.reset_index(drop=True))
    return Part(reading, network, _sizes(options), runs, first_seed)


def _beside_the_paper(parts: list[Part]) -> pd.DataFrame:
    import pandas as pd

    from photonic_plots.units import describe

    names = {cases.GAIN: "Speed-up over circuits", cases.GAIN_OVER_PACKETS: "Speed-up over packets"}
    rows = []
    for printed in cases.PRINTED:
        ours = {}
        for part in parts:
            values = part.runs.loc[part.runs["label"] == printed.case, printed.metric]
            if part.network == printed.network and len(values):
                mean, interval = plots.mean_interval(100 * values)
                spread = f" ± {interval:.1f}" if interval >= 0 else ""
                ours[part.reading.capitalize()] = f"{mean:.1f}{spread}%"
        if ours:
            row = {
                "Figure": printed.figure,
                "Network": printed.network,
                "Case": printed.case,
                "Quantity": names.get(printed.metric, describe(printed.metric).name),
                "Paper": f"{printed.value:.0%}",
            }
            rows.append(row | ours | {"Remark": printed.remark})
    return pd.DataFrame(rows)


def _figures(parts: list[Part]) -> list[plots.Plot]:
    from ns3_photonic.studies import _awgr_figures as figures

    drawings = [
        (figures.links_without_buffers, "Utilisation (%)", "Links without buffers, first seed."),
        (figures.links_with_buffers, "Time reserved (%)", "Links with buffers, first seed."),
        (figures.buffers, "Entries in use (%)", "Buffer utilisation, first seed."),
        (figures.times_stored, "Packets (%)", "How often packets were stored, first seed."),
        (figures.latency, "Mean latency (µs)", "Latency from a packet's first attempt."),
        (figures.speed_up, "Speed-up (%)", "Speed-up over circuits, with 95% intervals."),
    ]
    return [
        plots.Plot(figures.panels(parts, draw, axis), f"Figure {n}. {caption}", f"figure-{n}")
        for n, (draw, axis, caption) in enumerate(drawings, 4)
    ]


def _all_cases(part: Part) -> plots.Section:
    metrics = [
        _TIME,
        cases.GAIN,
        "data_utilization",
        cases.RESERVED,
        "buffer_utilization",
        "never_stored_share",
        "packet_network_time_mean_s",
        "packet_buffer_time_mean_s",
    ]
    names = ["Case", "Runs", "Time", "Speed-up", "Links, data", "Links, reserved", "Buffers"]
    names += ["Never stored", "Network latency", "Buffer latency"]
    table = plots.means_table(part.runs, metrics, by="label").set_axis(names, axis="columns")
    return plots.Section(f"{part.network.capitalize()}, {part.reading} reading", table)


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    parts = [_gather(results, reading, network, options) for reading, network in _PARTS]
    too_small = plots.Notice(
        f"These runs have 64 hosts and {_QUICK_MESSAGES} messages a host. The printed values and "
        "the remarks on them are for the full size, so do not expect agreement."
    )
    return [
        plots.Section(
            "Beside the paper",
            *[too_small] * options.quick,
            _beside_the_paper(parts),
            _CALIBRATION,
            _VERDICT,
            _UTILIZATION,
        ),
        plots.Section("Figures 4 to 9", *_figures(parts)),
        *map(_all_cases, parts),
    ]

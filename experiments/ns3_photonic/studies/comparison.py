"""One recorded application on every kind of network.

Every host sends at 100 Gb/s, every link has 50 ns of delay, ranks are placed at random, and the
computation is left out. Intervals are 95% over the seeds, which change the placement.

Read the power with care. Its constants are mostly assumed, and each family of networks has its own.
All count the hosts' transceivers, and none counts the hosts. The Benes switch is a single chip, so
it is cheap and fast here but has no way to grow beyond its radix.
"""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import photonic_plots as plots
import photonic_traces
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

TAKES_TRACES = True

_TRANSPORT = "transport.kind"
_TIME = "completion_time_s"
_HOSTS_PER_POD = 8
_MOST_BENES_PORTS = 256


def _networks(ranks: int) -> dict[str, dict[str, Any]]:
    """The keys of [network] and [steering] for the smallest of each kind that holds the ranks."""
    pods = max(2, math.ceil(ranks / _HOSTS_PER_POD))
    packets = {"link_rate": "100Gbps"}
    tree = packets | {
        "pods": pods,
        "tors_per_pod": 2,
        "hosts_per_tor": 4,
        "aggs_per_pod": 4,
        "ocs_radix": pods,
    }
    tapered = {"network": tree | {"taper": 4}}
    balanced = {"network": tree | {"taper": 4, "routing": "balanced"}}
    rotor = {"topology": "rotor", "racks": 2 * pods, "hosts_per_rack": 4, "rotors": 4}
    rotor |= {"routing": "vlb", "slot": "180us"}
    groups = {"topology": "dragonfly", "groups": pods, "routers_per_group": 4, "ocs_count": 4}
    benes = {"topology": "benes", "ports": max(2, 2 ** math.ceil(math.log2(ranks))), "port_w": 2.2}
    benes |= {
        "wavelengths": 4,
        "wavelength_rate": "25Gbps",
        "segment_size": "10KB",
        "tuning_time": "3ns",
    }
    side = math.ceil(ranks ** (1 / 3) - 1e-9)
    torus: dict[str, Any] = {
        "topology": "awgr-torus",
        "dimensions": [side, side, math.ceil(ranks / side**2)],
    }
    torus |= {"channels": 4, "channel_rate": "25Gbps", "buffer_channels": 4, "retry_delay": "250ns"}
    networks: dict[str, dict[str, Any]] = {
        "full tree": {"network": tree},
        "tapered tree": tapered,
        "steered tree": balanced | {"steering": {"policy": "max-weight"}},
        "steered per ToR": balanced | {"steering": {"policy": "per-tor"}},
        "rotor": {"network": packets | rotor},
        "dragonfly": {"network": packets | groups, "steering": {"policy": "max-weight"}},
        "Benes": {"network": benes},
        "AWGR torus": {"network": torus},
    }
    if ranks > _MOST_BENES_PORTS:
        del networks["Benes"]
    return networks


def _sweep(trace: Path, options: Options) -> SweepSpec:
    points = [
        {"label": label}
        | {
            f"{section}.{key}": value
            for section, keys in tables.items()
            for key, value in keys.items()
        }
        for label, tables in _networks(photonic_traces.count_ranks(trace)).items()
    ]
    workload = {"trace": str(trace), "placement": "random", "compute_scale": 0}
    return SweepSpec(
        {
            "network": {"link_delay": "50ns"},
            "workload": workload | {"size_scale": 0.02 if options.quick else 1},
        },
        {_TRANSPORT: ["lossless", "tcp"]},
        points=points,
        seeds=options.seeds or (1 if options.quick else 5),
        fixed=SUMMARY_ONLY,
    )


def sweeps(options: Options) -> dict[str, SweepSpec]:
    bundled = {"toroidal-32": example("testbed-fat-tree").parent / "traces" / "toroidal-32"}
    return {
        name: _sweep(trace, options) for name, trace in (options.named_traces or bundled).items()
    }


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    sections = []
    for name, sweep in results.items():
        runs = sweep.results.rename(columns={"label": "network"})
        runs["power_w"] = runs["static_power_w"] + runs["dynamic_power_w"]
        runs["energy_j"] = runs["power_w"] * runs[_TIME]
        figures = [
            plots.Plot(
                plots.sweep_bars(runs, "network", column, by=_TRANSPORT), caption, f"{name}-{file}"
            )
            for column, caption, file in [
                (_TIME, "Completion time.", "time"),
                ("power_w", "Mean power of the network.", "power"),
            ]
        ]
        sections.append(
            plots.Section(
                f"Every network: {name}",
                "The tapered tree and the steered ones have a quarter of the full tree's core "
                "links; the latter use balanced routing. They and the dragonfly's four OCSs are "
                "set once, before the run. The rotor network has racks of four hosts on four "
                "OCSs, which are lit for 180 µs and dark for 20 µs, and uses two-hop routing.",
                plots.means_table(
                    runs, [_TIME, "power_w", "energy_j", "cost_usd"], by=[_TRANSPORT, "network"]
                ),
                *figures,
            )
        )
    return sections

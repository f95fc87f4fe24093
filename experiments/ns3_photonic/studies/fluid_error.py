"""How far the fluid transport is from the packet transports.

Patterns and a recorded application run on a 64-host fat tree with a taper of 4, plain and steered,
with ranks placed at random. Each figure is the fluid completion time over that of a packet
transport, with the same seed and framing. Against lossless, which sprays packets, flows are split
evenly. Against RoCE and TCP they are hashed, though not onto the same paths.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import photonic_plots as plots
import photonic_traces
from ns3_photonic import Scenario, SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

TAKES_TRACES = True

_HOSTS_PER_POD = 16
_PODS = 4
_TREE = {"tors_per_pod": 4, "hosts_per_tor": 4, "aggs_per_pod": 4, "taper": 4}
_POLICY = "steering.policy"
_RATIO = "Fluid over packets"
_SIZES = {"10 kB": 10_000, "100 kB": 100_000, "1 MB": 1_000_000}
_HASHED = {"network.routing_unit": "flow"}
# For each packet transport, its keys and those that give the fluid transport the same packets.
_TRANSPORTS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "lossless": ({"transport.packet_size": 1024}, {"transport.packet_size": 1024}),
    "roce": (
        {"transport.packet_size": 1024},
        _HASHED | {"transport.packet_size": 1024, "transport.header_size": 82},
    ),
    "tcp": ({}, _HASHED | {"transport.packet_size": 1448, "transport.header_size": 90}),
}


def _pattern(name: str, size: int) -> dict[str, Any]:
    if name == "ring all-reduce":
        ranks = 16
        keys = {"pattern": "training", "ranks": ranks, "gradient_size": ranks * size, "buckets": 1}
    else:
        keys = {"pattern": name, "message_size": size}
    return {f"workload.{key}": value for key, value in keys.items()}


def _points(name: str, size: str, keys: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    """A packet run and its fluid twin for each transport. The label's parts are split again."""
    return [
        {"label": f"{name}|{size}|{against}|{kind}", "transport.kind": kind} | own | keys
        for against, both in _TRANSPORTS.items()
        if against != "tcp" or not options.quick
        for kind, own in zip((against, "fluid"), both, strict=True)
    ]


def sweeps(options: Options) -> dict[str, SweepSpec]:
    def sweep(points: list[dict[str, Any]]) -> SweepSpec:
        return SweepSpec(
            {"network": _TREE | {"pods": _PODS}, "workload": {"placement": "random"}},
            {_POLICY: ["none", "max-weight"]},
            points=points,
            seeds=options.seeds or (1 if options.quick else 3),
            fixed=SUMMARY_ONLY,
        )

    names = ["shift", "incast", *(() if options.quick else ("stencil", "ring all-reduce"))]
    sizes = ["10 kB", "100 kB"] if options.quick else list(_SIZES)
    patterns = [
        point
        for name in names
        for size in sizes
        for point in _points(name, size, _pattern(name, _SIZES[size]), options)
    ]
    bundled = Scenario.load(example("testbed-fat-tree"))["workload.trace"]
    traces = []
    for name, trace in (options.named_traces or {"toroidal-32": bundled}).items():
        pods = max(_PODS, math.ceil(photonic_traces.count_ranks(trace) / _HOSTS_PER_POD))
        keys = {"workload.trace": trace, "workload.compute_scale": 0, "network.pods": pods}
        keys["workload.size_scale"] = 0.1 if options.quick else 1
        traces += _points(name, "as recorded", keys, options)
    return {"patterns": sweep(patterns), "traces": sweep(traces)}


def _ratios(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each packet run, with its fluid twin's time over its own."""
    parts = ["Workload", "Messages", "Against"]
    runs = runs[["label", _POLICY, "seed", "completion_time_s"]].rename(columns={_POLICY: "Policy"})
    runs[[*parts, "kind"]] = runs["label"].str.rsplit("|", n=3, expand=True)
    times = runs.set_index([*parts, "Policy", "seed"])
    is_fluid = times["kind"] == "fluid"
    ratios = times["completion_time_s"][is_fluid] / times["completion_time_s"][~is_fluid]
    return ratios.rename(_RATIO).reset_index()


def _by_size(ratios: pd.DataFrame) -> pd.DataFrame:
    table = plots.means_table(ratios, _RATIO, by=["Workload", "Policy", "Messages"])
    wide = table.pivot(index=["Workload", "Policy"], columns="Messages", values=_RATIO)
    return wide.reindex(columns=table["Messages"].unique()).rename_axis(columns=None)


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    patterns, traces = (_ratios(results[part].results) for part in ("patterns", "traces"))
    patterns["message_bytes"] = patterns["Messages"].map(_SIZES)
    patterns = patterns.sort_values("message_bytes", kind="stable")
    sections = [
        plots.Section(
            f"Patterns, against {against}",
            "The fluid transport's completion time over that of packets, by the size of a message.",
            _by_size(rows),
            plots.Plot(
                plots.sweep_lines(rows, "message_bytes", _RATIO, by=["Workload", "Policy"]),
                "Below 1, the fluid transport is too optimistic.",
                f"against-{against}",
            ),
        )
        for against, rows in patterns.groupby("Against")
    ]
    table = plots.means_table(traces, _RATIO, by=["Workload", "Against", "Policy"])
    return [*sections, plots.Section("Traces", "Computation is left out.", table)]

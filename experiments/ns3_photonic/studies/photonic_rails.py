"""A training step on packet rails and on circuit rails that follow its phases.

Servers have eight GPUs with 400 Gb/s each. The dense model has 32 layers of width 4,096, with
tensor degree 8 and pipeline degree 4. The expert model is Mixtral 8x7B with the same degrees and
its experts on four replicas. The data degree grows with the cluster. A NIC on an OCS is split into
two ports, or for the experts into six. Packet rails are an untapered leaf-spine. Prices and watts
are those that Opus gives for 400 Gb/s, and leave out the NICs.

Opus reports over 23 times less network power and 4 times less cost, for under 6% more training
time. Its packet rails have three levels of switches, where these have two, and its steps last about
a minute, where these last a fraction of a second, so that an outage weighs far more here.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

_OUTAGE = "steering.outage_time"
_TIME = "completion_time_s"
_SLOWER = "Step time over that of packet rails"
_OPUS: dict[str, Any] = {
    "cost.nic_usd": [[400, 0]],
    # The ports of one NIC share one transceiver's price.
    "cost.transceiver_usd": [[0, 0], [400, 879]],
    "power.switch_w": 36 * 39.4,
    "power.transceiver_w": 10,
    "power.reference_rate": "400Gbps",
}
_MODELS: dict[str, dict[str, Any]] = {
    "dense": {},
    "experts": {"workload.model": "mixtral-8x7b", "workload.expert_parallel": 4},
}
_SMALL = {"workload.layers": 4, "workload.hidden_size": 512, "workload.sequence_length": 256}
_SMALL |= {"workload.microbatches": 2, "workload.gpu_flops": 10**12}


def _points(model: str, servers: int, outages: list[str]) -> list[dict[str, Any]]:
    size = {"network.servers": servers, "workload.data_parallel": servers // 4}
    packets = {"network.rails": "packet", "network.servers_per_leaf": min(servers, 32)}
    packets |= {"network.spines": min(servers, 32), "steering.policy": "none"}
    packets |= {"steering.trigger": "start", "steering.ahead": False, _OUTAGE: "auto"}
    circuits = {"network.ports_per_nic": 2 if model == "dense" else 6, "power.ocs_port_w": 0.39}
    return [
        {"label": "packet"} | size | packets,
        *(
            {"label": label, _OUTAGE: outage, "steering.ahead": label == "ahead"} | size | circuits
            for label in ("on demand", "ahead")
            for outage in outages
        ),
    ]


def sweeps(options: Options) -> dict[str, SweepSpec]:
    scenario = example("llm-rails")
    fixed = SUMMARY_ONLY | _OPUS | (_SMALL if options.quick else {})
    outages = ["10us", "1s"] if options.quick else ["10us", "100us", "1ms", "10ms", "100ms", "1s"]
    larger = [] if options.quick else [64, 256]
    specs = {
        model: SweepSpec(
            scenario,
            points=_points(model, 16, outages)
            + [point for servers in larger for point in _points(model, servers, ["10ms"])],
            fixed=fixed | keys,
        )
        for model, keys in _MODELS.items()
    }
    specs["checks"] = SweepSpec(
        scenario,
        {"transport.kind": ["fluid", "roce"]},
        points=_points("dense", 16, ["100us"]),
        fixed=fixed | _SMALL,
    )
    return specs


def _section(model: str, runs: pd.DataFrame) -> plots.Section:
    runs = runs.rename(columns={"label": "rails", "hosts": "GPUs"})
    runs["power_w"] = runs["static_power_w"]
    packets = runs[runs["rails"] == "packet"].set_index("GPUs")
    runs[_SLOWER] = runs[_TIME] / runs["GPUs"].map(packets[_TIME])
    circuits = runs[runs["rails"] != "packet"]
    delays = ["exposed_reconfiguration_s", "hidden_reconfiguration_s"]
    return plots.Section(
        f"The {model.removesuffix('s')} model",
        plots.means_table(circuits, [_TIME, _SLOWER, *delays], by=["GPUs", _OUTAGE, "rails"]),
        plots.means_table(
            runs[runs["rails"] != "on demand"].drop_duplicates(["GPUs", "rails"]),
            ["cost_usd", "power_w"],
            by=["GPUs", "rails"],
        ),
        plots.Plot(
            plots.sweep_lines(circuits[circuits["GPUs"] == 128], _OUTAGE, _SLOWER, by="rails"),
            "Step time on 128 GPUs against the outage.",
            model,
        ),
    )


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    checks = results["checks"].results.rename(columns={"label": "rails"})
    return [
        *(_section(model, results[model].results) for model in _MODELS),
        plots.Section(
            "Fluid against RoCE",
            "A small dense model on 128 GPUs, with an outage of 100 µs.",
            plots.means_table(checks, _TIME, by=["rails", "transport.kind"]),
        ),
    ]

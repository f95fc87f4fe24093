"""Rotor networks, Opera and demand-driven circuits against a tree of equal cost, and reTCP.

Sixteen racks of four hosts have four uplinks each, to OCSs whose slots last 180 µs and whose
outages last 20 µs. The tree is a leaf-spine with three spines, which costs about as much at the
prices that Opus gives for 400 Gb/s. Links run at 10 Gb/s, and the transport is lossless. Intervals
are 95% over the seeds.

Opera's authors report up to 4 times the all-to-all bandwidth of static networks of equal cost
(Mellette et al., NSDI 2020). They compare 648 hosts with a tapered tree of three levels and with an
expander, at other prices, so that figure is not expected here.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

_RATE = 10e9
_LOAD = "workload.load"
_QUEUE = "network.destination_queue_size"
_FRAME_BYTES = 9018
_FRAMES = "Frames that a queue holds"
_SHARE = "Throughput of a sender, as a share of its link"
_SIZES = "bytes,cdf\n500,0\n2000,0.5\n30000,0.8\n1000000,0.95\n10000000,1\n"
_PRICES = {"transceiver_usd": [[10, 879]], "switch_port_usd": [[10, 583]], "nic_usd": [[10, 0]]}
_BASE = {"transport": {"kind": "lossless", "packet_size": "4KB"}, "cost": _PRICES}
_ROTOR = {"topology": "rotor", "racks": 16, "hosts_per_rack": 4, "rotors": 4}
_NETWORKS: dict[str, dict[str, Any]] = {
    "tree": {"topology": "leaf-spine", "leaves": 16, "hosts_per_leaf": 4, "spines": 3},
    "rotor, direct": _ROTOR,
    "rotor, VLB": _ROTOR | {"routing": "vlb"},
    "Opera": _ROTOR | {"routing": "opera", "bulk_threshold": "1MB"},
    "Solstice": _ROTOR | {"schedule": "solstice"},
}
# The senders of each, and the hosts that each sends to.
_TRAFFIC: dict[str, tuple[dict[str, Any], int, int]] = {
    "uniform": ({"pattern": "all-to-all"}, 64, 63),
    "skewed": ({"pattern": "all-to-all", "ranks": 16}, 16, 15),
    "permutation": ({"pattern": "shift"}, 64, 1),
}


def _points(without_short_flows: bool = False) -> list[dict[str, Any]]:
    """Opera's authors mark a shuffle's flows as bulk, whatever their size."""
    return [
        {"label": label}
        | {f"network.{key}": value for key, value in keys.items()}
        | ({"network.bulk_threshold": 0} if without_short_flows and label == "Opera" else {})
        for label, keys in _NETWORKS.items()
    ]


def _retcp(options: Options) -> SweepSpec:
    network = {"topology": "rotor", "racks": 8, "hosts_per_rack": 1, "rotors": 1, "mtu": 9000}
    network |= {"link_rate": "80Gbps", "hybrid": "circuit-first", "packet_rate": "10Gbps"}
    queues = (16, 128) if options.quick else (8, 16, 32, 64, 128)
    return SweepSpec(
        {
            "network": network | {"link_delay": "5us"},
            "workload": {"message_size": "5MB" if options.quick else "100MB"},
        },
        {_QUEUE: [_FRAME_BYTES * frames for frames in queues]},
        points=[{"label": "Cubic"}, {"label": "reTCP", "transport.circuit_window_scale": 2}],
        fixed=SUMMARY_ONLY,
    )


def sweeps(options: Options) -> dict[str, SweepSpec]:
    sizes = options.folder / "sizes.csv"
    sizes.write_text(_SIZES)
    specs = {
        name: SweepSpec(
            _BASE
            | {"workload": keys | {"message_size": (2 if options.quick else 40) * 10**6 // peers}},
            points=_points(without_short_flows=True),
            fixed=SUMMARY_ONLY,
        )
        for name, (keys, _, peers) in _TRAFFIC.items()
    }
    specs["flows"] = SweepSpec(
        _BASE
        | {"workload": {"trace": str(sizes), "duration": "5ms" if options.quick else "100ms"}},
        {_LOAD: [0.1, 0.3] if options.quick else [0.1, 0.2, 0.3, 0.4]},
        points=_points(),
        seeds=options.seeds or (1 if options.quick else 3),
        fixed={"record.timeline": False, "record.links": False},
    )
    return specs | {"retcp": _retcp(options)}


def _throughput(results: dict[str, plots.Sweep]) -> plots.Section:
    import pandas as pd

    runs = pd.concat(
        results[name].results.assign(traffic=name, senders=senders)
        for name, (_, senders, _) in _TRAFFIC.items()
    ).rename(columns={"label": "network"})
    runs[_SHARE] = runs["throughput_bps"] / runs["senders"] / _RATE
    return plots.Section(
        "Throughput",
        "Uniform traffic is an all-to-all of every host, and skewed traffic one among four racks. "
        "In the permutation each rack sends to one other. Opera treats all these flows as bulk.",
        plots.means_table(runs, [_SHARE, "cost_usd"], by=["traffic", "network"]),
        plots.Plot(
            plots.sweep_bars(runs, "traffic", _SHARE, by="network"),
            "Throughput of long transfers.",
            "throughput",
        ),
    )


def _slowdowns(sweep: plots.Sweep) -> pd.DataFrame:
    """The 99th percentile of short and of long flows in each run."""
    runs = sweep.results.rename(columns={"label": "network"})
    for index, name in runs["run"].items():
        messages = sweep.run(name).messages
        for flows, chosen in ("short", "bytes < 1e5"), ("long", "bytes >= 1e6"):
            slowdown = messages.query(chosen)["slowdown"].quantile(0.99)
            runs.loc[index, f"Slowdown of {flows} flows, p99"] = slowdown
    return runs


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    flows = _slowdowns(results["flows"]).sort_values(_LOAD, kind="stable")
    columns = [str(column) for column in flows if str(column).startswith("Slowdown of")]
    busiest = flows[(flows[_LOAD] == 0.3) & (flows["seed"] == 1)]
    by_size = plots.slowdown(
        {str(row.network): results["flows"].run(str(row.run)) for row in busiest.itertuples()},
        statistics="p99",
    )
    retcp = results["retcp"].results.rename(columns={"label": "TCP"})
    retcp[_FRAMES] = retcp[_QUEUE] // _FRAME_BYTES
    retcp = retcp.sort_values(_FRAMES, kind="stable")
    circuit_bits = 8 * 80e9 * 180 / (7 * 200) * retcp["completion_time_s"]
    retcp["Use of the circuits"] = 8 * retcp["direct_circuit_bytes"] / circuit_bits
    return [
        _throughput(results),
        plots.Section(
            "Slowdown",
            "Flows of 500 B to 10 MB arrive at random; the distribution is this study's own. Short "
            "flows are under 100 kB. Long ones have 1 MB or more, which Opera takes as bulk.",
            plots.means_table(flows, columns, by=[_LOAD, "network"]),
            *(
                plots.Plot(
                    plots.sweep_lines(flows, _LOAD, column, by="network"), f"{column}.", name
                )
                for column, name in zip(columns, ("short", "long"), strict=True)
            ),
            plots.Plot(by_size, "Slowdown by size at a load of 30%.", "by-size"),
        ),
        plots.Section(
            "reTCP on a hybrid",
            "As in reTCP's emulator, circuits of 80 Gb/s are up for 180 µs and down for 20 µs, "
            "beside a packet network of 10 Gb/s. Each of eight racks sends to one other. reTCP "
            "doubles the window when a circuit comes and halves it when it goes; its other remedy, "
            "a queue that grows ahead of the circuit, is not modelled.",
            plots.means_table(
                retcp, ["Use of the circuits", "throughput_bps"], by=[_FRAMES, "TCP"]
            ),
            plots.Plot(
                plots.sweep_lines(retcp, _FRAMES, "Use of the circuits", by="TCP"),
                "The share of a rack's circuit to its receiver that carries payload.",
                "retcp",
            ),
        ),
    ]

"""What an outage costs TCP, and when reconfiguring pays.

The steering papers measure a 204 ms outage and suggest what faster or link-aware switches would
gain. Here the outage lasts from 1 µs to 1 s, and the switches drop, buffer or drain. It hits a bulk
flow, short messages and an application, and is set beside what it cost a real Linux kernel.
Intervals are 95% over random onsets.
"""

from __future__ import annotations

import math
import random
from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.figure import Figure

TAKES_TRACES = True

_LENGTH = "steering.switching_time"
_MODE = "steering.outage"
_RTO = "transport.min_rto"
_CONTROL = "transport.congestion_control"
_SIZE = "workload.message_size"
_STALL = "longest_stall_s"
_TIME = "completion_time_s"

_BUNDLED_TRACE = example("outage").parent / "traces" / "toroidal-32"

_SECONDS = {
    "1us": 1e-6,
    "20us": 20e-6,
    "100us": 1e-4,
    "1ms": 1e-3,
    "10ms": 0.01,
    "200ms": 0.2,
    "204ms": 0.204,
    "1s": 1.0,
}
# With these the outage lasts exactly the switching time.
_ONE_PHASE = SUMMARY_ONLY | {"steering.port_poll_time": "0s", "steering.rule_update_time": "0s"}

_OUTAGE_TIME = "steering.outage_time"
_ONSET_S = 0.1
_MESSAGES = {"1 kB": 1000, "10 kB": 10_000, "60 kB": 60_000}
_MODES = {"bulk, drop": "drop", "bulk, buffer": "buffer", "bulk, drain": "drain"}
# Medians in ms by the outage's length in ms, from tests/reference/linux-outage.json.
_LINUX_MS: dict[str, dict[float, float]] = {
    "1 kB": {1: 206.4, 50: 206.7, 204: 209.6, 300: 417.8},
    "10 kB": {1: 12.3, 50: 221.6, 204: 221.4, 300: 648.9},
    "60 kB": {1: 6.5, 50: 226.9, 204: 225.1, 300: 658.2},
    "bulk, drop": {0.5: 3.4, 5: 14.6, 50: 291.9, 204: 287.3, 500: 827.3},
    "bulk, buffer": {50: 50.0, 300: 300.0},
}


def _linux(options: Options) -> SweepSpec:
    """Messages and a bulk flow on the link where a real kernel was measured."""
    flows = dict.fromkeys(_MODES, "0,1,2000000,0") | {
        label: f"0,1,200000,0\n0,1,{size},{_ONSET_S + 1e-5}" for label, size in _MESSAGES.items()
    }
    options.folder.mkdir(parents=True, exist_ok=True)
    points: list[dict[str, Any]] = []
    for number, (label, rows) in enumerate(flows.items()):
        path = options.folder / f"flows-{number}.csv"
        path.write_text(f"src,dst,bytes,start\n{rows}\n")
        mode = _MODES.get(label, "drop")
        points.append({"label": label, "workload.trace": str(path), "steering.outage": mode})
    lengths = [1, 204] if options.quick else [0.1, 0.5, 1, 2, 5, 20, 50, 204, 230, 300, 500, 1000]
    tables = {
        "network": {
            **dict.fromkeys(("tors_per_pod", "hosts_per_tor", "aggs_per_pod"), 1),
            **{"pods": 2, "host_rate": "100Mbps", "link_rate": "100Gbps", "link_delay": "33us"},
        },
        "steering": {"policy": "max-weight", "trigger": "times", "times": [f"{_ONSET_S}s"]},
        "transport": {"profile": "linux", "connections": "pair", "receive_buffer": 26 * 1448},
    }
    return SweepSpec(
        tables,
        {_OUTAGE_TIME: [f"{length}ms" for length in lengths]},
        points=points,
        fixed=SUMMARY_ONLY,
        seeds=options.seeds or (1 if options.quick else 5),
    )


def _linux_plot(runs: pd.DataFrame, labels: list[str], y: str) -> Figure:
    """The model's lines, with Linux's medians as rings."""
    from photonic_plots.style import add_legend, styled

    shown = runs[runs["label"].isin(labels)]
    figure = plots.sweep_lines(shown, "outage_s", y, by="label", log=True)
    axes = figure.axes[0]
    points = [point for label in labels for point in _LINUX_MS.get(label, {}).items()]
    lengths, times = ([value / 1e3 for value in column] for column in zip(*points, strict=True))
    axes.plot(
        lengths, times, "o", color="black", fillstyle="none", markersize=9, label="Real Linux"
    )
    styled(add_legend)(axes)
    return figure


def _linux_section(runs: pd.DataFrame) -> plots.Section:
    """The model beside a real kernel."""
    milliseconds = runs[_OUTAGE_TIME].str.removesuffix("ms").astype(float)
    runs = runs.assign(
        outage_s=milliseconds / 1e3, message_time_s=runs["completion_time_s"] - _ONSET_S
    )
    costs = runs["longest_stall_s"].where(runs["label"].isin(_MODES), runs["message_time_s"])
    medians = costs.groupby([runs["label"], milliseconds], sort=False).median()
    table = [
        {
            "Traffic": label,
            "outage_s": length / 1e3,
            "model_s": medians[label, length],
            "linux_s": time / 1e3,
        }
        for label, times in _LINUX_MS.items()
        for length, time in times.items()
        if (label, length) in medians
    ]
    import pandas as pd

    return plots.Section(
        "Beside real Linux",
        "The profile linux on the link where Linux 7.3 was measured: 100 Mb/s, a round trip of "
        "0.4 ms and a window of 26 segments. A bulk flow's cost is its longest wait for data. A "
        "message is sent 10 µs into the outage on a warm connection, and its cost is the time to "
        "its last byte. The seed moves the hosts' timer ticks.",
        pd.DataFrame(table),
        plots.Plot(
            _linux_plot(runs, list(_MODES), "longest_stall_s"),
            "A bulk flow's stall by what the switches do.",
            "linux-bulk",
        ),
        plots.Plot(
            _linux_plot(runs, list(_MESSAGES), "message_time_s"),
            "A message's time by its size, when the switches drop.",
            "linux-messages",
        ),
    )


def _stalls(options: Options) -> SweepSpec:
    lengths = (
        ["20us", "1ms", "204ms"]
        if options.quick
        else ["1us", "20us", "100us", "1ms", "10ms", "204ms", "1s"]
    )
    return SweepSpec(
        example("outage"),
        {
            _LENGTH: lengths,
            _MODE: ["drop", "buffer", "drain"],
            _RTO: ["1ms", "200ms"],
            _CONTROL: ["cubic", "dctcp"] if options.quick else ["cubic", "newreno", "dctcp", "bbr"],
            "steering.times": _onsets(options, 400_000, 1_000_000),
        },
        fixed=_ONE_PHASE | {_SIZE: "2MB"},
    )


def _phases(options: Options) -> SweepSpec:
    lengths = ["1ms"] if options.quick else ["100us", "1ms", "10ms", "204ms"]
    points: list[dict[str, Any]] = [{"label": "plain", "steering.policy": "none"}]
    points += [
        {"label": f"{mode}, {length}", _MODE: mode, _LENGTH: length}
        for mode in ("drop", "drain")
        for length in lengths
    ]
    # With one uplink for each host there is no hashing, and so nothing for a seed to change.
    network = {"tors_per_pod": 4, "taper": 4, "mtu": 9000}
    return SweepSpec(
        example("outage"),
        {_SIZE: [f"{12 * 4**step}KB" for step in range(6 if options.quick else 8)]},
        points=points,
        fixed=_ONE_PHASE
        | {f"network.{key}": value for key, value in network.items()}
        | {"steering.times": ["50us"], _RTO: "5ms"},
    )


def _onsets(options: Options, first_ns: int, last_ns: int) -> list[list[str]]:
    draw = random.Random(1)
    count = options.seeds or (2 if options.quick else 8)
    return [[f"{draw.randrange(first_ns, last_ns)}ns"] for _ in range(count)]


def _hosts(options: Options) -> SweepSpec:
    pause, repair = (
        {"transport.pause_for_circuits": True},
        {"transport.retransmit_on_link_up": True},
    )
    kinds = {"unaware": {}, "pause": pause, "retransmit": repair, "both": pause | repair}
    return SweepSpec(
        example("outage"),
        {
            _LENGTH: ["1ms"] if options.quick else ["20us", "1ms", "10ms", "204ms"],
            "steering.times": _onsets(options, 400_000, 1_000_000),
        },
        points=[{"label": label, **keys} for label, keys in kinds.items()],
        fixed=_ONE_PHASE | {_SIZE: "2MB", "steering.control_delay": "100us"},
    )


def _application(options: Options, trace: Path) -> SweepSpec:
    lengths = ["1us"] if options.quick else ["1us", "100us", "10ms"]
    modes: dict[str, dict[str, Any]] = {mode: {_MODE: mode} for mode in ("drop", "buffer", "drain")}
    modes["buffer with a guard time"] = {_MODE: "buffer", "steering.guard_time": "auto"}
    points: list[dict[str, Any]] = [{"label": "plain", "steering.policy": "none"}]
    points += [
        {"label": f"{mode}, {length}", _LENGTH: length, **keys}
        for mode, keys in modes.items()
        for length in lengths
    ]
    tables = {
        "network": {"tors_per_pod": 4, "hosts_per_tor": 4, "taper": 4, "link_rate": "100Gbps"},
        "steering": {"policy": "max-weight", "trigger": "times"},
        "workload": {"trace": str(trace), "placement": "random", "compute_scale": 0},
    }
    small = {"workload.size_scale": 0.05} if options.quick else {}
    return SweepSpec(
        tables,
        {"steering.times": _onsets(options, 20_000, 100_000)},
        points=points,
        fixed=_ONE_PHASE | small,
    )


def sweeps(options: Options) -> dict[str, SweepSpec]:
    traces = options.named_traces or {"toroidal-32": _BUNDLED_TRACE}
    return {
        "linux": _linux(options),
        "stalls": _stalls(options),
        "hosts": _hosts(options),
        "phases": _phases(options),
        **{f"trace-{name}": _application(options, trace) for name, trace in traces.items()},
    }


def back_off_stall(outage_s: float, rto_s: float) -> float:
    """When the first retry after an outage comes, if the timeout doubles each time."""
    return rto_s * (2.0 ** math.ceil(math.log2(outage_s / rto_s + 1)) - 1)


def _stall_section(runs: pd.DataFrame, rto: str) -> plots.Section:
    # The samples are the onsets, which all have one seed.
    runs = runs[runs[_RTO] == rto].drop(columns="seed")
    cubic = runs[runs[_CONTROL] == "cubic"]
    table = plots.means_table(cubic, [_STALL, "timeouts", "frames_dropped"], by=[_LENGTH, _MODE])
    timed_out = cubic.groupby([_LENGTH, _MODE], sort=False)["timeouts"].min() > 0
    table["back_off_closed_form_s"] = [
        back_off_stall(_SECONDS[length], _SECONDS[rto]) if mode == "drop" and always else math.nan
        for (length, mode), always in zip(timed_out.index, timed_out, strict=True)
    ]
    return plots.Section(
        f"Stall with a minimum RTO of {rto}",
        "Two hosts exchange 2 MB at 10 Gb/s, and both uplinks are swapped at a random moment. The "
        "stall is the longest wait for data in order. The table is for Cubic. The closed form "
        "holds once an outage swallows a whole window, so that only a timeout restarts the flow; "
        "it leaves out the probe before the first timeout and the round trip in each.",
        table,
        plots.Plot(
            plots.sweep_lines(cubic, _LENGTH, _STALL, by=_MODE, log=True),
            "Cubic's stall by what the switches do.",
            f"stall-by-mode-{rto}",
        ),
        plots.Plot(
            plots.sweep_lines(runs, _LENGTH, _STALL, by=_CONTROL, where={_MODE: "drop"}, log=True),
            "The stall by congestion control, when the switches drop.",
            f"stall-by-control-{rto}",
        ),
    )


def break_even(plain_s: pd.Series[float], steered_s: pd.Series[float]) -> float:
    """The plain time beyond which steering is always sooner; NaN if the longest is not."""
    gains = (plain_s - steered_s).to_numpy()
    times = plain_s.to_numpy()
    losing = [index for index, gain in enumerate(gains) if gain <= 0]
    if not losing or losing[-1] == len(gains) - 1:
        return math.nan
    at = losing[-1]
    return float(times[at] + (times[at + 1] - times[at]) * gains[at] / (gains[at] - gains[at + 1]))


def _phase_section(runs: pd.DataFrame) -> plots.Section:
    import pandas as pd

    times = runs.pivot_table(_TIME, index=_SIZE, columns="label", sort=False).sort_values("plain")
    rows = [
        {
            "Mode and outage": label,
            "shortest_phase_that_pays_s": break_even(times["plain"], times[label]),
            "Speed-up of the longest phase": (times["plain"] / times[label]).iloc[-1],
        }
        for label in times.columns.drop("plain")
    ]
    figures = [
        plots.Plot(
            plots.sweep_lines(
                runs[runs["label"].str.match(f"plain|{mode}")], _SIZE, by="label", log=True
            ),
            f"The length of a phase against the size of its messages, in {mode} mode.",
            f"phase-{mode}",
        )
        for mode in ("drop", "drain")
    ]
    return plots.Section(
        "How long a phase must last",
        "Eight hosts send across a core that has a quarter of their bandwidth. The controller "
        "steers round it 50 µs into the phase, and the minimum RTO is 5 ms. A phase's length is "
        "its time on the plain tree, interpolated between the sizes; a dash means that no size "
        "tried brackets it.",
        pd.DataFrame(rows),
        *figures,
    )


def _hosts_section(runs: pd.DataFrame) -> plots.Section:
    runs = runs.drop(columns="seed")
    return plots.Section(
        "Hosts that hear of circuits",
        "The same exchange, with switches that drop and a minimum RTO of 200 ms. The hosts hear of "
        "the change 100 µs ahead. They pause until it is over, repair their losses as soon as it "
        "is, or do both.",
        plots.means_table(runs, [_TIME, "timeouts", "frames_dropped"], by=[_LENGTH, "label"]),
        plots.Plot(
            plots.sweep_lines(runs, _LENGTH, _TIME, by="label", log=True),
            "The exchange's time by what the hosts do.",
            "time-by-hosts",
        ),
    )


def _application_section(name: str, runs: pd.DataFrame) -> plots.Section:
    figures = [_TIME, "loss_probes", "timeouts", "frames_dropped"]
    return plots.Section(
        f"An application: {name}",
        "Its ranks are placed at random on 64 hosts at 100 Gb/s, and do not compute. The network "
        "is steered once, within 100 µs. Switches that buffer still lose the frames that are on "
        "the fibre unless they keep a guard time. If such a frame is the last of a message, "
        "every rank that depends on it waits for a probe or a timeout.",
        plots.means_table(runs.drop(columns="seed"), figures, by=["label"]),
    )


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    stalls = results["stalls"].results
    sections = [_stall_section(stalls, rto) for rto in stalls[_RTO].unique()]
    applications = [
        _application_section(part.removeprefix("trace-"), sweep.results)
        for part, sweep in results.items()
        if part.startswith("trace-")
    ]
    return [
        _linux_section(results["linux"].results),
        *sections,
        _hosts_section(results["hosts"].results),
        *applications,
        _phase_section(results["phases"].results),
    ]

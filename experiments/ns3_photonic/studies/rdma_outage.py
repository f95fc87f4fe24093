"""What an outage costs RDMA, and whether the job survives it.

RoCE recovers from a loss at once if a later packet shows the gap, and otherwise waits for a timer
that NCCL sets to seconds. After seven such waits the job fails. Here the outage lasts from 1 µs to
6 s, and RoCE is compared with TCP and with the lossless transport.

Two hosts exchange 2 MB at 10 Gb/s, which takes 1.7 ms, and both uplinks are swapped after 0.5 ms.
RoCE has PFC and DCQCN, and is named by its recovery and timer: the three that NCCL has had, and one
that adapts up to 4.29 s. The lossless transport drains in every mode. DCQCN takes the queue that an
outage leaves for congestion, so RoCE can lose more than the outage's length with no frame lost.
"""

from __future__ import annotations

import re
import tomllib
from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

_LENGTH = "steering.outage_time"
_MODE = "steering.outage"
_TIME = "completion_time_s"
_MODES = ["drop", "buffer", "drain"]
_RECOVERIES = ("go-back-n", "selective")
_TIMERS = {
    "67 ms": {"transport.ack_timeout_preset": "nccl-2.13"},
    "1.07 s": {"transport.ack_timeout_preset": "nccl-2.14"},
    "4.29 s": {"transport.ack_timeout_preset": "nccl-2.23"},
    "adaptive": {"transport.ack_timer": "adaptive"},
}
# Host 0 sends across the circuit, and also to host 1 in its own rack.
_FLOWS = "src,dst,bytes,start\n0,2,4000000,0\n0,1,4000000,0\n3,2,1,0\n"
# Small enough for these flows to fill, as more or longer flows would a real one.
_BUFFER = {"network.shared_buffer": "2MB"}


def _lengths(options: Options) -> list[str]:
    if options.quick:
        return ["1us", "25ms"]
    return ["1us", "30us", "300us", "3ms", "25ms", "204ms", "1s", "6s"]


def _survival(options: Options) -> SweepSpec:
    timers = ["4.29 s", "adaptive"] if options.quick else list(_TIMERS)
    points: list[dict[str, Any]] = [
        {"label": "TCP", "transport.kind": "tcp"},
        {"label": "lossless", "transport.kind": "lossless"},
    ]
    points += [
        {"label": f"{recovery}, {timer}", "transport.recovery": recovery} | _TIMERS[timer]
        for recovery in _RECOVERIES
        for timer in timers
    ]
    vary = {_MODE: _MODES, _LENGTH: _lengths(options)}
    return SweepSpec(example("roce-outage"), vary, points=points, fixed=SUMMARY_ONLY)


def _victims(options: Options) -> SweepSpec:
    flows = options.folder / "rack-and-circuit.csv"
    flows.parent.mkdir(parents=True, exist_ok=True)
    flows.write_text(_FLOWS)
    tables = tomllib.loads(example("roce-outage").read_text(encoding="utf-8"))
    tables["workload"] = {"trace": str(flows.resolve())}
    points: list[dict[str, Any]] = [
        {"label": "PFC", "transport.congestion_control": "none"},
        {"label": "PFC and DCQCN"},
        {"label": "no PFC", "transport.pfc": False},
        {"label": "TCP", "transport.kind": "tcp"},
    ]
    fixed = _BUFFER | {_MODE: "buffer", "network.hosts_per_tor": 2}
    return SweepSpec(tables, {_LENGTH: _lengths(options)}, points=points, fixed=fixed)


def sweeps(options: Options) -> dict[str, SweepSpec]:
    return {"survival": _survival(options), "victims": _victims(options)}


def _by_length(runs: pd.DataFrame, values: pd.Series[Any]) -> pd.DataFrame:
    """A row for each transport and a column for each length of outage."""
    table = runs.assign(value=values).pivot_table(
        "value", index="label", columns=_LENGTH, aggfunc="first", sort=False
    )
    table = table.rename(columns=lambda length: re.sub(r"\d+", r"\g<0> ", length).replace("u", "µ"))
    return table.rename_axis(index="Transport", columns=None).reset_index()


def _milliseconds(seconds: pd.Series[float]) -> pd.Series[str]:
    return seconds.map(lambda time: f"{time * 1e3:,.2f} ms")


def _survival_section(runs: pd.DataFrame, mode: str) -> plots.Section:
    runs = runs[runs[_MODE] == mode]
    times = _milliseconds(runs[_TIME]).where(runs["completed"], "fails")

    def completed_with(recovery: str) -> pd.DataFrame:
        labels = runs["label"].str.replace(f"{recovery},", "RoCE,")
        return runs.assign(label=labels)[runs["completed"] & ~labels.str.startswith(_RECOVERIES)]

    return plots.Section(
        f"Completion and survival in {mode} mode",
        "The time to completion for each length of outage.",
        _by_length(runs, times),
        *(
            plots.Plot(
                plots.sweep_lines(completed_with(recovery), _LENGTH, by="label", log=True),
                f"RoCE with {recovery} recovery. A line ends where the job fails.",
                f"completion-{mode}-{recovery}",
            )
            for recovery in _RECOVERIES
        ),
    )


def _victim_section(sweep: plots.Sweep) -> plots.Section:
    runs = sweep.results
    ends = runs["run"].map(
        lambda name: sweep.run(name).table("messages").query("src == 0 and dst == 1")["end_s"].max()
    )
    return plots.Section(
        "A flow that never crosses the circuit",
        "A host sends 4 MB across the circuit and 4 MB to a host in its own rack, and the switch "
        "buffers through the outage in 2 MB. The table gives the time at which the flow within the "
        "rack ends. Once PFC pauses the host's link, that flow stops too.",
        _by_length(runs, _milliseconds(ends)),
        plots.Plot(
            plots.sweep_lines(
                runs.assign(victim_end_s=ends), _LENGTH, "victim_end_s", by="label", log=True
            ),
            "When the flow within the rack ends.",
            "victim",
        ),
    )


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    runs = results["survival"].results
    sections = [_survival_section(runs, mode) for mode in _MODES]
    return [*sections, _victim_section(results["victims"])]

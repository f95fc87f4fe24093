"""What an outage costs TCP, and when reconfiguring pays.

The steering papers measure a 204 ms outage and suggest what faster or link-aware switches would
gain. Here the outage lasts from 1 µs to 1 s, and the switches drop, buffer or drain. Intervals are
95% over random onsets.
"""

from __future__ import annotations

import math
import random
from typing import TYPE_CHECKING, Any

import photonic_plots as plots
from ns3_photonic import SweepSpec, example
from ns3_photonic.study import SUMMARY_ONLY, Options

if TYPE_CHECKING:
    import pandas as pd

_LENGTH = "steering.switching_time"
_MODE = "steering.outage"
_RTO = "transport.min_rto"
_CONTROL = "transport.congestion_control"
_SIZE = "workload.message_size"
_STALL = "longest_stall_s"
_TIME = "completion_time_s"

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


def _stalls(options: Options) -> SweepSpec:
    draw = random.Random(1)
    onsets = [
        draw.randrange(400_000, 1_000_000)
        for _ in range(options.seeds or (2 if options.quick else 8))
    ]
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
            "steering.times": [[f"{onset}ns"] for onset in onsets],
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


def sweeps(options: Options) -> dict[str, SweepSpec]:
    return {"stalls": _stalls(options), "phases": _phases(options)}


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
        "holds once an outage swallows a whole window, so that only a timeout restarts the flow.",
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


def report(results: dict[str, plots.Sweep], options: Options) -> list[plots.Section]:
    stalls = results["stalls"].results
    sections = [_stall_section(stalls, rto) for rto in stalls[_RTO].unique()]
    return [*sections, _phase_section(results["phases"].results)]

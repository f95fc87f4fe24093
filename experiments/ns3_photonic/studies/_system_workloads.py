"""The workloads of the system-scale study, and the network that each runs on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import photonic_traces
from ns3_photonic.study import Options

_LINK_BPS = 100e9
_LOADS = (0.005, 0.05, 0.5)


@dataclass(frozen=True)
class Workload:
    """Jobs, with what the paper prints for the traces that they are or stand in for."""

    jobs: list[dict[str, Any]]
    arity: int
    placement: str
    paper_name: str = ""
    paper_throughput_gain: str = ""
    paper_ratio_reduction: str = ""
    time_scales: tuple[float, ...] = ()
    """For recorded flows: those that give rising loads below saturation."""

    def scenario(self, placement: str | None = None) -> dict[str, Any]:
        """The jobs at saturation on a k-ary 3-tree, as in section 7 of the paper."""
        sides = dict.fromkeys(["pods", "tors_per_pod", "hosts_per_tor", "aggs_per_pod"], self.arity)
        jobs = [job | {"placement": placement or self.placement} for job in self.jobs]
        return {
            "network": sides
            | {"ocs_radix": 16, "link_rate": f"{_LINK_BPS:.0f}bps", "link_delay": "10ns"},
            "transport": {"kind": "lossless", "packet_size": "256B"},
            "workload": jobs if len(jobs) > 1 else jobs[0],
        }


def _stencil(dimensions: int, side: int) -> dict[str, Any]:
    grid = {"grid": [side] * dimensions, "ranks": side**dimensions}
    return {"pattern": "stencil", "message_size": "8KiB", "iterations": 2} | grid


def _toroidal(ranks: int) -> dict[str, Any]:
    sizes = {"plane_size": "4KiB", "particles_size": "48KiB"}
    return {"pattern": "toroidal", "ranks": ranks, "ranks_per_domain": 16} | sizes


def _stand_ins(quick: bool) -> dict[str, Workload]:
    if quick:
        return {"stencil-3d": Workload([_stencil(3, 5)], 5, "random")}
    transposes = [{"pattern": "all-to-all", "ranks": 64, "message_size": "2KiB"}] * 18
    return {
        "stencil-4d": Workload([_stencil(4, 7)], 14, "random"),
        "toroidal": Workload([_toroidal(2736)], 14, "random"),
        "stencil-and-transposes": Workload(
            [_stencil(4, 6), *transposes],
            14,
            "random",
            "MILC/MiniDFT (2432), stand-in",
            "+56%",
            "15%",
        ),
        "two-stencils": Workload(
            [_stencil(3, 10), _stencil(3, 12)],
            14,
            "random",
            "Nekbone/AMG (2725), stand-in",
            "",
            "81%",
        ),
    }


def _recorded(trace: Path) -> Workload:
    facts = photonic_traces.info(trace)
    arity = 2
    while arity**3 < facts["ranks"]:
        arity += 1
    job = {"trace": str(trace), "compute_scale": 0, "time_scale": 0}
    if facts["format"].startswith(("dumpi", "goal")):
        return Workload([job], arity, "random")
    capacity = facts["ranks"] * _LINK_BPS / 8 * (facts["duration_s"] or 0)
    scales = tuple(float(f"{facts['bytes'] / capacity / load:.3g}") for load in _LOADS if capacity)
    is_the_papers = (facts["format"], facts["bytes"]) == ("facebook-extract", 15_444_903)
    printed = ("Facebook (2699)", "+91%", "74%") if is_the_papers else ("", "", "")
    return Workload([job], arity, "linear", *printed, time_scales=scales)


def choose(options: Options) -> dict[str, Workload]:
    """The user's traces if there are any, and else the patterns that stand in for the paper's."""
    traces = {name: _recorded(trace) for name, trace in options.named_traces.items()}
    return traces or _stand_ins(options.quick)

"""Figures and reports from results folders. pandas and matplotlib are imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from photonic_plots.errors import NothingToPlotError, ResultsError, ResultsWarning
from photonic_plots.results import Run, Sweep, load

if TYPE_CHECKING:
    from photonic_plots._break_even import break_even as break_even
    from photonic_plots._machine import job_gantt as job_gantt
    from photonic_plots._machine import machine_use as machine_use
    from photonic_plots._messages import message_tails as message_tails
    from photonic_plots._messages import slowdown as slowdown
    from photonic_plots._messages import slowdown_table as slowdown_table
    from photonic_plots._messages import tails_table as tails_table
    from photonic_plots._transport import queue_depth as queue_depth
    from photonic_plots._transport import queue_table as queue_table
    from photonic_plots._transport import retransmission_table as retransmission_table
    from photonic_plots._transport import sequence as sequence
    from photonic_plots.benes import benes_fabric as benes_fabric
    from photonic_plots.distributions import link_utilization as link_utilization
    from photonic_plots.distributions import message_times as message_times
    from photonic_plots.intervals import mean_interval as mean_interval
    from photonic_plots.intervals import means as means
    from photonic_plots.matrices import circuit_matrix as circuit_matrix
    from photonic_plots.matrices import traffic_matrix as traffic_matrix
    from photonic_plots.network import link_loads as link_loads
    from photonic_plots.network import topology as topology
    from photonic_plots.page import Code as Code
    from photonic_plots.page import Headlines as Headlines
    from photonic_plots.page import Notice as Notice
    from photonic_plots.page import Plot as Plot
    from photonic_plots.page import Section as Section
    from photonic_plots.page import Steps as Steps
    from photonic_plots.page import write_page as write_page
    from photonic_plots.report import comparison_sections as comparison_sections
    from photonic_plots.report import run_sections as run_sections
    from photonic_plots.report import sweep_sections as sweep_sections
    from photonic_plots.report import write_comparison as write_comparison
    from photonic_plots.report import write_report as write_report
    from photonic_plots.series import goodput as goodput
    from photonic_plots.series import layer_throughput as layer_throughput
    from photonic_plots.series import link_throughput as link_throughput
    from photonic_plots.series import tcp_rtt as tcp_rtt
    from photonic_plots.series import tcp_window as tcp_window
    from photonic_plots.style import save as save
    from photonic_plots.sweeps import means_table as means_table
    from photonic_plots.sweeps import relative_means as relative_means
    from photonic_plots.sweeps import sweep_bars as sweep_bars
    from photonic_plots.sweeps import sweep_heatmap as sweep_heatmap
    from photonic_plots.sweeps import sweep_lines as sweep_lines
    from photonic_plots.timeline import rank_timeline as rank_timeline

_LAZY = {
    "_break_even": ["break_even"],
    "_machine": ["job_gantt", "machine_use"],
    "_messages": ["message_tails", "slowdown", "slowdown_table", "tails_table"],
    "_transport": ["queue_depth", "queue_table", "retransmission_table", "sequence"],
    "benes": ["benes_fabric"],
    "distributions": ["link_utilization", "message_times"],
    "intervals": ["mean_interval", "means"],
    "matrices": ["circuit_matrix", "traffic_matrix"],
    "network": ["link_loads", "topology"],
    "page": ["Code", "Headlines", "Notice", "Plot", "Section", "Steps", "write_page"],
    "report": [
        "comparison_sections",
        "run_sections",
        "sweep_sections",
        "write_comparison",
        "write_report",
    ],
    "series": ["goodput", "layer_throughput", "link_throughput", "tcp_rtt", "tcp_window"],
    "style": ["save"],
    "sweeps": ["means_table", "relative_means", "sweep_bars", "sweep_heatmap", "sweep_lines"],
    "timeline": ["rank_timeline"],
}
_MODULE_OF = {name: module for module, names in _LAZY.items() for name in names}

__all__ = ["NothingToPlotError", "ResultsError", "ResultsWarning", "Run", "Sweep", "load"]
__all__ += _MODULE_OF


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

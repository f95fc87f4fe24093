"""Figures and reports from results folders. pandas and matplotlib are imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.results import Run, Sweep, load

if TYPE_CHECKING:
    from photonic_plots.intervals import mean_interval as mean_interval
    from photonic_plots.intervals import means as means

_LAZY = {
    "intervals": ["mean_interval", "means"],
}
_MODULE_OF = {name: module for module, names in _LAZY.items() for name in names}

__all__ = ["NothingToPlotError", "ResultsError", "Run", "Sweep", "load"]
__all__ += _MODULE_OF


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

"""Photonic networks for ns-3: describe a scenario, run or sweep it, and get pandas frames back.

Names are imported on first use, so that importing the package costs next to nothing.
"""

import sys

if sys.argv and sys.argv[0].endswith("/photonic"):
    # Ctrl-C can come before the command's main() does, and deserves no traceback then either.
    sys.excepthook = lambda kind, *more: (
        None if kind is KeyboardInterrupt else sys.__excepthook__(kind, *more)
    )

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ns3_photonic import bindings as bindings
from ns3_photonic._aliases import AliasFinder
from ns3_photonic.bindings import load_experiment, load_ns
from ns3_photonic.errors import IncompleteRunError, InputError, PhotonicError, SimulatorError

if TYPE_CHECKING:
    from ns3_photonic.bundled import copy_examples as copy_examples
    from ns3_photonic.bundled import example as example
    from ns3_photonic.running.runner import check as check
    from ns3_photonic.running.runner import run as run
    from ns3_photonic.scenario import Scenario as Scenario
    from ns3_photonic.study import reproduce as reproduce
    from ns3_photonic.sweeps._search import break_even as break_even
    from ns3_photonic.sweeps.runner import sweep as sweep
    from ns3_photonic.sweeps.spec import SweepSpec as SweepSpec
    from photonic_plots import Run as Run
    from photonic_plots import Sweep as Sweep
    from photonic_plots import load as load

_LAZY = {
    "ns3_photonic.bundled": ["copy_examples", "example"],
    "ns3_photonic.running.runner": ["check", "run"],
    "ns3_photonic.scenario": ["Scenario"],
    "ns3_photonic.study": ["reproduce"],
    "ns3_photonic.sweeps._search": ["break_even"],
    "ns3_photonic.sweeps.runner": ["sweep"],
    "ns3_photonic.sweeps.spec": ["SweepSpec"],
    "photonic_plots": ["Run", "Sweep", "load"],
}
_MODULE_OF = {name: module for module, names in _LAZY.items() for name in names}

__all__ = [
    "IncompleteRunError",
    "InputError",
    "PhotonicError",
    "SimulatorError",
    "load_experiment",
    "load_ns",
]
__all__ += _MODULE_OF

sys.meta_path.append(AliasFinder())
bindings.install_hook()


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("ns3-photonic")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)

"""The way into ns-3's Python bindings. Nothing of cppyy is loaded until they are asked for."""

import contextlib
import importlib
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ns3_photonic.native_files import wheel_folder as wheel_folder

if TYPE_CHECKING:
    from ns3_photonic.scenario import ScenarioLike, StrPath

# The module of the ns3 wheel that `from ns import ns` runs.
_STOCK = "ns3.ns"


def _loader() -> ModuleType:
    from ns3_photonic.bindings import _cppyy

    _cppyy.install_if_missing()
    return importlib.import_module("ns3_photonic.bindings.loader")


def load_ns(*modules: str) -> Any:
    """The namespace that `from ns import ns` gives, with only the ns-3 modules that are needed.

    These are the photonic module, core, network, internet and traffic-control, and those named,
    such as "applications". It can be called again for more.
    """
    return _loader().load(modules)


def load_experiment(
    scenario: "ScenarioLike",
    changes: Mapping[str, Any] | None = None,
    *,
    out: "StrPath",
    force: bool = False,
) -> Any:
    """A scenario as an `ns.Experiment` in this process, to be changed or watched and then run.

    The arguments are those of `run`. When its `Run` returns, `out` is an ordinary results folder.
    """
    _loader()
    from ns3_photonic.bindings import _experiment

    return _experiment.load(scenario, changes, out, force)


class _StockLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _loader().prepare()
        # It searches everything below the working directory, and fails on a second copy of ns-3.
        with contextlib.chdir(wheel_folder()):
            super().exec_module(module)
        load_ns()


class _StockFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _STOCK else None
        if spec and spec.origin:
            spec.loader = _StockLoader(name, spec.origin)
        return spec


def install_hook() -> None:
    """Make `from ns import ns` offer the photonic module too, whether it comes before or after."""
    if _STOCK in sys.modules:
        load_ns()
    elif _StockFinder not in sys.meta_path:
        sys.meta_path.insert(0, _StockFinder)

"""Loads ns-3's libraries and ours into cppyy, and joins the two namespaces."""

import atexit
import operator
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import cppyy

from ns3_photonic import native_files
from ns3_photonic.bindings import attributes, callables
from ns3_photonic.errors import InputError, not_one_of
from ns3_photonic.native_files import wheel_folder

_NEEDED = ("core", "network", "traffic-control", "internet")
_nodes_kept: list[Any] = []


@cache
def prepare() -> dict[str, Path]:
    """Set cppyy up, before any header of ns-3 is read. Returns each stock module's library."""
    wheel = wheel_folder()
    # The wheel was built with these, and some classes change layout without them.
    cppyy.cppdef("#define NS3_ASSERT_ENABLE\n#define NS3_LOG_ENABLE")
    # The wheel's Boost is older than cppyy's compiler.
    cppyy.cppdef('#pragma clang diagnostic ignored "-Wdeprecated-builtins"')
    sys.modules["libcppyy"].AddSmartPtrType("Ptr")
    cppyy.add_include_path(str(wheel / "include"))
    cppyy.add_include_path(str(native_files.folder() / "include"))
    libraries = sorted(wheel.glob("lib64/libns3*.so"))
    by_module = {path.stem.partition("-")[2]: path for path in libraries}
    # Its headers have static initialisers, which fail noisily without it.
    cppyy.load_library(str(by_module["core"]))
    return by_module


@cache
def _load_stock(module: str) -> None:
    libraries = prepare()
    if module not in libraries:
        raise InputError("ns-3 module", not_one_of(module, libraries))
    cppyy.load_library(str(libraries[module]))
    cppyy.include(f"ns3/{module}-module.h")


def _share_names(ns: Any) -> None:
    """Let ns.X find ns.photonic.X where ns-3 has no X of its own."""
    photonic = ns.photonic

    def fall_back(_: Any, name: str) -> Any:
        try:
            if not name.startswith("_"):
                return getattr(photonic, name)
        except AttributeError:
            pass
        raise AttributeError(f"ns has no {name}, in the photonic module or in those loaded")

    type(ns).__getattr__ = fall_back


def _match_stock_loader(ns: Any) -> None:
    ns.cppyy = cppyy
    for relation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):

        def compare(left: Any, right: Any, holds: Any = relation) -> Any:
            if not isinstance(right, ns.Time):
                return NotImplemented
            return holds(left.GetTimeStep(), right.GetTimeStep())

        setattr(ns.Time, f"__{relation.__name__}__", compare)
    # A node made as ns.Node() is also held by ns-3's list of nodes, so Python must not free it.
    ns.Node.__del__ = lambda node: _nodes_kept.append(node)


@cache
def _load_photonic() -> Any:
    for module in _NEEDED:
        _load_stock(module)
    cppyy.load_library(str(native_files.folder() / "lib" / "libphotonic.so"))
    cppyy.include("ns3/photonic-module.h")
    cppyy.include(str(Path(__file__).with_name("support.h")))
    ns = cppyy.gbl.ns3
    support = ns.photonic.python
    ns.photonic.FatalError = support.FatalError
    support.TrapFatalErrors()
    atexit.register(support.ReleaseFatalErrors)
    _match_stock_loader(ns)
    attributes.extend(ns)
    callables.extend(ns)
    _share_names(ns)
    return ns


def load(modules: Iterable[str]) -> Any:
    """See `ns3_photonic.load_ns`."""
    ns = _load_photonic()
    for module in modules:
        _load_stock(module)
    return ns

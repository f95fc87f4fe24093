"""Reads application traces and flow lists, and converts them to the simulator's workload files.

Importing this package, and finding a conversion in the cache, loads neither pandas nor NumPy.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

# Modules that were released here and have moved into a sub-package.
__path__.append(str(Path(__file__).with_name("_moved")))

if TYPE_CHECKING:
    from photonic_traces._interface import *  # noqa: F403
else:

    def __getattr__(name):
        """Load what is asked for, so that a user of `units` or `io` does not wait for pydantic."""
        if name == "__all__" or not name.startswith("_"):
            if find_spec(f"{__name__}.{name}"):
                return import_module(f"{__name__}.{name}")
            interface = import_module(f"{__name__}._interface")
            if name == "__all__" or name in interface.__all__:
                return getattr(interface, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")

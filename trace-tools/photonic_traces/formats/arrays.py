"""NumPy, loaded when it is first used, since finding a trace in the cache needs none of it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Array", "np"]

if TYPE_CHECKING:
    import numpy as np

    Array = np.typing.NDArray[Any]
else:

    class _Deferred:
        def __getattr__(self, name):
            return getattr(import_module("numpy"), name)

    np, Array = _Deferred(), Any

"""Copies a function, with the user's code and the variables that it refers to."""

import functools
import io
import operator
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy.random

from ns3_photonic import _user_code, display
from ns3_photonic.errors import InputError

_GENERATORS = (random.Random, numpy.random.RandomState, numpy.random.Generator)
_GENERATOR_OF_MODULE = operator.attrgetter("random.__self__")
_CACHED_FUNCTION = type(functools.cache(print))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    has_generator = False

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _GENERATORS):
            # `from random import choice` gives a method of the generator that each run seeds.
            for module in (random, numpy.random):
                if value is _GENERATOR_OF_MODULE(module):
                    return _GENERATOR_OF_MODULE, (module,)
            self.has_generator = True
        if isinstance(value, _CACHED_FUNCTION):
            # It would go by its name, which a run cannot look up in the user's script.
            return functools.cache, (value.__wrapped__,)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple):
            # A class is given a random id, with which a resumed sweep would take it for an edit.
            make, arguments, *rest = reduced
            return make, tuple(None if _is_id(each) else each for each in arguments), *rest
        return reduced


def _is_id(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{32}", value))


def _modules_beside(function: Any) -> list[ModuleType]:
    """The user's modules in or below the function's folder."""
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__module__", None) or "__main__"
    own = getattr(sys.modules.get(name.partition(".")[0]), "__file__", None)
    folder = Path(own).absolute().parent if own else Path.cwd()
    return [module for module, file in _user_code.modules() if Path(file).is_relative_to(folder)]


def pickled(function: Callable[..., Any], name: str) -> bytes:
    """The user's own code goes by value, so that an edit shows and workers need no copy of it."""
    by_value = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in _modules_beside(function) if module.__name__ not in by_value]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    content = io.BytesIO()
    pickler = _Pickler(content)
    try:
        pickler.dump(function)
    except Exception as error:
        cause = f"cannot be copied to the process of a run: {error}"
        raise InputError(f"function {name}", cause) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    if pickler.has_generator:
        display.warn(
            f"function {name} holds a random generator, whose copy draws the same numbers with "
            "every seed; draw from `random` or `numpy.random`, which each run seeds"
        )
    return content.getvalue()

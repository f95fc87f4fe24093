"""The name under which a sweep's tables show a function."""

import functools
from collections.abc import Callable
from typing import Any


def function_name(function: Callable[..., Any]) -> str:
    """Its own name, and for a partial the keywords that are bound too."""
    if isinstance(function, functools.partial):
        bound = ", ".join(f"{name}={value}" for name, value in function.keywords.items())
        return f"{function_name(function.func)}({bound[:60]})"
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")

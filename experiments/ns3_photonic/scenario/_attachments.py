"""Python objects as the values of keys: a function as a policy, a NetworkX graph as a network."""

from __future__ import annotations

import functools
import numbers
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from ns3_photonic.errors import InputError

POLICY_FILE = "policy.pickle"
NETWORK_FILE = "network.graphml"
_OUR_PACKAGES = ("ns3_photonic", "photonic_plots", "photonic_traces")


class Attachment(str):
    """An object's name, which tables show, with a copy of the object, which runs keep as a file."""

    file_name: str
    content: bytes

    @classmethod
    def of(cls, name: str, file_name: str, content: bytes) -> Attachment:
        attachment = cls(" ".join(name.split()))
        attachment.file_name, attachment.content = file_name, content
        return attachment

    def as_stored(self) -> str:
        """The value in a scenario file that lies beside the copy."""
        return f"{self.file_name}:{self}" if self.file_name == POLICY_FILE else self.file_name

    def __repr__(self) -> str:
        return f"<{self} {hash(self.content) % 16**12:012x}>"


def plain(value: Any) -> Any:
    """A value from Python, perhaps of NumPy's types, in those that TOML and JSON hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if hasattr(value, "is_multigraph"):
        return Attachment.of(str(value.name or "graph"), NETWORK_FILE, _graphml(value))
    if callable(value):
        return Attachment.of(_name(value), POLICY_FILE, _pickled(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _graphml(graph: Any) -> bytes:
    import networkx

    # GraphML holds only numbers and texts, and drawings leave positions on the nodes.
    copy = graph.copy()
    for *_, data in [(copy.graph,), *copy.nodes(data=True), *copy.edges(data=True)]:
        kept = {k: plain(v) for k, v in data.items() if isinstance(v, str | numbers.Real)}
        data.clear()
        data.update(kept)
    return "\n".join(networkx.generate_graphml(copy)).encode()


def _name(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        bound = ", ".join(f"{name}={value}" for name, value in function.keywords.items())
        return f"{_name(function.func)}({bound[:60]})"
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def _users_modules(function: Any) -> Iterator[ModuleType]:
    """The modules in or below the function's folder that are not installed ones."""
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__module__", None) or "__main__"
    file = getattr(sys.modules.get(name.partition(".")[0]), "__file__", None)
    folder = os.fspath(Path(file).absolute().parent if file else Path.cwd()).rstrip(os.sep) + os.sep
    library = os.fspath(Path(os.__file__).parent) + os.sep
    for name, module in list(sys.modules.items()):
        path = str(vars(module).get("__file__")) if isinstance(module, ModuleType) else ""
        is_installed = path.startswith(library) or "-packages/" in path
        is_near = path.startswith(folder) and path.endswith(".py") and module.__name__ == name
        if is_near and not is_installed and not name.startswith(_OUR_PACKAGES):
            yield module


def _pickled(function: Callable[..., Any]) -> bytes:
    """The user's own code goes by value, so that an edit shows and workers need no copy of it."""
    import cloudpickle

    by_value = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in _users_modules(function) if module.__name__ not in by_value]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        cause = f"cannot be copied to the process of a run: {error}"
        raise InputError(f"function {_name(function)}", cause) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)

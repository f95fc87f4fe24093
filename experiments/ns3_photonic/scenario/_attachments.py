"""Python objects as the values of keys: a function as a policy, a NetworkX graph as a network."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping
from typing import Any

from photonic_plots._function_names import function_name

POLICY_FILE = "policy.pickle"
NETWORK_FILE = "network.graphml"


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
        from ns3_photonic.scenario._pickling import pickled

        name = function_name(value)
        return Attachment.of(name, POLICY_FILE, pickled(value, name))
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

"""NetworkX graphs, and GraphML, which NetworkX reads."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any
from xml.parsers import expat

from photonic_traces import units
from photonic_traces.formats.job import Probe
from photonic_traces.formats.networks.network import (
    DELAY,
    HOST,
    LAYER,
    MAX_LINKS,
    MAX_VALUE,
    OCS,
    QUANTITIES,
    Link,
    Network,
    Values,
    kind_named,
)
from photonic_traces.io import streams
from photonic_traces.io.column import NO_UNIT, Column, doubtful_unit

MAX_GRAPHML_BYTES = 2**26
_OF_LINK = QUANTITIES | {"layer": LAYER}
_LABELS = {name: Column(name) for name in ("pod", "rack", "server", "rail")}
_NAMING = {"kind": Column("kind", "type role"), "name": Column("name", "label")}
_OF_HOST = _LABELS | {"forwards": Column("forwards")}
_OF_SWITCH = _LABELS | {"latency_ps": DELAY._replace(name="latency", aliases="switchlatency")}
_TEXTS = ("layer", *_NAMING)
_DRAWING = ("id", "x", "y", "pos", "shape_type")

Lines = dict[Hashable, list[int]]
"""Where GraphML has each node, and the edges of each pair."""


def _number(column: Column, scale: int, value: object) -> int:
    """Read a text such as "100Gbps", or a number in the unit that the attribute's name gives."""
    text = str(value).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    if column.units and not re.fullmatch(r"[-+\d.eE]*", text):
        kinds = (units.RATE, units.TIME, units.SIZE)
        number: float = next(kind for kind in kinds if kind.units is column.units).parse(text)
    elif (number := float(text) * abs(scale)) and scale == NO_UNIT:
        raise ValueError(f"{text} has no unit, and the attribute's name gives none")
    if not 0 <= number <= MAX_VALUE or not (column.units or number == math.floor(number)):
        raise ValueError(f"{text} is not a {'' if column.units else 'whole '}number from 0 on")
    return round(number)


class _Reader:
    def __init__(self, graph: Any, network: Network, lines: Lines) -> None:
        self.graph, self.network, self.lines = graph, network, lines
        self.ignored: dict[str, None] = {}

    def _line(self, key: Hashable) -> int:
        return self.lines[key].pop(0) if self.lines.get(key) else 0

    def _take(
        self, line: int, owner: str, given: dict[Any, Any], known: dict[str, Column]
    ) -> Values:
        """Remove the known attributes from those given, and return their values."""
        values: Values = {}
        for attribute, value in list(given.items()):
            for key, column in known.items():
                if not (scale := column.scale_named_by(str(attribute))):
                    continue
                del given[attribute]
                try:
                    if doubtful_unit(str(attribute)):
                        raise ValueError("its unit could be bits or bytes")
                    if key in values and key != "name":
                        raise ValueError(f"another attribute stands for {column.name} too")
                    if value not in (None, ""):
                        new = str(value).strip() if key in _TEXTS else _number(column, scale, value)
                        values.setdefault(key, new)
                except ValueError as error:
                    raise self.network.error(line, f"{owner}: {attribute}: {error}") from None
                break
        return values

    def _ignore(self, attributes: Iterable[object]) -> None:
        self.ignored |= dict.fromkeys(str(each) for each in attributes if each not in _DRAWING)

    def _add_nodes(self) -> dict[Hashable, str]:
        network, defaults = self.network, self.graph.graph.get("node_default", {})
        nodes = list(self.graph)
        # Hosts that are only numbered keep the order of their numbers.
        if all(str(node).isascii() and str(node).isdigit() for node in nodes):
            nodes.sort(key=lambda node: int(str(node)))
        given = {node: defaults | self.graph.nodes[node] for node in nodes}
        lines = {node: self._line(node) for node in nodes}
        naming = {n: self._take(lines[n], f"node {n}", given[n], _NAMING) for n in nodes}
        ids = {n: "-".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in nodes}
        # Editors number the nodes themselves, and keep the user's names as labels.
        names = {node: str(naming[node].get("name", ids[node])) for node in nodes}
        if HOST in map(kind_named, ids.values()) or len(set(names.values())) < len(names):
            self._ignore(["label"] * (names != ids))
            names = ids
        for node in nodes:
            line, name = lines[node], network.name(lines[node], names[node])
            if name in network.nodes:
                raise network.error(line, f"two nodes are named {name}")
            kind = network.name(line, str(naming[node].get("kind", kind_named(name))))
            kind = kind.lower() if kind.lower() in (HOST, OCS) else kind
            known = {HOST: _OF_HOST, OCS: {}}.get(kind, _OF_SWITCH)
            network.add_node(line, name, kind, self._take(line, f"node {name}", given[node], known))
            self._ignore(given[node])
            names[node] = name
        return names

    def _links(self, names: dict[Hashable, str]) -> Iterator[Link]:
        defaults = self.graph.graph.get("edge_default", {})
        for u, v, attributes in self.graph.edges(data=True):
            line = self._line((u, v) if self.graph.is_directed() else frozenset((u, v)))
            given = defaults | attributes
            values = self._take(line, f"edge {names[u]} - {names[v]}", given, _OF_LINK)
            if "layer" in values:
                values["layer"] = self.network.name(line, str(values["layer"]))
            self._ignore(given)
            yield Link(line, names[u], names[v], values)

    def _paired(self, edges: Iterable[Link]) -> Iterator[Link]:
        """Make one link of a directed edge and its opposite."""
        waiting: dict[tuple[str, str], list[Link]] = defaultdict(list)
        for edge in edges:
            if not waiting[edge.b, edge.a]:
                waiting[edge.a, edge.b].append(edge)
                yield edge
            elif waiting[edge.b, edge.a].pop(0).values != edge.values:
                cause = (
                    f"the two directions between {edge.a} and {edge.b} differ, but links are duplex"
                )
                raise self.network.error(edge.line, cause)
        if single := sum(map(len, waiting.values())):
            self.network.warnings.append(f"took {single} edges without an opposite as duplex links")

    def read(self) -> None:
        if self.graph.number_of_edges() > MAX_LINKS * (1 + self.graph.is_directed()):
            raise self.network.error(0, f"more than the limit of {MAX_LINKS:,} links")
        links = sorted(self._links(self._add_nodes()), key=lambda link: link.line)
        for link in self._paired(links) if self.graph.is_directed() else links:
            self.network.add_link(*link)
        if self.ignored:
            self.network.warnings.append(f"ignored the attributes {', '.join(self.ignored)}")


def read_graph(graph: Any, network: Network) -> None:
    _Reader(graph, network, {}).read()


def fits(probe: Probe) -> bool:
    return "<graphml" in probe.text


def _places(content: bytes, network: Network) -> list[tuple[int, str, dict[str, str]]]:
    """Return the line, name and attributes of graphs, nodes and edges. NetworkX keeps no lines."""
    parser = expat.ParserCreate()
    places = []

    def note(name: str, attributes: dict[str, str]) -> None:
        if name in ("graph", "node", "edge"):
            places.append((parser.CurrentLineNumber, name, attributes))

    parser.StartElementHandler = note
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise network.error(error.lineno, f"not XML: {expat.ErrorString(error.code)}") from None
    except (ValueError, LookupError) as error:
        raise network.error(1, f"{error}; save it as UTF-8") from None
    return places


def read(probe: Probe, network: Network) -> None:
    import networkx as nx

    content = streams.head(probe.path, MAX_GRAPHML_BYTES + 1)
    if len(content) > MAX_GRAPHML_BYTES:
        raise network.error(0, "above GraphML's limit of 64 MiB; write it as a table of links")
    places = _places(content, network)
    if graphs := [line for line, name, _ in places if name == "graph"][1:]:
        raise network.error(graphs[0], "a second graph or a group of nodes; only one graph is read")
    try:
        graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    except (nx.NetworkXError, ValueError, LookupError, SyntaxError, TypeError) as error:
        raise network.error(0, f"not valid GraphML: {error}") from None
    lines: Lines = defaultdict(list)
    for line, name, attributes in sorted(places, key=lambda place: place[1] == "edge"):
        if name == "node":
            if lines[attributes.get("id")]:
                raise network.error(line, f"two nodes have the id {attributes.get('id')}")
            lines[attributes.get("id")].append(line)
        elif name == "edge":
            ends = attributes.get("source"), attributes.get("target")
            if unknown := [end for end in ends if end not in lines or end is None]:
                raise network.error(line, f"the edge names {unknown[0]}, which is no node's id")
            pair = lines[ends if graph.is_directed() else frozenset(ends)]
            pair.append(line)
            if len(pair) > graph.number_of_edges(*ends):
                raise network.error(line, "two edges between the same nodes have the same id")
    _Reader(graph, network, lines).read()

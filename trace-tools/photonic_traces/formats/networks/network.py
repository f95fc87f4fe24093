"""A network as a file describes it, and the plain form in which the module reads it.

The module checks what needs the whole graph, such as whether every host can be reached.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from photonic_traces import units
from photonic_traces.errors import TraceError
from photonic_traces.formats.plain import PlainFile
from photonic_traces.io.cells import excerpt
from photonic_traces.io.column import NO_UNIT, Column

MAX_HOSTS = 2**18
MAX_LINKS = 2**21
MAX_VALUE = 2**63 - 1
HOST, OCS = "host", "ocs"
MAGIC = "photonic-network\t"

RATE = Column(
    "rate", "linkrate datarate bandwidth bw speed capacity", False, units.RATE.units, NO_UNIT
)
DELAY = Column("delay", "linkdelay latency", False, units.TIME.units, NO_UNIT)
QUANTITIES = {
    "rate_bps": RATE,
    "delay_ps": DELAY,
    "queue_size": Column("queue_size", "buffer", False, units.SIZE.units),
    "ecn_threshold": Column("ecn_threshold", "", False, units.SIZE.units),
}
"""What a link may have, by its key in the plain form."""
LAYER = Column("layer", required=False)

Values = dict[str, int | str]
_HOST_NAME = re.compile(r"h([0-9]+)")
_UNFIT = re.compile(r'[,"\x00-\x1f\x7f\x85\u2028\u2029]')


@dataclass
class Node:
    line: int
    kind: str
    values: Values = field(default_factory=dict)


class Link(NamedTuple):
    line: int
    a: str
    b: str
    values: Values


def kind_named(name: str) -> str:
    """Return the kind that a name stands for: h0 is a host, ocs0 an OCS and leaf0 a leaf."""
    if _HOST_NAME.fullmatch(name):
        return HOST
    if name.startswith(OCS):
        return OCS
    kind = re.sub(r"[\W\d_]+$", "", name)
    return kind if kind not in ("", HOST) else "switch"


class Network:
    def __init__(self, source: str) -> None:
        self.source = source
        self.nodes: dict[str, Node] = {}
        """The hosts are in the order of their numbers, unless they are named h0, h1 and so on."""
        self.links: list[Link] = []
        self.warnings: list[str] = []

    def error(self, line: int, cause: str) -> TraceError:
        return TraceError(f"{self.source}: {f'line {line}: ' * bool(line)}{cause}")

    def name(self, line: int, text: str) -> str:
        """Return a text that is fit to be a name."""
        if not 0 < len(text) <= 200 or _UNFIT.search(text):
            cause = "a name has 1 to 200 characters, with no comma, quote, tab or line break"
            raise self.error(line, f"{excerpt([text])}: {cause}")
        return unicodedata.normalize("NFC", text)

    def add_node(self, line: int, name: str, kind: str, values: Values | None = None) -> None:
        if kind == HOST and (match := _HOST_NAME.fullmatch(name)) and int(match[1]) >= MAX_HOSTS:
            raise self.error(line, f"{name} is above the limit of {MAX_HOSTS:,} hosts")
        self.nodes[name] = Node(line, kind, values or {})

    def add_link(self, line: int, a: str, b: str, values: Values) -> None:
        if len(self.links) == MAX_LINKS:
            raise self.error(line, f"more than the limit of {MAX_LINKS:,} links")
        self.links.append(Link(line, a, b, values))

    def _hosts(self) -> list[str]:
        names = [name for name, node in self.nodes.items() if node.kind == HOST]
        if not names:
            raise self.error(0, "no hosts; name them h0, h1 and so on")
        if len(names) > MAX_HOSTS:
            line = self.nodes[names[MAX_HOSTS]].line
            raise self.error(line, f"more than the limit of {MAX_HOSTS:,} hosts")
        if all(map(_HOST_NAME.fullmatch, names)):
            names.sort(key=lambda name: int(name[1:]))
            for number, name in enumerate(names):
                if int(name[1:]) != number:
                    twin = f"{name} and {names[number - 1]} have the same number"
                    gap = f"there is {name} but no h{number}; hosts count from h0, without gaps"
                    raise self.error(self.nodes[name].line, gap if int(name[1:]) > number else twin)
        return names

    def _slips(self) -> list[str]:
        """Warn of what a slip in a name leads to, since any unknown name makes a switch."""
        degrees = Counter(end for link in self.links for end in (link.a, link.b))
        spellings = Counter(name.casefold() for name in self.nodes)
        switches = [name for name, node in self.nodes.items() if node.kind not in (HOST, OCS)]
        doubts = {
            "has one link or none, so it leads nowhere": [n for n in switches if degrees[n] < 2],
            "differs from another name only in case": [
                name for name in switches if spellings[name.casefold()] > 1
            ],
            "is no OCS, since those begin with ocs in lower case": [
                name for name in switches if name.lower().startswith(OCS)
            ],
        }
        return [
            f"the packet switch {names[0]}{f' (line {line})' * bool(line)} {doubt}"
            + f"; the same goes for {len(names) - 1} more" * (len(names) > 1)
            for doubt, names in doubts.items()
            if names
            for line in [self.nodes[names[0]].line]
        ]

    def plain(self, title: str) -> PlainFile:
        """Return the plain form. `title` begins each warning."""

        def entry(*cells: object, values: Values) -> str:
            return "\t".join([*map(str, cells), *(f"{k}={v}" for k, v in values.items())])

        lines = [f"{MAGIC}1", f"source\t{' '.join(self.source.split())}"]
        for name in self._hosts():
            lines.append(entry(HOST, self.nodes[name].line, name, values=self.nodes[name].values))
        for name, node in self.nodes.items():
            if node.kind == OCS:
                lines.append(entry(OCS, node.line, name, values={}))
            elif node.kind != HOST:
                values = {"kind": node.kind} | node.values
                lines.append(entry("switch", node.line, name, values=values))
        lines += (entry("link", *link[:3], values=link.values) for link in self.links)
        warnings = [" ".join(f"{title}: {text}".split()) for text in self.warnings + self._slips()]
        lines += [*(f"warn\t{text}" for text in warnings), "end\n"]
        return PlainFile("\n".join(lines).encode(errors="replace"), warnings)

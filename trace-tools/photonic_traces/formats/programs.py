"""Operations that wait for each other, for the formats that are more than a list of flows.

The native converter reads 64-bit words in the machine's byte order. For each rank they are its
number; a list of pairs, each a communicator and its root; and the number of its operations, or -1
to repeat those of the rank before. Then come the operations, as `Program.add` writes them. The rank
-1 ends that, and the header follows, since it is known last.
"""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from photonic_traces import native
from photonic_traces.formats.job import Job

ANY_SOURCE = -1
_SIGNAL_MODE = 3


class Kind(IntEnum):
    """The module's OperationKind."""

    COMPUTE = 0
    SLEEP = 1
    SEND = 2
    PUT = 3
    RECEIVE = 4
    COLLECTIVE = 8


class Collective(IntEnum):
    """The module's CollectiveKind."""

    BARRIER = 0
    BROADCAST = 1
    REDUCE = 2
    ALL_REDUCE = 3
    GATHER = 5
    SCATTER = 7
    ALL_GATHER = 9
    ALL_TO_ALL = 11
    REDUCE_SCATTER = 13


class Program:
    """What a rank does. Ranks may share one, since it names groups by their place in a list."""

    def __init__(self) -> None:
        self.words = array("q")
        self.operations = 0
        self._requests = 0

    def add(
        self,
        kind: Kind,
        amount: int,
        record: int,
        *,
        peer: int = 0,
        tag: int = 0,
        channel: int = 0,
        collective: Collective = Collective.BARRIER,
        after: Sequence[int] = (),
        blocks: bool = False,
        signals: bool = False,
    ) -> int:
        """Return the request by which later operations can come `after` it, unless it blocks.

        `amount` is in bytes or picoseconds, `record` is its place in the trace, and `channel` is a
        computation's lane or a collective's group. A send that `signals` crosses no network.
        """
        self.operations += 1
        self._requests += not blocks
        request = 0 if blocks else self._requests
        mode = _SIGNAL_MODE * signals
        self.words.extend((kind, mode, collective, peer, tag, amount, channel, record, request))
        self.words.extend((len(after), *after))
        return request


Group = tuple[Sequence[int], str]
"""The members of a communicator, of which the first is its root, and what it is for."""


@dataclass
class Header:
    ranks: int = 0
    algorithm: str = ""
    """Whose collectives to use, if not MPICH's."""
    facts: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    def add_group(self, members: Sequence[int], purpose: str = "") -> int:
        """Return the number of a new communicator."""
        self.groups.append((members, purpose))
        return len(self.groups)


def _feed(
    job: Job, header: Header, programs: Iterable[tuple[int, Program, Sequence[int]]]
) -> Iterator[bytes]:
    previous = None
    for rank, program, communicators in programs:
        pairs = [n for number in communicators for n in (number, header.groups[number - 1][0][0])]
        count = -1 if program is previous else program.operations
        yield array("q", [rank, len(communicators), *pairs, count]).tobytes()
        if program is not previous:
            yield program.words.tobytes()
        previous = program
    yield array("q", [-1]).tobytes()
    yield array("I", [header.ranks, 0, len(header.warnings)]).tobytes()
    source = json.dumps({"format": job.source.format} | header.facts)
    for text in (*header.warnings, source, header.algorithm):
        yield text.replace("\0", " ").encode(errors="replace") + b"\0"
    for members, purpose in header.groups:
        yield array("I", [len(members), *members]).tobytes() + purpose.encode() + b"\0"


def write(job: Job, header: Header, programs: Iterable[tuple[int, Program, Sequence[int]]]) -> None:
    """Write each rank's program, given with the communicators of the groups that it names.

    The header may be filled in while the programs are being produced.
    """
    native.run(["programs", job.target], _feed(job, header, programs))

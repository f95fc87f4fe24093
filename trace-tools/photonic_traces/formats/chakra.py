"""Chakra's execution traces: a graph of computations and communications for each rank."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from photonic_traces import units
from photonic_traces.errors import TraceError
from photonic_traces.formats import chakra_files, programs
from photonic_traces.formats.chakra_files import Groups, Node
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.programs import Collective, Kind
from photonic_traces.options import MAX_BYTES, MAX_PICOSECONDS, ConvertOptions

_TYPES = (
    *("INVALID_NODE", "METADATA_NODE", "MEM_LOAD_NODE", "MEM_STORE_NODE"),
    *("COMP_NODE", "COMM_SEND_NODE", "COMM_RECV_NODE", "COMM_COLL_NODE"),
)
_LOAD, _STORE, _COMPUTE, _SEND, _RECEIVE, _COLLECTIVE = range(2, 8)
_COMM_TYPES = (
    *("ALL_REDUCE", "REDUCE", "ALL_GATHER", "GATHER", "SCATTER", "BROADCAST", "ALL_TO_ALL"),
    *("REDUCE_SCATTER", "REDUCE_SCATTER_BLOCK", "BARRIER"),
)
_CUT_INTO_BLOCKS = (Collective.SCATTER, Collective.ALL_TO_ALL, Collective.REDUCE_SCATTER)
_ROOTED = (Collective.REDUCE, Collective.GATHER, Collective.SCATTER, Collective.BROADCAST)
# What takes no time has a lane of its own, so that it never waits for a processor.
_GPU, _CPU, _MEMORY, _INSTANT = range(4)
_STAGE, _STAGE_ELEMENT = "symbolic_tensor_network", 2
_USUAL_FLOP_RATE = ConvertOptions().flop_rate

# The warnings. Each may have a place for the number of cases.
_ELEMENTS = (
    f"STAGE's sizes count elements, taken as {_STAGE_ELEMENT} bytes; comm_size_unit sets that"
)
_DIMENSIONS = "ignored involved_dim, which keeps collectives to some of ASTRA-sim's dimensions"
_DANGLING = "ignored {} dependencies on nodes that are not in their file"
_CYCLIC_CONTROL = "ignored the ctrl_deps of {} files, in which they form cycles"
_UNTIMED = f"{{}} computations have no duration, and run at a flop_rate of {_USUAL_FLOP_RATE:g}"
_UNTIMED_MEMORY = "{} loads and stores have no duration, and take no time"
_NO_SIZE = "{} communications have no comm_size, and are empty"
_NO_TYPE = "{} collectives have no comm_type, and are taken as all-reduces"
_NO_ROOT = "Chakra stores no roots, so that of {} collectives is their group's first member"
_OTHER_SIZE = "{} collectives take the size that their group's lowest rank has, not their own"
_OTHER_RECEIVE = "{} receives differ in size from their sends, whose sizes count"
_UNRECEIVED = "{} sends have no receive"
_ALONE = "the trace has the file of one rank only, so its collectives send nothing"
_ALL_TIMED = "flop_rate has no effect, since no computation has num_ops and no duration"
_UNAWAITED = (
    "in {} of the files no computation depends on any communication, so a slower network delays "
    "only what follows on the same GPU stream, if anything"
)


class _Communicator(NamedTuple):
    number: int
    name: str
    members: list[int]
    first_file: Path
    calls: list[tuple[Collective, int]]
    """The kind and size of each collective, as its first member has them."""
    callers: set[int]


def is_announced(probe: Probe) -> bool:
    return chakra_files.is_rank_file(probe.path)


def files(path: Path) -> list[Path]:
    return chakra_files.of_rank_file(path)


def _in_order(edges: dict[int, list[int]]) -> list[int]:
    """Return the ids so that each follows what it depends on, else the least first; no cycles."""
    unmet = {node: len(earlier) for node, earlier in edges.items()}
    followers = defaultdict(list)
    for node, earlier in edges.items():
        for each in earlier:
            followers[each].append(node)
    ready = sorted(node for node, count in unmet.items() if not count)
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for node in followers.get(order[-1], ()):
            unmet[node] -= 1
            if not unmet[node]:
                heapq.heappush(ready, node)
    return order


def _on_a_cycle(edges: dict[int, list[int]], stuck: set[int]) -> int:
    node, seen = min(stuck), set()
    while node not in seen:
        seen.add(node)
        node = next(each for each in edges[node] if each in stuck)
    return node


class _Trace:
    """What the ranks have in common, and what is said of them all."""

    def __init__(self, job: Job) -> None:
        self.options: ConvertOptions = job.options
        self.paths = [path for path in job.source.files if path.suffix.lower() != ".json"]
        self.groups: Groups = {}
        for path in job.source.files[len(self.paths) :]:
            self.groups = chakra_files.read_groups(path) or {}
        self.header = programs.Header(len(self.paths), "nccl")
        self.communicators: dict[tuple[str, int], _Communicator] = {}
        self.unmatched: dict[tuple[int, int, int], deque[tuple[bool, int, int]]] = defaultdict(
            deque
        )
        """By sender, receiver and tag: whether it sends, the node and the size of those left."""
        self.doubts: Counter[str] = Counter()
        self.uses_flop_rate = False
        self.types: Counter[str] = Counter()
        self.collectives: Counter[str] = Counter()
        self.sizes: Counter[str] = Counter()

    def count(self, node: Node) -> None:
        self.types[_TYPES[node.type]] += 1
        name = _TYPES[node.type]
        if node.type == _COLLECTIVE:
            number = node.numbers.get("comm_type")
            name = "no comm_type" if number is None else _COMM_TYPES[number]
            self.collectives[name] += 1
        self.sizes[name] += node.numbers.get("comm_size", 0)

    def finish(self) -> None:
        for each in self.communicators.values():
            if absent := set(each.members) - each.callers:
                cause = f"no collective of {each.name}, although {each.first_file.name} has some"
                raise TraceError(f"{self.paths[min(absent)]}: {cause}")
        for (source, destination, tag), left in self.unmatched.items():
            if left and not left[0][0]:
                cause = f"rank {source} has no send with tag {tag} for this receive"
                raise TraceError(f"{self.paths[destination]}: node {left[0][1]}: {cause}")
            self.doubts[_UNRECEIVED] += len(left)
        self.doubts[_ALONE] = len(self.paths) == 1 and bool(self.collectives)
        self.doubts[_ALL_TIMED] = (
            self.options.flop_rate != _USUAL_FLOP_RATE and not self.uses_flop_rate
        )
        self.header.warnings = [text.format(count) for text, count in self.doubts.items() if count]
        self.header.facts = {
            "records": self.types.total(),
            "calls": self.types,
            "collectives_by_type": self.collectives,
            "comm_size_by_collective": {name: self.sizes[name] for name in self.collectives},
            "send_bytes": self.sizes[_TYPES[_SEND]],
            "recv_bytes": self.sizes[_TYPES[_RECEIVE]],
        }


class _Rank:
    """Turns one rank's graph into its program."""

    def __init__(self, trace: _Trace, rank: int, file: chakra_files.RankFile) -> None:
        self.trace, self.rank, self.file, self.path = trace, rank, file, trace.paths[rank]
        self.doubts = trace.doubts
        self.program = programs.Program()
        self.turns: dict[tuple[str, int], int] = {}
        """The collectives so far in each of its groups, in the order of their first use."""
        self.nodes: dict[int, Node] = {}
        for node in file.nodes:
            self._check(node)
            self.nodes[node.id] = node
            trace.count(node)
        self.is_recorded = any(node.numbers.get("is_cpu_op") for node in file.nodes)
        self._kernels = {n.type for n in file.nodes if not n.numbers.get("is_cpu_op")}
        given = trace.options.comm_size_unit
        usual = _STAGE_ELEMENT if file.schema == _STAGE else 1
        self.unit = usual if given == "auto" else units.SIZE.parse(given)
        self.doubts[_ELEMENTS] += given == "auto" and usual > 1
        self.doubts[_DIMENSIONS] += file.has_partial_dimensions

    def error(self, node: int, cause: str) -> TraceError:
        return TraceError(f"{self.path}: node {node}: {cause}")

    def _check(self, node: Node) -> None:
        comm_type = node.numbers.get("comm_type", 0)
        if node.id in self.nodes:
            raise self.error(node.id, "two nodes have this id")
        if not 0 <= node.type < len(_TYPES):
            raise self.error(node.id, f"unknown type {node.type}")
        if node.type == _COLLECTIVE and not 0 <= comm_type < len(_COMM_TYPES):
            raise self.error(node.id, f"unknown comm_type {comm_type}")

    def _graph(self) -> tuple[dict[int, list[int]], list[int]]:
        """Return what each node depends on, and an order of the nodes."""
        nodes = self.file.nodes
        has_data = any(node.data_deps for node in nodes)
        # In a recorded trace, ctrl_deps are the tree of calls.
        attempts = (True, False) if has_data and not self.is_recorded else (not has_data,)
        for obeys_control in attempts:
            named = {n.id: {*n.data_deps, *n.ctrl_deps * obeys_control} for n in nodes}
            edges = {node: sorted(ids & self.nodes.keys()) for node, ids in named.items()}
            if len(order := _in_order(edges)) == len(nodes):
                lost = sum(map(len, named.values())) - sum(map(len, edges.values()))
                self.doubts[_DANGLING] += lost
                self.doubts[_CYCLIC_CONTROL] += obeys_control != attempts[0]
                return edges, order
        node = _on_a_cycle(edges, self.nodes.keys() - set(order))
        raise self.error(node, "it is on a cycle of dependencies")

    def _communicates(self, node: Node) -> bool:
        """A CPU's node that only launches a kernel is typed like the kernel in older traces."""
        if node.type < _SEND or not node.numbers.get("is_cpu_op"):
            return node.type >= _SEND
        return "comm_size" in node.numbers and node.type not in self._kernels

    def _size(self, node: Node) -> int:
        if not 0 <= (size := node.numbers.get("comm_size", 0) * self.unit) <= MAX_BYTES:
            raise self.error(node.id, f"a size of {size} bytes is not from 0 to 10 TB")
        return size

    def _add_computation(self, node: Node, after: list[int]) -> int:
        picoseconds, operations = node.microseconds * 10**6, node.numbers.get("num_ops", 0)
        if not picoseconds and operations > 0:
            rate = self.trace.options.flop_rate
            picoseconds = round(operations / rate * 1e12)
            self.doubts[_UNTIMED] += rate == _USUAL_FLOP_RATE
            self.trace.uses_flop_rate = True
        if picoseconds > MAX_PICOSECONDS:
            raise self.error(node.id, "it lasts longer than the limit of 30 days")
        lane = _CPU if node.numbers.get("is_cpu_op") else _GPU
        if node.type in (_LOAD, _STORE):
            lane = _MEMORY
            self.doubts[_UNTIMED_MEMORY] += not picoseconds
        channel = lane if picoseconds else _INSTANT
        return self.program.add(
            Kind.COMPUTE, picoseconds, node.id % 2**63, channel=channel, after=after
        )

    def _add_message(self, node: Node, after: list[int]) -> int:
        sends, ranks = node.type == _SEND, len(self.trace.paths)
        name = "comm_dst" if sends else "comm_src"
        if (peer := node.numbers.get(name)) is None:
            cause = "PyTorch's converter writes no peers, so recorded pipelines cannot be replayed"
            raise self.error(node.id, f"a {'send' if sends else 'receive'} without {name}; {cause}")
        if not 0 <= peer < ranks:
            raise self.error(node.id, f"{name} is {peer}, but the file of that rank is missing")
        size, tag = self._size(node), node.numbers.get("comm_tag", 0) % 2**31
        left = self.trace.unmatched[(self.rank, peer, tag) if sends else (peer, self.rank, tag)]
        if left and left[0][0] != sends:
            self.doubts[_OTHER_RECEIVE] += left.popleft()[2] != size
        else:
            left.append((sends, node.id, size))
        self.doubts[_NO_SIZE] += sends and "comm_size" not in node.numbers
        kind = Kind.SEND if sends else Kind.RECEIVE
        return self.program.add(
            kind, size * sends, node.id % 2**63, peer=peer, tag=tag, after=after
        )

    def _communicator(self, node: Node) -> tuple[tuple[str, int], _Communicator]:
        trace, name = self.trace, node.group
        members = trace.groups.get(name, self.file.groups.get(name))
        # PyTorch calls the group of all ranks 0.
        if members is None and name not in ("", "0"):
            cause = "is not defined; put the JSON file of groups beside the trace"
            raise self.error(node.id, f"its group {name[:40]} {cause}")
        key = (name, members[0] if members else 0)
        if key not in trace.communicators:
            members = members or list(range(len(trace.paths)))
            if beyond := [rank for rank in members if not 0 <= rank < len(trace.paths)]:
                raise self.error(
                    node.id, f"group {name} has rank {beyond[0]}, whose file is missing"
                )
            if len(set(members)) < len(members):
                raise self.error(node.id, f"group {name} lists a rank twice")
            title = f"group {name}" if name else "all ranks"
            number = trace.header.add_group(members)
            trace.communicators[key] = _Communicator(number, title, members, self.path, [], set())
        communicator = trace.communicators[key]
        if key not in self.turns:
            if self.rank not in communicator.members:
                raise self.error(node.id, f"rank {self.rank} is not in its group {name}")
            communicator.callers.add(self.rank)
            self.turns[key] = 0
        return key, communicator

    def _add_collective(self, node: Node, after: list[int]) -> int:
        """Collectives have no identifier across ranks, so they are matched by their order."""
        kind = Collective[_COMM_TYPES[node.numbers.get("comm_type", 0)].removesuffix("_BLOCK")]
        key, communicator = self._communicator(node)
        calls, turn = communicator.calls, self.turns[key]
        self.turns[key] += 1
        if communicator.first_file == self.path:
            calls.append((kind, self._size(node)))
        if turn == len(calls) or calls[turn][0] != kind:
            other = calls[turn][0].name if turn < len(calls) else "none"
            place = f"collective {turn + 1} of {communicator.name} is {kind.name} here"
            raise self.error(node.id, f"{place}, but {other} in {communicator.first_file.name}")
        size = calls[turn][1]
        self.doubts[_OTHER_SIZE] += size != self._size(node)
        self.doubts[_NO_TYPE] += "comm_type" not in node.numbers
        self.doubts[_NO_SIZE] += "comm_size" not in node.numbers and kind != Collective.BARRIER
        self.doubts[_NO_ROOT] += kind in _ROOTED
        return self.program.add(
            Kind.COLLECTIVE,
            -(-size // len(communicator.members)) if kind in _CUT_INTO_BLOCKS else size,
            node.id % 2**63,
            channel=list(self.turns).index(key),
            collective=kind,
            after=after,
        )

    def _warn_unless_awaited(self, edges: dict[int, list[int]]) -> None:
        talks = {node.id for node in self.file.nodes if self._communicates(node)}
        others = [node for node in self.file.nodes if node.id not in talks]
        self.doubts[_UNAWAITED] += (
            any(self.nodes[each].type != _SEND for each in talks)
            and any(node.microseconds or node.numbers.get("num_ops") for node in others)
            and all(talks.isdisjoint(edges[node.id]) for node in others)
        )

    def convert(self) -> list[int]:
        """Fill the program, and return the communicators that it names."""
        edges, order = self._graph()
        self._warn_unless_awaited(edges)
        requests: dict[int, int] = {}
        streams: dict[int | None, int] = {}
        for node in map(self.nodes.__getitem__, order):
            after = [requests[each] for each in edges[node.id]]
            # A stream runs its kernels in the order of their launch, which the edges leave out.
            is_kernel = self.is_recorded and not node.numbers.get("is_cpu_op")
            stream = node.numbers.get("stream", node.numbers.get("tid")) if is_kernel else None
            if stream is not None and stream in streams and streams[stream] not in after:
                after.append(streams[stream])
            add = self._add_collective if node.type == _COLLECTIVE else self._add_message
            add = add if self._communicates(node) else self._add_computation
            requests[node.id] = streams[stream] = add(node, after)
        for key, turn in self.turns.items():
            if turn < len((each := self.trace.communicators[key]).calls):
                others = f"{len(each.calls)} in {each.first_file.name}"
                raise TraceError(f"{self.path}: {turn} collectives of {each.name}, but {others}")
        return [self.trace.communicators[key].number for key in self.turns]


def read(job: Job) -> None:
    trace = _Trace(job)

    def each_rank() -> Iterator[tuple[int, programs.Program, list[int]]]:
        for number, path in enumerate(trace.paths):

            def report(share: float, done: int = number) -> None:
                job.progress((done + share) / len(trace.paths))

            rank = _Rank(trace, number, chakra_files.read(path, report))
            yield number, rank.program, rank.convert()
            report(1)
        trace.finish()

    programs.write(job, trace.header, each_rank())

"""htsim's connection matrices: flows that start at a time, or when others have fired a trigger.

A trigger lives at the rank of its first target. The flows that fire it signal that rank when they
have arrived, and it signals the targets on other ranks. Signals cross no network.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from photonic_traces.errors import TraceError
from photonic_traces.formats import programs, traffic
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.programs import Kind, Program
from photonic_traces.io import streams
from photonic_traces.io.cells import Row, excerpt
from photonic_traces.io.table import Table
from photonic_traces.options import MAX_BYTES, MAX_FLOWS, MAX_PICOSECONDS, MAX_RANKS

_COUNTS = ("nodes", "connections", "triggers", "failures")
_FIRES = ("send_done_trigger", "recv_done_trigger")
_KINDS = ("oneshot", "multishot", "barrier")
_ANY = 2**63 - 1
_OF_FLOW = dict.fromkeys(("id", "msg", "prio", "trigger", *_FIRES), _ANY)
_OF_FLOW |= {"size": MAX_BYTES, "start": MAX_PICOSECONDS}


@dataclass
class _Trigger:
    kind: str = ""
    count: int = 0
    firings: int = 0
    targets: list[int] = field(default_factory=list)
    """The flows that it starts, by their place in the file."""

    def needed(self, turn: int) -> int:
        """Return how often it must have been fired for a target to start."""
        return {"oneshot": 1, "multishot": turn + 1, "barrier": self.count}[self.kind]


def is_announced(probe: Probe) -> bool:
    return bool(re.search(r"^[ \t]*\d+->\d+\s", probe.text, re.M))


class _Matrix:
    def __init__(self, job: Job) -> None:
        streams.check_length(job.path, 2 * MAX_FLOWS, "flows and triggers")
        self.table = table = Table(job.path, job.progress, separator=" ")
        self.flows: list[traffic.Flow] = []
        self.triggers: dict[int, _Trigger] = defaultdict(_Trigger)
        self.fires: dict[int, list[int]] = defaultdict(list)
        """The triggers that each flow fires."""
        self.nodes = 0
        self._priorities: set[int | None] = set()
        declared = None
        for row in table.rows(first_line=1):
            word = row.cells[0].lower()
            if "->" in word:
                self._add_flow(row)
            elif word == "trigger":
                self._define_trigger(row)
            elif word == "failure":
                table.warn("ignored the failures; give them as [[failure]] in the scenario")
            elif word not in _COUNTS or len(row.cells) != 2:
                raise table.error(row, f"{excerpt(row.cells)} is no flow, trigger or count")
            elif word == "nodes":
                self.nodes = table.integer(row, 1, "Nodes", MAX_RANKS)
            elif word == "connections":
                declared = row
        if declared and table.integer(declared, 1, "Connections", _ANY) != len(self.flows):
            raise table.error(
                declared, f"declares {declared.cells[1]} connections, but {len(self.flows)} follow"
            )
        traffic.check_count(len(self.flows), job.path, "shorten the file")
        self._check_triggers()
        if len(self._priorities) > 1:
            table.warn("ignored the priorities, which differ")
        if 0 < max((flow[3] for flow in self.flows), default=0) < 10**6:
            table.warn(
                "took the starts as picoseconds, as htsim does, so all lie within 1 µs; "
                "if they are microseconds, set time_scale = 1e6"
            )

    def _values(self, row: Row, limits: dict[str, int], flags: tuple[str, ...]) -> dict[str, int]:
        """Return the number after each keyword, and 1 for each flag."""
        values = {}
        words = enumerate(row.cells)
        next(words)
        for index, word in words:
            if word in values or (word not in limits and word not in flags):
                cause = "stands twice" if word in values else "is no keyword of htsim"
                raise self.table.error(row, f"{excerpt([word])} {cause}")
            if word in flags:
                values[word] = 1
                continue
            # htsim reads a start as a real number.
            if (
                word == "start"
                and (start := self.table.number(row, index + 1, word)) < limits[word]
            ):
                values[word] = round(start)
            else:
                values[word] = self.table.integer(row, index + 1, word, limits[word])
            next(words, None)
        return values

    def _add_flow(self, row: Row) -> None:
        ends = Row(row.line, row.cells[0].split("->", 1))
        last = (self.nodes or MAX_RANKS) - 1
        src, dst = (self.table.integer(ends, i, end, last) for i, end in enumerate(("src", "dst")))
        values = self._values(row, _OF_FLOW, ("addon",))
        if "size" not in values or ("start" in values) == ("trigger" in values):
            raise self.table.error(row, "a flow needs a size, and either a start or a trigger")
        if values["size"] == 0:
            raise self.table.error(row, "size 0 is an endless flow in htsim; give it a size")
        if "trigger" in values:
            self.triggers[values["trigger"]].targets.append(len(self.flows))
        for trigger in (values[word] for word in _FIRES if word in values):
            self.triggers[trigger].firings += 1
            self.fires[len(self.flows)].append(trigger)
        self._priorities.add(values.get("prio"))
        self.flows.append((src, dst, values["size"], values.get("start", 0), row.line))

    def _define_trigger(self, row: Row) -> None:
        values = self._values(row, {"id": _ANY, "count": _ANY}, _KINDS)
        kinds = [kind for kind in _KINDS if kind in values]
        if "id" not in values or len(kinds) != 1:
            raise self.table.error(row, f"a trigger needs an id and one of {', '.join(_KINDS)}")
        trigger = self.triggers[values["id"]]
        if trigger.kind:
            raise self.table.error(row, f"trigger {values['id']} is defined twice")
        trigger.kind, trigger.count = kinds[0], values.get("count", 0)
        if trigger.needed(0) == 0:
            raise self.table.error(row, "a barrier needs a count")

    def _check_triggers(self) -> None:
        for number, trigger in self.triggers.items():
            for turn, target in enumerate(trigger.targets):
                if not trigger.kind:
                    cause = "which no line defines"
                elif trigger.needed(turn) > trigger.firings:
                    cause = f"which {trigger.firings} flows fire, not {trigger.needed(turn)}"
                else:
                    continue
                place = f"{self.table.path}: line {self.flows[target][4]}"
                raise TraceError(f"{place}: it waits for trigger {number}, {cause}")


def _programs(matrix: _Matrix) -> dict[int, Program]:
    flows = matrix.flows
    ranks: dict[int, Program] = defaultdict(Program)
    # A trigger's signals carry the place of its first target as their tag, and a relayed one that
    # of its own target, which is then not the first.
    tags = {number: each.targets[0] for number, each in matrix.triggers.items() if each.targets}
    begins: dict[int, list[int]] = {}
    for number, tag in tags.items():
        trigger, (home, _, _, _, line) = matrix.triggers[number], flows[tag]
        heard = [
            ranks[home].add(Kind.RECEIVE, 0, line, peer=programs.ANY_SOURCE, tag=tag)
            for _ in range(trigger.firings)
        ]
        for turn, target in enumerate(trigger.targets):
            fired = begins[target] = [heard[trigger.needed(turn) - 1]]
            rank, _, _, _, line = flows[target]
            if rank != home:
                ranks[home].add(
                    Kind.SEND, 0, line, peer=rank, tag=target, after=fired, signals=True
                )
                begins[target] = [ranks[rank].add(Kind.RECEIVE, 0, line, peer=home, tag=target)]
    for index, (src, dst, size, start, line) in sorted(enumerate(flows), key=lambda f: f[1][3]):
        add = ranks[src].add
        after = [add(Kind.SLEEP, start, line)] if start else begins.get(index, [])
        arrived = [add(Kind.PUT, size, line, peer=dst, after=after)]
        for tag in (tags[number] for number in matrix.fires.get(index, ()) if number in tags):
            add(Kind.SEND, 0, line, peer=flows[tag][0], tag=tag, after=arrived, signals=True)
    return ranks


def read(job: Job) -> traffic.Traffic | None:
    matrix = _Matrix(job)
    warnings = matrix.table.notes
    triggered = {target for each in matrix.triggers.values() for target in each.targets}
    if not triggered:
        return traffic.Traffic(
            traffic.in_window(matrix.flows, job), matrix.nodes, warnings=warnings
        )
    starts = [flow[3] for index, flow in enumerate(matrix.flows) if index not in triggered]
    if not starts:
        raise TraceError(f"{job.path}: every flow waits for a trigger, so none can start")
    changed = job.options.model_dump(exclude_defaults=True)
    for key in ("window_start", "window_length", "renumber"):
        warnings += [f"{key} has no effect on flows with triggers"] * (key in changed)
    facts = {
        "records": len(matrix.flows),
        "triggered": len(triggered),
        "first_start_s": min(starts) / 1e12,
    }
    ranks = matrix.nodes or 1 + max(max(flow[:2]) for flow in matrix.flows)
    header = programs.Header(ranks, facts=facts, warnings=warnings)
    programs.write(job, header, ((rank, each, ()) for rank, each in _programs(matrix).items()))
    return None

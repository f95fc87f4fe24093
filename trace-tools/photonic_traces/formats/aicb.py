"""The workloads of AICB and SimAI: a row for each layer of a model, which all ranks run alike."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from photonic_traces.errors import TraceError
from photonic_traces.formats import programs
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.programs import Collective, Kind
from photonic_traces.io.cells import Row, excerpt
from photonic_traces.io.table import Table
from photonic_traces.options import MAX_BYTES, MAX_PICOSECONDS, MAX_RANKS

MAX_OPERATIONS = 400_000_000
_POLICY = re.compile(
    r"^\s*(HYBRID_\w+|MICRO|DATA|MODEL)\b.*\n\s*\d+\s*\n.*\s(NONE|ALL[A-Z]+)\s", re.M
)
_FIELDS = 12
_COLLECTIVES = {kind.name.replace("_", ""): kind for kind in Collective}
_CUT_INTO_BLOCKS = (Collective.ALL_GATHER, Collective.REDUCE_SCATTER, Collective.ALL_TO_ALL)
_CALL = re.compile(r"(ALLREDUCE|ALLGATHER|REDUCESCATTER|ALLTOALL|BROADCAST)(_EP|_DP_EP)?")
_TENSOR, _DATA, _EXPERT, _EXPERT_DATA = range(4)
_SMALLEST_FORWARD = 4096
_USUAL_RANKS = 16


class _Phase(NamedTuple):
    picoseconds: int
    call: str
    collective: Collective | None
    group: int
    size: int


class _Layer(NamedTuple):
    line: int
    forward: _Phase
    input_gradient: _Phase
    weight_gradient: _Phase
    update: int
    """The picoseconds that follow each of its collectives."""


class _Group(NamedTuple):
    purpose: str
    size: int
    stride: int

    def members(self, rank: int) -> range:
        first = rank - rank // self.stride % self.size * self.stride
        return range(first, first + self.size * self.stride, self.stride)


def is_announced(probe: Probe) -> bool:
    return bool(_POLICY.search(probe.text))


def _settings(table: Table, row: Row) -> dict[str, list[int]]:
    """Return the numbers after each key of the first line."""
    if not re.fullmatch(r"HYBRID_TRANSFORMER\w*|MICRO|DATA", row.cells[0]):
        cause = "only HYBRID_TRANSFORMER, DATA and MICRO workloads are read"
        raise table.error(row, f"{excerpt(row.cells[:1])}: {cause}")
    cells = Row(row.line, " ".join(row.cells).replace(":", " ").split())
    settings: dict[str, list[int]] = {}
    key = cells.cells[0]
    for index, cell in enumerate(cells.cells):
        if cell[0].isalpha():
            settings[key := cell] = []
        else:
            settings[key].append(table.integer(cells, index, key, MAX_BYTES))
    return settings


def _layer(table: Table, row: Row) -> _Layer:
    def amount(index: int, name: str, scale: int, limit: int) -> int:
        if (value := round(table.number(row, index, name) * scale)) > limit:
            raise table.error(row, f"{name}: {row.cells[index]} is above the limit")
        return value

    def phase(index: int, usual_group: int) -> _Phase:
        call = row.cells[index + 1].upper()
        match = _CALL.fullmatch(call)
        if not match and call != "NONE":
            raise table.error(row, f"{excerpt([call])} is no collective that is read")
        size = amount(index + 2, "bytes", 1, MAX_BYTES)
        # SimAI sends nothing for a size of 0.
        kind = _COLLECTIVES[match[1]] if match and size else None
        group = {"_EP": _EXPERT, "_DP_EP": _EXPERT_DATA}.get(match[2] if match else "", usual_group)
        return _Phase(amount(index, "time", 1000, MAX_PICOSECONDS), call, kind, group, size)

    if len(row.cells) != _FIELDS:
        raise table.error(row, f"{len(row.cells)} fields, not {_FIELDS}")
    forward = phase(2, _TENSOR)
    forward = forward._replace(size=max(forward.size, _SMALLEST_FORWARD))
    update = amount(11, "time", 1000, MAX_PICOSECONDS)
    return _Layer(row.line, forward, phase(5, _TENSOR), phase(8, _DATA), update)


def _groups(
    job: Job, table: Table, row: Row, settings: dict[str, list[int]]
) -> tuple[int, list[_Group]]:
    """Return the ranks, and the kinds of group. Each stage of a pipeline has groups of its own."""
    tensor, expert, stages, declared = (
        max(settings.get(key, [])[:1] or [0])
        for key in ("model_parallel_NPU_group", "ep", "pp", "all_gpus")
    )
    tensor, expert, stages = (max(1, degree) for degree in (tensor, expert, stages))
    ranks = min(filter(None, (declared, job.ranks)), default=max(_USUAL_RANKS, tensor * expert))
    if stages > 1:
        table.warn(
            f"the file has no traffic between its {stages} pipeline stages, so that and their "
            "waiting for each other are left out"
        )
    if ranks != declared:
        # Whole stages keep the job's groups as they are.
        stage = declared // stages
        stages = ranks // stage if stage and ranks % stage == 0 else 1
        table.warn(
            f"ran {stages} of the stages of a job for {declared} GPUs on {ranks} ranks, with a "
            f"data parallelism of {ranks // (tensor * stages)}"
            if declared
            else f"the file has no all_gpus, so it runs on {ranks} ranks; ranks sets that"
        )
    if ranks > MAX_RANKS:
        raise table.error(row, f"more than the limit of {MAX_RANKS:,} ranks")
    if ranks % (tensor * expert * stages):
        degrees = f"the tensor, expert and pipeline degrees, {tensor} × {expert} × {stages}"
        raise table.error(row, f"{ranks} ranks are not a multiple of {degrees}")
    data = ranks // (tensor * stages)
    return ranks, [
        _Group("tensor", tensor, 1),
        _Group("data", data, tensor),
        _Group("expert", expert, tensor),
        _Group("data", data // expert, tensor * expert),
    ]


def _steps(
    layers: list[_Layer], settings: dict[str, list[int]]
) -> Iterator[tuple[_Layer, _Phase, bool]]:
    """Yield the phases in the order in which they run, and whether their collectives block."""
    if "MICRO" in settings:
        yield from ((layer, phase, True) for layer in layers for phase in layer[1:4])
        return
    # Each of these lists begins with its length.
    checkpoints, initiates = (
        settings.get(k, [])[1:] for k in ("checkpoints", "checkpoint_initiates")
    )
    yield from ((layer, layer.forward, True) for layer in layers)
    for index, layer in reversed(list(enumerate(layers))):
        if index in initiates:
            first = max((each for each in checkpoints if each <= index), default=index)
            yield from ((again, again.forward, True) for again in layers[first:index])
        yield layer, layer.input_gradient, True
        yield layer, layer.weight_gradient, False


def _program(
    steps: Iterator[tuple[_Layer, _Phase, bool]], groups: list[_Group], table: Table
) -> programs.Program:
    program = programs.Program()
    latest: dict[int, list[int]] = {}
    idle: Counter[str] = Counter()
    computing = line = 0

    def compute() -> None:
        if computing > MAX_PICOSECONDS:
            raise table.error(Row(line, []), "it computes for more than the limit of 30 days")
        if computing:
            program.add(Kind.COMPUTE, computing, line, blocks=True)

    for layer, phase, blocks in steps:
        computing, line, group = computing + phase.picoseconds, layer.line, groups[phase.group]
        if phase.collective is None:
            continue
        if group.size == 1:
            idle[group.purpose] += 1
            continue
        compute()
        is_cut = phase.collective in _CUT_INTO_BLOCKS
        request = program.add(
            Kind.COLLECTIVE,
            -(-phase.size // group.size) if is_cut else phase.size,
            line,
            channel=phase.group,
            collective=phase.collective,
            after=() if blocks else latest.get(phase.group, ()),
            blocks=blocks,
        )
        computing = layer.update * blocks
        if not blocks:
            # Gradients go one after another, beside the computation.
            latest[phase.group] = [request]
            program.add(Kind.COMPUTE, layer.update, line, channel=1, after=[request])
    compute()
    for purpose, count in idle.items():
        table.warn(f"{count} collectives send nothing, since a {purpose} group has one rank")
    return program


def read(job: Job) -> None:
    table = Table(job.path, separator=" ")
    rows = table.rows(first_line=1)
    first, count = next(rows, None), next(rows, None)
    if first is None or count is None or len(count.cells) != 1:
        raise TraceError(
            f"{job.path}: expected a policy, and the number of layers on the next line"
        )
    settings = _settings(table, first)
    declared = table.integer(count, 0, "the number of layers", 10**7)
    layers = [_layer(table, row) for row in table.declared(rows, count, declared, "layers")]
    ranks, groups = _groups(job, table, first, settings)
    program = _program(_steps(layers, settings), groups, table)
    if ranks * program.operations > MAX_OPERATIONS:
        raise table.error(
            first, f"more than the limit of {MAX_OPERATIONS:,} operations; lower ranks"
        )
    phases = (
        p for each in layers for p in (each.forward, each.input_gradient, each.weight_gradient)
    )
    calls = Counter(phase.call for phase in phases if phase.call != "NONE")
    header = programs.Header(ranks, "nccl", {"records": len(layers), "calls": calls}, table.notes)
    numbers: dict[tuple[int, int], int] = {}

    def communicators(rank: int) -> Iterator[int]:
        job.progress(rank / ranks)
        for place, group in enumerate(groups):
            members = group.members(rank)
            if (place, members[0]) not in numbers:
                numbers[place, members[0]] = header.add_group(members, group.purpose)
            yield numbers[place, members[0]]

    programs.write(job, header, ((rank, program, [*communicators(rank)]) for rank in range(ranks)))

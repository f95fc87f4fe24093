"""Which files make up a Chakra trace, and the nodes in one of them."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from photonic_traces.errors import TraceError
from photonic_traces.formats import rank_files
from photonic_traces.io import streams, text

MAX_RECORD = 2**28
_SUFFIX = re.compile(r"\.e[tg](\.(gz|bz2|xz))?$", re.I)
# A record begins with a version or an id, an attribute or a name, or a type.
_FIRST_TAGS = b"\x0a\x08\x12\x18"
_OLD_VERSIONS = ("0.0.1", "0.0.2", "0.0.3")
_TOO_OLD = "in a schema of Chakra before 0.0.4, whose types have other numbers; convert it again"
_NUMBERS = frozenset(
    (
        "comm_type",
        "comm_size",
        "comm_src",
        "comm_dst",
        "comm_tag",
        "is_cpu_op",
        "num_ops",
        "stream",
        "tid",
    )
)
_MAX_GROUP_FILE = 2**26

Groups = dict[str, list[int]]
"""The ranks of each process group, by its name. None at all stands for every rank."""


class Node(NamedTuple):
    id: int
    type: int
    data_deps: list[int]
    ctrl_deps: list[int]
    microseconds: int
    numbers: dict[str, int]
    """The attributes that are read, in whichever type they were stored."""
    group: str


class RankFile(NamedTuple):
    schema: str
    nodes: list[Node]
    groups: Groups
    has_partial_dimensions: bool


def _length(stream: IO[bytes]) -> int | None:
    """Return the length that stands before a record, or None at the end of the file."""
    value = 0
    for shift in range(0, 35, 7):
        if not (byte := stream.read(1)):
            return MAX_RECORD if shift else None
        value |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return value
    return MAX_RECORD


def is_rank_file(path: Path) -> bool:
    """There is no magic number, so a file with an unusual ending must begin with sound records."""
    if _SUFFIX.search(path.name):
        return True
    tags = b""
    with streams.open_bytes(path) as (stream, _):
        for length in islice(iter(lambda: _length(stream), None), 4):
            record = stream.read(min(length, 2**20))
            if len(record) < length or record[:1] not in _FIRST_TAGS:
                return False
            tags += record[:1]
    return bool(tags.strip(b"\n"))


def read_groups(path: Path) -> Groups | None:
    """Return ASTRA-sim's comm_group file, or None if the file is some other JSON."""
    try:
        content = json.loads(text.decode(streams.head(path, _MAX_GROUP_FILE)))
    except json.JSONDecodeError as error:
        if "group" in path.name.lower():
            raise TraceError(f"{path}: line {error.lineno}: not JSON: {error.msg}") from None
        return None
    except (ValueError, RecursionError):
        return None
    lists = content.values() if isinstance(content, dict) and content else [None]
    are_ranks = (isinstance(each, list) and all(type(n) is int for n in each) for each in lists)
    return dict(content) if all(are_ranks) else None


def of_rank_file(path: Path) -> list[Path]:
    """Return the files of all the ranks, and last any file of groups, given one of the former."""
    siblings = sorted(path.parent.iterdir())
    prefix, files = path.name.partition(".")[0], [path]
    for (_, start, _), numbered in rank_files.numbered(siblings).items():
        if path in numbered.values():
            prefix, files = start.rstrip("._-"), rank_files.in_rank_order(numbered)
    jsons = [p for p in siblings if p.suffix.lower() == ".json" and not p.name.startswith(".")]
    for candidates in (
        [p for p in jsons if p.stem == prefix],
        [p for p in jsons if p.name.startswith(prefix) and "group" in p.name.lower()],
        [p for p in jsons if p.is_file() and p.stat().st_size < _MAX_GROUP_FILE // 16],
    ):
        if len(found := [each for each in candidates if read_groups(each)]) > 1:
            cause = f"{found[1].name} lists groups too; name the one that is meant {prefix}.json"
            raise TraceError(f"{found[0]}: {cause}")
        if found:
            return [*files, *found]
    return files


def _records(path: Path, progress: streams.Progress) -> Iterator[tuple[int, bytes]]:
    with streams.open_bytes(path) as (stream, share):
        count = 0
        while (length := _length(stream)) is not None:
            count += 1
            if length >= MAX_RECORD or len(record := stream.read(length)) < length:
                raise TraceError(f"{path}: record {count}: cut short or damaged")
            if count % 4096 == 0:
                progress(share())
            yield count, record


def _value(attribute: Any) -> Any:
    kind = attribute.WhichOneof("value")
    return getattr(attribute, kind) if kind else None


def _defined_groups(values: str) -> Groups:
    """Read the list of groups that PyTorch's first node has in a string, in a list."""
    try:
        listed = json.loads(values[2:-2])
        return {str(each["pg_name"]): [int(rank) for rank in each["ranks"]] for each in listed}
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def _node(path: Path, message: Any) -> tuple[Node, bool]:
    """Return the node, and whether it leaves out a dimension of ASTRA-sim's network."""
    numbers, group, is_partial = {}, "", False
    for attribute in message.attr:
        if (name := attribute.name) in _NUMBERS and (value := _value(attribute)) is not None:
            try:
                numbers[name] = int(value)
            except (ValueError, TypeError, OverflowError):
                raise TraceError(f"{path}: node {message.id}: {name} is not a number") from None
        elif name == "pg_name" and (value := _value(attribute)) is not None:
            group = str(value)
        elif name == "involved_dim":
            is_partial = not all(attribute.bool_list.values)
    edges = list(message.data_deps), list(message.ctrl_deps)
    return Node(
        message.id, message.type, *edges, message.duration_micros, numbers, group
    ), is_partial


def read(path: Path, progress: streams.Progress) -> RankFile:
    try:
        from chakra.schema.protobuf import et_def_pb2
        from google.protobuf.message import DecodeError
        from google.protobuf.unknown_fields import UnknownFieldSet
    except ImportError as error:
        raise TraceError(f"{path}: Chakra needs the package mlc-chakra: {error}") from None

    def parsed(kind: Any, record: bytes) -> Any:
        try:
            return kind.FromString(record)
        except DecodeError:
            return None

    schema, is_partial = "", False
    nodes: list[Node] = []
    groups: Groups = {}
    for count, record in _records(path, progress):
        message = parsed(et_def_pb2.Node, record)
        # Some files have no metadata, which has nothing where a node has its id and its type.
        if count == 1 and not (message and (message.id or message.type)):
            if (metadata := parsed(et_def_pb2.GlobalMetadata, record)) is None:
                raise TraceError(f"{path}: record 1: damaged, or not a Chakra trace")
            if metadata.version in _OLD_VERSIONS:
                raise TraceError(f"{path}: version {metadata.version}: {_TOO_OLD}")
            schema = "".join(each.string_val for each in metadata.attr if each.name == "schema")
            continue
        if message is None:
            place = f"record {count}" + (f", after node {nodes[-1].id}" if nodes else "")
            raise TraceError(f"{path}: {place}: damaged, or {_TOO_OLD}")
        if not message.attr and len(UnknownFieldSet(message)):
            raise TraceError(f"{path}: node {message.id}: {_TOO_OLD}")
        if message.type == et_def_pb2.METADATA_NODE or "process_group" in message.name:
            groups |= _defined_groups(message.inputs.values)
        node, leaves_out = _node(path, message)
        nodes.append(node)
        is_partial |= leaves_out
    if not nodes:
        raise TraceError(f"{path}: holds no node")
    return RankFile(schema, nodes, groups, is_partial)

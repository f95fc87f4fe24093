"""A writer of DUMPI files and a reader of workload files that share no code with the converter."""

import ast
import re
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

import photonic_traces

HERE = Path(__file__).parent
MAGIC = bytes.fromhex("FFAADD44554D5049")
WIDTHS = {
    "u8": 1,
    "op": 1,
    "u16": 2,
    "comm": 2,
    "dtype": 2,
    "group": 2,
    "i32": 4,
    "req": 4,
    "i64": 8,
}
# MPI_COMM_WORLD and MPI_BYTE, so that counts are bytes.
DEFAULTS = {"comm": 2, "dtype": 5}
LAYOUTS = {
    name: (int(number), [f for f in fields.split() if ":" in f])
    for line in (HERE.parents[1] / "trace-tools/native/dumpi/records.tsv")
    .read_text()
    .splitlines()[1:]
    for number, name, fields in [line.split("\t")]
    if fields != "!"
}


def encoded(kind, value, version):
    if kind == "status":
        entries = [struct.pack(">iibbi", s[0], s[1], len(s) > 3, 77, s[2]) for s in value or []]
        return encoded("i32", len(entries), version) + b"".join(
            entry[: 10 if version < (0, 6, 3) else 14] for entry in entries
        )
    if kind == "str":
        return encoded("u8[]", list((value or "").encode()), version)
    if kind.endswith("[]"):
        elements = (encoded(kind[:-2], element, version) for element in value or [])
        return encoded("i32", len(value or []), version) + b"".join(elements)
    value = DEFAULTS.get(kind, 0) if value is None else value
    return (value % 256 ** WIDTHS[kind]).to_bytes(WIDTHS[kind], "big")


def arguments(name, values, version, mask):
    for field in LAYOUTS[name][1]:
        key, kind, condition = re.fullmatch(r"(\w+):([^?]+)\??(.*)", field).groups()
        if condition.startswith("v"):
            limit = tuple(map(int, condition.lstrip("v<>=").split(".")))
            present = (version < limit) == condition.startswith("v<")
        else:
            present = len({values.get(side, 0) for side in condition.split("=")}) == 1
        if present and key != values.get("omit") and (kind != "status" or mask & 3):
            yield encoded(kind, values.get(key), version)


def rank_file(calls, version, sizes, unrecorded):
    """A call is "Send count=4 dest=1"; `gap` and `cpu` are the nanoseconds before it on each clock.

    A status is (bytes, source, tag), with a fourth element if it says cancelled.
    """
    stream, made, clocks = [bytes(8)], [0] * 291, [10**9, 10**9]
    for call in calls:
        name, *pairs = call.split()
        name = name if name in LAYOUTS else f"MPI_{name}"
        values = {key: ast.literal_eval(text) for key, text in (p.split("=") for p in pairs)}
        number, mask = LAYOUTS[name][0], values.get("mask", 0x4F)
        made[min(number, 290)] += 1
        stream.append(struct.pack(">HB", number, mask))
        stream.append(struct.pack(">H", values.get("thread", 0)) * bool(mask & 0x40))
        for clock, gap in enumerate(
            (values.get("cpu", values.get("gap", 0)), values.get("gap", 0))
        ):
            for step in (gap, values.get("lasts", 1000)):
                clocks[clock] += step
                seconds, nanoseconds = divmod(clocks[clock], 10**9)
                stream.append(
                    struct.pack(">HI", seconds % 65536, nanoseconds) * (mask >> clock + 2 & 1)
                )
        stream.append((b"\x02" + bytes(32)) * bool(mask & 0x80))
        stream.extend(arguments(name, values, version, mask))
    skipped = [0] * 291
    for name, count in unrecorded.items():
        skipped[LAYOUTS[name][0]] = count
    counts = [a + b for a, b in zip(made, skipped, strict=True)] + skipped
    sections = [
        MAGIC + b"".join(stream) + struct.pack(">H", 293),
        bytes(version) + bytes(8) + b"\0\x04node" + bytes(10),
        struct.pack(">Q582I", 0xF007FEE7, *counts),
        encoded("i32[]", [0] * 28 + sizes, version),
    ]
    header, footer, table = (len(b"".join(sections[:n])) for n in (1, 2, 3))
    index = [table, 0, 0, header, 8, footer, 0][version < (0, 6, 6) :]
    return b"".join(sections) + MAGIC + struct.pack(f">{len(index)}Q", *index)


@pytest.fixture
def dumpi(tmp_path_factory):
    """Write a binary trace from each rank's calls, between MPI_Init and MPI_Finalize."""

    def write(*ranks, version=(13, 0, 0), sizes=(), unrecorded=None, framed=True):
        folder = tmp_path_factory.mktemp("dumpi")
        (folder / "app.meta").write_text(f"numprocs={len(ranks)}\nfileprefix=/elsewhere/app\n")
        for rank, calls in enumerate(ranks):
            calls = ["Init", *calls, "Finalize"] if framed else calls
            content = rank_file(calls, version, list(sizes), unrecorded or {})
            (folder / f"app-{rank:04d}.bin").write_bytes(content)
        return folder

    return write


@pytest.fixture(scope="session")
def layouts():
    return LAYOUTS


@pytest.fixture(scope="session")
def recorded():
    return HERE / "recorded"


KINDS = ["compute", "sleep", "send", "put", "receive", "probe", "wait", "cancel", "collective"]
NUMBERS = {"call": 0, "peer": 1, "tag": 2, "bytes": 3, "picoseconds": 4, "request": 5}
NUMBERS |= {"communicator": 7, "collective": 8, "lane": 9, "needed": 10, "element_bytes": 15}
LISTS = {"requests": 6, "after": 11, "after_start": 12, "counts": 13, "receive_counts": 14}


class Cursor:
    """Reads a workload file's contents as docs/workload-file.md describes them."""

    def __init__(self, content, position):
        self.content, self.position = content, position

    def take(self, count):
        self.position += count
        return self.content[self.position - count : self.position]

    def number(self):
        low = self.take(1)[0]
        return low if low < 128 else low - 128 + 128 * self.number()

    def list(self, element):
        return [element() for _ in range(self.number())]

    def text(self):
        return self.take(self.number()).decode()

    def program(self, end):
        request = record = 0
        while self.position < end:
            head, present = self.take(1)[0], self.number()
            record += signed(self.number())
            values = {
                name: self.number() if present >> bit & 1 else 0 for name, bit in NUMBERS.items()
            }
            for name, bit in LISTS.items():
                entries = self.list(self.number) if present >> bit & 1 else []
                values[name] = entries if "counts" in name else [request - back for back in entries]
            request += values["request"]
            values |= {name: signed(values[name]) for name in ("peer", "tag")}
            values["request"] = values["request"] and request
            values["uses_lane"] = bool(present >> 16 & 1)
            mode = ["standard", "buffered", "synchronous", "signal"][head >> 4]
            yield SimpleNamespace(kind=KINDS[head & 15], mode=mode, record=record, **values)


def signed(number):
    return -(number + 1) // 2 if number % 2 else number // 2


@pytest.fixture(scope="session")
def load():
    """Convert a trace, and return its workload with every rank's operations."""

    def convert(trace, *, ranks=None, host_rate_bps=None, seed=1, **options):
        stored = photonic_traces.workload_file(
            trace,
            photonic_traces.ConvertOptions(**options),
            ranks=ranks,
            host_rate_bps=host_rate_bps,
            seed=seed,
        ).read_bytes()
        content = b"".join(stored[i : i + 1024][:-4] for i in range(0, len(stored), 1024))
        cursor = Cursor(content, int.from_bytes(content[-16:-8], "little"))
        extents = cursor.list(lambda: (cursor.number(), cursor.number()))
        workload = SimpleNamespace(
            programs=[list(Cursor(content, at).program(at + size)) for at, size in extents],
            rendezvous=bool(cursor.number()),
            communicators=[[], *cursor.list(lambda: cursor.list(cursor.number))],
            origins=[(cursor.number(), cursor.number()) for _ in extents * cursor.number()],
            calls=cursor.list(cursor.text),
            warnings="\n".join(cursor.list(cursor.text)),
        )
        workload.of = lambda rank, *kinds: [o for o in workload.programs[rank] if o.kind in kinds]
        workload.flows = list(flows(workload))
        return workload

    def flows(workload):
        for rank, program in enumerate(workload.programs):
            start = 0
            for operation in program:
                start = operation.picoseconds if operation.kind == "sleep" else start
                if operation.kind == "put":
                    yield rank, operation.peer, operation.bytes, start

    return convert


@pytest.fixture
def saved(tmp_path):
    """Write a text or bytes to a file, and return its path."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save

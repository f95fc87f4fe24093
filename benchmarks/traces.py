"""Speed and memory of converting traces.

    python benchmarks/traces.py [FOLDER_OF_BINARY_DUMPI_TRACE]

The DUMPI trace, by default the tests' zoo-8, is repeated to two million records and to ten times
that. The other inputs are generated. CPU time is the whole command's, start-up included.
"""

import random
import struct
import sys
import tempfile
from pathlib import Path

from chakra.schema.protobuf import et_def_pb2 as chakra
from google.protobuf.proto import serialize_length_prefixed
from measure import PHOTONIC, ROOT, measure, print_table

import photonic_traces

RECORDS = 2_000_000
# With the usual mask: MPI_Finalize and the end mark.
STREAM_END = 29 + 2


def repeated(content: bytes, times: int) -> list[bytes]:
    """Return the pieces of a rank's file with all its calls but MPI_Finalize made so many times."""
    offsets = struct.unpack(">7Q", content[-56:])
    header, footer = offsets[3], offsets[5] + 8
    calls = content[16 : header - STREAM_END]
    counts = [count * times for count in struct.unpack_from(">291I", content, footer)]
    rest = content[header - STREAM_END : footer] + struct.pack(">291I", *counts)
    growth = len(calls) * (times - 1)
    index = struct.pack(">7Q", *(offset + growth * (offset >= header) for offset in offsets))
    return [content[:16], *[calls] * times, rest, content[footer + 4 * 291 : -56], index]


def write_dumpi(trace: Path, folder: Path, times: int) -> Path:
    folder.mkdir()
    for path in trace.glob("*.bin"):
        with (folder / path.name).open("wb") as file:
            file.writelines(repeated(path.read_bytes(), times))
    return folder


def write_fbflow(path: Path, lines: int) -> Path:
    draw = random.Random(1)
    hosts = [
        (f"{draw.getrandbits(64):016x}", f"{i // 40:08x}", f"{i // 1920:08x}")
        for i in range(15_000)
    ]
    with path.open("w") as file:
        for _ in range(lines):
            (a, rack_a, pod_a), (b, rack_b, pod_b) = draw.choice(hosts), draw.choice(hosts)
            file.write(
                f"{1475300000 + draw.randrange(600)}\t{draw.randrange(60, 9000)}\t{a}\t{b}\t"
                f"0a0b0c0d\t1a1b1c1d\t6\t2a2b2c2d\t3a3b3c3d\t{rack_a}\t{rack_b}\t{pod_a}\t{pod_b}\t0\t0\n"
            )
    return path


def write_flows(path: Path, lines: int) -> Path:
    rows = (f"{i % 512},{i * 7 % 509},{1000 + i % 977},{i * 1e-6:.6f}\n" for i in range(lines))
    path.write_text("src,dst,bytes,start\n" + "".join(rows))
    return path


def write_chakra(folder: Path, nodes: int, ranks: int = 4) -> Path:
    """Each rank has a chain of computations, with an all-reduce after every ninth."""
    folder.mkdir()
    values = {"comm_type": chakra.ALL_REDUCE, "comm_size": 10**6, "is_cpu_op": 0}
    attributes = [chakra.AttributeProto(name=name, int64_val=n) for name, n in values.items()]
    with (folder / "job.0.et").open("wb") as file:
        for number in range(1, nodes // ranks + 1):
            node = chakra.Node(id=number, data_deps=[number - 1] * (number > 1), duration_micros=5)
            node.type = chakra.COMP_NODE if number % 10 else chakra.COMM_COLL_NODE
            node.attr.extend(attributes[2 * bool(number % 10) :])
            serialize_length_prefixed(node, file)
    for rank in range(1, ranks):
        (folder / f"job.{rank}.et").hardlink_to(folder / "job.0.et")
    return folder


def row(name: str, trace: Path, records: int, folder: Path) -> list[object]:
    command: list[str | Path] = [
        PHOTONIC,
        "trace",
        "convert",
        trace,
        "--out",
        folder / "out",
        "--force",
    ]
    cost = measure(command, env={"PHOTONIC_CACHE": str(folder / "cache")})
    return [name, records, cost.cpu_s, round(records / cost.cpu_s), round(cost.peak_mb)]


def main() -> None:
    trace = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "tests/traces/recorded/zoo-8"
    records = photonic_traces.info(trace)["records"]
    times = -(-RECORDS // records)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = [
            (f"DUMPI, {trace.name} × {n}", write_dumpi(trace, folder / str(n), n), n * records)
            for n in (times, 10 * times)
        ]
        inputs.append(("The same, from the cache", *inputs[-1][1:]))
        inputs.append(("Fbflow", write_fbflow(folder / "fbflow", RECORDS), RECORDS))
        inputs.append(("Flow list", write_flows(folder / "flows", RECORDS // 10), RECORDS // 10))
        inputs.append(("Chakra", write_chakra(folder / "chakra", RECORDS // 10), RECORDS // 10))
        rows = [row(*entry, folder) for entry in inputs]
    print_table(["Input", "Records", "CPU (s)", "Records/s", "Peak (MB)"], rows)


if __name__ == "__main__":
    main()

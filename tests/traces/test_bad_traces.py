"""Damaged traces get one message with the file, the place and the cause, and never a crash."""

import os
import random
import shutil
import subprocess
import tarfile

import pytest

import photonic_traces as traces
from photonic_traces import TraceError, native

RUNS = int(os.environ.get("PHOTONIC_FUZZ_RUNS", "120"))
# Init, the send's id, mask, thread and times, after the magic and the biases.
SEND = 16 + 33


def refusal(trace, **options):
    with pytest.raises(TraceError) as error:
        traces.info(trace, traces.ConvertOptions(**options))
    assert "\n" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda b: b"", "offset 0: the file is empty"),
        (lambda b: b[:70], "offset 70: no index at the end"),
        (lambda b: b"text" + b[4:], "offset 0: not a DUMPI file"),
        (
            lambda b: b[:SEND] + b"\x01\xf4" + b[SEND + 2 :],
            f"offset {SEND}: unknown record type 500",
        ),
        (
            lambda b: b[:45] + b"\x7f\xff\xff\xff" + b[49:],
            "offset 45: an array length of 2147483647",
        ),
        (lambda b: b[:45] + b"\xff\xff\xff\xff" + b[49:], "offset 45: an array length of -1"),
        (lambda b: b[:-8] + b"\x7f" * 8, "the index points outside the file"),
    ],
)
def test_a_damaged_rank_file(dumpi, damage, message):
    folder = dumpi(["Recv source=1"], ["Send"])
    path = folder / "app-0001.bin"
    path.write_bytes(damage(path.read_bytes()))
    assert refusal(folder).startswith(f"{path}: offset")
    assert message in refusal(folder)


def test_missing_ranks(dumpi):
    folder = dumpi(*[["Comm_size size=3"]] * 3)
    (folder / "app-0002.bin").unlink()
    assert refusal(folder) == f"{folder}/app-0002.bin: the file of rank 2 is missing"
    (folder / "app.meta").unlink()
    assert "the job had 3 ranks, but the trace has the files of 2" in refusal(folder)


def test_a_killed_job_leaves_only_empty_files(saved):
    path = saved(b"", "app-0000.bin")
    assert "offset 0: the file is empty" in refusal(path.parent)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("Send dest=2", "record 2: MPI_Send names rank 2 in a communicator of 1 rank"),
        ("Bcast root=-1", "record 2: MPI_Bcast has a root outside its communicator"),
        ("Comm_rank rank=5", "this is rank 5, but the file is numbered 0"),
    ],
)
def test_calls_that_mpi_would_refuse(dumpi, call, message):
    assert message in refusal(dumpi([call]))


@pytest.fixture
def text(recorded, tmp_path):
    with tarfile.open(recorded / "zoo-8-text.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                (tmp_path / member.name[6:]).write_bytes(archive.extractfile(member).read())
    return sorted(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda t: t[: t.index("int tag")], "truncated in the middle of MPI_Irecv"),
        (lambda t: t[: t.index("MPI_Isend")], "ends without the MPI_Finalize"),
        (lambda t: t.replace("int tag=100\n", "", 1), "line 19: MPI_Irecv lacks its argument tag"),
        (
            lambda t: t.replace("MPI_Irecv", "MPI_Imrecv"),
            'line 13: unknown record type "MPI_Imrecv"',
        ),
        (lambda t: "", "holds no MPI call"),
    ],
)
def test_damaged_text(text, damage, message):
    text[3].write_text(damage(text[3].read_text()))
    assert refusal(text[0].parent).startswith(str(text[3]))
    assert message in refusal(text[0].parent)


def test_text_from_windows_reads_the_same(text, recorded, load):
    for path, encoding in zip(text, ("utf-8-sig", "utf-16"), strict=False):
        path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode(encoding))
    assert load(text[0]).programs == load(recorded / "zoo-8").programs


def test_a_damaged_workload_file_is_never_believed(recorded, saved):
    whole = traces.workload_file(recorded / "zoo-8").read_bytes()
    draw = random.Random(1)
    for position in draw.sample(range(9, len(whole)), 10):
        flipped = whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]
        assert "wrong checksum" in refusal(saved(flipped))
        assert "offset" in refusal(saved(whole[:position]))
    assert "cut short" in refusal(saved(whole[:2048]))
    assert "version 9" in refusal(saved(whole[:8] + b"\x09" + whole[9:]))


def mutated(content, draw):
    content = bytearray(content)
    for _ in range(draw.choice([1, 1, 2, 8])):
        position = draw.randrange(len(content) - 4)
        if draw.random() < 0.6:
            content[position] = draw.choice([0, 1, 2, 4, 255, draw.randrange(256)])
        else:
            content[position : position + 4] = draw.choice(
                [b"\xff" * 4, b"\x7f\xff\xff\xff", bytes(4)]
            )
    return bytes(content[: draw.randrange(len(content))] if draw.random() < 0.03 else content)


def survives(*arguments, feed=b""):
    program = os.environ.get("PHOTONIC_FUZZ_PROGRAM") or native.program()
    result = subprocess.run(
        [program, *map(str, arguments)], input=feed, capture_output=True, timeout=60
    )
    assert result.returncode in (0, 2), result.stderr.decode(errors="replace")
    return result.returncode == 0


def test_fuzzed_dumpi_is_refused_or_gives_a_valid_workload(recorded, text, tmp_path):
    draw = random.Random(2)
    sets = [sorted((recorded / name).glob("*.bin")) for name in ("zoo-8-mpich", "bridges-7")]
    accepted = 0
    for run in range(RUNS):
        files = list(text if run % 10 == 0 else sets[run % 2])
        name = "dumpi" if files[0].suffix == ".bin" else "dumpi-text"
        rank = draw.randrange(len(files))
        (tmp_path / "fuzzed").write_bytes(mutated(files[rank].read_bytes(), draw))
        files[rank] = tmp_path / "fuzzed"
        feed = b"".join(bytes(path) + b"\0" for path in files)
        if survives(name, tmp_path / "workload", tmp_path, "auto", 20000, 8, feed=feed):
            assert survives("p2p-matrix", tmp_path / "report", tmp_path / "workload")
            accepted += 1
    assert 0 < accepted < RUNS


def sealed(content):
    """Checksums would stop every mutation at the door."""
    for index, start in enumerate(range(0, len(content), 1020)):
        block, checksum = content[start : start + 1020], 2166136261 ^ index
        for byte in block:
            checksum = (checksum ^ byte) * 16777619 & 0xFFFFFFFF
        yield block + checksum.to_bytes(4, "little")


def test_fuzzed_workload_files_and_goal_never_crash(recorded, tmp_path):
    stored = traces.workload_file(recorded / "bridges-7").read_bytes()
    content = b"".join(stored[i : i + 1024][:-4] for i in range(0, len(stored), 1024))
    assert b"".join(sealed(content)) == stored
    traces.convert(recorded / "bridges-7", tmp_path / "bridges.goal")
    goal = (tmp_path / "bridges.goal").read_bytes()
    draw = random.Random(3)
    path, out = tmp_path / "fuzzed", tmp_path / "out"
    accepted = 0
    for run in range(RUNS):
        path.write_bytes(b"".join(sealed(mutated(content, draw))))
        accepted += survives(
            *(["summary", out, path] if run % 2 else ["to-goal", out, path, f"{out}2"])
        )
        if run % 4 == 0:
            survives("goal", out, "fuzzed", feed=mutated(goal, draw))
    assert 0 < accepted < RUNS


def test_an_error_inside_an_archive_names_the_archive(dumpi, tmp_path):
    folder = dumpi([], [])
    (folder / "app-0001.bin").write_bytes(b"")
    archive = shutil.make_archive(tmp_path / "trace", "gztar", folder)
    assert refusal(archive).startswith(f"{archive}/app-0001.bin: offset 0")
    os.truncate(archive, (tmp_path / "trace.tar.gz").stat().st_size - 20)
    assert "cut short" in refusal(archive)


def random_call(layouts, name, draw, ranks):
    """Arguments are small, so that ids, peers and counts of different calls often meet."""
    words = [name]
    fields = [field.split(":") for field in layouts[name][1] if "?v" not in field]
    for key, kind in ((key, text.split("?")[0]) for key, text in fields):
        base = kind.rstrip("[]")
        pool = {"comm": [2, 2, 2, 4, 5], "dtype": [5, 28, 29], "group": [2, 3, 4], "req": [2, 3]}
        numbers = pool.get(base, [0, 0, 1, 1, ranks - 1])
        numbers += [-1] * (key in ("source", "dest", "index", "indices", "ranges", "dims"))
        if base == "status":
            words.append(f"{key}=[({draw.choice([0, 8])},{draw.randrange(-1, 4)},0)]")
        elif base != "str" and not kind.endswith("[][]"):
            value = draw.choices(numbers, k=draw.choice([1, 2, ranks]))
            words.append(f"{key}={value if kind.endswith(']') else value[0]}".replace(" ", ""))
    return " ".join(words)


def test_well_framed_nonsense_is_refused_or_gives_a_valid_workload(dumpi, layouts, tmp_path):
    draw = random.Random(4)
    dull = ("File", "Win", "Info", "MPIO", "attr", "name", "rrhandler", "keyval", "Finalize")
    names = [n for n in layouts if not any(w in n for w in (*dull, "Comm_rank", "Comm_size"))]
    names += 8 * [
        "MPI_Comm_split",
        "MPI_Intercomm_create",
        "MPI_Alltoallv",
        "MPI_Irecv",
        "MPI_Send",
    ]
    accepted = 0
    for _ in range(RUNS // 4):
        script = draw.choices(names, k=40)
        ranks = [[random_call(layouts, name, draw, 3) for name in script] for _ in range(3)]
        feed = b"".join(bytes(path) + b"\0" for path in sorted(dumpi(*ranks).glob("*.bin")))
        if survives("dumpi", tmp_path / "workload", tmp_path, "auto", 20000, 8, feed=feed):
            assert survives("summary", tmp_path / "report", tmp_path / "workload")
            accepted += 1
    assert accepted > 0


def test_a_missing_rank_is_named_with_its_dated_prefix(recorded, tmp_path):
    folder = shutil.copytree(recorded / "gaps-4", tmp_path / "trace")
    (lost,) = folder.glob("*-0002.bin")
    lost.unlink()
    assert refusal(folder) == f"{lost}: the file of rank 2 is missing"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Flow sizes (KB),CDF\n1,0\n10,1\n", "line 1: the sizes seem to be in KB"),
        ("packets,cdf\n1,0\n10,1\n", "line 1: the sizes seem to be in packets"),
        ("src,dst,size (Mb)\n0,1,8\n", 'line 1: "Mb" could be bits or bytes'),
        ("<!DOCTYPE html>\n<title>404</title>\n", "a web page"),
    ],
)
def test_what_might_be_misread(saved, text, message):
    assert message in refusal(saved(text))

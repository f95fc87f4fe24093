"""Finding a trace, the cache, and the commands."""

import gzip
import io
import json
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

import photonic_traces as traces
from photonic_traces import ConvertOptions, TraceError
from photonic_traces.cli import app


@pytest.fixture
def zoo(recorded, tmp_path):
    return shutil.copytree(recorded / "zoo-8", tmp_path / "download" / "zoo")


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_as_downloaded(zoo, tmp_path, packing):
    expected = traces.workload_file(zoo).read_bytes()
    (zoo / "._zoo.meta").write_bytes(b"\0\5\26\7")
    archive = shutil.make_archive(tmp_path / "trace", packing, zoo.parent)
    assert traces.workload_file(archive).read_bytes() == expected


def test_every_way_to_name_a_trace(zoo):
    expected = traces.workload_file(zoo)
    meta, ranks = next(zoo.glob("*.meta")), sorted(zoo.glob("*.bin"))
    assert {traces.workload_file(path) for path in (meta, ranks[3], zoo.parent)} == {expected}
    for path in ranks:
        path.with_suffix(".bin.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert traces.workload_file(meta).read_bytes() == expected.read_bytes()
    shutil.copy(meta, zoo / "other.meta")
    with pytest.raises(TraceError, match="several traces, so name one: other"):
        traces.workload_file(zoo)


def test_an_archive_writes_nothing_outside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "flows.tar", "w") as archive:
        member = tarfile.TarInfo(f"{'../' * 12}{tmp_path.name}/escaped.csv")
        member.size = 6
        archive.addfile(member, io.BytesIO(b"0,1,5\n"))
    assert traces.info(tmp_path / "flows.tar")["bytes"] == 5
    assert not list(traces.cache_folder().parent.rglob("escaped.csv"))


def test_the_cache_follows_content_and_options(saved):
    first = traces.workload_file(saved("0,1,5\n", "a.csv"))
    assert traces.workload_file(saved("0,1,5\n", "b.csv"), ranks=9, seed=4) == first
    assert traces.workload_file(saved("0,1,6\n", "a.csv")) != first
    assert traces.workload_file(saved("0,1,5\n"), ConvertOptions(renumber=True)) != first
    assert not traces.is_generated(saved("0,1,5\n"))


def test_drawn_traffic_follows_ranks_rate_and_seed(saved):
    path = saved("1000 0\n90000 1\n")
    assert traces.is_generated(path)
    draws = [{}, {"ranks": 3}, {"host_rate_bps": 1e10}, {"seed": 2}]
    assert len({traces.workload_file(path, **draw).read_bytes() for draw in draws}) == 4
    assert traces.count_ranks(path, ranks=3) == 3


def test_simultaneous_requests_convert_once_and_show_progress(dumpi):
    folder = dumpi(["Bcast count=271828"])
    seen = [[] for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda log: traces.workload_file(folder, progress=log.append), seen))
    (shares,) = [log for log in seen if log]
    assert len(paths) == 1
    assert (shares[0], shares[-1]) == (0, 1)
    assert shares == sorted(shares)


def test_a_failure_leaves_nothing_behind(dumpi, tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTONIC_CACHE", str(tmp_path))
    with pytest.raises(TraceError):
        traces.workload_file(dumpi(["Send dest=7"]))
    assert not [path for path in traces.cache_folder().iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-2], lambda b: b[::-1]])
def test_damaged_entries_are_made_again(saved, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("PHOTONIC_CACHE", str(tmp_path / "cache"))
    archive = shutil.make_archive(tmp_path / "t", "zip", saved("0 0\n900 1\n", "in/sizes").parent)
    expected = traces.info(archive, ranks=2, host_rate_bps=1e9)
    for kind in (".workload", ".digest", ".format"):
        (entry,) = traces.cache_folder().glob(f"*{kind}")
        entry.write_bytes(damage(entry.read_bytes()))
        assert traces.info(archive, ranks=2, host_rate_bps=1e9) == expected


def test_what_a_killed_conversion_left_is_removed(saved, tmp_path):
    code = (
        "import os, shutil, sys, photonic_traces as t;"
        "shutil.copyfile = lambda *_: os.kill(os.getpid(), 9); t.convert(*sys.argv[1:])"
    )
    trace, out = saved("0,1,5\n"), tmp_path / "out" / "flows.workload"
    assert subprocess.run([sys.executable, "-c", code, trace, out]).returncode == -9
    assert len(list(out.parent.iterdir())) == len(list(traces.cache_folder().glob(".*"))) == 1
    traces.convert(trace, out)
    assert [*out.parent.iterdir(), *traces.cache_folder().glob(".*")] == [out]


def test_a_cache_hit_loads_no_heavy_library(saved):
    path = saved("0,1,31415\n")
    traces.workload_file(path)
    code = (
        "import sys, photonic_traces as t; t.workload_file(sys.argv[1]);"
        "print({'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "set()\n"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_info(saved):
    path = saved("src,dst,bytes,start\n0,1,1000,0\n0,1,1023,1\n1,1,0,2\n")
    facts = json.loads(command("info", path, "--json").stdout)
    assert (facts["ranks"], facts["pairs"], facts["offered_bps"]) == (2, 2, 2023 * 4)
    assert traces.sizes(path).values.tolist() == [[0, 0, 1, 0], [512, 1023, 2, 2023]]
    assert "8.09 kb/s" in command("info", path).stdout


def test_matrix_with_and_without_collectives(dumpi):
    trace = dumpi(["Bcast count=9", "Recv source=1"], ["Bcast count=9", "Send count=4"])
    assert command("matrix", trace).stdout == "src,dst,messages,bytes\n0,1,1,9\n1,0,1,4\n"
    assert command("matrix", trace, "--p2p-only").stdout == "src,dst,messages,bytes\n1,0,1,4\n"


def test_warnings_go_to_standard_error(recorded):
    result = command("matrix", recorded / "gaps-4")
    assert result.stderr.count("warning: ") == 3
    assert "warning" not in result.stdout


def test_convert_replaces_a_file_only_when_told(zoo, tmp_path):
    out = tmp_path / "zoo.workload"
    assert command("convert", zoo, "--out", out).exit_code == 0
    assert traces.info(out) == traces.info(zoo)
    again = command("convert", zoo, "--out", out, "--to", "goal")
    assert (again.exit_code, again.stderr) == (
        2,
        f"error: {out}: exists already; --force replaces it\n",
    )
    assert command("convert", zoo, "--out", out, "--to", "goal", "--force").exit_code == 0
    assert out.read_text().startswith("num_ranks 8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no-such-trace"], "no-such-trace: no such file or folder"),
        ([".", "--window-start", "5"], '--window-start: "5" has no unit'),
        ([".", "--load", "0"], "--load: Input should be greater than 0"),
    ],
)
def test_bad_input_ends_with_status_2(arguments, message):
    result = command("info", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("commands", "name"),
    [
        ("tar --format=v7 -cf old.tar trace", "old.tar"),
        ("tar -cz trace | gzip > twice.tgz", "twice.tgz"),
        ("ln trace/*0.bin first && tar -cf linked.tar first trace", "linked.tar"),
        ("gzip trace/*", "trace/*.meta.gz"),
    ],
)
def test_unusual_packings(recorded, tmp_path, commands, name):
    shutil.copytree(recorded / "gaps-4", tmp_path / "trace")
    subprocess.run(commands, shell=True, cwd=tmp_path, check=True)
    assert traces.info(next(tmp_path.glob(name))) == traces.info(recorded / "gaps-4")

"""What the release stored opens whole, and runs again."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import ns3_photonic as photonic

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("name", sorted(path.name for path in (STORED / "runs").iterdir()))
def test_a_run(name, tmp_path):
    folder = shutil.copytree(STORED / "runs" / name, tmp_path / name)
    summary = json.loads((folder / "summary.json").read_bytes())
    run = photonic.load(folder)
    assert {key: run.summary[key] for key in summary} == summary
    for table in folder.glob("*.csv"):
        header, *rows = csv.reader(table.read_text().splitlines())
        frame = run.table(table.stem)
        assert (list(frame.columns[: len(header)]), len(frame)) == (header, len(rows))
    again = photonic.run(folder / "scenario.toml", out=tmp_path / "again", progress=False)
    assert again.summary["bytes_delivered"] == summary["bytes_delivered"]
    assert again.summary["warnings"] == summary["warnings"]


@pytest.mark.parametrize("name", ["runs/fat-tree-tcp", "runs/benes-lossless", "sweep"])
def test_a_report(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / "stored")
    subprocess.run(["photonic", "report", folder], check=True)
    assert "<img" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_sweep(tmp_path):
    stored = shutil.copytree(STORED, tmp_path / "stored")
    rows = list(csv.DictReader((stored / "sweep/results.csv").read_text().splitlines()))
    times = [float(row["completion_time_s"]) for row in rows]
    assert list(photonic.load(stored / "sweep").results["completion_time_s"]) == times
    again = photonic.sweep(stored / "sweep.toml", out=tmp_path / "again", jobs=1, progress=False)
    assert list(again.results["completion_time_s"]) == times


def test_a_workload_file(tmp_path):
    """It holds tests/traces/recorded/zoo-8, which makes every kind of call."""
    # The file has no sizes of elements, by which a reduction would choose its algorithm.
    algorithms = {"allreduce_algorithm": "recursive-doubling", "reduce_algorithm": "binomial"}
    scenario = {"transport": {"kind": "lossless"}, "workload": {"size_scale": 0.05} | algorithms}
    stored, fresh = (
        photonic.run(scenario, {"workload.trace": trace}, out=tmp_path / trace.name, progress=False)
        for trace in (STORED / "zoo-8.workload", STORED.parent.parent / "traces/recorded/zoo-8")
    )
    assert stored.completed
    assert stored.messages.equals(fresh.messages)

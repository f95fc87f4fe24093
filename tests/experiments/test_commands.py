import json
import os
import pkgutil
import re
from pathlib import Path

import pytest

import ns3_photonic
from ns3_photonic import commands, studies, study
from ns3_photonic.sweeps.runner import PreparedSweep

NAMES = [m.name for m in pkgutil.iter_modules(commands.__path__) if not m.name.startswith("_")]


def test_help_lists_every_command_and_each_has_its_own(photonic):
    listing = photonic("--help")[1]
    for name in NAMES:
        assert re.search(rf"^  {name} +\w", listing, re.MULTILINE)
        assert photonic(name, "--help")[1].startswith(f"Usage: photonic {name}")


def test_version(photonic):
    assert photonic("--version")[1].startswith(f"ns3-photonic {ns3_photonic.__version__} (ns-3 3.")


def test_examples_run_where_they_are_copied_and_edits_are_kept(photonic):
    assert photonic("examples", "copies")[0] == 0
    assert "32 hosts" in photonic("run", "copies/testbed-fat-tree.toml", "--check")[1]
    assert photonic("examples", "copies")[0] == 0
    edited = Path("copies/benes.toml")
    edited.write_text("seed = 2\n")
    status, _, errors = photonic("examples", "copies")
    assert (status, "benes.toml" in errors, edited.read_text()) == (2, True, "seed = 2\n")
    assert photonic("examples", "copies", "--force")[0] == 0
    assert "[network]" in edited.read_text()


def test_the_demo_shows_what_steering_gains(photonic):
    status, output, _ = photonic("demo", "--out", "demo", "--force")
    assert status == 0
    plain, steered = (
        json.loads(Path("demo", name, "summary.json").read_text()) for name in ("plain", "steered")
    )
    gain = plain["completion_time_s"] / steered["completion_time_s"]
    assert gain >= 1.8
    assert steered["core_bytes"] < 0.05 * plain["core_bytes"]
    assert plain["completion_time_s"] > 34.3e-3 and steered["completion_time_s"] > 8.6e-3
    assert f"{gain:.2f} times" in output
    assert output.endswith("demo/report.html\n")
    assert "steered" in Path("demo/report.html").read_text()
    assert photonic("demo", "--out", "demo")[0] == 2


def test_a_report_needs_results(photonic):
    status, _, errors = photonic("report", ".")
    assert (status, "summary.json" in errors) == (2, True)


def test_a_new_module_is_a_study(photonic, tiny, tmp_path, monkeypatch):
    Path("more").mkdir()
    Path("more/two_sizes.py").write_text(
        '''"""Two <sizes>.

It says why.
"""
import photonic_plots as plots
from ns3_photonic import SweepSpec

def sweeps(options):
    sizes = {"workload.message_size": ["1KB", "9KB"]}
    return {"sizes": SweepSpec("tiny.toml", sizes, seeds=2 if options.quick else 99)}

def report(results, options):
    sweep = results["sizes"]
    figure = plots.sweep_bars(sweep, "workload.message_size")
    return [plots.Section("Bytes", plots.means_table(sweep, "bytes_delivered"), figure)]
'''
    )
    monkeypatch.setattr(studies, "__path__", [str(tmp_path / "more")])
    assert photonic("reproduce")[1] == "two-sizes  Two <sizes>\n"
    assert 'did you mean "two-sizes"' in photonic("reproduce", "two-size")[2]
    assert "replays no traces" in photonic("reproduce", "two-sizes", "--trace", tiny)[2]

    status, output, _ = photonic("reproduce", "--quick", "--out", "out")
    assert (status, "72 ± 0 kB" in output) == (0, True)
    page = Path("out/report.html").read_text()
    assert "Two &lt;sizes&gt;" in page and "It says why." in page
    assert "72 ± 0 kB" in Path("out/two-sizes/tables/bytes.csv").read_text()
    assert Path("out/two-sizes/figures/bytes.pdf").read_bytes().startswith(b"%PDF")


def test_the_taper_study_replays_a_trace_of_the_users():
    flows = "".join(f"{rank},{(rank + 20) % 40},20000\n" for rank in range(40))
    Path("mine.csv").write_text(f"src,dst,bytes\n{flows}")
    made = ns3_photonic.reproduce("taper", quick=True, traces=["mine.csv"], out="out")
    runs = ns3_photonic.load("out/taper/mine").results
    assert set(zip(runs["hosts"], runs["bytes_delivered"], strict=True)) == {(48, 80_000)}
    core = runs.groupby("label")["core_bytes"].mean()
    assert core["steered"] < core["plain"]
    assert "Speed-up from steering" in made.text


@pytest.mark.parametrize("each", study.find_studies(), ids=lambda each: each.name)
def test_every_study_is_described_and_its_full_size_is_valid(each, tmp_path):
    assert each.title and each.introduction
    sizes = [
        sum(map(len, each.module.sweeps(study.Options(quick, (), tmp_path)).values()))
        for quick in (True, False)
    ]
    assert sizes[0] <= sizes[1]


def test_the_cache_is_shown_and_pruned_but_no_other_file(photonic, tiny, monkeypatch):
    monkeypatch.setenv("PHOTONIC_CACHE", "cache")
    for name, size in (("old.csv", 100), ("new.csv", 200)):
        Path(name).write_text(f"src,dst,bytes\n0,1,{size}\n")
        ns3_photonic.check(tiny, {"workload.trace": name})
        for path in Path("cache").rglob("*") if name == "old.csv" else ():
            os.utime(path, (0, 0))
    Path("cache/workloads/mine.txt").write_text("mine")

    def traces(*flags):
        found = re.search(r"Converted traces +(\d+)", photonic("cache", *flags)[1])
        return int(found[1]) if found else 0

    assert [traces(), traces("--keep", "1MB"), traces("--prune"), traces("--clear")] == [2, 2, 1, 0]
    assert [path.name for path in Path("cache/workloads").iterdir()] == ["mine.txt"]
    assert photonic("cache", "--older-than", "3")[0] == 2


def test_what_a_sweep_is_using_is_not_pruned(photonic, tiny, monkeypatch):
    monkeypatch.setenv("PHOTONIC_CACHE", "cache")
    Path("flows.csv").write_text("src,dst,bytes\n0,1,100\n")
    spec = ns3_photonic.SweepSpec(tiny, fixed={"workload.trace": "flows.csv"})
    prepared = PreparedSweep(spec, Path("out"), 1, False)
    assert "left 1 in use" in photonic("cache", "--clear")[1]
    assert prepared.run(None).results["completed"].all()

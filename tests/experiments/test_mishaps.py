"""Locales, damaged files, rivals for a folder, kills, and input that is far too large."""

import json
import os
import signal
from pathlib import Path

import pytest

from ns3_photonic import InputError, Scenario, load, run, sweep
from ns3_photonic.scenario import values
from photonic_plots import ResultsWarning

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
LONG = ("--set", "workload.message_size=100GB")


def litter():
    return sorted(str(path) for path in Path().rglob(".partial-*"))


def test_the_command_takes_any_text_and_path_in_an_ascii_locale(processes):
    Path("plaçe.csv").write_text("rank,host\n0,3\n1,0\n")
    Path("Zoë.toml").write_text('[workload]\nmessage_size = 100\nplacement = "plaçe.csv"\n')
    words = ("run", "Zoë.toml", "--set=workload.name=Zoë", "--out=µ")
    command = processes.start("photonic", *words, env=os.environ | ASCII)
    output, errors = command.communicate()
    assert (command.returncode, errors, " µs" in output) == (0, "", True)
    assert (load("µ").jobs["name"][0], list(load("µ").ranks["host"])) == ("Zoë", [3, 0])


def test_python_in_an_ascii_locale_runs_or_names_the_cause(processes):
    code = r"""
import ns3_photonic as p
p.run({"workload": {"name": "Zo\xeb", "message_size": 100}}, out="out")
try: p.Scenario(workload={"trace": "\xeb.csv"})
except p.InputError as error: print(error.cause)"""
    output, errors = processes.start("python", "-c", code, env=os.environ | ASCII).communicate()
    assert "PYTHONUTF8=1" in output, errors
    assert load("out").jobs["name"][0] == "Zoë"


def test_output_that_cannot_be_encoded_is_escaped(tiny, processes):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    output, errors = processes.start("photonic", "run", tiny, env=environment).communicate()
    assert (errors, r"\xb5s" in output) == ("", True)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("summary.json", lambda text: '{"a": 1}'),
        ("summary.json", lambda text: text.replace('"hosts": 8', '"hosts": 9')),
        ("messages.csv", lambda text: text[:-30]),
        ("messages.csv", None),
        ("run.json", lambda text: '{"versions": 3, "files": 4, "contents": {"a": 5}}'),
        ("../../sweep.json", lambda text: text[:20]),
    ],
)
def test_a_sweep_mends_what_is_damaged(tiny, name, damage):
    first = sweep(tiny, out="out")
    table, (each,) = Path("out/results.csv").read_bytes(), first.runs()
    path = each.folder / name
    whole = path.read_text()
    path.write_text(damage(whole)) if damage else path.unlink()
    sweep(tiny, out="out")
    assert Path("out/results.csv").read_bytes() == table
    assert path.read_text() == whole or "wall_time_s" in json.loads(path.read_text())


def test_a_table_that_is_cut_short_is_pointed_out(tiny, photonic):
    path = run(tiny, out="out").folder / "messages.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:4]))
    with pytest.warns(ResultsWarning, match="messages.csv has 3 of 8 rows"):
        assert len(load("out").messages) == 3
    _, _, errors = photonic("report", "out")
    assert errors.count("messages.csv has 3 of 8 rows") == 1
    assert "messages.csv has 3 of 8 rows" in Path("out/report.html").read_text()

    released = json.loads(Path("out/run.json").read_text())
    del released["contents"], released["declared"]
    Path("out/run.json").write_text(json.dumps(released))
    Path("out/links.csv").unlink()
    assert load("out").damage() == ["links.csv is missing", "messages.csv has 3 of 8 rows"]


def test_a_sweeps_table_that_is_cut_short_is_pointed_out(tiny):
    path = sweep(tiny, seeds=3, out="out").folder / "results.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    with pytest.warns(ResultsWarning, match="results.csv has 2 of 3 rows"):
        load("out").means()


def test_a_damaged_copy_in_the_cache_is_written_again(tiny, monkeypatch):
    monkeypatch.setenv("PHOTONIC_CACHE", "cache")
    Path("p.csv").write_text("rank,host\n0,0\n1,14\n")
    changes = {"workload.placement": "p.csv", "network.pods": 4}
    run(tiny, changes)
    (copy,) = Path("cache").rglob("*.csv")
    copy.write_bytes(copy.read_bytes()[:-2])
    assert list(run(tiny, changes).ranks["host"]) == [0, 14]


@pytest.mark.parametrize("exists", [True, False])
def test_a_second_run_is_refused_until_the_first_has_died(tiny, processes, exists):
    if exists:
        Path("out").mkdir()
    first = processes.start("photonic", "run", tiny, *LONG, "--out", "out")
    (simulator,) = processes.wait_for(lambda: processes.simulations(first.pid))
    os.kill(simulator, signal.SIGSTOP)
    with pytest.raises(InputError, match="out: another run or another sweep"):
        run(tiny, out="out", force=True)
    if exists:
        with pytest.raises(InputError, match="another run or another sweep"):
            sweep(tiny, out="out")
    run(tiny, out="beside")
    first.kill()
    first.wait()
    assert len(litter()) == 1
    assert run(tiny, out="out" if exists else "elsewhere").completed
    assert litter() == []


def test_without_locks_a_finished_run_is_still_not_replaced(tiny, monkeypatch):
    from ns3_photonic import folders
    from photonic_traces.io import atomic

    monkeypatch.setattr(atomic, "_lock", lambda descriptor: False)
    with pytest.raises(InputError, match="already holds"), folders.staged_run(Path("out"), False):
        run(tiny, out="out")
    assert load("out").completed and litter() == []


def test_the_folder_of_a_killed_run_is_used_again(tiny):
    Path("results/tiny/.partial-0123").mkdir(parents=True)
    assert (run(tiny).folder.name, litter()) == ("tiny", [])


def test_ctrl_c_during_the_imports_prints_nothing(processes):
    Path("typer.py").write_text("import os, signal\nos.kill(os.getpid(), signal.SIGINT)\n")
    command = processes.start(
        "photonic",
        "run",
        env=os.environ | {"PYTHONPATH": "."},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (command.communicate(), command.returncode) == (("", ""), -signal.SIGINT)


def test_too_many_jobs_are_refused_before_any_is_checked():
    with pytest.raises(InputError, match="at most 10,000 jobs, not 10,001"):
        Scenario(workload=[{"podz": 2}] * 10_001)


def test_jobs_that_are_alike_are_checked_once(monkeypatch):
    checked = []
    original = values.check
    monkeypatch.setattr(values, "check", lambda k, v: checked.append(k.name) or original(k, v))
    Scenario(workload=[{"ranks": 2}] * 1000)
    assert checked.count("ranks") == 1


def test_a_bad_network_or_folder_is_refused_before_a_trace_is_read(tiny):
    Path("flows.csv").write_text("src,dst,bytes\n0,1,many\n")
    trace = {"workload.trace": "flows.csv"}
    with pytest.raises(InputError, match="network"):
        run(tiny, trace | {"network.pods": 1000, "network.tors_per_pod": 1000})
    with pytest.raises(InputError, match="cannot be written"):
        run(tiny, trace, out="tiny.toml/below")

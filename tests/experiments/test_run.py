import json
import os
import pickle
import resource
import signal
import threading
from pathlib import Path

import pytest

import ns3_photonic
from ns3_photonic import IncompleteRunError, InputError, SimulatorError, run
from ns3_photonic.running.simulator import Simulator
from photonic_plots import ResultsError

LONG = "workload.message_size=100GB"


def listing(folder="."):
    return sorted(str(path) for path in Path(folder).rglob("*"))


def test_a_run_gives_frames_that_agree_with_its_summary(tiny):
    result = run(tiny)
    assert result.folder == Path("results/tiny").absolute()
    assert result.summary["bytes_delivered"] == result.messages["bytes"].sum() == 8 * 20_000
    assert result.completion_time >= result.messages["end_s"].max() > 20_000 * 8 / 10e9
    assert len(result.ranks) == 8
    assert result.record["events"] > 0
    assert 1e6 < result.record["peak_memory_bytes"] < 100e6
    assert run(tiny).folder.name == "tiny-2"


def test_the_saved_scenario_runs_again_to_the_same_bytes(tiny, monkeypatch):
    Path("place.csv").write_text("Rank;Host\r\n1;0\r\n0;7\r\n")
    first = run(tiny, {"workload.placement": "place.csv", "workload.ranks": 2}, out="a")
    assert list(first.ranks["host"]) == [7, 0]
    monkeypatch.chdir("a")
    monkeypatch.setenv("NS_GLOBAL_VALUE", "RngSeed=5;RngRun=5")
    second = run("scenario.toml", out="../b")
    for name in ("summary.json", "scenario.toml", "messages.csv"):
        assert (first.folder / name).read_bytes() == (second.folder / name).read_bytes()


def test_generated_flows_follow_the_seed_and_offer_the_load(tiny):
    Path("sizes.txt").write_text("1000 0\n2000 50\n3000 100\n")
    changes = {"workload.trace": "sizes.txt", "workload.format": "sizes", "workload.load": 0.2}
    offered = [run(tiny, changes | {"seed": s}).summary["bytes_offered"] for s in (1, 2)]
    assert offered[0] != offered[1]
    assert offered == pytest.approx([8 * 0.2 * 10e9 / 8 * 1e-3] * 2, rel=0.15)


def test_undelivered_work_raises_with_the_results_so_far(tiny, photonic):
    with pytest.raises(IncompleteRunError, match="time limit") as raised:
        run(tiny, {"time_limit": "5us"})
    assert raised.value.result.summary["completion_time_s"] is None
    status, _, errors = photonic("run", tiny, "--set", "time_limit=5us", "--out", "cut")
    assert (status, "time limit" in errors) == (3, True)
    assert json.loads(Path("cut/summary.json").read_text())["completed"] is False


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("network.podz=2", ["network.podz", "network.pods"]),
        ("workload.ranks=9", ["workload", "9", "8"]),
        ("workload.trace=nowhere", ["workload.trace", "nowhere"]),
        ("workload.placement=randm", ["workload.placement", "random"]),
        ("workload.placement=far.csv", ["workload.placement", "99"]),
    ],
)
def test_bad_input_is_one_message_and_leaves_nothing(tiny, photonic, assignment, words):
    Path("far.csv").write_text("rank,host\n" + "".join(f"{r},{r + 99}\n" for r in range(8)))
    before = listing()
    status, output, errors = photonic("run", tiny, "--set", assignment, "--out", "out")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert [word for word in ["tiny.toml", *words] if word not in errors] == []
    assert listing() == before


def test_only_our_own_files_are_replaced_and_only_by_force(tiny):
    Path("out").mkdir()
    run(tiny, out="out")
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        run(tiny, out="out")
    with pytest.raises(InputError, match="ranks"):
        run(tiny, {"workload.ranks": 9}, out="out", force=True)
    assert Path("out/messages.csv").exists()

    result = run(tiny, {"seed": 2, "record.messages": False}, out="out", force=True)
    assert result.summary["seed"] == 2
    assert not Path("out/messages.csv").exists()
    assert Path("out/notes.txt").read_text() == "mine"

    with pytest.raises(InputError, match="does not hold a run"):
        run(tiny, out=".", force=True)
    with pytest.raises(InputError, match="is a file"):
        run(tiny, out="tiny.toml", force=True)
    with pytest.raises(InputError, match="cannot be written"):
        run(tiny, out="tiny.toml/below")


def test_a_killed_simulator_is_an_exception(tiny, processes):
    def kill_it():
        (pid,) = processes.wait_for(lambda: processes.simulations(os.getpid()))
        os.kill(pid, signal.SIGKILL)

    threading.Thread(target=kill_it).start()
    with pytest.raises(SimulatorError, match="killed"):
        run(tiny, {"workload.message_size": "100GB"}, out="out")
    assert listing() == ["tiny.toml"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_results(tiny, processes, ending):
    command = processes.start(
        "photonic",
        *("run", tiny, "--set", LONG, "--out", "out"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    (simulator,) = processes.wait_for(lambda: processes.simulations(command.pid))
    command.send_signal(ending)
    _, errors = command.communicate(timeout=30)
    processes.wait_for(lambda: not processes.is_alive(simulator), seconds=30)
    assert "Traceback" not in errors
    assert not Path("out").exists()
    if ending != signal.SIGKILL:
        assert command.returncode == 128 + ending
        assert listing() == ["tiny.toml"]


def test_a_run_imports_no_heavy_library(tiny, processes):
    python = processes.start(
        "python",
        "-c",
        "import sys, ns3_photonic; assert 'pydantic' not in sys.modules;"
        "import ns3_photonic.cli, ns3_photonic.commands.run; ns3_photonic.run('tiny.toml');"
        "print({'pandas', 'numpy', 'matplotlib', 'distributed', 'cppyy'} & set(sys.modules))",
    )
    assert python.communicate() == ("set()\n", "")


def test_every_public_name_exists():
    assert all(getattr(ns3_photonic, name) for name in ns3_photonic.__all__)


def test_setting_an_unused_key_is_accepted_and_pointed_out(tiny, photonic):
    status, _, errors = photonic("run", tiny, "--set=network.ports=4", "--set=network.mtu=9000")
    assert status == 0
    assert errors == "warning: network.ports is set, but the chosen modes do not use it\n"


def test_an_incomplete_run_can_leave_a_process_pool(tiny):
    with pytest.raises(IncompleteRunError) as raised:
        run(tiny, {"time_limit": "5us"})
    copy = pickle.loads(pickle.dumps(raised.value))
    assert str(copy) == copy.result.summary["reason"]


def test_a_tilde_is_the_home_folder(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run("~/tiny.toml", out="~/out").folder == tmp_path / "out"


def test_a_crash_on_a_full_disk_is_told_as_the_full_disk(tiny, monkeypatch):
    def crash(self, settings, folder, on_progress):
        (folder / "probe").symlink_to("/dev/full")
        raise SimulatorError("the simulator died: Aborted")

    monkeypatch.setattr(Simulator, "run", crash)
    with pytest.raises(InputError, match="out: cannot be written: No space left"):
        run(tiny, out="out")


def test_a_log_and_hidden_files_do_not_occupy_a_folder(tiny):
    Path("out").mkdir()
    for name in ("run.log", ".gitkeep"):
        Path("out", name).write_text("mine")
    assert run(tiny, out="out").completed
    assert Path("out/run.log").read_text() == Path("out/.gitkeep").read_text() == "mine"


def test_a_replaced_run_does_not_read_its_successors_tables(tiny):
    first = run(tiny, out="out")
    run(tiny, out="out", force=True)
    assert len(first.ranks) == 8
    run(tiny, {"workload.ranks": 4}, out="out", force=True)
    with pytest.raises(ResultsError, match="holds other results by now"):
        first.table("messages")


def test_captures_may_outnumber_the_soft_limit_on_open_files(tiny, processes):
    limits = (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    command = processes.start(
        "photonic",
        *("run", tiny, "--set=record.pcap=true", "--set=network.hosts_per_tor=16", "--out=out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits),
    )
    assert command.communicate()[1] == ""
    assert len(list(Path("out").glob("*.pcap"))) == 64

import csv
import errno
import json
import signal
import statistics
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from ns3_photonic import InputError, SweepSpec, native_files, run, sweep
from ns3_photonic.running.simulator import Simulator
from photonic_plots import ResultsError, load, write_page

SIZES = {"workload.message_size": ["10KB", "20KB"]}
FLOWS = "src,dst,bytes\n" + "".join(f"{rank},{7 - rank},400000\n" for rank in range(8))


@pytest.fixture
def simulated(monkeypatch):
    """Gets an entry for each run that this process starts."""
    started = []
    original = Simulator.run

    def counted(self, settings, *more):
        started.append(settings)
        return original(self, settings, *more)

    monkeypatch.setattr(Simulator, "run", counted)
    return started


@pytest.fixture
def sweep_file(tiny):
    """24 runs that need a trace and a placement from their folder."""
    Path("flows.csv").write_text(FLOWS)
    Path("place.csv").write_text("rank,host\n" + "".join(f"{r},{r}\n" for r in range(8)))
    Path("s.toml").write_text(
        'scenario = "tiny.toml"\nseeds = 6\n[fixed]\nworkload.trace = "flows.csv"\n[vary]\n'
        'network.link_rate = ["10Gbps", "40Gbps"]\n"workload.placement" = ["random", "place.csv"]\n'
    )
    return Path("s.toml")


def finished(folder):
    return sorted(Path(folder).glob("runs/[!.]*/summary.json"))


def test_rows_are_the_runs_and_means_are_theirs(tiny):
    points = [{"label": "=slow"}, {"label": "fast", "network.link_rate": "40Gbps"}]
    result = sweep(tiny, SIZES, points=points, seeds=[3, 5, 7], out="out")
    rows = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert list(rows[0])[:4] == ["label", "network.link_rate", "workload.message_size", "seed"]
    assert [tuple(row.values())[:4] for row in rows] == [
        (*point, size, seed)
        for point in [("'=slow", "10Gbps"), ("fast", "40Gbps")]
        for size in ["10KB", "20KB"]
        for seed in "357"
    ]
    assert result.results["label"][0] == "=slow"
    alone = run(tiny, {"network.link_rate": "40Gbps", "seed": 7})
    assert result.run(rows[-1]["run"]).summary == alone.summary
    assert float(rows[-1]["completion_time_s"]) == alone.completion_time

    times = [float(row["completion_time_s"]) for row in rows[-3:]]
    mean = list(csv.DictReader(Path("out/means.csv").read_text().splitlines()))[-1]
    assert float(mean["completion_time_s"]) == pytest.approx(statistics.mean(times))
    half_width = 4.30265 * statistics.stdev(times) / 3**0.5
    assert float(mean["completion_time_s_ci95"]) == pytest.approx(half_width, rel=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sedes = 2", "sedes: unknown key; did you mean seeds"),
        ("seeds = 0", "seeds: expected a count"),
        ("seeds = [1, 1]", "seed 1: is listed twice"),
        ("seeds = [-1]", "seed: -1 is below"),
        ('wall_limit = "5"', "wall_limit: .*no unit"),
        ("vary = 3", "vary: .*table"),
        ('wall_limit = "0s"', "wall_limit: is zero"),
        ("[vary]\nnetwork.taper = [1, 1.0]", "network.taper=1: is listed twice"),
        ("[vary]\nnetwork.pods = 2", "network.pods: expected a list"),
        ("[vary]\nnetwork.pods = []", "network.pods: has no values"),
        ("[vary]\nnetwork.pods = [2, 2]", "network.pods=2: is listed twice"),
        ("[vary]\nnetwork.podz = [2]", "did you mean network.pods"),
        ("[vary]\nnetwork.pods = [2, -2]", "at network.pods=-2: network.pods: -2 is below"),
        ("[vary]\nworkload.ranks = [2, 4, 99]", "at workload.ranks=99: workload"),
        ("[fixed]\nnetwork.pods = 2\n[vary]\nnetwork.pods = [4]", "pods: is varied by"),
        (
            '[fixed]\ntransport.kind = "lossless"\nsteering.policy = "max-weight"\n'
            "[vary]\nnetwork.launch_power_dbm = [0, -21]",
            "launch_power_dbm=-21: transport.kind: the lossless transport cannot recover",
        ),
        ('[vary]\nworkload.trace = ["absent"]', "absent: no such file"),
        ("seeds = 1000000\n[vary]\nnetwork.pods = [2, 4]", "2,000,000 runs are more"),
        ("[vary]\nnetwork.pods = [2]\n[[points]]\nnetwork.pods = 4", "a point cannot set it"),
    ],
)
def test_a_sweep_is_validated_whole_before_its_first_run(tiny, simulated, text, message):
    Path("s.toml").write_text(f'scenario = "tiny.toml"\n{text}\n')
    with pytest.raises(InputError, match=f"s.toml: .*{message}"):
        sweep("s.toml", out="out")
    assert not simulated
    assert not Path("out").exists()


def test_a_run_that_goes_wrong_is_a_row_and_the_rest_go_on(tiny, photonic):
    Path("s.toml").write_text(
        'scenario = "tiny.toml"\nwall_limit = "2s"\n'
        'points = [{workload.message_size = "100GB"}, {time_limit = "5us"}, {}]\n'
    )
    status, _, errors = photonic("sweep", "s.toml", "--out", "out")
    rows = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["failed", "incomplete", "completed"]
    assert "wall-time limit" in rows[0]["reason"]
    assert "time limit" in rows[1]["reason"]
    assert (status, "2 of 3 runs did not complete" in errors) == (3, True)


def test_only_what_has_changed_is_run_again(tiny, simulated, monkeypatch):
    def runs_needed(seeds=2, **fixed):
        simulated.clear()
        result = sweep(tiny, seeds=seeds, fixed={"workload": {"trace": "f.csv"} | fixed}, out="out")
        assert len(finished("out")) == seeds
        return len(simulated), result.results["bytes_delivered"][0]

    Path("f.csv").write_text("src,dst,bytes\n0,1,1000\n")
    assert runs_needed() == (2, 1000)
    assert runs_needed() == (0, 1000)
    assert runs_needed(seeds=3) == (1, 1000)
    assert runs_needed(size_scale=2) == (2, 2000)
    assert runs_needed() == (0, 1000)
    finished("out")[0].write_text('{"cut off')
    assert runs_needed() == (1, 1000)
    Path("f.csv").write_text("src,dst,bytes\n0,1,3000\n")
    assert runs_needed() == (2, 3000)
    rebuilt = native_files.versions() | {"build": "another"}
    monkeypatch.setattr(native_files, "versions", lambda: rebuilt)
    assert runs_needed() == (2, 3000)


def test_a_full_disk_stops_the_sweep_and_keeps_the_finished_runs(tiny, monkeypatch):
    original = Path.write_text

    def fill_up(path, *arguments, **options):
        if len(finished("out")) >= 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", fill_up)
        with pytest.raises(InputError, match="cannot be written: No space left"):
            sweep(tiny, seeds=4, jobs=1, out="out")
    assert len(list(Path("out/runs").iterdir())) == len(finished("out")) == 2
    assert list(sweep(tiny, seeds=4, out="out").results["status"]) == ["completed"] * 4


def test_a_folder_of_something_else_is_left_alone(tiny):
    with pytest.raises(InputError, match="does not hold a sweep"):
        sweep(SweepSpec(tiny), out=".")


def test_an_edit_that_the_first_seed_does_not_draw_is_noticed(tiny, simulated):
    fixed = {"workload": {"trace": "p.csv", "flow_size": "10KB", "duration": "50us", "load": 0.5}}
    for rare_pair in ("2,3", "2,6"):
        Path("p.csv").write_text(f"src,dst,probability\n0,7,1\n{rare_pair},1e-9\n")
        sweep(tiny, seeds=2, fixed=fixed, out="out")
    assert len(simulated) == 4


def test_a_key_cannot_be_both_fixed_and_varied(tiny):
    with pytest.raises(InputError, match="message_size: is varied by the sweep"):
        sweep(tiny, SIZES, fixed={"workload": {"message_size": "1KB"}})


def test_varying_an_unused_key_is_pointed_out(tiny, capsys):
    sweep(tiny, {"network.ports": [4, 8]})
    assert "network.ports is varied, but the chosen modes do not use it" in capsys.readouterr().err


def test_a_killed_sweep_resumes_to_the_table_of_a_serial_one(sweep_file, processes, simulated):
    command = processes.start("photonic", "sweep", sweep_file, "--out", "killed", "--jobs", 2)
    processes.wait_for(lambda: len(finished("killed")) >= 6)
    command.send_signal(signal.SIGSTOP)
    with pytest.raises(InputError, match="another sweep is running"):
        sweep(sweep_file, out="killed")
    command.kill()
    command.wait()
    done = len(finished("killed"))
    assert done < 24

    sweep(sweep_file, out="killed", jobs=3)
    assert len(simulated) == 24 - done
    sweep(sweep_file, out="serial", jobs=1)
    for name in ("results.csv", "means.csv"):
        assert Path("killed", name).read_bytes() == Path("serial", name).read_bytes()


def test_terminating_a_sweep_ends_its_runs(tiny, processes):
    Path("s.toml").write_text('scenario = "tiny.toml"\nseeds = 9\n')
    command = processes.start(
        "photonic", "sweep", "s.toml", "--out=out", "-j2", "--set=workload.message_size=100GB"
    )
    processes.wait_for(lambda: len(processes.simulations(command.pid)) == 2)
    simulators = processes.simulations(command.pid)
    command.terminate()
    assert command.wait(timeout=30) == 128 + signal.SIGTERM
    assert not any(map(processes.is_alive, simulators))
    assert list(Path("out/runs").iterdir()) == []


def test_dask_gives_the_same_table_though_a_worker_dies(sweep_file, processes, tmp_path):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    processes.start(
        "dask", "scheduler", *loopback, "--port=0", "--scheduler-file", contact, **quiet
    )
    processes.wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    workers = []
    for name in ("one", "two"):
        Path(name).mkdir()
        options = ["--no-nanny", "--nthreads=1", "--local-directory=."]
        workers.append(
            processes.start("dask", "worker", address, *loopback, *options, cwd=name, **quiet)
        )
    processes.wait_for(lambda: len(list(Path().glob("*/dask-scratch-space/worker-*/"))) == 2)
    sweep(sweep_file, out="local")

    command = processes.start("photonic", "sweep", sweep_file, "--out=far", "--scheduler", address)
    processes.wait_for(lambda: finished("far"))
    # From here on, a worker that opened the client's files would fail.
    for name in ("flows.csv", "place.csv"):
        Path(name).unlink()
    workers[0].kill()
    assert len(finished("far")) < 24
    _, errors = command.communicate(timeout=120)
    assert command.returncode == 0, errors
    assert Path("far/results.csv").read_bytes() == Path("local/results.csv").read_bytes()
    assert (finished("far")[0].parent / "messages.csv").read_bytes() == (
        finished("local")[0].parent / "messages.csv"
    ).read_bytes()
    assert list(Path().glob("two/*/worker-*/photonic-*")) == []


def test_varying_a_key_that_changes_nothing_is_pointed_out(capsys):
    benes = {"network": {"topology": "benes", "ports": 4}, "transport": {"kind": "lossless"}}
    sweep(benes, SIZES | {"time_limit": ["1s", "2s"]}, seeds=2)
    warnings = [line for line in capsys.readouterr().err.splitlines() if "is varied" in line]
    assert warnings == ["warning: time_limit is varied, but changed no figure of any summary"]


def test_any_label_stays_one_cell(tiny):
    labels = ["a\rb", "c\nd", 'e,"f"']
    result = sweep(tiny, points=pd.DataFrame({"label": labels}))
    assert list(result.results["label"]) == list(result.means()["label"]) == labels


@pytest.mark.parametrize("points", [[], {"network.pods": 2}, ["network.pods=2"], [{1: 2}]])
def test_points_of_another_shape_are_refused(tiny, points):
    with pytest.raises(InputError, match="expected"):
        SweepSpec(tiny, points=points)


def test_only_our_own_report_goes_when_a_sweep_is_called_again(tiny):
    report = write_page(sweep(tiny, out="out").folder / "report.html", "Old", [])
    sweep(tiny, out="out")
    assert not report.exists()
    report.write_text("mine")
    sweep(tiny, out="out")
    assert report.read_text() == "mine"


def test_an_interrupted_sweep_names_its_folder(sweep_file, photonic, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Simulator, "run", interrupt)
    status, _, errors = photonic("sweep", sweep_file)
    assert (status, errors.endswith("with --out results/s\n")) == (130, True)
    assert "has not finished" in photonic("report", "results/s")[2]


def test_labels_that_look_like_one_number_stay_apart(tiny):
    means = sweep(tiny, {"label": ["1.1", "1.10"], "network.pods": [2]}, seeds=2).means()
    assert means[["label", "network.pods", "runs"]].values.tolist() == [
        ["1.1", 2, 2],
        ["1.10", 2, 2],
    ]


def test_a_sweep_keeps_its_runs_when_another_takes_its_folder(tiny):
    first = sweep(tiny, SIZES, out="out")
    unread = load("out")
    sweep(tiny, seeds=2, out="out")
    assert [each.messages["bytes"][0] for each in first.runs()] == [10_000, 20_000]
    with pytest.raises(ResultsError, match="holds other results by now"):
        unread.means()

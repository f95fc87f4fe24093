"""The papers' testbeds and the outage example, end to end."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

import ns3_photonic

PHOTONIC = Path(sys.executable).with_name("photonic")


@pytest.fixture
def run(tmp_path_factory):
    def run(example, **settings):
        dotted = {key.replace("__", "."): value for key, value in settings.items()}
        out = tmp_path_factory.mktemp("run")
        scenario = ns3_photonic.example(example) if isinstance(example, str) else example
        return ns3_photonic.run(scenario, dotted, out=out, progress=False)

    return run


def test_steering_wins_on_the_tapered_testbed(run, programs, root, tmp_path):
    steered = run("testbed-fat-tree").summary
    plain = run("testbed-fat-tree", steering__policy="none").summary
    assert plain["completion_time_s"] > max(34.3e-3, 1.8 * steered["completion_time_s"])
    assert steered["completion_time_s"] > 8.6e-3
    assert steered["core_bytes"] < 0.05 * plain["core_bytes"]
    assert steered["reconfigurations"] == 0

    examples = root / "experiments/scenarios"
    workload = tmp_path / "toroidal.workload"
    convert = [PHOTONIC, "trace", "convert", examples / "traces/toroidal-32", "--out", workload]
    subprocess.run(convert, check=True)
    options = [f"--trace={workload}", f"--placement={examples / 'alternate-pods.csv'}"]
    printed = subprocess.check_output([programs / "steered-replay", *options], text=True)
    milliseconds = float(re.search(r"finished after (\S+) ms", printed)[1])
    assert milliseconds == pytest.approx(steered["completion_time_s"] * 1e3, rel=1e-5)


def test_dragonfly_needs_the_full_match(run):
    def mean_time(**settings):
        runs = [run("testbed-dragonfly", seed=seed, **settings) for seed in range(1, 6)]
        return statistics.mean(each.summary["completion_time_s"] for each in runs)

    full = mean_time()
    crossed = mean_time(steering__circuits=[[3, 2, 1, 0], [3, 2, 1, 0]])
    assert crossed > 1.25 * full
    assert crossed < 1.2 * mean_time(steering__circuits=[[1, 0, 3, 2], [3, 2, 1, 0]])
    assert mean_time(steering__policy="max-weight") < 1.1 * full


@pytest.mark.parametrize(("mode", "stall"), [("drop", 0.6), ("buffer", 0.204), ("drain", 0.204)])
def test_outage_matches_the_back_off(run, mode, stall):
    # With an RTO of 200 ms, retries come after 200 and 600 ms; the data itself takes 9 ms.
    result = run("outage", steering__outage=mode)
    assert result.summary["completion_time_s"] == pytest.approx(stall + 0.009, abs=0.002)
    [record] = result.table("reconfigurations").to_dict("records")
    assert record["end_s"] - record["start_s"] == pytest.approx(0.20402, abs=1e-5)
    assert record["longest_stall_s"] == pytest.approx(stall, abs=0.001)
    assert record["frames_lost"] == result.summary["drops"]["outage"]
    assert record["timeouts"] == result.summary["timeouts"] > 0


def test_short_rto_outlasts_the_outage(run):
    summary = run("outage", transport__min_rto="1ms").summary
    assert 0.204 < summary["completion_time_s"] < 0.3


@pytest.mark.parametrize("transport", ["tcp", "lossless"])
def test_drain_without_polling_costs_little(run, transport):
    settings = {"steering__outage": "drain", "steering__port_poll_time": "0s"}
    summary = run("outage", transport__kind=transport, **settings).summary
    assert summary["completion_time_s"] < 15e-3
    assert (summary["reconfigurations"], summary["frames_dropped"]) == (1, 0)


@pytest.mark.parametrize(("period", "warns"), [("100ms", True), ("103ms", False)])
def test_phase_lock_is_warned_of(run, period, warns):
    summary = run("outage", steering__trigger="periodic", steering__period=period).summary
    assert any("multiple of steering.period" in line for line in summary["warnings"]) == warns


def test_bit_errors_cost_frames_not_bytes(run):
    summary = run("outage", steering__trigger="start", network__insertion_loss_db=34.4).summary
    assert summary["completed"]
    assert summary["drops"]["corruption"] == summary["frames_dropped"] > 0
    assert any("margin of -1." in line for line in summary["warnings"])


def test_tshark_decodes_a_capture(run):
    result = run("outage", workload__message_size="100KB", record__pcap=True)
    fields = [
        "-T",
        "fields",
        "-e",
        "frame.protocols",
        "-e",
        "eth.dst",
        "-e",
        "ip.dst",
        "-e",
        "tcp.len",
    ]
    try:
        command = ["tshark", "-n", "-r", result.folder / "host-0.pcap", *fields]
        rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    except FileNotFoundError:
        pytest.skip("tshark is not installed")
    assert all(row[0].startswith("eth:ethertype:ip:tcp") for row in rows)
    sent = [int(row[3]) for row in rows if row[1:3] == ["02:00:0a:00:00:02", "10.0.0.2"]]
    assert 100_000 <= sum(sent) <= 100_100


def test_scratch_program_traces_the_window(programs):
    done = subprocess.run([programs / "outage"], capture_output=True, text=True, check=True)
    rows = [tuple(map(float, line.split(","))) for line in done.stdout.splitlines()[1:]]
    assert min(window for time, window in rows if 0.2 < time < 0.21) == 1460
    assert "10000000 bytes after 0.60" in done.stderr


def test_too_many_captures_are_refused(tmp_path):
    command = [PHOTONIC, "run", ns3_photonic.example("permutation"), "--set=record.pcap=true"]
    limited = ["bash", "-c", 'ulimit -n 64; exec "$@"', "-", *command, "--out", tmp_path / "run"]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 2
    assert "ulimit -n" in done.stderr


def test_the_table_of_reconfigurations_has_its_columns_even_if_empty(run):
    steered, plain = run("outage"), run("outage", steering__policy="none")
    assert (len(steered.reconfigurations), len(plain.reconfigurations)) == (1, 0)
    assert list(plain.reconfigurations) == list(steered.reconfigurations)


def test_a_small_gain_is_not_worth_the_outage(run):
    assert run("outage", steering__min_gain="1GB").summary["reconfigurations"] == 0


@pytest.mark.parametrize(("jitter", "warns"), [(0, True), (0.5, False)])
def test_only_a_fixed_timeout_can_lock_with_the_period(run, jitter, warns):
    steering = {"trigger": "periodic", "period": "100ms"}
    summary = run("outage", steering=steering, transport__rto_jitter=jitter).summary
    assert any("multiple of steering.period" in each for each in summary["warnings"]) == warns


@pytest.mark.parametrize(("static_links", "stages"), [("auto", 1), ([], 2)])
def test_stages_spare_a_circuit_only_where_one_is_needed(run, static_links, stages):
    network = {"topology": "dragonfly", "groups": 3, "ocs_count": 2, "static_links": static_links}
    steering = {"policy": "rotor", "trigger": "times", "times": ["10us"], "outage": "drain"}
    scenario = {
        "network": network,
        "steering": steering | {"stage_size": 2, "port_poll_time": "0s"},
        "workload": {"pattern": "shift", "message_size": "2MB"},
    }
    assert list(run(scenario).reconfigurations["stages"]) == [stages]

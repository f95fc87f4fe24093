"""Each steering setting acts or warns, and no run spins on its ticks."""

import subprocess
import sys
from pathlib import Path

import pytest

from photonic_plots import NothingToPlotError

PHOTONIC = Path(sys.executable).with_name("photonic")
LIVE = {"policy": "max-weight", "trigger": "times", "times": ["10us"]}
PERIODIC = {"policy": "max-weight", "trigger": "periodic", "period": "1ms", "outage_time": "10us"}
ROTOR = {"policy": "rotor", "trigger": "periodic", "period": "200us", "port_poll_time": "0s"}
LOSSLESS = {"transport": {"kind": "lossless"}}
SMALL = {"workload": {"message_size": "100KB"}}


@pytest.fixture
def check(tmp_path):
    """What `--check` warns of."""

    def check(steering, *others):
        (tmp_path / "s.toml").write_text("")
        keys = [f"steering.{key}={value}".replace("'", '"') for key, value in steering.items()]
        options = [f"--set={key}" for key in (*keys, *others)]
        command = [PHOTONIC, "run", tmp_path / "s.toml", "--check", *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    return check


@pytest.mark.parametrize(
    ("steering", "others", "words"),
    [
        (LIVE | {"demand": "measured", "window": "1s"}, [], "steering.window ends"),
        (LIVE | {"outage": "drop"}, ["transport.kind=lossless"], "steering.outage has no effect"),
        (ROTOR, [], "multiple of steering.period"),
        (ROTOR | {"port_poll_time": "1ms"}, [], "outlasts steering.period"),
        (
            ROTOR,
            ["network.topology=dragonfly", "network.static_links=[]", "network.ocs_count=1"],
            "keep them joined",
        ),
    ],
)
def test_what_is_known_at_the_start_is_said_by_check(check, steering, others, words):
    assert words in check(steering, *others)


@pytest.mark.parametrize(
    ("steering", "key"),
    [
        ({"trigger": "jobs"}, "trigger"),
        ({"policy": "max-weight", "threshold": 0.5}, "threshold"),
        ({"policy": "max-weight", "switching_time": "1us"}, "switching_time"),
        ({"policy": "max-weight", "demand": "measured"}, "demand"),
        ({"policy": "max-weight", "around_failures": True}, "around_failures"),
        ({"policy": "max-weight", "device": "calient"}, "device"),
        (LIVE | {"period": "1ms"}, "period"),
        (LIVE | {"window": "1us"}, "window"),
        (LIVE | {"policy": "rotor", "demand": "measured"}, "demand"),
        (LIVE | {"outage_time": "1us", "switching_time": "2us"}, "switching_time"),
        (LIVE | {"outage_time": "1us", "port_poll_time": "2us"}, "outage_time"),
        (LIVE | {"outage": "buffer"}, "outage"),
        (LIVE | {"notice_delay": "1us"}, "notice_delay"),
        (LIVE | {"times": ["1s"]}, "times"),
        (PERIODIC | {"period": "1s"}, "period"),
        (PERIODIC | {"period": "20us", "demand": "measured", "window": "1s"}, "window"),
    ],
)
def test_a_setting_that_does_nothing_is_named(run, steering, key):
    warnings = run({"steering": steering} | LOSSLESS | SMALL).summary["warnings"]
    assert len(warnings) == 1
    assert f"steering.{key}" in warnings[0]


@pytest.mark.parametrize("steering", [{}, {"policy": "max-weight"}, LIVE])
def test_plain_settings_give_no_warning(run, steering):
    assert run({"steering": steering} | LOSSLESS | SMALL).summary["warnings"] == []


@pytest.mark.parametrize(
    ("outage", "transport"), [("buffer", "tcp"), ("drain", "tcp"), ("auto", "lossless")]
)
def test_no_lock_with_the_timeout_where_nothing_is_lost(check, outage, transport):
    assert "multiple" not in check(ROTOR | {"outage": outage}, f"transport.kind={transport}")


def test_a_run_that_is_locked_out_ends_with_small_logs(run):
    locked = run({"steering": ROTOR | {"log_limit": 100}}, allow_incomplete=True, time_limit="9s")
    assert locked.summary["reason"].startswith("no progress")
    assert 10_000 <= locked.summary["reconfigurations"] < 30_000
    assert locked.summary["outage_time_s"] == pytest.approx(
        locked.summary["reconfigurations"] * 156e-6, rel=1e-3
    )
    assert len(locked.reconfigurations) == 100
    assert len(locked.events) <= 201
    assert len(locked.circuits) <= 101 * 16


@pytest.mark.parametrize("demand", ["declared", "measured"])
@pytest.mark.parametrize("jitter", ["0s", "1ms"])
def test_idle_ticks_cost_nothing(run, tmp_path, demand, jitter):
    flows = tmp_path / "flows.csv"
    flows.write_text("src,dst,bytes,start\n0,15,1000,0\n0,15,1000,2500000\n")
    steering = PERIODIC | {"demand": demand, "jitter": jitter}
    idle = run({"steering": steering, "workload": {"trace": str(flows)}})
    assert idle.summary["reconfigurations"] == 1
    assert idle.record["events"] < 1000


def test_ticks_within_an_outage_cost_nothing(run):
    steering = {"policy": "max-weight", "trigger": "periodic", "period": "1ns"}
    assert run({"steering": steering} | SMALL).record["events"] < 100_000


@pytest.mark.parametrize(
    ("keys", "switching", "relock", "whole"),
    [
        ({"outage_time": "3us"}, 3e-6, 0, 3e-6),
        ({"outage_time": "3us", "port_poll_time": "204ms"}, 3e-6, 0, 0.204003),
        ({"device": "polatis"}, 25e-3, 5.67, 5.695),
        ({"device": "polatis", "relock_time": "1ms"}, 25e-3, 1e-3, 26e-3),
        ({"device": "sirius"}, 0.912e-9, 2.928e-9, 3.84e-9),
        ({"device": "calient", "outage_time": "1ms"}, 1e-3, 0, 1e-3),
    ],
)
def test_the_length_of_an_outage(run, keys, switching, relock, whole):
    (row,) = run({"steering": LIVE | keys} | LOSSLESS | SMALL).reconfigurations.itertuples()
    assert (row.switching_s, row.relock_s) == pytest.approx((switching, relock), rel=1e-9, abs=0)
    assert row.end_s - row.start_s - row.drain_s == pytest.approx(whole, rel=1e-6, abs=0)


def test_circuits_are_not_made_up_beyond_the_log(run):
    steering = {"policy": "rotor", "trigger": "times", "times": ["10us", "500us"]}
    scenario = {"steering": steering | {"outage_time": "1us"}, "workload": {"message_size": "1MB"}}
    whole, cut = (
        run(scenario),
        run(scenario | {"steering": scenario["steering"] | {"log_limit": 1}}),
    )

    def pairs(result, time):
        return sorted(result.circuits_at(time)[["src", "dst"]].to_numpy().tolist())

    assert pairs(cut, None) == pairs(whole, None) != pairs(whole, 400e-6)
    assert pairs(cut, 5e-6) == pairs(whole, 5e-6)
    with pytest.raises(NothingToPlotError, match=r"raise steering\.log_limit"):
        cut.circuits_at(600e-6)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["network.ecn_threshold=5KB"], "ecn_threshold has no effect: the transport reads no"),
        (["network.shared_buffer_alpha=2"], "shared_buffer_alpha has no effect"),
        (["network.shared_buffer=1MB", "network.queue_size=9KB"], "queue_size has no effect"),
        (["transport.ecn=true", "network.ecn_probability=0.5"], "there is no ramp"),
        (["power.switch_w=50"], "set power.reference_rate"),
    ],
)
def test_settings_of_ports_that_do_nothing_or_mislead_are_named(check, keys, words):
    assert words in check({}, *keys)

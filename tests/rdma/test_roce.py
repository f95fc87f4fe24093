"""RoCE end to end: closed forms, PFC, DCQCN's published tests, outages and captures."""

import json
import math
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic as photonic

HTSIM = json.loads((Path(__file__).parent.parent / "reference/htsim-roce.json").read_text())
NO_CONTROL = {"transport.congestion_control": "none"}
SMALL_NETWORKS = {
    "fat-tree": {"network.pods": 2, "network.tors_per_pod": 2, "network.hosts_per_tor": 2},
    "dragonfly": {"network.routers_per_group": 2, "network.hosts_per_router": 1},
    "benes": {"network.ports": 8},
    "awgr-torus": {"network.dimensions": [4, 2]},
    "awgr-tree": {"network.arity": 3, "network.levels": 2},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(example, changes, flows=None):
        """Runs an example, or with None the defaults; `flows` are (src, dst, bytes, start)."""
        folder = tmp_path_factory.mktemp("run")
        tables = {"transport": {"kind": "roce"}}
        if example:
            tables = tomllib.loads(photonic.example(example).read_text())
        if flows:
            rows = "".join(",".join(map(str, flow)) + "\n" for flow in flows)
            (folder / "flows.csv").write_text("src,dst,bytes,start\n" + rows)
            tables["workload"] = {"trace": "flows.csv"}
        scenario = photonic.Scenario.from_tables(tables, folder)
        options = {"out": folder / "out", "progress": False, "allow_incomplete": True}
        return photonic.run(scenario, changes, **options)

    return run


def wire_seconds(size, packet, rate):
    """Each packet takes 82 bytes more on the wire, and the first of a write another 16."""
    return (size + 82 * math.ceil(size / packet) + 16) * 8 / rate


def incast(senders, size):
    return {"network.hosts_per_tor": senders + 1, "workload.message_size": size}


@pytest.mark.parametrize(("packet", "goodput"), [(4096, 0.9804), (1024, 0.9259)])
def test_one_flow_matches_the_closed_form(run, packet, goodput):
    size = 16 << 20
    changes = incast(1, size) | {"transport.packet_size": packet, "network.mtu": 9000}
    seconds = run("roce-incast", changes).summary["completion_time_s"]
    # The switch stores the first and longest packet, and each of two links takes 1 us.
    latency = wire_seconds(packet, packet, 40e9) + 2e-6
    assert seconds == pytest.approx(wire_seconds(size, packet, 40e9) + latency, rel=1e-9)
    assert size * 8 / seconds / 40e9 == pytest.approx(goodput, abs=0.001)


@pytest.mark.parametrize(
    ("senders", "changes"),
    [
        (2, {"network.shared_buffer": "500KB"}),
        (16, {"network.link_rate": "400Gbps", "network.shared_buffer": "4MB"}),
        (16, {"network.mtu": 9000, "transport.packet_size": 4096, "network.shared_buffer": "1MB"}),
        (16, {"network.switch_latency": "3us", "network.shared_buffer": "2MB"}),
        (255, {}),
    ],
)
def test_pfc_drops_nothing_and_wastes_nothing(run, senders, changes):
    summary = run("roce-incast", incast(senders, "300KB") | NO_CONTROL | changes).summary
    assert summary["frames_dropped"] == summary["retransmissions"] == 0
    assert summary["paused_links"] == senders
    assert summary["pause_frames"] > summary["pause_frames_out_of_band"] == 0
    rate = 400e9 if "network.link_rate" in changes else 40e9
    wire = senders * wire_seconds(300_000, changes.get("transport.packet_size", 1024), rate)
    assert wire < summary["completion_time_s"] < 1.02 * wire + 6e-6


def test_too_little_headroom_drops_and_says_so(run):
    changes = {"network.shared_buffer": "1MB", "transport.pfc_headroom": "2KB"}
    summary = run("roce-incast", incast(8, "300KB") | NO_CONTROL | changes).summary
    assert summary["completed"]
    assert summary["drops"]["queue"] > 0
    assert sum("headroom" in warning for warning in summary["warnings"]) == 2


@pytest.mark.parametrize("preset", ["paper", "hpcc"])
def test_the_incast_is_within_a_tenth_of_the_wire(run, preset):
    summary = run("roce-incast", {"transport.dcqcn_preset": preset}).summary
    assert 1 < summary["completion_time_s"] / (16 * wire_seconds(20e6, 1024, 40e9)) < 1.1
    assert summary["frames_dropped"] == summary["pause_frames"] == 0


def test_dcqcn_shares_a_port_with_a_short_queue(run):
    result = run("roce-incast", incast(2, "100MB") | {"record.queues": True})
    goodput = result.table("goodput").query("0.02 < time_s < 0.038")
    assert goodput["bytes"].sum() / goodput["width_s"].sum() * 8 * 1106 / 1024 > 39e9
    assert result.summary["ecn_marks"] < 0.01 * result.summary["packets_delivered"]
    queues = result.table("queues")
    assert queues["bytes"].max() == result.summary["peak_queue_bytes"]
    assert queues[queues["time_s"] > 0.01]["bytes"].max() < 100_000


@pytest.mark.parametrize("outage_ms", [0.4, 1.5, 4.5, 6.9])
def test_a_fixed_timer_stalls_for_whole_timeouts(run, outage_ms):
    changes = {"steering.outage_time": f"{outage_ms}ms", "transport.ack_timeout": "1ms"}
    result = run("roce-outage", changes, [(0, 1, 1, 0), (0, 1, 20_000, 501e-6)])
    message = result.table("messages").iloc[-1]
    assert message["end_s"] - message["start_s"] == pytest.approx(
        math.ceil(outage_ms) / 1e3, abs=4e-5
    )
    assert result.summary["timeouts"] == math.ceil(outage_ms)


@pytest.mark.parametrize(
    ("preset", "outage", "seconds"),
    [
        ("nccl-2.23", "25ms", 4.295),
        ("nccl-2.14", "5.67s", 6 * 1.0737),
        ("nccl-2.13", "5.67s", None),
    ],
)
def test_nccl_survives_up_to_seven_timeouts(run, preset, outage, seconds):
    changes = {"steering.outage_time": outage, "transport.ack_timeout_preset": preset}
    summary = run("roce-outage", changes).summary
    assert summary["completion_time_s"] == (seconds and pytest.approx(seconds, abs=0.003))
    if seconds is None:
        for part in ("from host", "a timer of 0.0671089 s", "outage of circuits from 0.0005 s"):
            assert part in summary["reason"]


def test_an_adaptive_timer_recovers_sooner(run):
    summary = run("roce-outage", {"transport.ack_timer": "adaptive"}).summary
    assert 0.025 < summary["completion_time_s"] < 3 * 0.025 + 0.003


@pytest.mark.parametrize("mode", ["buffer", "drain"])
def test_pfc_holds_traffic_through_an_outage(run, mode):
    changes = {"steering.outage": mode, "network.shared_buffer": "1MB"} | NO_CONTROL
    result = run("roce-outage", changes)
    summary = result.summary
    assert summary["drops"]["queue"] == summary["timeouts"] == 0
    assert summary["completion_time_s"] == pytest.approx(0.025 + 0.0017, abs=3e-4)
    pauses = result.table("pauses")
    assert pauses["by_outage"].any()
    assert pauses["paused_s"].max() == pytest.approx(0.025, rel=0.01)


def test_a_pause_harms_a_flow_that_crosses_no_circuit(run):
    changes = {"steering.outage": "buffer", "network.hosts_per_tor": 2}
    changes |= {"network.shared_buffer": "1MB"} | NO_CONTROL
    flows = [(0, 2, 2_000_000, 0), (0, 1, 2_000_000, 0), (3, 1, 1, 0)]
    result = run("roce-outage", changes, flows)
    victims = result.table("pause_victims")
    assert list(zip(victims["src_host"], victims["dst_host"], strict=True)) == [(0, 1)]
    assert result.table("messages").query("src == 0 and dst == 1")["end_s"].item() > 0.025


def test_a_steered_fibre_returns_pauses_out_of_band(run):
    changes = {"network.topology": "fat-tree", "network.pods": 4, "steering.policy": "max-weight"}
    changes |= {"network.shared_buffer": "500KB", "workload.pattern": "incast"} | NO_CONTROL
    summary = run(None, changes | {"workload.message_size": "300KB"}).summary
    assert summary["pause_frames_out_of_band"] > summary["frames_dropped"] == 0
    assert summary["pause_spread"] > 1
    assert any("out of band" in warning for warning in summary["warnings"])


@pytest.mark.parametrize("watchdog", ["0s", "1ms"])
def test_a_ring_deadlocks_unless_it_has_a_watchdog(run, tmp_path, watchdog):
    links = [f"h{n},s{n},10Gbps,1us\ns{n},s{(n + 1) % 5},10Gbps,1us\n" for n in range(5)]
    (tmp_path / "ring.csv").write_text("a,b,rate,delay\n" + "".join(links))
    changes = {"network.topology": "file", "network.file": str(tmp_path / "ring.csv")}
    changes |= {"network.shared_buffer": "200KB", "transport.pfc_watchdog": watchdog} | NO_CONTROL
    changes |= {"transport.ack_timeout": "3ms", "transport.retries": 1000}
    summary = run(None, changes, [(n, (n + 2) % 5, 300_000, 0) for n in range(5)]).summary
    if watchdog == "0s":
        assert summary["reason"].startswith("PFC deadlock")
        assert all(f"from s{n} to s{(n + 1) % 5}" in summary["reason"] for n in range(5))
    else:
        assert summary["completed"]
        assert summary["drops"]["watchdog"] > summary["pfc_watchdog_trips"] > 0


def test_a_duplex_circuit_carries_its_own_pauses(run):
    changes = {"transport.kind": "roce", "network.shared_buffer": "1MB"} | NO_CONTROL
    changes |= {"network.topology": "dragonfly", "network.duplex": True}
    changes |= {"network.groups": 2, "network.static_links": [], "network.ocs_count": 1}
    changes |= {"steering.policy": "max-weight", "workload.pattern": "incast"}
    changes["network.host_rate"] = "1Gbps"
    result = run(None, changes | {"workload.message_size": "200KB"})
    paused = result.table("pauses").merge(result.table("links"), on="link")
    assert (paused["ocs"] >= 0).any()
    assert result.summary["pause_frames_out_of_band"] == result.summary["frames_dropped"] == 0


@settings(max_examples=30)
@given(
    topology=st.sampled_from(["fat-tree", "dragonfly"]),
    outage=st.sampled_from(["drop", "buffer", "drain"]),
    pattern=st.sampled_from(["incast", "uniform", "shift"]),
    recovery=st.sampled_from(["go-back-n", "selective"]),
    control=st.sampled_from(["none", "dcqcn"]),
    seed=st.integers(1, 1000),
)
def test_pfc_overflows_in_no_reconfiguration(
    run, topology, outage, pattern, recovery, control, seed
):
    changes = SMALL_NETWORKS[topology] | {
        "seed": seed,
        "network.topology": topology,
        "network.shared_buffer": "250KB",
        "steering.policy": "rotor",
        "steering.trigger": "periodic",
        "steering.period": "170us",
        "steering.outage": outage,
        "steering.outage_time": "40us",
        "transport.recovery": recovery,
        "transport.congestion_control": control,
        "transport.ack_timeout": "3ms",
        "transport.retries": 100,
        "workload.pattern": pattern,
        "workload.message_size": "200KB",
    }
    summary = run(None, changes).summary
    assert summary["drops"]["queue"] == 0
    assert summary["completed"] or "PFC deadlock" in summary["reason"]


@pytest.mark.parametrize("topology", SMALL_NETWORKS)
def test_it_runs_on_every_fabric_and_looking_changes_nothing(run, topology):
    changes = SMALL_NETWORKS[topology] | {"network.topology": topology}
    changes |= {"workload.pattern": "incast", "workload.message_size": "200KB"}
    changes |= {"transport.recovery": "selective"}
    if topology in ("fat-tree", "dragonfly"):
        changes["network.shared_buffer"] = "300KB"
    plain = run(None, changes)
    watched = run(None, changes | {"record.pcap": True, "record.queues": True})
    assert plain.summary["bytes_delivered"] == plain.summary["bytes_offered"]
    assert plain.table("messages").equals(watched.table("messages"))


def test_spraying_needs_selective_repeat(run):
    changes = {"network.topology": "fat-tree", "network.pods": 4, "workload.message_size": "500KB"}
    hashed = run(None, changes | NO_CONTROL).summary
    changes |= {"network.routing_unit": "packet", "transport.ack_timeout": "1ms"} | NO_CONTROL
    back = run(None, changes).summary
    selective = run(None, changes | {"transport.recovery": "selective"}).summary
    assert selective["completion_time_s"] < 0.8 * hashed["completion_time_s"]
    assert selective["retransmissions"] < 0.05 * back["retransmissions"]
    assert any("reorders" in warning for warning in back["warnings"])


def test_several_queue_pairs_use_several_paths(run):
    changes = {"network.topology": "fat-tree", "network.pods": 4, "workload.message_size": "500KB"}
    one, eight = (run(None, changes | NO_CONTROL | {"transport.queue_pairs": n}) for n in (1, 8))
    assert eight.summary["queue_pairs"] == 8 * one.summary["queue_pairs"]
    assert eight.summary["completion_time_s"] < 0.8 * one.summary["completion_time_s"]


@pytest.mark.parametrize(
    "kinds", [("roce", "roce"), ("tcp", "roce"), ("roce", "tcp"), ("tcp", "tcp")]
)
def test_jobs_choose_their_transport_and_priority(tmp_path, kinds):
    (tmp_path / "flow.csv").write_text("src,dst,bytes,start\n1,0,2000000,0\n")
    for source in (1, 2):
        (tmp_path / f"{source}.csv").write_text(f"rank,host\n0,0\n1,{source}\n")
    jobs = [
        {"trace": "flow.csv", "placement": f"{source}.csv", "transport": kind, "priority": priority}
        for source, kind, priority in zip((1, 2), kinds, (5, 1), strict=True)
    ]
    tables = {
        "network": {"topology": "fat-tree", "pods": 1, "tors_per_pod": 1, "hosts_per_tor": 3},
        "transport": {"kind": "roce", "congestion_control": "none"},
        "workload": jobs,
    }
    result = photonic.run(photonic.Scenario.from_tables(tables, tmp_path), out=tmp_path / "out")
    high, low = result.table("messages").sort_values("job")["end_s"]
    alone = 2e6 * 8 / 10e9
    assert alone < high < 1.15 * alone
    assert 2 * alone < low < 2.3 * alone
    assert result.summary["queue_pairs"] == kinds.count("roce")


@pytest.mark.parametrize("case", HTSIM["cases"], ids=lambda case: case["name"])
def test_times_are_those_of_htsim(run, case):
    flows = [(src, dst, HTSIM["bytes"], 0) for src, dst in case["flows"]]
    changes = HTSIM["settings"]
    times = [
        run(None, changes | {"seed": seed}, flows).summary["completion_time_s"]
        for seed in range(1, len(case["last_s"]) + 1)
    ]
    assert np.mean(times) == pytest.approx(np.mean(case["last_s"]), rel=0.1)


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_decodes_a_capture(run):
    changes = incast(4, 100_001) | {"network.shared_buffer": "400KB", "record.pcap": True}
    changes["network.ecn_probability"] = 1
    capture = run("roce-incast", changes).folder / "host-1.pcap"
    fields = [
        "infiniband.bth.opcode",
        "infiniband.bth.psn",
        "infiniband.reth.dmalen",
        "macc.opcode",
    ]
    command = ["tshark", "-r", capture, "-Y", "!_ws.malformed", "-T", "fields"]
    output = subprocess.check_output(command + [f"-e{field}" for field in fields], text=True)
    rows = [line.split("\t") for line in output.splitlines()]
    data = [row for row in rows if row[0] in ("6", "7", "8")]
    assert [int(row[1]) for row in data] == list(range(98))
    assert data[0][:3] == ["6", "0", "100001"]
    assert [row[1] for row in rows if row[0] == "17"][:2] == ["7", "15"]
    assert {row[0] for row in rows} >= {"8", "129"}
    assert "0x0101" in {row[3] for row in rows}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network.shared_buffer": "100KB"}, "network.shared_buffer.*headroom"),
        ({"network.mtu": 2000, "transport.packet_size": 4096}, "packet_size.*network.mtu is 2000"),
        ({"network.ecn_threshold": "9KB", "network.ecn_max_threshold": "5KB"}, "is below"),
        ({"transport.window": 100}, "transport.window.*must hold a packet"),
        ({"network.priority_weights": [1, 2]}, "eight numbers"),
    ],
)
def test_bad_settings_are_refused(run, changes, message):
    with pytest.raises(photonic.InputError, match=message):
        run("roce-incast", changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network.topology": "benes", "transport.pfc": True}, "transport.pfc has no effect"),
        ({"transport.packet_size": 4096}, "network.mtu is raised from 1500 to 4156"),
        ({"transport.dcqcn_least_rate": "100Gbps"}, "DCQCN never cuts"),
        ({"transport.ack_timeout": "5us", "transport.retries": 1000}, "only queued"),
        ({"network.ecn_threshold": "300KB"}, "is above network.ecn_max_threshold"),
    ],
)
def test_doubtful_settings_are_warned_of(run, changes, message):
    summary = run(None, changes | {"workload.message_size": "10KB"}).summary
    assert summary["completed"]
    assert any(message in warning for warning in summary["warnings"])

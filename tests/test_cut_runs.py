"""Runs that end before their work does still give figures that agree with the wires."""

import pytest

import ns3_photonic as photonic

SHIFT = {"pattern": "shift", "message_size": "1GB"}
ONE_SWITCH = {"pods": 1, "tors_per_pod": 1, "hosts_per_tor": 2}


@pytest.fixture
def cut(tmp_path):
    def run(scenario, changes=None):
        with pytest.raises(photonic.IncompleteRunError):
            photonic.run(scenario, changes, out=tmp_path / "run", progress=False)
        return photonic.load(tmp_path / "run")

    return run


@pytest.mark.parametrize("packet_size", ["256B", "1MiB"])
def test_a_packet_counts_as_far_as_it_was_sent(cut, packet_size):
    transport = {"kind": "lossless", "packet_size": packet_size}
    run = cut(
        {"time_limit": "100us", "network": ONE_SWITCH, "transport": transport, "workload": SHIFT}
    )
    assert run.summary["utilization"]["host-tor"] == pytest.approx(1, abs=1e-4)
    rates = run.throughput.query("layer == 'host-tor'")["throughput_bps"]
    assert list(rates) == pytest.approx([run.hosts * 10e9] * len(rates), rel=0.01)


def test_frames_count_though_none_has_crossed_its_long_link(cut):
    # The handshake over two links takes 4 ms. Then the first window leaves within microseconds.
    network = ONE_SWITCH | {"link_delay": "1ms"}
    run = cut({"time_limit": "4.5ms", "network": network, "workload": SHIFT})
    assert run.links.query("layer == 'host-tor'")["bytes"].min() > 10 * 1500


def test_a_benes_circuit_counts_what_has_crossed(cut):
    changes = {"network.switching": "circuit", "time_limit": "200us", "workload": SHIFT}
    summary = cut(photonic.example("benes"), changes).summary
    capacity = summary["hosts"] * 512e9
    carried = max(summary["utilization"].values()) * capacity
    assert summary["throughput_bps"] == pytest.approx(carried, rel=1 / 60)


def test_awgr_payload_counts_in_whatever_order_it_arrives(cut):
    changes = {
        "network": {"dimensions": [4, 4], "buffer_every": 1},
        "workload": {"messages_per_rank": 20, "message_sizes": {"512KiB": 1}},
        "time_limit": "10us",
    }
    summary = cut(photonic.example("awgr-torus"), changes).summary
    assert summary["reordered_share"] > 0
    assert summary["network_bytes"] == pytest.approx(summary["packets_delivered"] * 4096, rel=0.01)


def test_a_packet_that_a_rotor_turns_back_for_ever_ends_the_run(cut):
    network = {"groups": 3, "routers_per_group": 1, "ocs_count": 1, "static_links": []}
    times = {"switching_time": "2us", "port_poll_time": "0s", "rule_update_time": "0s"}
    scenario = {
        "seed": 18,
        "network": {"topology": "dragonfly", "link_delay": "0ns", **network},
        "steering": {"policy": "rotor", "trigger": "periodic", "period": "7us", **times},
        "transport": {"kind": "lossless", "packet_size": 4096, "header_size": 40},
        "workload": {"pattern": "uniform", "message_size": 4097, "placement": "random"},
    }
    assert "has crossed 1003 switches in vain" in cut(scenario).summary["reason"]

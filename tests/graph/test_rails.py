"""GPU clusters on rails, against the bounds that their links set."""

import pytest

import ns3_photonic as photonic
from ns3_photonic.scenario import schema

TRANSPORTS = schema.keys_of_any_mode("transport")["kind"][0].choices
BYTES = 2_000_000
NIC, SCALE_UP = 100e9, 400e9
CLUSTER = {
    "topology": "rail",
    "servers": 4,
    "gpus_per_server": 4,
    "link_rate": "100Gbps",
    "scale_up_rate": "400Gbps",
}


@pytest.fixture
def send(tmp_path):
    def send(pairs, transport="lossless", policy="none", **keys):
        rows = "".join(f"{a},{b},{BYTES},0s\n" for a, b in pairs)
        (tmp_path / "flows.csv").write_text("src,dst,bytes,start\n" + rows)
        scenario = {
            "network": CLUSTER | keys,
            "steering": {"policy": policy},
            "transport": {"kind": transport},
            "workload": {"trace": str(tmp_path / "flows.csv")},
        }
        out = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        photonic.run(scenario, out=out, progress=False)
        return photonic.load(out).summary

    return send


def seconds(rate, messages=1):
    return pytest.approx(messages * 8 * BYTES / rate, rel=0.05)


@pytest.mark.parametrize("transport", ["lossless", "fluid"])
def test_the_scale_up_link_has_contention(send, transport):
    assert send([(1, 0)], transport)["completion_time_s"] == seconds(SCALE_UP)
    assert send([(1, 0), (2, 0), (3, 0)], transport)["completion_time_s"] == seconds(SCALE_UP, 3)


def test_traffic_keeps_to_its_rail_or_changes_it_within_a_server(send):
    along = send([(0, 4)])
    assert (along["completion_time_s"], along["max_switch_hops"]) == (seconds(NIC), 1)
    # Its own rail and the receiver's both lead there, each through a GPU and a scale-up switch.
    across = send([(0, 5)])
    assert (across["completion_time_s"], across["max_switch_hops"]) == (seconds(2 * NIC), 3)
    by_spine = send([(0, 5)], spines=2, gpus_forward=False)
    assert by_spine["completion_time_s"] == seconds(NIC)
    assert by_spine["utilization"]["scale-up"] == 0


def test_leaves_get_an_untapered_spine(send):
    summary = send([(gpu, (gpu + 8) % 16) for gpu in range(16)], servers_per_leaf=2)
    assert summary["packet_switches"] == 4 + 4 * 2 + 2
    assert summary["completion_time_s"] == seconds(NIC)


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("rails", ["circuit", "both"])
def test_a_ring_of_circuits_gives_each_neighbour_a_port(send, rails, transport):
    ring = [(server * 4 + 3, (server + step) % 4 * 4 + 3) for server in range(4) for step in (1, 3)]
    summary = send(ring, transport, "max-weight", rails=rails)
    assert summary["circuit_switches"] == (4 if rails == "circuit" else 2)
    assert 1 <= summary["completion_time_s"] / (8 * BYTES / (NIC / 2)) < 1.3


def test_only_the_network_between_servers_draws_power(send):
    watts = send([(0, 4)])["static_power_w"]
    assert watts == pytest.approx(16 * (136 / 36 + 2 * 2.2))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rails": "circuit"}, "steering.policy"),
        ({"rails": "both", "packet_rails": 4}, "network.packet_rails"),
        ({"servers_per_leaf": 2, "spines": 0}, "network.spines"),
        ({"gpus_forward": False}, "network.gpus_forward"),
        ({"host_rate": "1Gbps"}, "network.host_rate"),
    ],
)
def test_a_cluster_that_cannot_work_is_refused(send, keys, message):
    with pytest.raises(photonic.InputError, match=message):
        send([(0, 4)], **keys)

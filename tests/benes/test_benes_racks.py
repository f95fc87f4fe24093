"""Benes switches as the top-of-rack switches of a packet network."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ns3_photonic as photonic

RACKS = {
    "network.pods": 2,
    "network.tors_per_pod": 2,
    "network.hosts_per_tor": 4,
    "network.aggs_per_pod": 2,
    "network.link_rate": "100Gbps",
    "network.link_delay": "100ns",
    "network.tor": "benes",
    "transport.kind": "lossless",
}
SECONDS_PER_BYTE = 8 / 100e9


def run(folder, changes, **options):
    scenario = photonic.Scenario.from_tables({}, folder).with_values(RACKS | changes, folder)
    return photonic.run(scenario, out=folder / "out", progress=False, **options)


def run_flows(folder, flows, changes):
    rows = "".join(f"0,{source},{target},{size}\n" for source, target, size in flows)
    (folder / "flows.csv").write_text("start_s,src,dst,bytes\n" + rows)
    return run(folder, changes | {"workload.trace": "flows.csv"})


@pytest.mark.parametrize(
    ("switching", "target", "links", "stored"),
    [("tdm", 1, 2, 0), ("circuit", 1, 2, 0), ("circuit", 4, 4, 1_000_000), ("tdm", 4, 4, 200_000)],
)
def test_a_lone_message(switching, target, links, stored, tmp_path):
    done = run_flows(tmp_path, [(0, target, 1_000_000)], {"network.tor_switching": switching})
    # In the far rack a circuit waits for the whole message. A slot's bytes just miss the next slot.
    on_the_way = 0 if stored == 200_000 else links * 100e-9 + (links - 1) * 256 * SECONDS_PER_BYTE
    wanted = (1_000_000 + stored) * SECONDS_PER_BYTE + on_the_way
    assert done.completion_time == approx(wanted, rel=1e-3)
    assert done.summary["paths_lit"] == (10 if switching == "tdm" else 1) * links // 2


def test_one_rack_takes_what_the_switch_by_itself_does(tmp_path):
    workload = {"workload.pattern": "allreduce", "workload.message_size": "1MB"}
    alone = {"network.topology": "benes", "network.wavelength_rate": "3.125Gbps"}
    alone |= {"transport.kind": "lossless", "network.routing": "looping"}
    scenario = photonic.Scenario.from_tables({}, tmp_path).with_values(alone | workload, tmp_path)
    wanted = photonic.run(scenario, out=tmp_path / "alone", progress=False)
    rack = {"network.pods": 1, "network.tors_per_pod": 1, "network.hosts_per_tor": 16}
    done = run(tmp_path, rack | workload | {"network.tor_routing": "looping"})
    # Each of the four steps misses a slot of 8 us by the delay of its links.
    assert done.completion_time == approx(wanted.completion_time + 3 * 8e-6, abs=0.5e-6)
    assert done.summary["paths_lit"] == wanted.summary["paths_lit"]


@pytest.mark.parametrize(("pattern", "share"), [("torlocal", 0.2), ("torremote", 0.9)])
def test_the_papers_workloads_load_real_uplinks(pattern, share, tmp_path):
    changes = {"workload.pattern": pattern, "workload.message_size": "20KB"}
    done = photonic.run(photonic.example("benes-racks"), changes, out=tmp_path, progress=False)
    carried = done.table("links").groupby("layer").bytes.sum()
    assert carried["host-tor"] == carried["tor-host"] == 1000 * 20_000
    assert carried["tor-agg"] / carried["host-tor"] == approx(share, abs=0.04)
    assert done.summary["circuit_switches"] > 0 and done.summary["contended_flow_share"] > 0
    assert done.summary["warnings"] == []


@settings(max_examples=16)
@given(
    kind=st.sampled_from(["lossless", "tcp", "roce"]),
    switching=st.sampled_from(["tdm", "circuit"]),
    outage=st.sampled_from(["buffer", "drain"]),
    seed=st.integers(1, 99),
)
def test_every_byte_arrives_while_uplinks_are_steered(
    kind, switching, outage, seed, tmp_path_factory
):
    changes = {
        "seed": seed,
        "transport.kind": kind,
        "network.tor_switching": switching,
        "network.tor_segment_size": "10KB",
        "network.tor_tuning_time": "3ns",
        "steering.policy": "rotor",
        "steering.trigger": "times",
        "steering.times": ["5us", "40us"],
        "steering.outage": outage,
        "steering.outage_time": "10us",
        "workload.pattern": "torremote",
        "workload.rack_size": 4,
        "workload.flows": 60,
        "workload.message_size": "100KB",
    }
    done = run(tmp_path_factory.mktemp("racks"), changes)
    assert done.summary["bytes_delivered"] == 60 * 100_000
    assert done.summary["drops"]["no_route"] == 0
    assert max(done.summary["utilization"].values()) <= 1


def test_an_uplinks_input_overflows_and_is_counted(tmp_path):
    flows = [(source, 0, 1_000_000) for source in range(4, 16)]
    done = run_flows(tmp_path, flows, {"transport.kind": "tcp", "network.queue_size": "50KB"})
    assert done.summary["drops"]["queue"] > 0
    assert done.completion_time > 12e6 * SECONDS_PER_BYTE


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network.tor_tuning_time": "1ms"}, "network.tor_tuning_time: .* leaves nothing"),
        ({"network.tor_routing": "looping", "network.tor_switching": "circuit"}, "tor_routing"),
        ({"network.hosts_per_tor": 300}, "302 ports; a Benes switch has at most 256"),
        ({"network.link_rate": "1Mbps"}, "network.tor_wavelengths: the rate of each must be"),
        ({"transport.kind": "fluid"}, "Benes"),
    ],
)
def test_what_cannot_be_built_is_refused(changes, message, tmp_path):
    with pytest.raises(photonic.InputError, match=message):
        run(tmp_path, changes)


def test_the_slots_of_a_message_leave_its_rack_in_order(tmp_path):
    """Behind a slow uplink they pile up, and must not all end together."""
    flows = [(0, 4, 2_000_000), (1, 5, 2_000_000), (2, 6, 2_000_000), (3, 7, 2_000_000)]
    done = run_flows(tmp_path, flows, {"network.aggs_per_pod": 1})
    early = done.goodput[done.goodput["time_s"] < 0.75 * done.completion_time]
    assert early["bytes"].sum() > 0.5 * 8_000_000

"""Rotor networks against closed forms, and their invariants under a seeded search."""

import itertools

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic as photonic
import photonic_plots

SLOT, OUTAGE, RATE = 180e-6, 20e-6, 10e9
DUTY = SLOT / (SLOT + OUTAGE)
BASE = {
    "network": {"topology": "rotor", "racks": 6, "hosts_per_rack": 1, "rotors": 1},
    "transport": {"kind": "lossless", "packet_size": "4KB"},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(changes, scenario=BASE, **more):
        out = tmp_path_factory.mktemp("rotor") / "run"
        return photonic.run(scenario, changes, out=out, progress=False, **more)

    return run


def flows(folder, *rows):
    path = folder / "flows.csv"
    pd.DataFrame(rows, columns=["src", "dst", "bytes", "start"]).to_csv(path, index=False)
    return {"workload.trace": path}


def slots(result):
    """Each slot's OCS, number and targets."""
    for row in result.table("schedule").itertuples():
        yield row.ocs, row.slot, [int(rack) for rack in row.targets.split(",")]


@pytest.mark.parametrize(("routing", "share", "slack"), [("direct", 1, 1.1), ("vlb", 8, 1.3)])
def test_the_example_meets_its_closed_forms(routing, share, slack, run):
    """A rack has a circuit to one other for 1/15 of the time. The rest carries half by two hops."""
    result = run({"network.routing": routing}, photonic.example("rotor"))
    least = 8 * 400e6 / (4 * 100e9 * DUTY * share / 15)
    # The last slot need not be waited out.
    assert least - 15 * (SLOT + OUTAGE) / 4 < result.completion_time < slack * least
    assert result.summary["max_switch_hops"] == (2 if routing == "direct" else 3)


def test_uniform_traffic_fills_direct_circuits(run):
    changes = {"network.racks": 8, "network.rotors": 2, "network.hosts_per_rack": 2}
    result = run(changes | {"workload.pattern": "all-to-all", "workload.message_size": "4MB"})
    rate = 8 * result.summary["direct_circuit_bytes"] / result.completion_time
    assert 0.95 < rate / (8 * 2 * RATE * DUTY) <= 1.001


@pytest.mark.parametrize("start", [0, 1000.0005])
@pytest.mark.parametrize("target", range(1, 6))
def test_a_packet_waits_for_the_slot_of_its_rack(target, start, run, tmp_path):
    """Also after a long idle time, which costs no events."""
    result = run(flows(tmp_path, (0, target, 1000, start)) | {"network.guard_band": "5us"})
    (slot,) = (slot for _, slot, targets in slots(result) if targets[0] == target)
    period, hop = SLOT + OUTAGE, 8000 / RATE + 500e-9
    cycles = start // (5 * period)
    opens = ((cycles + each) * 5 * period + slot * period + 5e-6 for each in (0, 1))
    leaves = next(max(time, start + hop) for time in opens if time + SLOT - 10e-6 > start + 2 * hop)
    assert result.messages["end_s"][0] == pytest.approx(leaves + 2 * hop, abs=1e-9)
    assert result.record["events"] < 200


def test_opera_sends_short_flows_at_once_by_shortest_ways(run, tmp_path):
    opera = {"network.racks": 24, "network.rotors": 4, "network.routing": "opera"}
    # 35 us into a period the first OCS is dark, and the others are in their first slots.
    rows = [(0, rack, 100, 35e-6 + 1e-3 * 23 * 0.2 * rack) for rack in range(1, 24)]
    result = run(opera | flows(tmp_path, *rows))
    lit = nx.Graph()
    for ocs, slot, targets in slots(result):
        lit.add_edges_from(enumerate(targets) if ocs > 0 and slot == 0 else [])
    distances = nx.single_source_shortest_path_length(lit, 0)
    for message in result.messages.itertuples():
        links = distances[message.dst] + 2
        assert message.end_s - message.start_s == pytest.approx(links * 580e-9, abs=1e-9)
    bulk = run(opera | flows(tmp_path, *rows) | {"network.bulk_threshold": 100})
    assert bulk.summary["detour_circuit_bytes"] == 0


@pytest.mark.parametrize("schedule", ["round-robin", "expander"])
@pytest.mark.parametrize(("racks", "rotors"), [(2, 1), (3, 4), (7, 2), (16, 5), (108, 6)])
def test_every_pair_meets_equally_often(schedule, racks, rotors, run):
    network = {"network.racks": racks, "network.rotors": rotors, "network.schedule": schedule}
    result = run(network | {"workload.ranks": 2, "workload.message_size": 1})
    pairs = []
    for _, _, targets in slots(result):
        assert [targets[target] for target in targets] == list(range(racks))
        pairs += [pair for pair in enumerate(targets) if pair[0] != pair[1]]
    meetings = pd.Series(pairs).value_counts()
    assert set(meetings.index) == set(itertools.permutations(range(racks), 2))
    assert meetings.nunique() == 1


@settings(max_examples=60)
@given(
    transport=st.sampled_from(["lossless", "lossless", "tcp", "roce"]),
    routing=st.sampled_from(["direct", "vlb", "opera"]),
    schedule=st.sampled_from(["auto", "auto", "expander", "bvn", "solstice"]),
    hybrid=st.sampled_from(["none", "none", "circuit-first", "by-size"]),
    shape=st.tuples(st.integers(2, 7), st.integers(1, 3), st.integers(1, 4)),
    slot=st.sampled_from(["5us", "23us", "180us"]),
    guard=st.sampled_from(["0s", "300ns"]),
    queue=st.sampled_from([9000, 40_000]),
    pattern=st.sampled_from(["uniform", "incast", "permutation"]),
    seed=st.integers(1, 99),
)
def test_invariants(
    run, transport, routing, schedule, hybrid, shape, slot, guard, queue, pattern, seed
):
    hybrid = "none" if (routing, hybrid) == ("opera", "by-size") else hybrid
    network = dict(zip(("racks", "hosts_per_rack", "rotors"), shape, strict=True))
    network |= {"topology": "rotor", "routing": routing, "schedule": schedule, "hybrid": hybrid}
    network |= {"slot": slot, "guard_band": guard, "clock_error": guard, "queue_size": queue}
    network |= {"destination_queue_size": queue, "bulk_threshold": "20KB"}
    workload = {"pattern": pattern, "message_size": "30KB", "iterations": 2}
    if pattern == "uniform":
        workload |= {"message_sizes": {"100": 0.5, "50KB": 0.5}, "messages_per_rank": 3}
    scenario = {"seed": seed, "network": network, "transport": {"kind": transport}}
    summary = run({}, scenario | {"workload": workload}).summary
    assert summary["bytes_delivered"] == summary["bytes_offered"]
    assert summary["frames_dropped"] == (
        summary["drops"]["queue"] if transport != "lossless" else 0
    )
    assert summary["peak_destination_queue_bytes"] <= queue
    if routing != "opera" and hybrid == "none":
        assert summary["max_switch_hops"] <= (2 if routing == "direct" else 3)


def test_a_clock_error_beyond_the_guard_band_loses_frames(run):
    tcp = {"transport.kind": "tcp", "network.clock_error": "10us", "network.routing": "vlb"}
    assert run(tcp, allow_incomplete=True).summary["drops"]["outage"] > 0
    assert run(tcp | {"network.guard_band": "10us"}).summary["drops"]["outage"] == 0


def test_pfc_is_said_to_be_missing(run):
    warnings = run(
        {
            "transport.kind": "roce",
            "transport.pfc": True,
            "transport.packet_size": 1024,
            "workload.message_size": 100,
        }
    ).summary["warnings"]
    assert any(warning.startswith("transport.pfc has no effect") for warning in warnings)


def test_slots_of_nanoseconds(run):
    fast = {"network.link_rate": "400Gbps", "network.slot": "21ns", "steering.outage_time": "4ns"}
    result = run(fast | {"transport.packet_size": 1000, "workload.message_size": "1MB"})
    assert result.completion_time == pytest.approx(1000 * 5 * 25e-9, rel=0.02)


def test_a_hybrid_adds_the_packet_network(run):
    hybrid = {"network.hybrid": "circuit-first", "workload.message_size": "20MB"}
    lit = DUTY / 5
    rate = RATE * lit + 1e9 * (1 - lit)
    assert run(hybrid).completion_time == pytest.approx(8 * 20e6 / rate, rel=0.02)
    by_size = run(hybrid | {"network.hybrid": "by-size", "network.bulk_threshold": "30MB"})
    assert by_size.completion_time == pytest.approx(8 * 20e6 / 1e9, rel=0.01)


@pytest.mark.parametrize("schedule", ["bvn", "solstice"])
def test_a_schedule_from_demand_keeps_the_wanted_circuits(schedule, run):
    result = run({"network.schedule": schedule, "workload.message_size": "20MB"})
    assert [targets for _, _, targets in slots(result)] == [[3, 4, 5, 0, 1, 2]]
    assert result.completion_time == pytest.approx(8 * 20e6 / RATE * 3.02 / 3 + SLOT, rel=0.01)


def test_tcp_hears_of_its_circuit(run):
    hybrid = {"transport.kind": "tcp", "network.hybrid": "circuit-first"}
    plain, scaled = (run(hybrid | {"transport.circuit_window_scale": each}) for each in (1, 3))
    assert scaled.summary["direct_circuit_bytes"] != plain.summary["direct_circuit_bytes"]


HEADER = "ocs,slot,length,src,dst\n"
THREE = "0,0,300us,0,1\n0,0,300us,1,2\n0,0,300us,2,0\n0,1,60us,1,0\n0,1,60us,2,1\n0,2,20us,0,2\n"


def from_file(folder, rows):
    (folder / "slots.csv").write_text(HEADER + rows)
    keys = {"racks": 3, "schedule": "file", "schedule_file": folder / "slots.csv"}
    return {f"network.{key}": value for key, value in keys.items()}


def test_a_schedule_from_a_file(run, tmp_path):
    result = run(from_file(tmp_path, THREE) | flows(tmp_path, (1, 0, 1000, 0), (0, 2, 1000, 0)))
    assert result.summary["cycle_time_s"] == pytest.approx(440e-6)
    assert list(result.messages["end_s"]) == pytest.approx([322.6e-6, 402.6e-6], abs=1e-9)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (THREE + "0,2,20us,1,2\n", "slots.csv: line 8: the slot is no matching"),
        (THREE + "0,2,21us,1,0\n", "line 8: line 7 gives this slot another length"),
        (THREE + "1,0,20us,1,0\n", "slots.csv: line 8: names OCS 1"),
        (THREE + "0,3,20us,1,3\n", "slots.csv: line 8: its slot names rack 3"),
        (THREE + "0,3,20,1,0\n", "line 8"),
        (THREE.removesuffix("0,2,20us,0,2\n"), "never joins rack 0 to rack 2"),
        (THREE.replace("20us", "2us"), "longer than a frame"),
    ],
)
def test_a_bad_file_is_refused(rows, cause, run, tmp_path):
    with pytest.raises(photonic.InputError, match=cause):
        run(from_file(tmp_path, rows))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network.slot": "1us", "transport.kind": "tcp"}, "network.slot.*longer than a frame"),
        ({"network.guard_band": "90us"}, "network.guard_band"),
        ({"network.clock_error": "1ns"}, "network.clock_error.*lossless"),
        ({"network.routing": "opera", "network.hybrid": "by-size"}, "network.hybrid"),
        ({"transport.packet_size": "10KB"}, "transport.packet_size"),
        ({"transport.kind": "fluid"}, "transport.kind"),
        ({"network.destination_queue_size": 1000}, "network.destination_queue_size"),
    ],
)
def test_bad_settings_are_refused(changes, cause, run):
    with pytest.raises(photonic.InputError, match=cause):
        run(changes)


def test_what_waits_for_a_circuit_is_recorded_as_a_queue(run, tmp_path):
    changes = flows(tmp_path, (0, 3, 100_000, 0)) | {"network.routing": "direct"}
    plain, recorded = (run(changes | {"record.queues": each}) for each in (False, True))
    assert plain.summary == recorded.summary
    assert recorded.queues["bytes"].max() == plain.summary["peak_destination_queue_bytes"] > 50_000
    with pytest.raises(photonic_plots.NothingToPlotError, match="change with each slot"):
        recorded.circuits_at(1e-6)


def test_a_shared_buffer_could_drop_lossless_packets_and_is_refused(run):
    with pytest.raises(photonic.InputError, match=r"network\.shared_buffer: could drop"):
        run({"network.shared_buffer": "20KB"})

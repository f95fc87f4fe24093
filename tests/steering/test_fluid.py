"""The fluid transport against closed forms, against packets, and against the links' capacity."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic

TREE = {"pods": 4, "tors_per_pod": 2, "hosts_per_tor": 4, "aggs_per_pod": 4, "taper": 4}
FLUID = {"transport": {"kind": "fluid"}}
MOVE = {"policy": "max-weight", "trigger": "times", "times": ["100us"], "outage_time": "1ms"}


def one_flow(folder, size=1_000_000):
    (folder / "flows.csv").write_text(f"src,dst,bytes,start\n0,15,{size},0\n")
    return {"workload": {"trace": str(folder / "flows.csv")}}


@pytest.mark.parametrize("size", [100, 256_000])
@pytest.mark.parametrize("unit", ["flow", "packet"])
def test_a_message_alone_takes_what_its_packets_do(run, tmp_path, size, unit):
    scenario = one_flow(tmp_path, size)
    scenario["network"] = {"routing_unit": unit, "switch_latency": "300ns"}
    fluid, packets = (
        run(scenario, transport__kind=kind, transport__header_size=44).summary
        for kind in ("fluid", "lossless")
    )
    for figure in ("completion_time_s", "mean_switch_hops", "max_switch_hops", "core_bytes"):
        assert fluid[figure] == pytest.approx(packets[figure], rel=1e-9)


def test_the_overhead_adds_to_each_message(run, tmp_path):
    plain = run(FLUID | one_flow(tmp_path)).completion_time
    slow = run(FLUID | one_flow(tmp_path), transport__overhead="7us").completion_time
    assert slow - plain == pytest.approx(7e-6)


@pytest.mark.parametrize("policy", ["none", "max-weight"])
@pytest.mark.parametrize(
    "workload",
    [
        {"pattern": "shift", "message_size": "1MB"},
        {"pattern": "incast", "message_size": "1MB"},
        {"pattern": "stencil", "message_size": "1MB"},
        {"pattern": "training", "gradient_size": "16MB", "buckets": 1, "ranks": 16},
    ],
    ids=lambda workload: workload["pattern"],
)
def test_within_a_tenth_of_lossless(run, workload, policy):
    scenario = {"network": TREE, "steering": {"policy": policy}, "workload": workload}
    fluid, packets = (
        run(scenario, transport__kind=kind, transport__packet_size="2KB").completion_time
        for kind in ("fluid", "lossless")
    )
    assert fluid == pytest.approx(packets, rel=0.1)


@pytest.mark.parametrize("policy", ["none", "max-weight"])
def test_spraying_over_full_links_costs_what_it_does_packets(run, policy):
    scenario = {"network": TREE | {"taper": 1}, "steering": {"policy": policy}}
    scenario["transport"] = {"kind": "fluid", "packet_size": "4KB"}
    packets = run(scenario, transport__kind="lossless").completion_time
    assert run(scenario).completion_time == pytest.approx(packets, rel=0.06)
    perfect = run(scenario, transport__spray_delay=False).completion_time
    assert perfect == pytest.approx(0.8e-3 + (3e-6 + 5 * 3.2e-6 if policy == "none" else 11.6e-6))


def test_the_cost_does_not_follow_the_size(run):
    small, large = (
        run(FLUID, workload__pattern="permutation", workload__message_size=size).record["events"]
        for size in ("1MB", "1TB")
    )
    assert large < 3 * small


@pytest.mark.parametrize("outage", ["auto", "buffer"])
def test_an_outage_stops_a_flow_for_its_length(run, tmp_path, outage):
    scenario = FLUID | one_flow(tmp_path) | {"network": {"aggs_per_pod": 1}}
    hit = run(scenario | {"steering": MOVE}, steering__outage=outage)
    assert hit.completion_time == pytest.approx(1.8e-3, abs=5e-6)
    assert hit.summary["longest_stall_s"] == pytest.approx(1e-3, abs=1e-6)
    assert list(hit.reconfigurations["flows_hit"]) == [1]


def test_staged_draining_stops_no_flow(run, tmp_path):
    scenario = FLUID | one_flow(tmp_path, 5_000_000) | {"steering": MOVE | {"stage_size": 1}}
    assert run(scenario).completion_time == pytest.approx(4e-3, abs=5e-6)


def test_a_failure_stops_a_flow_until_it_is_rerouted(run, tmp_path):
    scenario = FLUID | one_flow(tmp_path) | {"failure": [{"node": "core0", "at": "100us"}]}
    hit = run(scenario, network__reroute_time="300us")
    assert hit.completion_time == pytest.approx(1.1e-3, abs=5e-6)


def test_measured_demand_is_seen_while_it_flows(run):
    steering = {"trigger": "periodic", "period": "100us", "demand": "measured", "window": "250us"}
    scenario = FLUID | {"steering": steering | {"policy": "max-weight", "outage_time": "1us"}}
    assert list(run(scenario).reconfigurations["requested_s"]) == [pytest.approx(300e-6)]


def test_a_cut_run_counts_what_has_flowed(run, tmp_path):
    cut = run(FLUID | one_flow(tmp_path), allow_incomplete=True, time_limit="400us")
    assert cut.summary["network_bytes"] == pytest.approx(500_000, rel=0.005)
    assert cut.summary["core_bytes"] == 500_000


@pytest.mark.parametrize(("size", "warns"), [("1KB", True), ("1MB", False)])
def test_small_messages_are_warned_of(run, size, warns):
    warnings = run(FLUID, workload__message_size=size).summary["warnings"]
    assert ["a few packets" in each for each in warnings] == [True] * warns


def test_it_needs_packet_switches(run):
    with pytest.raises(ns3_photonic.InputError, match="network of packet switches"):
        run(FLUID, network__topology="benes")


@settings(max_examples=25)
@given(
    network=st.sampled_from(
        [
            TREE,
            {"taper": 1.5, "aggs_per_pod": 3, "host_rate": "25Gbps"},
            {"topology": "dragonfly", "ocs_count": 2, "routing": "k-shortest"},
        ]
    ),
    unit=st.sampled_from(["flow", "packet"]),
    outage=st.sampled_from(["buffer", "drain"]),
    fails=st.booleans(),
    seed=st.integers(1, 1000),
)
def test_no_link_is_ever_over_its_capacity(tmp_path_factory, network, unit, outage, fails, seed):
    scenario = FLUID | {
        "seed": seed,
        "network": network | {"routing_unit": unit},
        "steering": MOVE | {"times": ["100us", "900us"], "policy": "rotor", "outage": outage},
        "failure": [{"node": "h3", "at": "300us", "until": "2ms"}] * fails,
        "workload": {
            "pattern": "uniform",
            "messages_per_rank": 5,
            "message_sizes": {"30KB": 0.5, "1MB": 0.5},
            "load": 0.8,
        },
    }
    folder = tmp_path_factory.mktemp("fluid")
    run = ns3_photonic.run(scenario, {"record.link_series": True}, out=folder / "a", progress=False)
    series = run.link_series.merge(run.links[["link", "rate_bps"]])
    assert (8 * series["bytes"] <= series["rate_bps"] * series["width_s"] * (1 + 1e-5)).all()

    sent = run.summary["bytes_offered"]
    assert (
        run.goodput["bytes"].sum() == run.links[run.links["src"] < run.hosts]["bytes"].sum() == sent
    )
    assert series["bytes"].sum() == pytest.approx(run.links["bytes"].sum(), rel=1e-5)
    assert run.throughput["bytes"].sum() == pytest.approx(run.links["bytes"].sum(), rel=1e-5)
    unseen = ns3_photonic.run(scenario, {"record.links": False}, out=folder / "b", progress=False)
    assert unseen.summary == run.summary

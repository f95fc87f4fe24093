"""Circuit switches in a network from a file, and steering around failures."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic

TRANSPORTS = ["tcp", "roce", "lossless", "fluid"]


def network(folder, ports=(1,), spine=True, leaves=4, hosts=2):
    """Leaves with a thin link to a spine, and as many ports on each OCS as `ports` says."""
    rows = [f"h{host},leaf{host // hosts},10Gbps,500ns" for host in range(leaves * hosts)]
    for leaf in range(leaves):
        rows += [f"leaf{leaf},spine,1Gbps,500ns"] * spine
        for ocs, count in enumerate(ports):
            rows += [f"leaf{leaf},ocs{ocs},20Gbps,250ns"] * count
    path = folder / "network.csv"
    path.write_text("\n".join(["a,b,rate,delay", *rows, ""]))
    return {"topology": "file", "file": str(path)}


def pairs(run, time=None):
    """The pairs of leaves that circuits join, which must do so in both directions."""
    names = run.nodes.set_index("node")["name"]
    circuits = run.circuits_at(time)
    lit = sorted(zip(names[circuits["src"]], names[circuits["dst"]], strict=True))
    assert lit == sorted((b, a) for a, b in lit)
    return [a[-1] + b[-1] for a, b in lit if a < b]


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_circuits_join_the_leaves_that_talk(run, tmp_path, transport):
    scenario = {"network": network(tmp_path), "transport": {"kind": transport}}
    scenario["workload"] = {"message_size": "500KB"}
    plain, steered = run(scenario), run(scenario, steering__policy="max-weight")
    assert (pairs(plain), pairs(steered)) == ([], ["02", "13"])
    assert 0.4e-3 < steered.completion_time < 1e-3 < 8e-3 < plain.completion_time


def test_hosts_on_an_ocs(run, tmp_path):
    path = tmp_path / "network.csv"
    rows = [f"h{n},hub,1Gbps,1us\nh{n},ocs0,100Gbps,1us\n" for n in range(6)]
    path.write_text("a,b,rate,delay\n" + "".join(rows))
    scenario = {"network": {"topology": "file", "file": str(path)}}
    scenario["steering"] = {"policy": "max-weight", "trigger": "times", "times": ["1us"]}
    for transport in TRANSPORTS:
        keys = {"steering__outage_time": "10us", "steering__outage": "drain"}
        steered = run(scenario, transport__kind=transport, **keys)
        assert pairs(steered) == ["03", "14", "25"]
        assert steered.completion_time < 2e-3


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_too_few_ports_are_named(run, tmp_path, transport):
    scenario = {"network": network(tmp_path, spine=False), "transport": {"kind": transport}}
    scenario["steering"] = {"policy": "max-weight"}
    assert run(scenario, workload__message_size="30KB").summary["warnings"] == []
    ring = run(scenario, allow_incomplete=True, workload__distance=2, workload__message_size="30KB")
    assert not ring.completed
    assert any("no path from leaf" in each for each in ring.summary["warnings"])


@pytest.mark.parametrize("transport", ["lossless", "fluid"])
def test_circuits_go_around_a_failure(run, tmp_path, transport):
    flows = tmp_path / "flows.csv"
    flows.write_text("src,dst,bytes,start\n0,2,2000000,0\n4,6,1000000,0\n2,4,1500000,0\n")
    scenario = {
        "network": network(tmp_path),
        "failure": [{"link": ["leaf0", "ocs0"], "at": "100us"}],
        "transport": {"kind": transport},
        "steering": {"policy": "max-weight"},
        "workload": {"trace": str(flows)},
    }
    # Leaf 1 loses its partner, and is then of more use to leaf 2 than leaf 3 is.
    kept = run(scenario)
    moved = run(scenario, steering__around_failures=True, steering__outage_time="10us")
    assert (pairs(kept), pairs(moved, 0), pairs(moved)) == (["01", "23"], ["01", "23"], ["12"])


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_circuits_join_what_a_failure_parts(run, tmp_path, transport):
    scenario = {
        "network": network(tmp_path, ports=(1, 1)),
        "failure": [{"node": "spine", "at": "50us"}],
        "transport": {"kind": transport},
        "steering": {"policy": "fixed", "circuits": [[1, 0, 3, 2]] * 2},
        "workload": {"pattern": "all-to-all", "message_size": "100KB"},
    }
    assert not run(scenario, allow_incomplete=True).completed
    joined = run(scenario, steering__around_failures=True, steering__outage_time="10us")
    assert joined.summary["reconfigurations"] == 1


def test_a_tree_steers_around_a_dead_switch(run, tmp_path):
    # Both uplinks of the first ToR lead to pod 1 until one of its two switches dies.
    flows = tmp_path / "flows.csv"
    flows.write_text("src,dst,bytes,start\n0,2,3000000,0\n1,4,1000000,0\n")
    scenario = {
        "network": {"tors_per_pod": 1},
        "failure": [{"node": "agg2", "at": "10us"}],
        "transport": {"kind": "fluid"},
        "steering": {"policy": "max-weight", "around_failures": True, "outage_time": "10us"},
        "workload": {"trace": str(flows)},
    }
    moved = run(scenario)
    names = moved.nodes.set_index("node")["name"]
    for time, reached in ((0, ["agg2", "agg3"]), (None, ["agg3", "agg4"])):
        circuits = moved.circuits_at(time)
        assert sorted(names[circuits["dst"][list(names[circuits["src"]] == "tor0")]]) == reached


@settings(max_examples=25)
@given(
    ports=st.lists(st.integers(1, 3), min_size=2, max_size=3),
    leaves=st.integers(3, 6),
    spine=st.booleans(),
    transport=st.sampled_from(TRANSPORTS),
    policy=st.sampled_from(["max-weight", "rotor"]),
    outage=st.sampled_from(["buffer", "drain"]),
    stage_size=st.sampled_from(["auto", 1]),
)
def test_every_byte_arrives_while_duplex_circuits_move(
    tmp_path_factory, ports, leaves, spine, transport, policy, outage, stage_size
):
    folder = tmp_path_factory.mktemp("duplex")
    scenario = {
        "network": network(folder, ports, spine, leaves),
        "transport": {"kind": transport},
        "steering": {
            "policy": policy,
            "trigger": "periodic",
            "period": "70us",
            "demand": "measured",
            "window": "30us",
            "outage": outage,
            "guard_time": "auto",
            "outage_time": "5us",
            "stage_size": stage_size,
        },
        "workload": {"pattern": "uniform", "messages_per_rank": 4, "message_size": "100KB"},
    }
    done = ns3_photonic.run(scenario, out=folder / "run", progress=False)
    assert done.summary["bytes_delivered"] == leaves * 2 * 4 * 100_000
    assert done.summary["reconfigurations"] > 0
    assert done.summary["drops"]["outage"] == 0
    assert len(pairs(done, done.reconfigurations["end_s"][0])) >= leaves - 1

"""Networks from files, with mixed rates and failures, under every transport."""

import random
import re
import shutil

import networkx as nx
import pytest

import ns3_photonic as photonic
from ns3_photonic.scenario import schema

TRANSPORTS = schema.keys_of_any_mode("transport")["kind"][0].choices
LOSSLESS = {"kind": "lossless"}
PAIR = "a,b,rate,delay\nh0,s0,10Gbps,1us\nh1,s1,10Gbps,1us\ns0,s1,10Gbps,1us\n"


@pytest.fixture
def run(tmp_path):
    def run(scenario, changes=None):
        out = tmp_path / "run"
        shutil.rmtree(out, ignore_errors=True)
        photonic.run(scenario, changes, out=out, allow_incomplete=True, progress=False)
        return photonic.load(out)

    return run


@pytest.fixture
def network(tmp_path):
    def network(text, **keys):
        (tmp_path / "net.csv").write_text(text)
        return {"topology": "file", "file": str(tmp_path / "net.csv"), **keys}

    return network


@pytest.mark.parametrize("transport", ["tcp", "lossless"])
@pytest.mark.parametrize(("policy", "wire"), [("max-weight", 0.32e-3), ("none", 1.18e-3)])
def test_no_run_of_the_own_network_beats_the_wire(run, transport, policy, wire):
    changes = {"transport.kind": transport, "steering.policy": policy}
    summary = run(photonic.example("own-network"), changes).summary
    assert summary["completed"]
    assert summary["completion_time_s"] >= wire
    assert transport == "tcp" or summary["completion_time_s"] < 1.1 * wire


def test_the_direct_connect_fabric_steers_towards_its_traffic(run):
    steered = run(photonic.example("direct-connect")).summary
    even = run(photonic.example("direct-connect"), {"steering.policy": "fixed"}).summary
    assert 10e6 * 8 / 200e9 < steered["completion_time_s"] < 0.8 * even["completion_time_s"]
    assert steered["mean_switch_hops"] < even["mean_switch_hops"]


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_published_topologies_complete_a_permutation(run, data, transport):
    others = ("SOURCE", "LICENSE", "flow.txt")
    files = [path for path in data.glob("topologies/*/*") if path.name not in others]
    assert len(files) >= 10
    for path in files:
        scenario = {
            "network": {"topology": "file", "file": str(path)},
            "transport": {"kind": transport},
            "workload": {"pattern": "permutation", "message_size": "5KB"},
        }
        assert run(scenario).summary["completed"], path


def test_a_fat_tree_written_out_behaves_as_the_generated_one(run, network):
    tree = {"pods": 4, "tors_per_pod": 4, "hosts_per_tor": 4, "aggs_per_pod": 4}
    rest = {"transport": LOSSLESS, "workload": {"pattern": "permutation", "message_size": "300KB"}}
    generated = run({"network": tree} | rest)
    names = generated.nodes["name"].tolist()
    links = generated.links.query("src < dst")
    rows = [f"{names[a]},{names[b]}" for a, b in zip(links["src"], links["dst"], strict=True)]
    wanted = generated.summary
    summary = run({"network": network("\n".join(["a,b", *rows]))} | rest).summary
    for key in ("mean_switch_hops", "max_switch_hops", "virtual_channels", "static_power_w"):
        assert summary[key] == wanted[key]
    assert summary["completion_time_s"] == pytest.approx(wanted["completion_time_s"], rel=0.02)


def test_hops_are_networkx_s_shortest_paths(run):
    graph = nx.relabel_nodes(nx.random_regular_graph(3, 14, seed=2), lambda node: f"s{node}")
    graph.add_edges_from((f"h{node}", f"s{node}") for node in range(14))
    scenario = {
        "network": {"topology": "file", "file": graph},
        "transport": LOSSLESS,
        "workload": {"pattern": "all-to-all", "message_size": "1KB"},
    }
    switches = graph.subgraph(f"s{node}" for node in range(14))
    summary = run(scenario).summary
    assert summary["mean_switch_hops"] == pytest.approx(
        1 + nx.average_shortest_path_length(switches)
    )
    assert summary["max_switch_hops"] == 1 + nx.diameter(switches)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_fast_core_and_slow_hosts(run, transport):
    def time(**rates):
        tree = {"pods": 2, "tors_per_pod": 1, "hosts_per_tor": 4, "aggs_per_pod": 1, **rates}
        workload = {"pattern": "shift", "message_size": "500KB"}
        result = run({"network": tree, "transport": {"kind": transport}, "workload": workload})
        assert result.links["utilization"].max() <= 1
        return result.summary["completion_time_s"]

    wire = 500e3 * 8 / 10e9
    assert wire < time(link_rate="100Gbps", host_rate="10Gbps") < 1.25 * wire
    assert 4 * wire < time(link_rate="100Gbps", core_rate="10Gbps")


def test_a_node_s_own_buffer_drops_only_there(run):
    scenario = {"network": {"topology": "leaf-spine"}, "workload": {"pattern": "incast"}}
    scenario["workload"] |= {"message_size": "30KB", "ranks": 4}
    small = {"queue_size": "10KB"}
    assert run(scenario | {"link": [{"node": "leaf3"} | small]}).summary["frames_dropped"] == 0
    assert run(scenario | {"link": [{"node": "leaf0"} | small]}).summary["drops"]["queue"] > 0


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize(
    ("topology", "node"), [("fat-tree", "core0"), ("dragonfly", "ocs0"), ("leaf-spine", "spine1")]
)
def test_routes_avoid_a_failure(run, topology, node, transport):
    keys = {"topology": topology, "reroute_time": "10us"} | (
        {"ocs_count": 1} if "ocs" in node else {}
    )
    scenario = {
        "network": keys,
        "failure": [{"node": node, "at": "30us"}],
        "transport": {"kind": transport},
        "workload": {"pattern": "all-to-all", "message_size": "5KB"},
    }
    result = run(scenario)
    assert result.summary["completed"]
    events = result.events.set_index("event")["time_s"]
    assert (events["down"], events["rerouted"]) == pytest.approx((30e-6, 40e-6))


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_hosts_that_are_parted_wait_for_the_repair_or_are_named(run, network, transport):
    def fail(**times):
        scenario = {
            "network": network(PAIR),
            "failure": [{"link": ["s0", "s1"], "at": "20us", **times}],
            "transport": {"kind": transport},
            "workload": {"pattern": "permutation", "message_size": "100KB"},
        }
        return run(scenario).summary

    assert fail(until="3ms")["completion_time_s"] > 4e-3
    reason = fail()["reason"]
    assert re.search("hosts h[01] and h[01] are parted for good .* link between s0 and s1", reason)


@pytest.mark.parametrize("ends", [("s0", "s1"), ("h0", "h1")])
def test_a_message_alone_on_a_circuit_takes_its_ideal_time(run, network, ends):
    rows = ["a,b,rate,delay", f"{ends[0]},ocs0,40Gbps,1us", f"{ends[1]},ocs0,10Gbps,3us"]
    rows += ["h0,s0,100Gbps,1us", "h1,s1,100Gbps,1us"] if "s0" in ends else []
    scenario = {
        "network": network("\n".join(rows), switch_latency="200ns"),
        "steering": {"policy": "max-weight"},
        "transport": LOSSLESS,
        "workload": {"pattern": "permutation", "message_size": "2560B"},
    }
    assert list(run(scenario).messages["slowdown"]) == pytest.approx([1, 1], rel=1e-3)


def test_a_link_listed_in_both_directions_is_remarked(run, network):
    scenario = {"network": network(PAIR + "s1,s0,10Gbps,1us"), "workload": {"message_size": 1}}
    [warning] = run(scenario).summary["warnings"]
    assert "line 5: s1 and s0 are linked in both orders" in warning


def random_scenario(seed):
    draw = random.Random(seed)
    graph = nx.MultiGraph()
    switches = [f"s{number}" for number in range(draw.randint(1, 5))]
    hosts = [f"h{number}" for number in range(draw.randint(2, 6))]
    pairs = [(each, draw.choice(switches[:i])) for i, each in enumerate(switches) if i] * 2
    pairs += [(host, draw.choice(switches)) for host in hosts + draw.sample(hosts, 2)]
    pairs += [draw.sample(switches, 2) for _ in range(len(switches) // 2)]
    pairs += [(each, "ocs0") for each in draw.sample(switches + hosts, 3)]
    rates = {}
    for a, b in pairs:
        rate = rates.setdefault(frozenset((a, b)), draw.choice([10, 25, 56, 400]))
        graph.add_edge(a, b, rate_gbps=rate, delay_ns=draw.choice([0, 100, 2000]))
    failures = []
    for a, b in draw.sample(pairs, draw.randint(0, 3)):
        what = draw.choice([{"link": [a, b]}, {"node": b}])
        until = draw.choice([{}, {"until": f"{draw.randint(50, 300)}us"}])
        failures.append(what | until | {"at": f"{draw.randint(0, 40)}us"})
    return {
        "seed": seed,
        "network": {
            "topology": "file",
            "file": graph,
            "reroute_time": draw.choice(["0s", "20us"]),
            "routing": draw.choice(["shortest", "k-shortest", "balanced"]),
            "path_weights": draw.choice(["equal", "capacity"]),
        },
        "failure": failures,
        "steering": {
            "policy": draw.choice(["none", "max-weight", "rotor"]),
            "trigger": "times",
            "times": ["15us", "60us"],
            "outage": draw.choice(["drop", "buffer", "drain"]),
            "outage_time": "5us",
        },
        "workload": {"pattern": "uniform", "messages_per_rank": 4, "message_size": "20KB"},
    }


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_random_networks_deliver_every_byte_once_or_say_why_not(run, transport):
    completed = 0
    for seed in range(25):
        result = run(random_scenario(seed), {"transport.kind": transport})
        summary = result.summary
        assert result.links["utilization"].fillna(0).max() <= 1 + 1e-9, seed
        if summary["completed"]:
            assert summary["network_bytes"] == summary["bytes_offered"], seed
            completed += 1
        else:
            assert re.match("hosts .* parted for good|no circuits join", summary["reason"]), seed
    assert 10 < completed < 25


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("h2,s2,10Gbps,1us", "net.csv: line 5: no path joins host h2 and host h0"),
        ("h2,ocs0,10Gbps,1us\ns0,ocs0,10Gbps,1us", "line 5: no path .* without circuits"),
        ("s1,s0,40Gbps,1us", "net.csv: line 5: .* twice with different rates, first in line 4"),
        ("s1,s1,10Gbps,1us", "net.csv: line 5: s1 is linked to itself"),
        ("ocs0,ocs1,10Gbps,1us", "net.csv: line 5: two OCSs"),
        ("s1,s2,10,1us", "net.csv: line 5: .*unit"),
        ("s1,s2,1bps,1us", "net.csv: line 5: the rate must be"),
        ("s1,s2,1Gbps,2s", "net.csv: line 5: the delay must be"),
    ],
)
def test_a_bad_network_is_refused_with_its_line(run, network, more, message):
    with pytest.raises(photonic.InputError, match=message):
        run({"network": network(PAIR + more)})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('[[failure]]\nnode = "spine7"', 'no node "spine7"; it has names such as h0, tor0'),
        ('[[failure]]\nlink = ["h0", "core0"]', "no link between h0 and core0"),
        ('[[failure]]\nlink = ["h0"]', "two ends"),
        ('[[failure]]\nat = "1ms"', "one of link, node and layer"),
        ('[[failure]]\nnode = "h0"\nat = "2ms"\nuntil = "1ms"', "until must be later"),
        ('[[link]]\nlayer = "edge"\nrate = "1Gbps"', 'no layer "edge"; it has host-tor'),
        ('[[link]]\nnode = "tor0"', "sets nothing"),
        (
            '[network]\ntopology = "benes"\n[[failure]]\nnode = "h0"',
            "not available on rotor, Benes",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_line(run, tmp_path, table, message):
    (tmp_path / "bad.toml").write_text(table)
    with pytest.raises(photonic.InputError, match=rf"bad.toml.*\d.*{message}"):
        run(tmp_path / "bad.toml")


@pytest.mark.parametrize(("transport", "size"), [("lossless", 17), ("lossless", 1), ("tcp", None)])
def test_no_link_beats_its_rate(run, transport, size):
    scenario = {
        "network": {"link_rate": "100Tbps", "link_delay": "0s"},
        "transport": {"kind": transport} | ({"packet_size": size} if size else {}),
        "workload": {"ranks": 2, "message_size": "100KB"},
    }
    result = run(scenario)
    assert result.summary["completion_time_s"] >= 8e-9
    assert result.links["utilization"].max() <= 1


def test_a_link_that_is_cut_off_in_a_byte_is_at_most_full(run):
    scenario = {"time_limit": "10000.5ns", "transport": LOSSLESS, "workload": {"ranks": 2}}
    assert 0.999 < run(scenario).links["utilization"].max() <= 1


def test_power_follows_the_rate(run):
    def watts(power, **rates):
        scenario = {"network": rates, "power": power, "workload": {"message_size": 1}}
        return run(scenario).summary["static_power_w"]

    linear = {"rate_exponent": 1}
    ports, hosts = 80, 16
    usual = ports * 136 / 36 + (ports + hosts) * 2.2
    assert watts({"rate_exponent": 0}, link_rate="800Gbps") == pytest.approx(usual)
    assert watts(linear, link_rate="800Gbps") == pytest.approx(8 * usual)
    slower = usual - 0.75 * hosts * (136 / 36 + 2 * 2.2)
    assert watts(linear, link_rate="100Gbps", host_rate="25Gbps") == pytest.approx(slower)
    own = linear | {"transceiver_w": 1, "switch_w": 36}
    assert watts(own, link_rate="10Gbps") == pytest.approx(2 * ports + hosts)


@pytest.mark.parametrize(
    ("changes", "watts"),
    [({}, 2 * 3e-3), ({"steering.device": "sip-mems"}, 0.39), ({"power.ocs_port_w": 2}, 2)],
)
def test_an_ocs_port_draws_what_its_device_does(run, changes, watts):
    scenario = {"steering": {"policy": "max-weight"}, "workload": {"message_size": 1}}
    result = run(scenario, changes)
    without = run(scenario, {"power.ocs_port_w": 0}).summary["static_power_w"]
    assert result.summary["static_power_w"] - without == pytest.approx(16 * watts)


@pytest.mark.parametrize("transport", ["lossless", "fluid"])
def test_the_ideal_time_of_a_sprayed_message_counts_both_of_a_hosts_links(run, tmp_path, transport):
    rows = [f"{host},{switch},10Gbps,1ns" for host in ("h0", "h1") for switch in ("s0", "s1")]
    (tmp_path / "twin.csv").write_text("\n".join(["a,b,rate,delay", *rows]))
    scenario = {
        "network": {"topology": "file", "file": str(tmp_path / "twin.csv")},
        "transport": {"kind": transport},
        "workload": {"pattern": "shift", "message_size": "10MB"},
    }
    messages = run(scenario).messages
    assert list(messages["ideal_s"]) == pytest.approx([10e6 * 8 / 20e9] * 2, rel=0.07)
    assert messages["slowdown"].between(0.999, 1.05).all()


def test_a_failure_after_the_end_is_warned_of(run):
    scenario = {"failure": [{"node": "h3", "at": "1s"}], "workload": {"message_size": 1}}
    (warning,) = run(scenario).summary["warnings"]
    assert warning.endswith("at 1 s has no effect: the run ended before it")


@pytest.mark.parametrize("transport", ["tcp", "lossless"])
@pytest.mark.parametrize(
    "network",
    [
        {"topology": "fat-tree", "taper": 4},
        {"topology": "dragonfly", "routers_per_group": 3, "routing": "k-shortest"},
    ],
)
def test_packets_on_a_detour_get_home_when_the_failure_is_mended(run, network, transport):
    scenario = {
        "network": network | {"reroute_time": "2us"},
        "transport": {"kind": transport},
        "workload": {"pattern": "all-to-all", "message_size": "20KB"},
    }
    whole = run(scenario)
    names, links = whole.nodes["name"], whole.links
    trunks = links[(links["src"] >= whole.hosts) & (links["src"] < links["dst"])]
    for trunk in trunks.sample(6, random_state=1).itertuples():
        failure = {"link": [names[trunk.src], names[trunk.dst]], "at": "5us", "until": "40us"}
        summary = run(scenario | {"failure": [failure]}).summary
        assert summary["bytes_delivered"] == summary["bytes_offered"]

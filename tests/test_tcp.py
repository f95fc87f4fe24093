"""TCP as a user meets it: profiles in the summary, its table, and what it reports."""

import json

import pytest

import ns3_photonic as photonic

PAIR = {"pods": 2, "tors_per_pod": 1, "hosts_per_tor": 1, "aggs_per_pod": 1, "link_rate": "10Gbps"}


@pytest.fixture
def run(tmp_path):
    def run(transport, network=PAIR, workload=None, **tables):
        scenario = {
            "network": network,
            "transport": transport,
            "workload": workload or {"pattern": "shift", "message_size": "1MB"},
            **tables,
        }
        return photonic.run(scenario, out=tmp_path / "run", force=True, progress=False)

    return run


@pytest.mark.parametrize(
    ("transport", "mtu", "wanted"),
    [
        ({}, 9000, {"min_rto_s": 0.005, "mss": 8960, "timestamps": False}),
        ({"profile": "linux"}, 1500, {"min_rto_s": 0.2, "delayed_ack_timeout_s": 0.04}),
        ({"profile": "linux", "min_rto": "1ms"}, 1500, {"delayed_ack_timeout_s": 0.0002}),
        ({"profile": "ns3"}, 1500, {"mss": 536, "retries": 6, "max_pacing_rate_bps": 10**10}),
        ({"congestion_control": "DCTCP", "timestamps": True}, 1500, {"ecn": True, "mss": 1448}),
    ],
)
def test_the_summary_has_the_values_in_effect(run, transport, mtu, wanted):
    summary = run(transport, PAIR | {"mtu": mtu}).summary
    assert {key: summary["tcp"][key] for key in wanted} == wanted
    assert (summary["connections"], summary["retransmissions"], summary["warnings"]) == (2, 0, [])


def test_a_long_fat_path_is_filled(run):
    network = PAIR | {"link_rate": "100Gbps", "link_delay": "5us", "mtu": 9000}
    result = run({}, network, {"pattern": "shift", "message_size": "100MB"})
    wire = 100e6 * 8 / 100e9 * 9038 / 8960
    assert wire < result.completion_time < 1.1 * wire


@pytest.mark.parametrize(("recovery", "window"), [("linux", 20 * 1460), ("ns3", 128 * 1024)])
def test_the_table_follows_window_and_round_trip(run, recovery, window):
    table = run({"recovery": recovery}, record={"tcp": True}).tcp
    flow = table[(table.src_host == 0) & (table.dst_host == 1)]
    assert len(flow) > 5
    assert flow.cwnd_bytes.is_monotonic_increasing
    assert flow.cwnd_bytes.iloc[-1] >= window
    # Between the idle path's round trip, and that with a small queue at each host.
    assert flow.rtt_s.between(6e-6, 40e-6).all()


def test_a_segment_must_fit_the_mtu(run):
    with pytest.raises(photonic.InputError, match=r"transport\.mss.*1460"):
        run({"mss": 8960})
    assert run({"mss": 8960}, PAIR | {"mtu": 9000}).completed


def test_an_aborted_connection_ends_the_run(tmp_path):
    changes = {"transport.min_rto": "1ms", "transport.retries": 3}
    with pytest.raises(photonic.IncompleteRunError, match=r"host . to host . was aborted"):
        photonic.run(photonic.example("outage"), changes, out=tmp_path / "run", progress=False)


@pytest.mark.parametrize(("threshold", "is_fooled"), [(3, True), (100, False)])
def test_needless_retransmissions_get_a_warning(run, threshold, is_fooled):
    network = {"topology": "awgr-tree", "arity": 4, "levels": 2}
    workload = {"pattern": "uniform", "messages_per_rank": 5, "message_size": "200KB"}
    summary = run({"dup_ack_threshold": threshold}, network, workload).summary
    assert (summary["retransmissions"] > 0) == is_fooled
    assert any("dup_ack_threshold" in warning for warning in summary["warnings"]) == is_fooled


def test_jumbo_frames_fill_both_directions_unmarked(run):
    workload = {"pattern": "shift", "message_size": "10MB"}
    result = run({"congestion_control": "dctcp"}, PAIR | {"mtu": 9000}, workload)
    assert result.summary["ecn_marks"] == 0
    assert result.completion_time == pytest.approx(10e6 * 8 / 10e9 * 9038 / 8960, rel=0.02)


@pytest.mark.parametrize("control", ["ledbat", "lp"])
def test_one_way_delays_need_timestamps(run, control):
    assert run({"congestion_control": control}).summary["tcp"]["timestamps"]
    with pytest.raises(photonic.InputError, match=r"transport\.timestamps"):
        run({"congestion_control": control, "timestamps": False})


OUTAGE_AT_ONCE = {"policy": "max-weight", "trigger": "times", "times": ["0s"]}


@pytest.mark.parametrize("transport", [{}, {"pacing": True}, {"congestion_control": "bbr"}])
def test_a_lost_handshake_is_no_round_trip(run, transport):
    result = run(transport, steering=OUTAGE_AT_ONCE, record={"tcp": True})
    # Each of the two connections tries again after 5, 15, ... 315 ms. The data takes 1 ms.
    assert result.summary["timeouts"] == 12
    assert result.completion_time == pytest.approx(0.316, abs=0.0005)
    assert result.tcp.rtt_s.max() < 250e-6


def test_slow_pacing_is_no_timeout(run):
    # The handshake is held for 204 ms, so the first segments are paced further apart than the RTO.
    transport = {"congestion_control": "bbr", "initial_rto": "1s", "min_rto": "1ms"}
    summary = run(transport, steering=OUTAGE_AT_ONCE | {"outage": "buffer"}).summary
    assert (summary["frames_dropped"], summary["timeouts"]) == (0, 0)


def test_a_stall_counts_though_the_run_ends_in_it(tmp_path):
    with pytest.raises(photonic.IncompleteRunError):
        photonic.run(
            photonic.example("outage"),
            {"time_limit": "300ms"},
            out=tmp_path / "run",
            progress=False,
        )
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["longest_stall_s"] == pytest.approx(0.298, abs=1e-4)


def flow_list(tmp_path, *rows):
    (tmp_path / "flows.csv").write_text("\n".join(["src,dst,bytes,start", *rows]))
    return {"trace": str(tmp_path / "flows.csv")}


@pytest.mark.parametrize("recovery", ["linux", "ns3"])
@pytest.mark.parametrize("connections", ["auto", "pair"])
def test_a_small_flow_passes_a_large_one_or_is_counted(run, tmp_path, recovery, connections):
    workload = flow_list(tmp_path, "0,1,5000000,0", "0,1,3000,0.001")
    result = run({"recovery": recovery, "connections": connections}, PAIR, workload)
    small = result.messages.set_index("bytes").loc[3000]
    shares = connections == "pair"
    assert (small.end_s - small.start_s > 200e-6) == shares
    assert result.summary["connections"] == (1 if shares else 2)
    assert any("1 flow waited" in warning for warning in result.summary["warnings"]) == shares


@pytest.mark.parametrize("profile", ["datacenter", "linux"])
def test_congestion_is_repaired_without_timeouts(run, profile):
    network = {"hosts_per_tor": 4, "link_rate": "100Gbps", "queue_size": "256KiB"}
    workload = {"pattern": "permutation", "message_size": "4MB"}
    summary = run({"profile": profile}, network, workload).summary
    assert summary["frames_dropped"] > 0
    assert summary["timeouts"] == 0
    assert summary["completion_time_s"] < 0.003


@pytest.mark.parametrize(
    "network",
    [
        {"taper": 4, "queue_size": "40KB"},
        {"routing_unit": "packet", "queue_size": "60KB"},
        {"topology": "benes", "ports": 8},
        {"topology": "awgr-tree", "arity": 3, "levels": 2},
    ],
    ids=str,
)
@pytest.mark.parametrize("control", ["cubic", "dctcp"])
def test_real_packets_change_no_result(run, network, control):
    workload = {"pattern": "uniform", "messages_per_rank": 3, "message_size": "100KB"}
    steering = OUTAGE_AT_ONCE | {"times": ["60us"], "outage_time": "300us"}
    tables = {} if "topology" in network else {"steering": steering}
    seen = []
    for record in ({"tcp": True}, {"tcp": True, "pcap": True}):
        result = run({"congestion_control": control}, network, workload, record=record, **tables)
        seen.append((result.summary, result.messages.to_csv(), result.tcp.to_csv()))
    assert seen[0] == seen[1]


def test_a_window_that_a_buffer_holds_is_named(run):
    network = PAIR | {"link_delay": "50us"}
    workload = {"pattern": "shift", "message_size": "5MB"}
    held = run({"receive_buffer": "64KB"}, network, workload).summary
    assert held["buffer_limited_share"] > 0.9
    assert any("transport.receive_buffer" in warning for warning in held["warnings"])
    assert run({}, network, workload).summary["warnings"] == []


@pytest.mark.parametrize(("rate", "threshold"), [("10Gbps", 30_000), ("100Gbps", 300_000)])
def test_the_marking_threshold_follows_the_rate(run, rate, threshold):
    network = PAIR | {"hosts_per_tor": 2, "link_rate": rate}
    workload = {"pattern": "incast", "message_size": "2MB"}
    automatic, explicit = (
        run({"congestion_control": "dctcp"}, network | keys, workload).summary
        for keys in ({}, {"ecn_threshold": threshold})
    )
    assert automatic["ecn_marks"] == explicit["ecn_marks"] > 0


@pytest.mark.parametrize(
    ("key", "loses"), [("pause_for_circuits", False), ("retransmit_on_link_up", True)]
)
def test_hosts_that_hear_of_circuits_stall_for_the_outage_only(run, key, loses):
    steering = OUTAGE_AT_ONCE | {"times": ["300us"], "outage_time": "7ms", "control_delay": "60us"}
    unaware = run({}, steering=steering).summary
    aware = run({key: True}, steering=steering).summary
    assert unaware["completion_time_s"] > 0.015
    # The data takes 0.87 ms.
    assert aware["completion_time_s"] == pytest.approx(0.00787, abs=0.0002)
    assert (aware["frames_dropped"] > 0) == loses


def test_a_late_notice_delays_the_repair(run):
    steering = OUTAGE_AT_ONCE | {"times": ["300us"], "outage_time": "7ms", "notice_delay": "2ms"}
    result = run({"retransmit_on_link_up": True}, steering=steering)
    assert result.completion_time == pytest.approx(0.00987, abs=0.0002)


def test_the_window_is_scaled_when_a_pair_gains_direct_links(run):
    steering = {"policy": "max-weight", "trigger": "times", "times": ["300us"]}
    steering |= {"outage": "drain", "outage_time": "1us"}
    largest = [
        run(
            {"circuit_window_scale": scale}, steering=steering, record={"tcp": True}
        ).tcp.cwnd_bytes.max()
        for scale in (1, 8)
    ]
    assert largest[1] > 4 * largest[0]


@pytest.mark.parametrize(
    ("transport", "key"),
    [
        ({"recovery": "ns3", "handshake": False}, "handshake"),
        ({"pause_for_circuits": True}, "pause_for_circuits"),
        ({"congestion_control": "dctcp", "hystart": True}, "hystart"),
        ({"receive_buffer": "1MB", "max_buffer": "2MB"}, "max_buffer"),
    ],
)
def test_a_key_that_can_do_nothing_warns(run, transport, key):
    warnings = run(transport).summary["warnings"]
    assert any(f"transport.{key} has no effect" in warning for warning in warnings)

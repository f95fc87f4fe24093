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

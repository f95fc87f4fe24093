"""The AWGR networks end to end, against an independent model and over both transports."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ns3_photonic as photonic
from ns3_photonic.studies import _awgr_cases as cases
from ns3_photonic.studies.awgr import with_gains
from ns3_photonic.study import SUMMARY_ONLY

REFERENCE = json.loads((Path(__file__).parent / "reference/segment-switching.json").read_text())
TAKES_MINUTES = pytest.mark.skipif(
    "PHOTONIC_FULL_SIZE" not in os.environ, reason="takes minutes; set PHOTONIC_FULL_SIZE"
)


def keys_of(row):
    """The scenario keys that a row of the reference stands for."""
    size = row["buffer_kib"]
    keys = {"network.switching": "segment" if size else "packet" if row["packets"] else "circuit"}
    if size:
        keys["network.buffer"] = size if size == "unlimited" else f"{size}KiB"
    named = {"buffer_every", "buffer_levels", "buffer_channels"} & set(row)
    return keys | {f"network.{name}": row[name] for name in sorted(named)}


def run_small(network, changes, folder, **options):
    changes = cases.SIXTY_FOUR_HOSTS[network] | changes
    scenario = photonic.example(f"awgr-{network}")
    return photonic.run(scenario, changes, out=folder, progress=False, **options)


@pytest.mark.parametrize("network", cases.NETWORKS)
@pytest.mark.parametrize("arity", [4, pytest.param(12, marks=TAKES_MINUTES)])
def test_plain_means_match_the_independent_model(network, arity, tmp_path):
    rows = [
        row
        for row in REFERENCE
        if (row["reading"], row["topology"], row["arity"]) == ("plain", network, arity)
    ]
    spec = photonic.SweepSpec(
        photonic.example(f"awgr-{network}"),
        points=map(keys_of, rows),
        seeds=8 if arity == 4 else 5,
        fixed=SUMMARY_ONLY | (cases.SIXTY_FOUR_HOSTS[network] if arity == 4 else {}),
    )
    means = photonic.sweep(spec, out=tmp_path, progress=False).means()
    assert len(rows) == len(means) == 5
    for row, ours in zip(rows, means.to_dict("records"), strict=True):
        assert ours["completion_time_s"] == pytest.approx(row["mean_us"] * 1e-6, rel=0.1)
        assert ours["never_stored_share"] == pytest.approx(row["never_buffered_share"], abs=0.02)
        idle = ours["reserved_utilization"] / ours["data_utilization"]
        assert idle == pytest.approx(
            row["reserved_utilization"] / row["data_utilization"], rel=0.01
        )


@pytest.mark.parametrize("network", cases.NETWORKS)
def test_tables_agree_with_the_summary(network, tmp_path):
    run = run_small(network, {"workload.messages_per_rank": 10}, tmp_path)
    summary, stored, channels = run.summary, run.table("stored"), run.table("channels")
    assert stored["packets"].sum() * 4096 == summary["bytes_delivered"]
    stores = (stored["times_stored"] * stored["packets"]).sum()
    assert stores == run.table("buffers")["packets"].sum() > 0
    assert summary["segments"] == summary["packets_delivered"] + stores
    assert summary["buffers"] == (run.nodes["kind"] == "buffered-awgr").sum() == 16
    assert list(channels["data_utilization"]) == pytest.approx(list(run.links["utilization"]))
    assert (channels["reserved_utilization"] >= channels["data_utilization"]).all()
    links_crossed = run.links["bytes"].sum() / summary["bytes_delivered"]
    assert links_crossed == pytest.approx(summary["mean_switch_hops"] + 1)
    assert run.goodput["bytes"].sum() == pytest.approx(summary["bytes_delivered"])
    parts = ["laser", "converter", "buffer", "control", "transceiver"]
    assert sum(summary[f"{part}_power_w"] for part in parts) == pytest.approx(
        summary["static_power_w"] + summary["dynamic_power_w"]
    )


def test_a_run_that_is_cut_short_counts_nothing_beyond_its_end(tmp_path):
    changes = {"time_limit": "20us", "network.switching": "circuit"}
    run = run_small("torus", changes, tmp_path, allow_incomplete=True)
    channels = run.table("channels")
    assert not run.completed
    assert 0.5 < channels["reserved_utilization"].max() <= 1
    assert (channels["reserved_utilization"] >= channels["data_utilization"]).all()


@pytest.mark.parametrize("network", cases.NETWORKS)
def test_tcp_delivers_and_reordering_is_reported(network, tmp_path):
    changes = {"transport.kind": "tcp", "workload.messages_per_rank": 3}
    summary = run_small(network, changes, tmp_path).summary
    assert summary["bytes_delivered"] == summary["bytes_offered"] > 0
    assert summary["packets_delivered"] > summary["bytes_delivered"] / 1460
    assert summary["frames_dropped"] == summary["timeouts"] == 0
    assert 0 < summary["reordered_share"] < 1
    # A frame that is later than a loss probe would wait is sent again, as in Linux.
    assert summary["retransmissions"] < 0.02 * summary["packets_delivered"]
    assert not any("such as 100" in warning for warning in summary["warnings"])


def test_one_transfer_without_buffers_keeps_the_order(tmp_path):
    changes = {"transport.kind": "tcp", "workload.messages_per_rank": 1}
    changes |= {"network.switching": "packet", "network.transfers": 1}
    summary = run_small("tree", changes, tmp_path).summary
    assert summary["reordered_share"] == summary["retransmissions"] == 0


def test_frames_that_no_buffer_can_hold_are_pointed_out(tmp_path):
    changes = {"transport.kind": "tcp", "workload.messages_per_rank": 1}
    changes |= {"network.mtu": 9000, "network.buffer": "8KiB"}
    warnings = run_small("torus", changes, tmp_path).summary["warnings"]
    assert any("too small for frames of 9038 bytes" in warning for warning in warnings)


@pytest.mark.parametrize(("network", "transport"), [("torus", "tcp"), ("tree", "lossless")])
def test_a_recorded_application_completes(network, transport, data, tmp_path):
    changes = {"transport.kind": transport, "workload.trace": data / "dumpi/apps/lulesh-64"}
    summary = run_small(network, changes, tmp_path).summary
    assert summary["messages_delivered"] == summary["messages_offered"] > 0


@pytest.mark.parametrize(
    ("network", "setting", "cause"),
    [
        ("torus", "buffer=1KiB", "smaller than a packet"),
        ("torus", "channels=0", "below the least"),
        ("tree", "buffer_levels=4", "more than the tree's 3 levels"),
        ("torus", "dimensions=[4,0,4]", "dimension 2 is empty"),
        ("torus", "dimensions=[]", "has 0 sizes"),
    ],
)
def test_bad_input_exits_2_with_the_cause(network, setting, cause, tmp_path):
    command = [Path(sys.executable).with_name("photonic"), "run"]
    command += [photonic.example(f"awgr-{network}"), f"--set=network.{setting}"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr.split(f"network.{setting.partition('=')[0]}")[-1]


def test_the_study_pairs_runs_by_seed():
    times = {"circuits": [10, 40], "packets": [20, 20], "other": [5, 16]}
    rows = [(case, seed, time) for case in times for seed, time in enumerate(times[case])]
    gains = with_gains(pd.DataFrame(rows, columns=["label", "seed", "completion_time_s"]))
    assert list(gains[cases.GAIN]) == [0, 0, -0.5, 1, 1, 1.5]
    assert list(gains[cases.GAIN_OVER_PACKETS]) == [1, -0.5, 0, 0, 3, 0.25]


def test_every_printed_value_has_a_case_in_the_study():
    for printed in cases.PRINTED:
        assert printed.case in [
            each["label"] for each in cases.points(printed.network, cases.ALL_SIZES)
        ]


def test_the_buffer_delay_is_spent_in_the_buffer_and_blocks_no_channel(tmp_path):
    def summary(delay):
        keys = {"buffer": "unlimited", "buffer_every": 1, "buffer_delay": delay}
        changes = {"network": keys, "workload.messages_per_rank": 20}
        return run_small("torus", changes, tmp_path / delay).summary

    prompt, slow = summary("0s"), summary("1us")
    assert slow["times_stored_mean"] == pytest.approx(prompt["times_stored_mean"], rel=0.2)
    assert slow["packet_buffer_time_mean_s"] >= slow["times_stored_mean"] * 1e-6

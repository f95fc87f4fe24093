"""The profile "linux" against what a real kernel did through the same outages."""

import json
import statistics
from pathlib import Path

import pytest

import ns3_photonic as photonic
from ns3_photonic.studies.outage_cost import _LINUX_MS

CASES = json.loads((Path(__file__).parent / "reference/linux-outage.json").read_text())["cases"]
ONSETS = (0.1, 0.1013, 0.1027)
TWO_TICKS = 0.008
# The kernel's link had 100 Mb/s, 200 us each way and a window of about 25 segments.
NETWORK = {
    "pods": 2,
    "tors_per_pod": 1,
    "hosts_per_tor": 1,
    "aggs_per_pod": 1,
    "host_rate": "100Mbps",
    "link_rate": "100Gbps",
    "link_delay": "33us",
}
TRANSPORT = {"profile": "linux", "connections": "pair", "receive_buffer": 26 * 1448}


def run(case, onset, seed, folder):
    flows = f"0,1,{case['bytes']},0"
    if case["kind"] == "message":
        flows = f"0,1,200000,0\n0,1,{case['bytes']},{onset + 1e-5}"
    (folder / "flows.csv").write_text(f"src,dst,bytes,start\n{flows}\n")
    scenario = {
        "seed": seed,
        "network": NETWORK,
        "steering": {
            "policy": "max-weight",
            "trigger": "times",
            "times": [f"{onset}s"],
            "outage": {"drop": "drop", "hold": "buffer"}[case["outage"]],
            "outage_time": f"{case['outage_s']}s",
        },
        "transport": TRANSPORT,
        "workload": {"trace": str(folder / "flows.csv")},
    }
    summary = photonic.run(scenario, out=folder / "run", force=True, progress=False).summary
    if case["kind"] == "message":
        return summary["completion_time_s"] - onset
    return summary["longest_stall_s"]


@pytest.mark.parametrize("case", CASES, ids="{0[kind]}-{0[bytes]}-{0[outage]}-{0[outage_s]}".format)
def test_an_outage_costs_what_it_cost_linux(case, tmp_path):
    times = [run(case, onset, seed, tmp_path) for seed, onset in enumerate(ONSETS, 1)]
    median = statistics.median(times)
    if case["kind"] == "message":
        assert median == pytest.approx(case["median_s"], rel=0.1, abs=TWO_TICKS)
    else:
        assert 0.9 * case["least_s"] <= median <= 1.1 * case["most_s"]


def test_the_study_shows_the_recorded_medians():
    labels = {"drop": "bulk, drop", "hold": "bulk, buffer"}
    for case in CASES:
        is_bulk = case["kind"] == "bulk"
        label = labels[case["outage"]] if is_bulk else f"{case['bytes'] // 1000} kB"
        shown = _LINUX_MS[label][round(case["outage_s"] * 1e3, 1)]
        assert shown == pytest.approx(case["median_s"] * 1e3)

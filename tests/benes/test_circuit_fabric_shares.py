"""No share of a Benes switch or an AWGR network passes one, at any rate and wherever a run ends."""

import pytest

import ns3_photonic as photonic

BENES = {"network.topology": "benes", "network.ports": 2}
FAST_BENES = BENES | {"network.wavelengths": 100, "network.wavelength_rate": "1Tbps"}
AWGR = {"network.topology": "awgr-torus", "network.dimensions": [2], "network.channels": 1}
FAST_AWGR = AWGR | {"network.channel_rate": "100Tbps", "network.cycle": "0s"}
NETWORKS = [
    (BENES | {"workload.message_size": 100_002}, 512e9),
    (BENES | {"workload.message_size": 100_002, "network.switching": "circuit"}, 512e9),
    (FAST_BENES | {"network.segment_size": 17}, 100e12),
    (FAST_BENES | {"network.switching": "circuit", "workload.message_size": 17}, 100e12),
    (AWGR | {"network.cycle": "0s"}, 320e9),
    (FAST_AWGR | {"network.packet_size": 17}, 100e12),
    (FAST_AWGR | {"network.switching": "circuit", "workload.message_size": 17}, 100e12),
]


@pytest.mark.parametrize(("network", "rate"), NETWORKS)
def test_no_link_beats_its_rate(network, rate, tmp_path):
    keys = {"transport.kind": "lossless", "workload.message_size": 100_000} | network
    scenario = photonic.Scenario.from_tables({}, tmp_path).with_values(keys, tmp_path)
    whole = photonic.run(scenario, out=tmp_path / "whole", progress=False)
    assert whole.completion_time >= 8 * keys["workload.message_size"] / rate
    limit = {"time_limit": f"{max(int(whole.completion_time * 0.37e12), 1000)}ps"}
    cut = photonic.run(scenario, limit, out=tmp_path / "cut", progress=False, allow_incomplete=True)
    for done in (whole, cut):
        assert done.table("links").utilization.max() <= 1 + 1e-12
        for name, value in done.summary.items():
            if name.endswith(("_share", "_utilization")) and value is not None:
                assert 0 <= value <= 1 + 1e-12, name

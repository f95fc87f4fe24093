"""Routes use the links that a network has, or the run says that they do not."""

import pytest

import ns3_photonic as photonic


@pytest.fixture
def run(tmp_path):
    def run(network, **tables):
        scenario = {
            "network": network,
            "transport": {"kind": "lossless"},
            "workload": {"pattern": "shift", "message_size": "200KB"},
            **tables,
        }
        return photonic.run(scenario, out=tmp_path / "run", force=True, progress=False)

    return run


@pytest.mark.parametrize("cores", [1, 2, 3, 4, 5])
def test_every_core_link_adds_its_rate(run, cores):
    tree = {"pods": 2, "tors_per_pod": 6, "hosts_per_tor": 2, "aggs_per_pod": 2}
    result = run(tree | {"taper": 12 / cores})
    assert result.completion_time == pytest.approx(12 * 200e3 * 8 / (cores * 10e9), rel=0.06)


@pytest.mark.parametrize("paths", [4, 8])
def test_too_few_paths_get_a_warning(run, paths):
    dragonfly = {"groups": 2, "routers_per_group": 1, "hosts_per_router": 8, "ocs_count": 7}
    result = run(dragonfly | {"topology": "dragonfly", "routing": "balanced", "paths": paths})
    assert result.completion_time == pytest.approx(8 * 200e3 * 8 / (paths * 10e9), rel=0.1)
    assert any("network.paths" in line for line in result.summary["warnings"]) == (paths < 8)

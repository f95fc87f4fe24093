"""Bills of materials, against parts counted by hand."""

import pytest

import ns3_photonic as photonic

SMALL = {"transport.kind": "lossless", "workload.message_size": 1, "workload.ranks": 2}


@pytest.mark.parametrize(
    ("network", "nics", "switch_ports", "ocs_ports"),
    [
        # 16 host links, 16 between ToRs and aggregation switches, and 16 into the core.
        ({"topology": "fat-tree"}, 16, 16 + 2 * 16 + 2 * 16, 0),
        ({"topology": "rotor", "racks": 5, "rotors": 3}, 10, 10 + 15, 15),
        ({"topology": "benes", "ports": 8}, 8, 0, 8),
        ({"topology": "awgr-torus", "dimensions": [3, 3]}, 9, 0, 9 * 5),
    ],
)
def test_parts_are_counted(network, nics, switch_ports, ocs_ports, tmp_path):
    prices = {"nic_usd": 1000, "transceiver_usd": 100, "switch_port_usd": 10, "ocs_port_usd": 1}
    cost = {part: [[100, dollars]] for part, dollars in prices.items()}
    run = photonic.run({"network": network, "cost": cost}, SMALL, out=tmp_path / "run")
    total = 1000 * nics + 100 * (nics + switch_ports) + 10 * switch_ports + ocs_ports
    assert run.summary["cost_usd"] == run.table("bill")["total_usd"].sum() == total


@pytest.mark.parametrize(("gbps", "dollars"), [(10, 678), (200, 1079), (300, 1289), (800, 1499)])
def test_prices_follow_the_rate(gbps, dollars, tmp_path):
    run = photonic.run({"network": {"link_rate": f"{gbps}Gbps"}}, SMALL, out=tmp_path / "run")
    assert list(run.table("bill").query("part == 'nic'")["each_usd"]) == [dollars]


@pytest.mark.parametrize("prices", [[[100]], [[400, 1], [100, 2]], [[100, 1, 2]]])
def test_unreadable_prices_are_refused(prices):
    with pytest.raises(photonic.InputError, match=r"cost\.nic_usd"):
        photonic.check({"cost": {"nic_usd": prices}})

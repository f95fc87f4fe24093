"""The numbers in the standard figures, from runs whose answers are known."""

import pytest

import ns3_photonic as photonic
import photonic_plots as plots


@pytest.fixture
def run(tmp_path_factory):
    def run(scenario, flows, changes):
        folder = tmp_path_factory.mktemp("figures")
        rows = "".join(",".join(map(str, flow)) + "\n" for flow in flows)
        (folder / "flows.csv").write_text("src,dst,bytes,start\n" + rows)
        scenario = scenario | {"workload": {"trace": str(folder / "flows.csv")}}
        return photonic.run(scenario, changes, out=folder / "out", progress=False)

    return run


@pytest.mark.parametrize("gap", [0.001, 0.1, 10])
def test_the_area_under_a_queue_is_the_bytes_times_their_waits(run, gap):
    """Three frames reach one port at once, five times over. One waits a frame's time, one two."""
    flows = [(host, 0, 1000, round(burst * gap, 3)) for burst in range(5) for host in (1, 2, 3)]
    scenario = {"network": {"hosts_per_tor": 4}, "transport": {"kind": "roce"}}
    result = run(scenario, flows, {"record.queues": True})
    deepest = plots.queue_table(result).iloc[0]
    frame = deepest["peak_bytes"] / 2
    length = max(result.summary["end_time_s"], result.queues["time_s"].max())
    assert frame == 1000 + 78
    assert deepest["mean_bytes"] * length == pytest.approx(5 * frame * 3 * (frame + 20) * 8 / 10e9)


@pytest.mark.parametrize("others", [[], [(h, h ^ 1, 100, 0) for h in range(8)], [(0, 0, 100, 0)]])
def test_goodput_after_an_outage_stays_within_the_rate_of_the_link(run, others):
    network = {"pods": 2, "tors_per_pod": 1, "hosts_per_tor": 4, "aggs_per_pod": 1}
    steering = {"policy": "max-weight", "trigger": "times", "times": ["2ms"], "outage": "drop"}
    scenario = {"network": network | {"ocs_radix": 2, "link_delay": "10us"}, "steering": steering}
    result = run(scenario, [(0, 4, 10_000_000, 0), *others], {"steering.outage_time": "30us"})
    times, rates = plots.goodput(result).axes[0].lines[0].get_data()
    assert result.summary["retransmissions"] > 0
    assert 9e9 < rates.max() < 10.001e9
    drawn = (rates[:-1] * (times[1:] - times[:-1])).sum() / 8
    assert drawn == pytest.approx(result.summary["network_bytes"])

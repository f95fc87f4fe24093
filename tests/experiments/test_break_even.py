import math

import pytest

from ns3_photonic import InputError, break_even, load, run
from ns3_photonic.sweeps import _search

STEERED = {
    "network": {"pods": 2, "tors_per_pod": 1, "hosts_per_tor": 4, "aggs_per_pod": 4, "taper": 4},
    "steering": {"policy": "max-weight", "trigger": "times", "times": ["1us"], "outage": "drain"},
    "transport": {"kind": "lossless"},
    "workload": {"pattern": "shift", "message_size": "200KB"},
    "record": {"messages": False, "timeline": False, "links": False},
}


def test_steering_pays_just_below_the_outage_found_and_not_just_above(photonic):
    found = break_even(STEERED, low="10us", high="2ms", seeds=2, out="out", progress=False)
    plain = run(STEERED, {"steering.policy": "none"}).completion_time
    below, above = (
        run(STEERED, {"steering.outage_time": f"{round(found.value * share * 1e9)}ns"})
        for share in (0.98, 1.02)
    )
    assert below.completion_time < plain < above.completion_time
    assert found.low <= found.value <= found.high < 1.05 * found.low
    assert len(load("out").results) < 40
    assert photonic("report", "out")[0] == 0
    assert "Break-even outage time" in (found.sweep.folder / "report.html").read_text()


def test_a_key_that_the_baseline_reads_changes_on_both_sides(photonic):
    key, outage = "workload.message_size", {"steering.outage_time": "200us"}
    found = break_even(STEERED, key=key, low="1KB", high="1MB", fixed=outage, seeds=1, out="out")
    for share, pays in (0.95, False), (1.05, True):
        steered, plain = (
            run(STEERED, outage | {key: round(found.value * share)} | more).completion_time
            for more in ({}, {"steering.policy": "none"})
        )
        assert (steered < plain) == pays
    assert (found.low, found.high) == (None, None) and "one seed gives no interval" in str(found)
    assert photonic("report", "out")[0] == 0


def test_a_range_without_a_crossing_says_so():
    found = break_even(STEERED, low="1us", high="2us", seeds=1, progress=False)
    assert found.value is None
    assert "is below the baseline's with a steering.outage_time of both 1 µs and 2 µs" in str(found)


@pytest.mark.parametrize("side", [1, -1])
def test_the_interval_is_where_the_differences_interval_holds_zero(side):
    differences = {x: (side * (x - 10.5), 2.0) for x in range(1, 20)}
    brackets = _search._brackets(differences)
    assert _search._conclusion(differences, brackets, 1) == {"value": 10.5, "low": 8, "high": 13}
    assert _search._brackets({1: (-1, 2), 2: (math.inf, 0)}) == [None, (1, 2), (1, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"key": "steering.trigger"}, "cannot be searched"),
        ({"key": "network.ports"}, "do not use this key"),
        ({"key": "network.link_rate"}, "low: has to be given"),
        ({"low": "0s"}, "above zero"),
        ({"low": "2ms", "high": "1ms"}, "below high"),
        ({"metric": "speed"}, "has no number called speed"),
        ({"fixed": {"steering.policy": "none"}}, "is the scenario itself"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        break_even(STEERED, seeds=1, **arguments)

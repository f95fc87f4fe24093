"""Every key, changed in every mode, changes a result, is named in a warning, or is refused.

A key may need the right circumstances to show: a timeout needs a loss. The files in situations/
describe those, and give the values that cannot be made up from a key's kind.
"""

import itertools
import json
import shutil
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import ns3_photonic as photonic
from ns3_photonic import native_files
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import schema, values

HERE = Path(__file__).parent
FILES = [tomllib.loads(path.read_text()) for path in sorted(HERE.glob("situations/*.toml"))]
GIVEN = {
    table: {name: entry for file in FILES for name, entry in file.get(table, {}).items()}
    for table in ("networks", "values", "on-networks", "of-patterns")
}
DECLARED = json.loads((native_files.folder() / "figures.json").read_bytes())
FIGURES = {name for group in DECLARED["figures"].values() for name in group}
# These only repeat the settings.
ECHOES = ("seed", "tcp", "roce", "warnings")
# All that these do is to refuse a network.
THRESHOLDS = {"network.min_extinction_db"}
RECORDS = ("summary.json", "scenario.toml", "run.json")
NUMBERS = {
    "time": ["30us", "1us", "20ms", "10ns"],
    "bytes": ["12KB", 1000, "2MB", 100],
    "rate": ["3Gbps", "700Gbps"],
    "int": [2, 1, 3, 0, 8],
    "float": [0.5, 2, 40, -40],
    "bool": [True, False],
    # Keys that name files have tests of their own.
    "path": [],
    "path-list": [],
}


def choices(section, name):
    return schema.keys_of_any_mode(section)[name][0].choices


def other_values(dotted, key, present):
    for value in GIVEN["values"].get(dotted) or key.choices or NUMBERS[key.kind]:
        with suppress(ValueError):
            if values.check(key, value) != present:
                yield value


@pytest.fixture
def outcome(tmp_path):
    """Thousands of runs are forked from one simulator, as a sweep's are."""
    with Simulator() as simulator:
        yield partial(outcome_of, simulator, Inputs(False), tmp_path / "run")


def outcome_of(simulator, inputs, folder, scenario):
    """All that a run gives, and its warnings."""
    shutil.rmtree(folder, ignore_errors=True)
    summary = Plan.of(scenario, inputs).execute(simulator, folder)
    assert summary.keys() - FIGURES == set(), "these figures are not declared"
    assert {table.stem for table in folder.glob("*.csv")} <= DECLARED["tables"].keys()
    figures = {name: value for name, value in summary.items() if name not in ECHOES}
    files = {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in RECORDS}
    # A capture that holds only its header shows nothing.
    files = {name: data for name, data in files.items() if len(data) > 24 or "pcap" not in name}
    return (figures, files), summary["warnings"]


def situations(group, mode):
    """The mode's scenario in each situation that it has the keys for."""
    for changes in GIVEN[group].values():
        try:
            scenario = photonic.Scenario.from_tables({}, HERE).with_values(mode | changes, HERE)
        except photonic.InputError:
            continue
        if changes.keys() <= {dotted for dotted, _, _ in active_keys(scenario)}:
            yield scenario


def active_keys(scenario):
    for section in scenario.sections:
        for key, value in section.active.items():
            yield schema.dotted(section.name, key.name), key, value


def silent_keys(scenarios, is_wanted, outcome):
    """The keys that were changed to no effect in all these scenarios, and with no word of it."""
    shown, silent = set(), set()
    for scenario in scenarios:
        try:
            before, _ = outcome(scenario)
        except photonic.InputError:
            continue
        for dotted, key, present in active_keys(scenario):
            if dotted in shown or not is_wanted(dotted):
                continue
            for value in other_values(dotted, key, present):
                try:
                    after, warnings = outcome(scenario.with_values({dotted: value}, HERE))
                except photonic.InputError:
                    shown |= {dotted} & THRESHOLDS
                    continue
                silent.add(dotted)
                if after != before or any(dotted in warning for warning in warnings):
                    shown.add(dotted)
                    break
    return " ".join(sorted(silent - shown))


@pytest.mark.parametrize(
    ("topology", "transport"),
    list(itertools.product(choices("network", "topology"), choices("transport", "kind"))),
)
def test_keys_of_a_network_and_transport(topology, transport, outcome):
    mode = GIVEN["networks"][topology] | {"network.topology": topology, "transport.kind": transport}
    scenarios = situations("on-networks", mode)
    silent = silent_keys(scenarios, lambda key: "workload." not in key, outcome)
    assert not silent, f"changed in vain, with no warning: {silent}"


@pytest.mark.parametrize("pattern", choices("workload", "pattern"))
def test_keys_of_a_pattern(pattern, outcome):
    mode = {"transport.kind": "lossless", "workload.pattern": pattern, "workload.size_scale": 0.01}
    scenarios = situations("of-patterns", mode | {"transport.packet_size": "4KB"})
    silent = silent_keys(scenarios, lambda key: "workload." in key, outcome)
    assert not silent, f"changed in vain, with no warning: {silent}"

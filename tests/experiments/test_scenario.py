import tomllib
from pathlib import Path

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ns3_photonic import InputError, Scenario, bundled, check, run
from ns3_photonic.scenario import reference, schema, values
from ns3_photonic.scenario.toml_files import parse_assignments

EVERY_KEY = [
    (section, key)
    for section in schema.sections()
    for keys in schema.keys_of_any_mode(section).values()
    for key in keys
]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network.link_rat": "1Gbps"}, "network.link_rat: unknown key.*mean network.link_rate"),
        ({"netwrk.pods": 2}, "unknown section.*mean network.pods"),
        ({"pods": 2}, "mean network.pods"),
        ({"transport.seed": 2}, "mean seed"),
        ({"network": 2}, "is a section"),
        ({"network.link_rate": 10}, "network.link_rate: .*no unit"),
        ({"network.link_rate": "0Gbps"}, "network.link_rate: .*below"),
        ({"network.link_delay": "1e30s"}, "network.link_delay: .*above"),
        ({"network.pods": -1}, "network.pods: -1 is below"),
        ({"network.pods": 10**30}, "network.pods: .*above"),
        ({"network.pods": 2.5}, "not a whole number"),
        ({"network.pods": "2"}, "without quotes"),
        ({"network.pods": True}, "true is not a whole number"),
        ({"network.topology": "fattree"}, 'did you mean "fat-tree"'),
        ({"workload.message_size": "-1KB"}, "workload.message_size: .*negative"),
        ({"workload.size_scale": float("nan")}, "not a finite number"),
        ({"workload.name": "a\n[network]"}, "line break"),
        ({"workload.1.start": "1ms"}, "numbered 0 to 0"),
        ({"workload.window_start": "3"}, "workload.window_start: .*unit"),
        ({"network.segment_size": "many"}, "network.segment_size: .*not a size"),
    ],
)
def test_a_bad_key_or_value_is_named(tiny, changes, message):
    with pytest.raises(InputError, match=f"tiny.toml: .*{message}"):
        Scenario.load(tiny, changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nlink_rate = 10Gbps\n", "line 2: .*need quotes"),
        ("[netwok]\npods = 2\n", "netwok: unknown key; did you mean network"),
        ("[[network]]\npods = 2\n", "network: must be a table"),
        ("workload = []\n", "workload: must be a table"),
        ("schema_version = 2\n", "reads version 1, not 2"),
        ('[[workload]]\n[[workload]]\nstart = "soon"\n', r"workload\.1\.start"),
        ('scenario = "other.toml"\n', "photonic sweep"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_bad_file_is_named_with_the_place(text, message):
    Path("bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: .*{message}"):
        Scenario.load("bad.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    Path("s.toml").write_bytes(f'[network]{line_end}link_delay = "2 µs"'.encode(encoding))
    assert Scenario.load("s.toml")["network.link_delay"] == "2us"


def test_no_break_spaces_count_only_inside_quotes():
    Path("s.toml").write_text('[workload]\n\xa0name =\xa0"a\xa0b"\n')
    assert Scenario.load("s.toml")["workload.name"] == "a\xa0b"


def test_a_bare_word_on_the_command_line_is_a_string():
    assert parse_assignments(
        ["a=none", "b=4", "c=[2ms, 4ms]", 'd={"4KiB"=1}', "e=x=y", "f=2026-01-01", "g=", "b=5"]
    ) == {
        "a": "none",
        "b": 5,
        "c": ["2ms", "4ms"],
        "d": {"4KiB": 1},
        "e": "x=y",
        "f": "2026-01-01",
        "g": "",
    }


def test_paths_follow_their_file_and_changes_the_working_directory(tmp_path):
    Path("sub").mkdir()
    Path("sub/s.toml").write_text('[workload]\ntrace = "../t"\nplacement = "p.csv"\n')
    scenario = Scenario.load("sub/s.toml")
    assert scenario["workload.trace"] == str(tmp_path / "t")
    assert scenario["workload.placement"] == str(tmp_path / "sub/p.csv")
    changed = scenario.with_values({"workload.trace": "u", "workload.placement": "random"})
    assert changed["workload.trace"] == str(tmp_path / "u")
    assert changed["workload.placement"] == "random"


def test_a_key_of_another_mode_waits_until_that_mode_is_chosen(tiny):
    scenario = Scenario.load(tiny, {"network.ports": 4})
    assert not scenario.uses("network.ports")
    assert check(scenario)["hosts"] == 8
    assert check(scenario, {"network.topology": "benes"})["hosts"] == 4


def test_a_change_is_not_hidden_by_a_key_that_outranks_it():
    scenario = Scenario(workload={"trace": "t", "message_sizes": {"1KB": 1}})
    changed = scenario.with_values({"workload.pattern": "uniform", "workload.message_size": "2KB"})
    assert changed["workload.trace"] == ""
    assert changed["workload.message_sizes"] == {}


def test_changes_reach_one_job_or_all():
    scenario = Scenario(workload=[{}, {}]).with_values(
        {"workload.message_size": "1MB", "workload.1.start": "1ms"}
    )
    jobs = scenario.to_dict()["workload"]
    assert [(job["message_size"], job["start"]) for job in jobs] == [("1MB", "0s"), ("1MB", "1ms")]


def test_a_repeated_section_is_changed_by_number_or_as_a_whole():
    scenario = Scenario(failure=[{"node": "core0"}, {"link": ["tor0", 7], "until": "1ms"}])
    changed = scenario.with_values({"failure.at": "5us", "failure.2.node": "agg1"})
    assert [table["at"] for table in changed.to_dict()["failure"]] == ["5us", "5us", "0s"]
    assert changed["failure.1.link"] == ["tor0", "7"]
    assert Scenario(tomllib.loads(changed.to_toml())) == changed
    assert scenario.with_values({"failure": []}) == Scenario()
    assert Scenario().with_values({"failure.node": "core0"}) == Scenario(failure={"node": "core0"})
    with pytest.raises(InputError, match="the next is 2"):
        scenario.with_values({"failure.3.node": "agg1"})


def test_a_mistake_in_a_repeated_table_is_named_with_its_line():
    Path("s.toml").write_text('[[failure]]\nnode = "core0"\n\n[[failure]]\nnode = "core99"\n')
    with pytest.raises(InputError, match=r"s.toml: line 4: failure.1: .*no node .core99"):
        check("s.toml")


def test_a_graph_is_a_network_and_its_run_keeps_a_copy():
    graph = networkx.Graph([("h0", "a"), ("h1", "b")])
    graph.add_edge("a", "b", rate="1Gbps", delay="0s", drawn=(1, 2))
    scenario = Scenario(network={"topology": "file", "file": graph}, transport={"kind": "lossless"})
    graph.clear()
    first = run(scenario, {"workload.message_size": "100KB"})
    assert first.completion_time == pytest.approx(100e3 * 8 / 1e9, rel=0.1)
    assert run(first.folder).summary == first.summary


def test_numpy_values_are_plain_numbers():
    scenario = Scenario(network={"pods": np.int64(4)}, workload={"size_scale": np.float32(0.5)})
    assert tomllib.loads(scenario.to_toml())["network"]["pods"] == 4


def test_every_default_survives_being_written_and_checked():
    for _, key in EVERY_KEY:
        default = values.default(key)
        assert values.check(key, values.for_file(key, default)) == default, key.name


@pytest.mark.parametrize(
    "path",
    [p for p in sorted(bundled.scenarios_folder().glob("*.toml")) if "sweep" not in p.name],
    ids=lambda path: path.stem,
)
def test_a_bundled_scenario_is_valid_and_resolves_to_itself(path):
    scenario = Scenario.load(path)
    Path("again.toml").write_text(scenario.to_toml())
    assert Scenario.load("again.toml") == scenario
    if path.stem != "facebook-2699":
        assert check(scenario)["hosts"] >= 2


@given(
    st.sampled_from(EVERY_KEY),
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text("019.,;:-e KBnus/~\0"),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("1KB"), inner),
        max_leaves=3,
    ),
)
def test_any_value_is_taken_or_refused_by_name(place, value):
    dotted = schema.dotted(place[0], place[1].name)
    try:
        scenario = Scenario().with_values({dotted: value})
    except InputError as error:
        assert error.place == dotted
    else:
        assert Scenario(tomllib.loads(scenario.to_toml())) == scenario


def test_the_manual_lists_the_keys_as_they_are(root):
    assert (root / "docs/keys.md").read_text() == reference.as_markdown(schema.sections()) + "\n", (
        "write it again: .venv/bin/photonic keys --markdown > docs/keys.md"
    )


@pytest.mark.parametrize("key", ["steering.policy", "power.transceiver_w", "transport.packet_size"])
@pytest.mark.parametrize(
    ("topology", "is_used"),
    [("fat-tree", True), ("dragonfly", True), ("benes", False), ("awgr-tree", False)],
)
def test_circuit_networks_ignore_the_keys_of_packet_switches(key, topology, is_used):
    scenario = Scenario(network={"topology": topology}, transport={"kind": "lossless"})
    assert scenario.uses(key) == is_used

"""htsim's connection matrices, and when their triggered flows start in a replay."""

import pandas as pd
import pytest

import ns3_photonic
import photonic_traces as traces
from photonic_traces import TraceError

PAIRS = "Nodes 8\nConnections 2\n0->4 id 1 start 0 size 30000\n5->1 id 2 start 2e6 size 45000\n"
TRIGGERS = """Nodes 8
Connections 9
Triggers 3
0->1 id 1 start 0 size 100000 send_done_trigger 1
1->2 id 2 trigger 1 size 20000 recv_done_trigger 2 send_done_trigger 3
0->3 id 3 trigger 1 size 300000 send_done_trigger 2 recv_done_trigger 3
4->5 id 4 start 900000000 size 4000 send_done_trigger 3
5->6 id 5 trigger 2 size 5000
6->7 id 6 trigger 3 size 6000
7->0 id 7 trigger 3 size 7000
6->0 id 8 trigger 3 size 8000
4->0 id 9 start 5000000 size 9000
trigger id 1 oneshot
trigger id 2 barrier count 2
trigger id 3 multishot
"""


def test_flows_start_in_picoseconds(saved, load):
    workload = load(saved(PAIRS))
    assert workload.flows == [(0, 4, 30000, 0), (5, 1, 45000, 2 * 10**6)]
    assert (len(workload.programs), workload.warnings) == (8, "")
    assert "microseconds" in load(saved(PAIRS.replace("2e6", "20"))).warnings


def test_triggers_are_no_messages(saved):
    facts = traces.info(saved(TRIGGERS))
    assert (facts["format"], facts["messages"], facts["bytes"]) == ("htsim", 9, 459000)
    assert (facts["triggered"], facts["warnings"]) == (6, [])


def test_triggered_flows_start_when_others_have_arrived(saved, tmp_path):
    scenario = saved(
        f'[transport]\nkind = "lossless"\n[record]\nmessages = true\n'
        f'[workload]\ntrace = "{saved(TRIGGERS)}"\n',
        "scenario.toml",
    )
    ns3_photonic.run(scenario, out=tmp_path / "out")
    messages = pd.read_csv(tmp_path / "out/messages.csv").set_index("bytes")
    start, end = messages["start_s"], messages["end_s"]
    assert start[[100000, 9000, 4000]].tolist() == pytest.approx([0, 5e-6, 900e-6])
    assert start[20000] == start[300000] == end[100000]
    assert start[5000] == max(end[20000], end[300000])
    assert start[[6000, 7000, 8000]].tolist() == sorted(end[[20000, 300000, 4000]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Connections 9", "Connections 10", "line 2: declares 10 connections, but 9 follow"),
        ("7->0", "8->0", "line 10: src: 8 is above the limit of 7"),
        ("size 5000", "sise 5000", 'line 8: "sise" is no keyword'),
        ("size 5000", "size", "line 8: size: the cell is empty"),
        ("trigger 2 size", "size", "line 8: a flow needs a size, and either a start or a trigger"),
        ("trigger id 1 oneshot\n", "", "line 5: it waits for trigger 1, which no line defines"),
        ("count 2", "count 3", "line 8: it waits for trigger 2, which 2 flows fire, not 3"),
        ("Triggers 3", "0 1 500", 'line 3: "0 1 500" is no flow'),
    ],
)
def test_refusals(saved, load, old, new, message):
    with pytest.raises(TraceError, match=message):
        load(saved(TRIGGERS.replace(old, new)))

import re
from collections import Counter

import pytest

import photonic_traces as traces
from photonic_traces import TraceError

SCHEDULE = """/* two
lines */ num_ranks 2

rank 1 {
first: recv 8b from -1 tag -1 cpu 1 nic 0
}
rank 0 {
  l2: send 8 b to 1 tag 7 // after the calc, which comes later in the file
  l1: calc 100 cpu 2
  l2 requires l1
  l3: calc 5
  l3 irequires l2
}
"""


def test_a_schedule_keeps_its_dependencies(saved, load):
    workload = load(saved(SCHEDULE.replace("\n", "\r\n")))
    calc, send, last = workload.of(0, "compute", "send")
    assert (calc.picoseconds, calc.lane, calc.record) == (100_000, 2, 9)
    assert (send.peer, send.bytes, send.tag, send.after) == (1, 8, 7, [calc.request])
    assert (last.after, last.after_start) == ([], [send.request])
    assert [(receive.peer, receive.tag) for receive in workload.programs[1]] == [(-1, -1)]
    assert [(o.lane, o.uses_lane) for o in (send, *workload.programs[1])] == [(0, True), (1, True)]
    assert workload.warnings == ""


@pytest.mark.parametrize(
    ("receives", "sends_left", "receives_left"),
    [
        (["1 tag 4", "1 tag 5", "2 tag 4"], 0, 0),
        (["-1 tag -1", "-1 tag 4", "1 tag 4"], 0, 0),
        (["1 tag -1", "-1 tag 4", "-1 tag 4"], 0, 0),
        (["1 tag 4", "1 tag 6", "2 tag 4"], 1, 1),
        (["2 tag -1", "2 tag -1"], 2, 1),
        (["-1 tag -1"] * 5, 0, 2),
    ],
)
def test_messages_without_a_partner_are_warned_of(saved, receives, sends_left, receives_left):
    blocks = [
        "".join(f"recv 1b from {each}\n" for each in receives),
        "send 1b to 0 tag 4\nsend 1b to 0 tag 5\n",
        "send 1b to 0 tag 4\n",
    ]
    text = "num_ranks 3\n" + "".join(f"rank {n} {{\n{b}}}\n" for n, b in enumerate(blocks))
    warnings = " ".join(traces.info(saved(text))["warnings"])
    counts = {kind: int(n) for n, kind in re.findall(r"(\d+) (send|receive)s? without", warnings)}
    assert (counts.get("send", 0), counts.get("receive", 0)) == (sends_left, receives_left)


def test_independent_operations_do_not_wait_for_each_other(saved, load):
    text = "num_ranks 1\nrank 0 {\na: recv 1b from 0\nb: calc 1\nb requires a\nsend 1b to 0\n}\n"
    assert [operation.kind for operation in load(saved(text)).programs[0]] == [
        "receive",
        "compute",
        "send",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("to 1", "to 2", "line 8: expected a rank from 0 to 1"),
        ("8 b to", "8 to", 'line 8: expected "b"'),
        ("requires l1", "requires l9", "line 10: no operation has the label l9"),
        ("l3 irequires l2", "l1 requires l2", "line 8: it waits on a cycle"),
        ("l3:", "l1:", "line 11: the label l1 is defined twice"),
        ("rank 0", "rank 1", "line 7: rank 1 has a second block"),
        ("l2\n}", "l2\n", "ends before the rank's }"),
        ("num_ranks 2", "num_ranks 99999999999", "line 2: expected a number of ranks"),
    ],
)
def test_refusals(saved, load, old, new, message):
    with pytest.raises(TraceError, match=message):
        load(saved(SCHEDULE.replace(old, new)))


# The statements that txt2bin accepts, in LogGOPSim and in ATLAHS.
STATEMENT = re.compile(
    r"|num_ranks \d+|rank \d+ \{|\}|[a-z]\w* i?requires [a-z]\w*"
    r"|[a-z]\w*: (calc \d+( cpu \d+)?|send \d+b to \d+ tag \d+"
    r"|recv \d+b from (-1|\d+) tag (-1|\d+))"
)


@pytest.mark.parametrize("name", ["zoo-8", "bridges-7", "gaps-4"])
def test_export_has_every_message_and_the_computation(recorded, tmp_path, name):
    out = tmp_path / "out.goal"
    traces.convert(recorded / name, out)
    assert all(STATEMENT.fullmatch(line) for line in out.read_text().splitlines())
    assert traces.matrix(out).equals(traces.matrix(recorded / name))
    assert traces.info(out)["compute_s"] == traces.info(recorded / name)["compute_s"]
    sizes = [Counter(re.findall(rf"{verb} (\d+)b", out.read_text())) for verb in ("send", "recv")]
    assert sizes[0] == sizes[1]


def test_exported_flows_start_on_time(saved, load, tmp_path):
    traces.convert(saved("src,dst,bytes,start\n0,1,5,1e-6\n0,1,6,3e-6\n"), tmp_path / "out.goal")
    workload = load(tmp_path / "out.goal")
    steps = [o.picoseconds or o.bytes for o in workload.of(0, "compute", "send")]
    assert steps == [10**6, 5, 2 * 10**6, 6]
    assert [receive.bytes for receive in workload.of(1, "receive")] == [5, 6]


def test_tags_beyond_32_bits_stay_apart(saved, load):
    # ATLAHS spells out the chunk, channel, sequence number, kind and communicator in a tag.
    tags = [7, 2**32 + 7, 12_010_003_100, 3 * 10**9]
    sends = "".join(f"send 1b to 1 tag {tag:010} cpu 3nic 0\n" for tag in tags)
    receives = "".join(f"recv 1b from 0 tag {tag}\n" for tag in reversed(tags))
    workload = load(saved(f"num_ranks 2\nrank 0 {{\n{sends}}}\nrank 1 {{\n{receives}}}\n"))
    sent = [send.tag for send in workload.of(0, "send")]
    assert (sent[0], len({-1, *sent})) == (7, 5)
    assert [receive.tag for receive in workload.of(1, "receive")] == sent[::-1]

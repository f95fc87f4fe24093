"""Every trace replays to its end over TCP, and delivers what the converter counted."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import ns3_photonic
import photonic_traces as traces

NETWORK = """
[network]
topology = "fat-tree"
pods = 4
tors_per_pod = 4
hosts_per_tor = 4
aggs_per_pod = 2

[transport]
kind = "tcp"
"""
OWN = ["zoo-8", "zoo-8-mpich", "zoo-8-nostatus", "bridges-7", "gaps-4", "fortran-4"]


@pytest.fixture
def replay(tmp_path):
    def run(trace, *settings):
        scenario, out = tmp_path / "scenario.toml", tmp_path / "out"
        scenario.write_text(NETWORK)
        options = [f"--set=workload.{setting}" for setting in (f"trace={trace}", *settings)]
        command = [Path(sys.executable).with_name("photonic"), "run", scenario, "--out", out]
        process = subprocess.run([*command, *options], capture_output=True, text=True)
        assert process.returncode in (0, 3), process.stderr
        return process.returncode, json.loads((out / "summary.json").read_text())

    return run


def check_replays(replay, trace, *settings):
    status, summary = replay(trace, *settings)
    facts = traces.info(trace)
    assert (status, summary["reason"]) == (0, None)
    assert summary["messages_delivered"] == facts["messages"]
    assert summary["bytes_delivered"] == facts["bytes"]
    assert summary["completion_time_s"] >= facts["compute_s"] * (1 - 1e-9)
    assert len(summary["warnings"]) == len(facts["warnings"])


@pytest.mark.parametrize(
    ("name", "placement"), list(zip(OWN, ["linear", "random"] * 3, strict=False))
)
def test_own_traces(replay, recorded, name, placement):
    check_replays(replay, recorded / name, f"placement={placement}")


@pytest.mark.skipif(
    "PHOTONIC_REPLAY_ALL" not in os.environ, reason="takes minutes; set PHOTONIC_REPLAY_ALL"
)
@pytest.mark.parametrize("placement", ["linear", "random"])
@pytest.mark.parametrize("number", range(14))
def test_all_traces(replay, data, number, placement):
    check_replays(replay, sorted(data.glob("dumpi/*/*/"))[number], f"placement={placement}")


def test_the_partial_trace(replay, data):
    check_replays(replay, data / "dumpi/public/designforward-amg-27", "placement=random")


def test_exported_goal(replay, recorded, tmp_path):
    traces.convert(recorded / "bridges-7", tmp_path / "bridges.goal")
    check_replays(replay, tmp_path / "bridges.goal")


def test_goal_overlaps_what_does_not_depend(replay, saved):
    text = """num_ranks 1
    rank 0 {
    a: calc 1000
    b: calc 3000 cpu 1
    c: calc 500 cpu 2
    c requires a
    d: calc 700
    d irequires c
    e: send 8b to 0 tag 4000000000
    f: recv 8b from 0 tag 4000000000
    }"""
    assert replay(saved(text))[1]["completion_time_s"] == pytest.approx(3e-6)


def test_a_trace_that_cannot_finish_names_ranks_and_calls(replay, dumpi):
    status, summary = replay(dumpi(["Recv source=1", "Send dest=1"], ["Recv", "Send"]))
    assert status == 3
    assert all(word in summary["reason"] for word in ("rank 0", "rank 1", "MPI_Recv"))


def test_a_wildcard_that_takes_the_message_of_a_later_receive(replay, dumpi):
    # As recorded, the first wildcard took rank 2's message. In the replay rank 1's comes first.
    receiver = ["Recv source=-1", "Recv source=1", "Barrier", "Recv source=-1"]
    early, late = ["Send count=1", "Barrier", "Send count=2"], ["Send gap=1000000", "Barrier"]
    status, summary = replay(dumpi(receiver, early, late))
    assert (status, summary["bytes_delivered"]) == (0, 3)
    assert summary["completion_time_s"] == pytest.approx(1e-3, rel=0.1)
    assert ["wildcard" in warning for warning in summary["warnings"]] == [True]


@pytest.mark.parametrize("ranks_per_host", [1, 3])
def test_a_master_that_answers_another_worker_than_its_wildcard_took(replay, dumpi, ranks_per_host):
    send = "Send count=100000"
    master = ["Recv source=-1", f"{send} dest=2", "Recv source=-1", f"{send} dest=1"] * 3
    trace = dumpi(master, [send, "Recv"] * 3, [f"{send} gap=1000000", "Recv"] * 3)
    status, summary = replay(trace, f"ranks_per_host={ranks_per_host}")
    assert (status, summary["bytes_delivered"]) == (0, 1_200_000)
    assert sum("wildcard" in warning for warning in summary["warnings"]) == 1


def test_wildcards_do_not_hide_a_real_deadlock(replay, dumpi):
    first = ["Recv source=-1", "Recv source=-1", "Ssend dest=1 tag=1", "Recv source=1 tag=1"]
    status, summary = replay(dumpi(first, ["Send", "Ssend tag=1", "Recv tag=1"], ["Send"]))
    assert (status, summary["warnings"]) == (3, [])


def possible_run(draw, ranks=4):
    """Messages in one global order, which is a run that any MPI library could have made."""
    programs, size = [[] for _ in range(ranks)], 0
    statuses, nobody = draw.choice([0, 0.5, 1]), draw.choice([-1, -2])
    for _ in range(40):
        source, destination = draw.sample(range(ranks), 2)
        tag, count = draw.randrange(2), draw.choice([1, 1, 70_000])
        size += count
        send = f"{draw.choice(['Send', 'Send', 'Ssend'])} gap={draw.choice([0, 10**6])}"
        programs[source] += [f"{send} dest={destination} tag={tag} count={count}"]
        posted = f"source={draw.choice([source, -1])} tag={draw.choice([tag, tag, -1])}"
        status = f"status=[({count},{source},{tag})]" * (draw.random() < statuses)
        programs[destination] += draw.choice(
            [
                [f"Recv {posted} {status}"],
                [f"Irecv {posted} request=2", f"Wait request=2 {status}"],
                [f"Probe {posted} {status}", f"Recv source={source} tag={tag}"],
                [f"Sendrecv dest={nobody} {posted.replace('tag', 'recvtag')} {status}"],
            ]
        )
        if draw.random() < 0.1:
            programs = [[*program, "Barrier"] for program in programs]
    return programs, size


def test_every_possible_run_replays(dumpi, tmp_path):
    (tmp_path / "scenario.toml").write_text(NETWORK)
    # In the first two, a wildcard's choice misleads a later receive of any tag.
    for seed in [54, 164, *range(int(os.environ.get("PHOTONIC_FUZZ_RUNS", "10")))]:
        programs, size = possible_run(random.Random(seed))
        settings = {"workload.trace": str(dumpi(*programs))}
        summary = ns3_photonic.run(tmp_path / "scenario.toml", settings).summary
        assert (summary["reason"], summary["bytes_delivered"]) == (None, size), seed

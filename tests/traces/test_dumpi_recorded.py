"""Real recordings against what their programs counted, and against DUMPI's own reader."""

import csv
import shutil
import subprocess

import pandas as pd
import pytest

import photonic_traces as traces

ZOOS = ["zoo-8", "zoo-8-mpich", "zoo-8-nostatus", "zoo-8-text.tar.xz"]
THIRD_PARTY = [
    *(f"apps/{name}" for name in ("comd-32", "gtcp-32", "lulesh-64", "miniamr-16")),
    "public/designforward-amg-27",
    "public/sst-testbgp-7",
    "public/sst-testtrace-4",
    "public/sst-unittest-1",
    "public/taufer-alltoall-4",
]


def rows(path):
    with path.open() as file:
        return [tuple(map(int, row)) for row in list(csv.reader(file))[1:]]


def check_against_ground_truth(folder):
    expected = pd.read_csv(folder / "expected-calls.csv")
    assert traces.calls(folder).values.tolist() == sorted(expected.values.tolist())
    if (folder / "expected-p2p.csv").exists():
        actual = traces.matrix(folder, p2p_only=True)
        assert actual.equals(pd.read_csv(folder / "expected-p2p.csv"))


def test_own_traces_have_their_calls_and_pairs(recorded, root):
    for folder in (recorded / "zoo-8", root / "experiments/scenarios/traces/toroidal-32"):
        check_against_ground_truth(folder)
        assert traces.info(folder)["warnings"] == []


@pytest.mark.parametrize("name", THIRD_PARTY)
def test_third_party_traces_have_their_calls_and_pairs(data, name):
    check_against_ground_truth(data / "dumpi" / name)
    warnings = traces.info(data / "dumpi" / name)["warnings"]
    assert "partial" in warnings[0] if "designforward" in name else warnings == []


@pytest.mark.parametrize("name", ZOOS)
def test_every_send_of_the_zoo_is_there_in_order_and_has_a_receive(recorded, load, name):
    workload = load(recorded / name)
    sends = [
        (rank, turn, send.peer, send.tag, send.bytes)
        for rank in range(8)
        for turn, send in enumerate(workload.of(rank, "send"))
    ]
    assert sends == rows(recorded / "zoo-8/expected-messages.csv")
    for rank in range(8):
        assert len(workload.of(rank, "receive")) == sum(send[2] == rank for send in sends)
    assert workload.warnings == ""


@pytest.mark.parametrize("name", ZOOS)
def test_collectives_in_place_have_the_sizes_of_the_program(recorded, load, name):
    workload = load(recorded / name)
    for rank in range(8):
        seen = {}
        for call in workload.of(rank, "collective"):
            if call.communicator == 0:
                seen.setdefault(workload.calls[call.call][4:], []).append(call.counts or call.bytes)
        growing = [40 * i for i in range(8)]
        assert seen["Gather"] == [120, 124]
        assert seen["Scatter"] == [160, 164]
        assert seen["Gatherv"] == seen["Scatterv"] == [growing if rank == 6 else 40 * rank] * 2
        assert seen["Allgather"] == [200, 204, 208]
        assert seen["Allgatherv"] == [growing] * 2
        assert seen["Alltoall"] == [240, 244]
        assert seen["Alltoallv"] == [
            [(3 * rank + i) % 5 * 80 for i in range(8)],
            [20 * (rank + i) for i in range(8)],
        ]
        assert seen["Alltoallw"] == [
            [(3 * rank + i) % 5 * (160 if i % 2 else 40) for i in range(8)]
        ]
        assert seen["Reduce_scatter"] == [[80 * i for i in range(8)]] * 2
        assert seen["Allreduce"] == [640, 24, 16, 648]


def check_same_workload(text, binary):
    assert text.programs == binary.programs
    assert text.communicators == binary.communicators


def test_text_gives_the_workload_of_the_binary(recorded, load):
    check_same_workload(load(recorded / "zoo-8-text.tar.xz"), load(recorded / "zoo-8"))


def test_text_of_an_application_gives_the_workload_of_the_binary(data, load):
    folder = data / "dumpi/apps/comd-32"
    check_same_workload(load(folder, format="dumpi-text"), load(folder))


@pytest.mark.skipif(not shutil.which("dumpi2ascii"), reason="dumpi2ascii is not on the PATH")
@pytest.mark.parametrize("name", [*ZOOS[:3], "bridges-7", "gaps-4", *THIRD_PARTY])
def test_dumpi2ascii_reads_the_same(request, recorded, load, tmp_path, name):
    folder = request.getfixturevalue("data") / "dumpi" / name if "/" in name else recorded / name
    if not (files := sorted(folder.glob("*.bin"))):
        pytest.skip("the trace is an archive")
    for path in files:
        with (tmp_path / f"{path.stem}.txt").open("w") as text:
            subprocess.run(["dumpi2ascii", "-HSFX", path], stdout=text, check=True)
    check_same_workload(load(tmp_path), load(folder))
    assert traces.info(tmp_path) | {"format": "dumpi"} == traces.info(folder)


def test_intercommunicators_deliver_to_the_ranks_that_really_received(recorded, load):
    workload = load(recorded / "bridges-7")
    sends = [(rank, s.peer, s.bytes) for rank in range(7) for s in workload.of(rank, "send")]
    assert sorted(sends) == rows(recorded / "bridges-7/expected-messages.csv")
    assert "MPI_Put (7), MPI_Win_create (7), MPI_Win_fence (14)" in workload.warnings
    assert "members of 1 communicator that no record made" in workload.warnings
    assert len(workload.warnings.splitlines()) == 2


def test_collectives_of_an_intercommunicator_go_between_its_groups(recorded, load):
    workload = load(recorded / "bridges-7")

    def call(rank, name):
        found = [c for c in workload.of(rank, "collective") if workload.calls[c.call] == name]
        return found[0] if found else None

    assert call(0, "MPI_Bcast") is None
    for rank in (1, 3, 6):
        broadcast = call(rank, "MPI_Bcast")
        assert (broadcast.peer, broadcast.bytes) == (1, 100)
        assert workload.communicators[broadcast.communicator] == [1, 6, 5, 4, 3]
    assert call(1, "MPI_Gather").counts == [0, 108, 108, 108, 108]
    assert call(1, "MPI_Scatterv").counts == [0, 4, 8, 12, 16]
    assert call(2, "MPI_Allgather").counts == [0, 0, 0, 20, 20, 20, 20]
    assert call(2, "MPI_Allgather").receive_counts == [0, 0, 0, 24, 24, 24, 24]
    assert call(2, "MPI_Alltoallv").counts == [0, 0, 0, 84, 88, 92, 96]
    assert call(3, "MPI_Alltoallv").counts == [124, 128, 132, 0, 0, 0, 0]


def test_unrecorded_calls_are_named_and_leave_the_rest_whole(recorded, load):
    workload = load(recorded / "gaps-4")
    assert "4 uses of a request that no record made" in workload.warnings
    assert "MPI_Sendrecv (8)" in workload.warnings
    assert "4 sends without a receive" in workload.warnings
    assert [flow[:3] for flow in workload.flows] == [(r, (r + 3) % 4, 80) for r in range(4)]


def test_a_fortran_program_has_its_pairs_and_sizes(recorded, load):
    folder = recorded / "fortran-4"
    assert traces.matrix(folder, p2p_only=True).equals(pd.read_csv(folder / "expected-p2p.csv"))
    workload = load(folder)
    assert [call.bytes for call in workload.of(0, "collective")[-2:]] == [3 * 16, 5 * 8]
    assert workload.warnings == ""

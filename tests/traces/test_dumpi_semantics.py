"""The corners of MPI and of DUMPI's format that no recording at hand reaches."""

import pytest

import photonic_traces as traces

MS = 10**6


def computation(workload, rank=0):
    return [operation.picoseconds // 1000 for operation in workload.of(rank, "compute")]


def sources(workload, rank=0):
    return [(receive.peer, receive.tag) for receive in workload.of(rank, "receive")]


@pytest.mark.parametrize("version", [(0, 6, 1), (0, 6, 8), (1, 1, 0), (13, 0, 0)])
@pytest.mark.parametrize("mask", [0x00, 0x0B, 0x4F, 0xCF])
def test_every_record_is_stepped_over(dumpi, layouts, version, mask):
    names = [name for name in layouts if name != "MPI_Finalize"]
    fillers = {
        "i32[]": "[1]",
        "i32[][]": "[[0,0,1]]",
        "str": "'x'",
        "str[]": "['a','bc']",
        "str[][]": "[['a'],[]]",
        "status": "[(0,0,0)]",
    }
    calls = []
    for name in names:
        fields = [field.split("?")[0].split(":") for field in layouts[name][1]]
        kinds = dict(fields)
        values = [
            f"{key}={fillers[kind]}"
            for key, kind in fields
            if kind in fillers and len(kinds) == len(fields)
        ]
        calls.append(" ".join([name, f"mask={mask}", *values, "size=1"]))
    counts = traces.info(dumpi([*calls, "Finalize"], version=version, framed=False))["calls"]
    assert counts == dict.fromkeys(layouts, 1)


def test_old_gatherv_without_a_type_away_from_the_root(dumpi, load):
    root = "Gatherv recvcounts=[3,4] displs=[0,3] sendcount=3"
    other = "Gatherv commrank=1 sendcount=4 omit='recvtype'"
    workload = load(dumpi([root, "Barrier"], [other, "Barrier"], version=(1, 0, 0)))
    assert [call.bytes for call in workload.of(1, "collective")] == [4, 0]


def test_computation_is_the_gaps_from_init_to_finalize(dumpi, load):
    calls = [
        "Initialized",
        f"Init gap={900 * MS}",
        f"Comm_rank gap={4 * MS} cpu={MS}",
        "Function_enter gap=7 lasts=3",
        f"Barrier gap={4 * MS} cpu={MS} lasts={500 * MS}",
        "Finalize gap=50",
        f"Finalized gap={MS}",
    ]
    trace = dumpi(calls, framed=False)
    assert computation(load(trace)) == computation(load(trace, clock="cpu")) == [2 * MS + 10, 50]
    assert computation(load(trace, clock="wall")) == [8 * MS + 10, 50]


def test_a_cpu_clock_that_sums_threads_or_is_absent_gives_way(dumpi, load):
    assert computation(load(dumpi([f"Barrier gap={MS} cpu={8 * MS}"]))) == [MS]
    wall_only = dumpi(["Init mask=0x4B", f"Finalize mask=0x4B gap={MS}"], framed=False)
    workload = load(wall_only, clock="cpu")
    assert computation(workload) == [MS]
    assert "no cpu clock" in workload.warnings


def test_seconds_wrap_after_eighteen_hours(dumpi, load):
    gap = 25_000 * 10**9
    assert computation(load(dumpi([f"Barrier gap={gap}"] * 4))) == [gap] * 4


def test_overlapping_threads_count_no_time_twice_and_never_block_in_a_send(dumpi, load):
    def calls(peer):
        return [f"Ssend dest={peer} gap=100", f"Recv source={peer} thread=1 gap=-900 lasts=500"]

    workload = load(dumpi(calls(1), calls(0)))
    assert computation(workload) == [100]
    assert workload.of(0, "send")[0].mode == "buffered"
    assert "threads" in workload.warnings


def test_spinning_is_not_computation_but_work_between_polls_is(dumpi, load):
    polls = ["Test request=2 gap=300"] * 100 + [f"Test request=2 gap={MS}"]
    trace = dumpi(["Irecv source=1 request=2", *polls, "Test request=2 flag=1 gap=300"], ["Send"])
    assert computation(load(trace)) == [300 + MS]
    assert computation(load(trace, poll_gap="0s")) == [101 * 300 + MS]
    assert [wait.requests for wait in load(trace).of(0, "wait")] == [[1]]


def test_requests_that_share_an_id_complete_in_turn(dumpi, load):
    sends = ["Isend dest=1 request=5"] * 3
    waits = ["Wait request=5", "Waitsome requests=[1,5,5] indices=[1,2]", "Waitany index=-32766"]
    workload = load(dumpi(sends + waits, ["Recv"] * 3))
    assert [wait.requests for wait in workload.of(0, "wait")] == [[1], [2, 3]]


def test_get_status_waits_and_leaves_the_request_for_the_wait(dumpi, load):
    calls = ["Irecv source=1 request=2", "Request_get_status request=2 flag=1", "Wait request=2"]
    workload = load(dumpi(calls, ["Send"]))
    assert [wait.record for wait in workload.of(0, "wait")] == [3]
    assert workload.warnings == ""


def test_send_modes(dumpi, load):
    names = ["Send", "Bsend", "Ssend", "Rsend", "Isend", "Ibsend", "Issend", "Irsend"]
    workload = load(dumpi([f"{name} dest=1 request=2" for name in names], ["Recv"] * 8))
    modes = ["standard", "buffered", "synchronous", "standard"]
    assert [send.mode for send in workload.of(0, "send")] == modes * 2


def test_a_size_needs_64_bits(dumpi, load):
    calls = ["Type_contiguous count=1000 oldtype=14 newtype=28", "Bsend count=2000000 datatype=28"]
    assert load(dumpi([*calls, "Recv"])).of(0, "send")[0].bytes == 16 * 10**9


def test_a_fortran_type_comes_from_the_table_and_a_reused_id_from_the_status(dumpi, load):
    send = "Send count=10 datatype=28 dest=1"
    receives = ["Recv", "Recv status=[(240,0,0)]"]
    workload = load(dumpi([send, "Type_free datatype=28", send], receives, sizes=[8]))
    assert [operation.bytes for operation in workload.of(0, "send")] == [80, 240]
    assert workload.warnings == ""


def test_a_size_that_nothing_shows_is_assumed_with_a_warning(dumpi, load):
    trace = dumpi(["Send count=10 datatype=30 dest=1"], ["Recv"])
    workload = load(trace, unknown_type_size=3)
    assert workload.of(0, "send")[0].bytes == 30
    assert "size of 1 datatype" in workload.warnings


def test_a_wildcard_keeps_the_sender_of_its_status(dumpi, load):
    posts = ["Irecv source=-1 tag=-1 request=2", "Irecv source=-1 tag=-1 request=3"]
    wait = "Waitsome requests=[2,3] indices=[1,0] statuses=[(4,1,7),(4,2,8)]"
    workload = load(dumpi([*posts, wait], ["Send tag=7 count=4"], ["Send tag=8 count=4"]))
    assert sources(workload) == [(2, 8), (1, 7)]


def test_a_wildcard_without_status_cannot_starve_one_with(dumpi, load):
    receives = ["Recv source=-1", "Recv source=-1 status=[(4,1,0)]"]
    assert sources(load(dumpi(receives, ["Send count=4"], ["Send"]))) == [(2, 0), (1, 0)]
    workload = load(dumpi([*receives, receives[0]], ["Send count=4"], ["Send"], ["Send"]))
    assert sources(workload) == [(-1, 0)] * 3


def test_mpich_proc_null_is_told_from_a_wildcard_by_the_sends_left(dumpi, load):
    calls = ["Send dest=-1", "Recv source=-1 tag=1", "Recv source=-1 tag=2", "Recv source=1 tag=-1"]
    workload = load(dumpi(calls, ["Send tag=2", "Send tag=3"]))
    assert sources(workload) == [(1, 2), (1, -1)]
    assert workload.warnings == ""
    assert "MPI_PROC_NULL" in load(dumpi([*calls, calls[2]], ["Send tag=2", "Send tag=3"])).warnings


def test_wildcards_of_two_kinds_share_the_sends(dumpi, load):
    calls = ["Send dest=-2", "Recv source=-1 tag=5", "Recv source=1 tag=-1"]
    workload = load(dumpi(calls, ["Send tag=5"], ["Send tag=5"]))
    assert (len(sources(workload)), workload.warnings) == (2, "")


@pytest.mark.parametrize(
    ("status", "sends", "receives"),
    [("[(0,0,0,1)]", 0, 0), ("[(4,1,0)]", 1, 1), ("[]", 0, 0), ("[]", 1, 1)],
)
def test_a_cancelled_receive_stays_only_if_it_took_a_message(dumpi, load, status, sends, receives):
    calls = ["Irecv source=1 request=2", "Cancel request=2", f"Wait request=2 status={status}"]
    workload = load(dumpi(calls, ["Send count=4"] * sends))
    assert len(workload.of(0, "receive")) == len(workload.of(0, "wait")) == receives
    assert workload.warnings == ""


@pytest.mark.parametrize("status", ["[(0,0,0,1)]", "[]"])
def test_a_cancelled_send_and_a_forgotten_receive_vanish(dumpi, load, status):
    calls = ["Isend dest=1 request=2", "Cancel request=2", f"Wait request=2 status={status}"]
    workload = load(dumpi(calls, ["Irecv tag=9 request=2"]))
    assert (workload.programs, workload.warnings) == ([[], []], "")


def test_a_reordered_grid_follows_comm_rank(dumpi, load):
    def calls(place):
        return [
            "Cart_create dims=[3] reorder=1 newcomm=4",
            f"Comm_rank comm=4 rank={place}",
            f"Sendrecv dest={(place + 1) % 3} source={(place - 1) % 3} comm=4",
        ]

    workload = load(dumpi(calls(2), calls(1), calls(0)))
    assert [workload.of(rank, "send")[0].peer for rank in range(3)] == [2, 0, 1]


def test_connect_and_accept_join_two_groups(dumpi, load):
    def calls(name, message):
        return [f"Comm_{name} portname='p' oldcomm=3 newcomm=4", f"{message} comm=4"]

    workload = load(dumpi([], calls("accept", "Recv"), calls("connect", "Send")))
    assert workload.of(2, "send")[0].peer == 1
    assert workload.warnings == ""


def test_a_partial_trace_loses_only_what_has_no_partner(dumpi, load):
    ranks = ["Recv source=1", "Recv source=1", "Send dest=1 count=9", "Barrier"], ["Send"]
    workload = load(dumpi(*ranks, unrecorded={"MPI_Send": 1}))
    assert [(o.kind, o.record) for o in workload.programs[0]] == [("receive", 3), ("put", 4)]
    for phrase in ("partial", "MPI_Send (2)", "left out 1 receive", "1 send", "1 collective"):
        assert phrase in workload.warnings


def test_an_excerpt_starts_at_its_first_message(dumpi, load):
    calls = ["Init", f"Barrier gap={500 * MS}", "Barrier gap=70"]
    assert computation(load(dumpi(calls, framed=False))) == [70]


def test_a_whole_trace_keeps_a_receive_that_cannot_finish(dumpi, load):
    workload = load(dumpi(["Recv source=1 tag=4"], [], unrecorded={"MPI_Iprobe": 50}))
    assert sources(workload) == [(1, 4)]
    assert "cannot finish" in workload.warnings
    assert "rank 0 from rank 1 with tag 4" in workload.warnings


def test_file_calls_are_counted_and_their_requests_known(dumpi, load):
    workload = load(dumpi(["File_open", "File_iwrite request=2", "Wait request=2"]))
    assert workload.warnings.endswith("time in them: MPI_File_iwrite (1), MPI_File_open (1)")


def test_alltoallv_with_room_to_spare_sends_what_the_senders_say(dumpi, load):
    first = "Alltoallv sendcounts=[0,5,0] recvcounts=[0,0,9]"
    second = "Alltoallv sendcounts=[0,0,0] recvcounts=[9,0,9]"
    third = "Alltoallv sendcounts=[7,0,0] recvcounts=[0,0,0]"
    workload = load(dumpi([first], [second], [third]))
    calls = [workload.of(rank, "collective")[0] for rank in range(3)]
    assert [call.counts for call in calls] == [[0, 5, 0], [0, 0, 0], [7, 0, 0]]
    assert [call.receive_counts for call in calls] == [[0, 0, 7], [5, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(("ignored", "warns"), [("[0,0]", False), ("[1,2]", True)])
def test_alltoallv_in_place_sends_what_it_receives(dumpi, load, ignored, warns):
    call = f"Alltoallv sendcounts={ignored} recvcounts=[6,6]"
    workload = load(dumpi([call], [call]))
    assert workload.of(0, "collective")[0].counts == [6, 6]
    assert ("MPI_IN_PLACE" in workload.warnings) == warns


def test_losing_much_of_the_computation_to_polls_is_said(dumpi, load):
    trace = dumpi(["Iprobe source=-1 gap=15000"] * 200)
    assert "left out 99% of the computation" in load(trace).warnings
    assert load(trace, poll_gap="10us").warnings == ""


def test_reductions_say_where_their_buffer_may_be_cut(dumpi, load):
    calls = ["Allreduce count=6 datatype=14 op=3", "Reduce count=6 datatype=14 op=15"]
    workload = load(dumpi(calls, calls))
    assert [o.element_bytes for o in workload.of(0, "collective")] == [8, 2**32 - 1]

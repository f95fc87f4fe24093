"""Chakra's traces and AICB's workloads: who sends what to whom, and what waits for what."""

import gzip
import json

import pytest
from chakra.schema.protobuf import et_def_pb2 as schema
from google.protobuf.proto import serialize_length_prefixed
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic
import photonic_traces as traces
from photonic_traces import ConvertOptions, TraceError

COMPUTE, SEND, RECEIVE, COLLECTIVE = range(4, 8)


def node(number, kind=COMPUTE, after=(), control=(), us=0, stored="int64_val", **attributes):
    listed = [
        schema.AttributeProto(name=name, **{"string_val" if name == "pg_name" else stored: value})
        for name, value in attributes.items()
    ]
    return schema.Node(
        id=number, type=kind, data_deps=after, ctrl_deps=control, duration_micros=us, attr=listed
    )


def collective(number, kind="ALL_REDUCE", size=4096, **more):
    return node(number, COLLECTIVE, comm_type=getattr(schema, kind), comm_size=size, **more)


@pytest.fixture
def chakra(tmp_path_factory):
    """Write a trace from each rank's nodes, and return its folder."""

    def write(*ranks, groups=None, producer="", version="", metadata=True):
        folder = tmp_path_factory.mktemp("chakra")
        attribute = schema.AttributeProto(name="schema", string_val=producer)
        first = [schema.GlobalMetadata(version=version, attr=[attribute])] * metadata
        for rank, nodes in enumerate(ranks):
            with (folder / f"job.{rank}.et").open("wb") as file:
                for record in [*first, *nodes]:
                    serialize_length_prefixed(record, file)
        if groups:
            (folder / "comm_group.json").write_text(json.dumps(groups))
        return folder

    return write


@pytest.fixture
def completion(tmp_path_factory):
    """Replay a trace, and return the seconds that it takes."""

    def run(trace, network="", workload=""):
        folder = tmp_path_factory.mktemp("run")
        (folder / "s.toml").write_text(
            f'[network]\nlink_rate = "100Gbps"\n{network}\n'
            '[transport]\nkind = "lossless"\npacket_size = "64KB"\n'
            f'[workload]\ntrace = "{trace}"\n{workload}\n'
        )
        summary = ns3_photonic.run(folder / "s.toml", out=folder / "out").summary
        assert summary["completed"]
        return summary["completion_time_s"]

    return run


def sent(trace, options=None, **context):
    return {(a, b): size for a, b, _, size in traces.matrix(trace, options, **context).values}


@pytest.mark.parametrize(
    ("kind", "times"),
    [("ALL_REDUCE", 1.5), ("REDUCE_SCATTER", 0.75), ("ALL_GATHER", 3), ("ALL_TO_ALL", 0.75)],
)
def test_what_a_size_means(chakra, kind, times):
    facts = traces.info(chakra(*[[collective(0, kind, 2**26)]] * 4))
    assert (facts["format"], facts["bytes"], facts["warnings"]) == ("chakra", 4 * times * 2**26, [])


@pytest.mark.parametrize("stored", ["uint64_val", "sint64_val", "fixed64_val", "double_val"])
def test_sizes_in_any_encoding(chakra, stored):
    assert traces.info(chakra(*[[collective(1, size=2**32, stored=stored)]] * 2))["bytes"] == 2**33


def test_every_way_to_name_and_store_a_trace(chakra):
    ranks = [[collective(0, pg_name="7")]] * 2
    folder = chakra(*ranks, groups={"7": [0, 1]})
    (folder / "system.json").write_text('{"scheduling-policy": "LIFO"}')
    expected = traces.workload_file(folder).read_bytes()
    bare = chakra(*ranks, groups={"7": [0, 1]}, metadata=False)
    for path in bare.glob("*.et"):
        path.with_suffix(".pb.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    for name in (folder / "job", folder / "job.1.et", bare):
        assert traces.workload_file(name).read_bytes() == expected


def test_groups_come_from_their_file_or_from_the_trace(chakra):
    ranks = [[collective(1, pg_name=name)] for name in "1212"]
    groups = {"1": [0, 2], "2": [1, 3]}
    pairs = dict.fromkeys([(0, 2), (2, 0), (1, 3), (3, 1)], 4096)
    assert sent(chakra(*ranks, groups=groups)) == pairs
    listed = json.dumps([{"pg_name": name, "ranks": each} for name, each in groups.items()])
    first = schema.Node(id=5, type=schema.METADATA_NODE, inputs={"values": str([listed])})
    assert sent(chakra(*([first, *nodes] for nodes in ranks))) == pairs


def test_stage_counts_elements_and_operations(chakra):
    nodes = [node(1, num_ops=8 * 10**9), collective(2, after=[1]), node(3, after=[2])]
    folder = chakra(nodes, nodes, producer="symbolic_tensor_network")
    usual = traces.info(folder)
    assert (usual["bytes"], usual["compute_s"], len(usual["warnings"])) == (4 * 4096, 20e-6, 2)
    chosen = traces.info(folder, ConvertOptions(comm_size_unit=4, flop_rate=1e12))
    assert (chosen["bytes"], chosen["compute_s"], chosen["warnings"]) == (8 * 4096, 8e-3, [])


def test_a_pipeline_waits_for_its_messages_while_cpu_and_gpu_overlap(chakra, completion):
    message = {"comm_size": 12_500_000, "comm_tag": 9}
    first = [node(1, SEND, after=[2], comm_dst=1, **message), node(2, us=1000)]
    second = [
        node(1, RECEIVE, comm_src=0, **message),
        node(2, after=[1], us=3000),
        node(3, after=[1], us=2000),
        node(4, after=[1], us=4000, is_cpu_op=1),
    ]
    assert completion(chakra(first, second)) == pytest.approx(7e-3, rel=0.01)


def test_a_recording_keeps_its_streams_in_order_and_ignores_its_call_tree(chakra, completion):
    def recording(stream):
        nodes = [
            node(1, COLLECTIVE, control=[3], us=1, is_cpu_op=1),
            collective(2, size=12_500_000, after=[1], stream=stream),
            node(3, after=[1], control=[99], us=2000, stream=7),
        ]
        return chakra(nodes, nodes)

    assert completion(recording(7)) == pytest.approx(3e-3, rel=0.02)
    assert completion(recording(20)) == pytest.approx(2e-3, rel=0.01)
    (warning,) = traces.info(recording(20))["warnings"]
    assert "no computation depends on any communication" in warning


def test_control_edges_count_in_a_generated_trace(chakra, load):
    nodes = [node(1, control=[3], us=1), node(2, us=2), node(3, after=[2, 8], us=3)]
    workload = load(chakra(nodes))
    assert [(o.record, o.after) for o in workload.programs[0]] == [(2, []), (3, [1]), (1, [2])]
    assert "ignored 1 dependencies" in workload.warnings


ONE = [collective(1)]


@pytest.mark.parametrize(
    ("ranks", "more", "message"),
    [
        (
            [[node(1, after=[2]), node(2, after=[3]), node(3, after=[2])]],
            {},
            "0.et: node 2: .* cycle",
        ),
        ([[node(1), node(1)]], {}, "0.et: node 1: two nodes have this id"),
        ([[node(4, SEND, comm_size=8)]], {}, "0.et: node 4: a send without comm_dst"),
        ([[node(4, SEND, comm_dst=1)]], {}, "0.et: node 4: comm_dst is 1, but the file"),
        ([ONE, [*ONE, node(4, RECEIVE, comm_src=0)]], {}, "1.et: node 4: rank 0 has no send"),
        ([[collective(1, pg_name="3")]], {}, "0.et: node 1: its group 3 is not defined"),
        (
            [[collective(1, pg_name="3")]],
            {"groups": {"3": [0, 1]}},
            "rank 1, whose file is missing",
        ),
        ([[collective(1, pg_name="3")], ONE], {"groups": {"3": [1]}}, "rank 0 is not in its group"),
        ([ONE, [collective(6, "BARRIER")]], {}, "1.et: node 6: .* BARRIER here, but ALL_REDUCE"),
        ([[*ONE, collective(2)], ONE], {}, "1.et: 1 collectives of all ranks, but 2 in job.0.et"),
        ([ONE, [node(1)]], {}, "1.et: no collective of all ranks"),
        ([[collective(1, size=-5)]], {}, "node 1: a size of -5 bytes"),
        ([ONE], {"version": "0.0.3"}, "0.et: version 0.0.3: in a schema of Chakra before"),
        ([[]], {}, "0.et: holds no node"),
    ],
)
def test_a_bad_chakra_trace(chakra, ranks, more, message):
    with pytest.raises(TraceError, match=message):
        traces.info(chakra(*ranks, **more))


def test_missing_and_damaged_files(chakra):
    folder = chakra(ONE, ONE, ONE)
    path = folder / "job.1.et"
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(TraceError, match=r"job\.1\.et: record 2: cut short"):
        traces.info(folder)
    path.unlink()
    with pytest.raises(TraceError, match=r"job\.1\.et: the file of rank 1 is missing"):
        traces.info(folder)


@settings(max_examples=40)
@given(st.integers(0, 150), st.integers(0, 255))
def test_a_changed_byte_is_read_or_refused(tmp_path_factory, place, value):
    path = tmp_path_factory.getbasetemp() / "changed.et"
    with path.open("wb") as file:
        for record in (
            node(1, us=5, num_ops=9),
            collective(2, after=[1]),
            node(3, SEND, comm_dst=0),
        ):
            serialize_length_prefixed(record, file)
    content = bytearray(path.read_bytes())
    content[place % len(content)] = value
    path.write_bytes(content)
    try:
        assert traces.info(path)["ranks"] == 1
    except TraceError as error:
        assert str(error).startswith(f"{path}: ")


def published_sets(data):
    return [path.parent for path in sorted((data / "ai").rglob("expected.json"))]


def test_published_traces_have_their_counts(data):
    for folder in published_sets(data):
        if folder.name == "chakra-legacy-eg":
            with pytest.raises(TraceError, match="in a schema of Chakra before"):
                traces.info(folder)
            continue
        expected, facts = json.loads((folder / "expected.json").read_text()), traces.info(folder)
        total = expected["total"]
        assert (facts["ranks"], facts["records"]) == (expected["ranks"], total["nodes"])
        assert facts["calls"] == total["nodes_by_type"]
        for key in ("collectives_by_type", "comm_size_by_collective", "send_bytes", "recv_bytes"):
            assert facts[key] == total[key], folder.name
    assert len(published_sets(data)) >= 11


def test_published_traces_replay_to_their_end(data, completion):
    network = "pods = 4\ntors_per_pod = 4\nhosts_per_tor = 4"
    for folder in published_sets(data):
        if folder.name != "chakra-legacy-eg":
            total = json.loads((folder / "expected.json").read_text())["total"]
            least = total["duration_micros_gpu_comp"] / traces.count_ranks(folder) / 1e6
            assert completion(folder, network, "size_scale = 0.01") >= least * 0.999999


def workload(*rows, settings="model_parallel_NPU_group: 2 ep: 2 pp: 1 all_gpus: 8"):
    listed = "".join(f"layer\t-1\t{row}\t0\n" for row in rows)
    return f"HYBRID_TRANSFORMER_FWD_IN_BCKWD {settings}\n{len(rows)}\n{listed}"


@pytest.mark.parametrize(
    ("row", "peers_of_3", "size"),
    [
        ("1 ALLTOALL 8192 1 NONE 0 1 NONE 0", [2], 4096),
        ("1 ALLTOALL 4 1 NONE 0 1 NONE 0", [2], 2048),
        ("1 NONE 0 1 ALLGATHER 8192 1 NONE 0", [2], 4096),
        ("1 NONE 0 1 NONE 0 1 ALLTOALL 8192", [1, 5, 7], 2048),
        ("1 ALLTOALL_EP 8192 1 REDUCESCATTER 0 1 NONE 0", [1], 4096),
        ("1 NONE 0 1 NONE 0 1 REDUCESCATTER_DP_EP 8192", [7], 4096),
    ],
)
def test_aicbs_groups_and_sizes(saved, row, peers_of_3, size):
    pairs = sent(saved(workload(row)))
    assert {b: n for (a, b), n in pairs.items() if a == 3} == dict.fromkeys(peers_of_3, size)


def test_only_weight_gradients_overlap_with_computation(saved, completion):
    reduce, two = "ALLREDUCE 12500000", "model_parallel_NPU_group: {} all_gpus: 2"
    early = "1000000 NONE 0 2000000 NONE 0 0 NONE 0"
    blocking = workload(early, f"0 NONE 0 0 {reduce} 0 NONE 0", settings=two.format(2))
    hidden = workload(early, f"0 NONE 0 0 NONE 0 0 {reduce}", settings=two.format(1))
    assert completion(saved(blocking, "a.txt")) == pytest.approx(4e-3, rel=0.02)
    assert completion(saved(hidden, "b.txt")) == pytest.approx(3e-3, rel=0.001)


def test_written_goal_overlaps_what_the_trace_does(saved, chakra, completion, tmp_path):
    late = "0 NONE 0 0 NONE 0 0 ALLREDUCE 1250000"
    step = saved(workload("0 NONE 0 2000000 NONE 0 0 NONE 0", late, settings="all_gpus: 2"))
    # A CPU that computes holds up neither a collective nor a send.
    busy = [
        node(1, us=2000, is_cpu_op=1),
        node(2, us=2000),
        node(3, after=[4], us=500, is_cpu_op=1),
    ]
    busy += [collective(4, size=1250000), node(5, us=1), node(7, after=[6], us=1, is_cpu_op=1)]
    graph = chakra(
        [*busy, node(6, SEND, comm_dst=1, comm_size=1000)],
        [*busy, node(6, RECEIVE, comm_src=0, comm_size=1000)],
    )
    for trace in (step, graph):
        traces.convert(trace, tmp_path / "step.goal", force=True)
        assert completion(tmp_path / "step.goal") == pytest.approx(completion(trace), rel=0.01)


def test_checkpoints_repeat_forward_passes(saved):
    rows = [f"{n}000 NONE 0 0 NONE 0 0 NONE 0" for n in (1, 20, 300, 4000)]
    text = workload(*rows, settings="all_gpus: 1 checkpoints: 1 1 checkpoint_initiates: 1 3")
    assert traces.info(saved(text))["compute_s"] == pytest.approx((4321 + 320) * 1e-6)


def test_the_ranks_of_a_workload(saved):
    row = "1 NONE 0 1 NONE 0 1 ALLTOALL 8192"
    staged = saved(workload(row, settings="model_parallel_NPU_group: 2 pp: 2 all_gpus: 8"))
    assert {b for a, b in sent(staged, ranks=64) if a == 5} == {7}
    assert "no traffic between its 2 pipeline stages" in traces.info(staged)["warnings"][0]
    assert "job for 8 GPUs on 6 ranks" in traces.info(staged, ranks=6)["warnings"][1]
    deep = workload(row, settings="model_parallel_NPU_group: 2 pp: 4 all_gpus: 16")
    assert {b for a, b in sent(saved(deep, "deep.txt"), ranks=8) if a == 5} == {7}
    micro = saved(f"MICRO\n1\ntest -1 {row} 1\n", "micro.txt")
    assert (traces.count_ranks(micro), len(sent(micro, ranks=4))) == (16, 12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("all_gpus: 8", "all_gpus: 6", "line 1: 6 ranks are not a multiple .* 2 × 2 × 1"),
        ("\n2\n", "\n839\n", "line 2: declares 839 layers, but 2 follow"),
        ("ALLTOALL", "ALLTOSOME", 'line 4: "ALLTOSOME" is no collective'),
        ("ALLTOALL 8", "ALLTOALL", "line 4: 11 fields, not 12"),
        ("TRANSFORMER_FWD_IN_BCKWD", "DLRM", "line 1: .* only HYBRID_TRANSFORMER"),
    ],
)
def test_a_bad_workload(saved, old, new, message):
    text = workload("1 NONE 0 1 NONE 0 1 NONE 0", "1 NONE 0 1 NONE 0 1 ALLTOALL 8")
    with pytest.raises(TraceError, match=message):
        traces.info(saved(text.replace(old, new)))


def test_published_workloads_replay_to_their_end(data, completion):
    paths = [*(data / "ai").glob("aicb/*.txt"), *(data / "ai").glob("simai-workloads/*.txt")]
    for path in paths:
        if path.name.startswith("L65B-M1-C05"):
            with pytest.raises(TraceError, match="declares 839 layers, but 33 follow"):
                traces.info(path)
            continue
        facts = traces.info(path, ranks=32)
        assert (facts["format"], facts["records"]) == ("aicb", int(path.read_text().split("\n")[1]))
        if facts["records"] < 20:
            network = "pods = 2\ntors_per_pod = 2\nhosts_per_tor = 4"
            assert completion(path, network, "size_scale = 0.0001") > 0
    assert len(paths) >= 13

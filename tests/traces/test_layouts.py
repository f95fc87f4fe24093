"""Flow lists and distributions of other simulators: read rightly, or refused with the choices."""

import json

import numpy as np
import pytest

import photonic_traces as traces
from photonic_traces import ConvertOptions, TraceError

S = 10**12
PACKETS_START_STOP = "3\n4 0 3 250 1.0 6.0\n5 0 3 400 1.0 6.0\n6 2 3 50 3.0 8.0\n"
BYTES_START_TAG = "2\n1 9 3 500000 3.000000000 2\n3 7 3 900000 3.000000000 1\n"


def test_conweaves_five_columns(saved, load):
    workload = load(saved("2 \n0 5 3 1200 2.000000100\n6 2 3 640 2.000009500\n"))
    assert workload.flows == [(0, 5, 1200, 2 * S + 10**5), (6, 2, 640, 2 * S + 95 * 10**5)]
    assert workload.warnings == ""


def test_hpccs_seven_columns(saved, load):
    workload = load(saved("2\n0 2 3 100 30000 0.004 0.9\n1 2 4 100 50000 0.005 0.9\n"))
    assert workload.flows == [(0, 2, 30000, 4 * 10**9), (1, 2, 50000, 5 * 10**9)]
    assert "stop times" in workload.warnings
    assert "priorities" in workload.warnings


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        (PACKETS_START_STOP, "packets,start,stop"),
        (PACKETS_START_STOP.replace(".0", ""), "packets,start,stop"),
        ("1\n4 0 3 100 1.0 6.0\n", "packets,start,stop"),
        (BYTES_START_TAG, "bytes,start,tag"),
        ("1\n1 9 3 5000 2.5 2\n", "bytes,start,tag"),
        ("1\n1 9 3 500000 2000000000 2\n", "bytes,start,tag"),
        ("1\n1 9 500000 2 3\n", "src,dst,bytes,start,stop"),
        ("1\n1 9 3 100 50000\n", "column 5 is very large"),
        ("1\n1 9 3 10000 100 50000 2.0\n", "sport,dport"),
        ("1\n1 9 500 0.1\n", "src,dst,bytes,start"),
        ("1 9 3 100 500 0.1\n", "columns = "),
    ],
)
def test_a_layout_that_cannot_be_told_is_refused_with_the_choices(saved, load, text, choice):
    with pytest.raises(TraceError, match=rf"line \d: .*{choice}"):
        load(saved(text))


def test_the_user_names_the_columns(saved, load):
    path, names = saved(PACKETS_START_STOP), "src,dst,-,packets,start,-"
    workload = load(path, columns=names)
    assert workload.flows == [(4, 0, 250_000, S), (5, 0, 400_000, S), (6, 2, 50_000, 3 * S)]
    assert workload.warnings == "took a packet as 1000 bytes; packet_payload sets that"
    assert load(path, columns=names, packet_payload="4KiB").flows[0][2] == 250 * 4096
    tagged = load(saved(BYTES_START_TAG), columns="src dst - bytes start tag", format="hpcc")
    assert tagged.flows == [(1, 9, 500000, 3 * S), (3, 7, 900000, 3 * S)]
    assert "ignored tag" in tagged.warnings
    renamed = load(saved("t,n,i,j\n2,7,0,1\n"), columns="start (ms),size (KB),src,dst")
    assert (renamed.flows, renamed.warnings) == ([(0, 1, 7000, 2 * 10**9)], "")


@pytest.mark.parametrize(
    ("names", "message"),
    [("src,dst,bytes", "3 names for 6 columns"), ("a,b,c,d,e,f", "expected the names src, dst")],
)
def test_names_that_do_not_fit(saved, load, names, message):
    with pytest.raises(TraceError, match=f"columns: {message}"):
        load(saved(BYTES_START_TAG), columns=names)


def test_gaps_are_not_taken_for_starts_in_silence(saved, load):
    path = saved("0 3 9000 0.0\n1 3 9000 0.002\n2 3 500 0.002\n1 2 500 0.0001\n0 2 700 0.002\n")
    assert "falls in line 4" in load(path).warnings
    starts = sorted(flow[3] for flow in load(path, columns="src,dst,bytes,gap").flows)
    assert starts == [n * 10**8 for n in (0, 20, 40, 41, 61)]


def test_a_window_begins_at_the_earliest_flow_unless_it_has_a_start(saved, load):
    path = saved("src,dst,bytes,start\n2,3,4000,7.9\n1,2,2000,7.2\n0,1,1000,7.0\n")
    assert load(path, window_length="500ms").flows == [(0, 1, 1000, 0), (1, 2, 2000, S // 5)]
    assert load(path, window_start="0s", window_length="7.1s").flows == [(0, 1, 1000, 7 * S)]
    assert load(path, window_start="7.5s").flows == [(2, 3, 4000, 4 * S // 10)]
    assert load(path).flows[0] == (0, 1, 1000, 7 * S)


def test_the_offered_load_counts_from_the_first_start(saved):
    facts = traces.info(saved("2\n0 1 3 100 100000 2.0000\n1 4 3 100 100000 2.0010\n"))
    assert facts["first_start_s"] == 2
    assert facts["offered_bps"] == pytest.approx(1.6e9)
    assert facts["busiest_sender_bps"] == pytest.approx(0.8e9)


def test_coflows_without_their_counts(saved):
    facts = traces.info(saved("1 0 2 0 1 1 3:4.0\n2 250 1 2 2 0:1.0 1:2.0\n"))
    assert (facts["messages"], facts["bytes"], facts["ranks"]) == (4, 7_000_000, 4)


HOMA = "2650.0\n100 0.5\n2000 0.8\n10000 1.0\n"
PFABRIC = "2 1 0\n2 1 0.4\n10 1 0.9\n100 1 1\n"


@pytest.mark.parametrize(
    ("text", "options", "mean"),
    [
        (HOMA, {}, 2650),
        (HOMA, {"interpolation": "linear"}, 1565),
        (HOMA, {"packet_payload": 10}, 26500),
        (HOMA[7:], {}, 1565),
        (HOMA[7:], {"interpolation": "steps"}, 2650),
        (PFABRIC, {}, 9.3 * 1460),
        (PFABRIC, {"interpolation": "steps", "packet_payload": "1KB"}, 15800),
        ("0.5,100\n1,300\n", {"columns": "cdf,bytes"}, 150),
    ],
)
def test_distributions_are_drawn_with_their_mean(saved, text, options, mean):
    options = ConvertOptions(duration="100ms", **options)
    facts = traces.info(saved(text), options, ranks=2, host_rate_bps=mean * 2e6)
    assert facts["mean_size_bytes"] == pytest.approx(mean)
    assert facts["bytes"] / facts["messages"] == pytest.approx(mean, rel=0.05)


def test_steps_give_only_the_sizes_of_the_rows(saved, load):
    workload = load(saved(HOMA), host_rate_bps=1e10)
    sizes, counts = np.unique([flow[2] for flow in workload.flows], return_counts=True)
    assert list(sizes) == [100, 2000, 10000]
    assert counts / counts.sum() == pytest.approx([0.5, 0.3, 0.2], abs=0.03)
    assert workload.warnings == ""
    assert "it says 3 and the rows give 2650" in load(saved("3" + HOMA[6:])).warnings


def test_an_option_that_the_format_does_not_read_is_warned_of(saved):
    others = {"clock": "cpu", "keep": "cluster", "load": 0.9, "flow_size": "1B"}
    options = ConvertOptions(renumber=True, packet_payload=9, **others)
    warnings = traces.info(saved("0,1,5\n"), options)["warnings"]
    assert sorted(text.split()[0] for text in warnings) == sorted([*others, "packet_payload"])
    assert all("has no effect" in text for text in warnings)


def test_published_files(data):
    folders = sorted((data / "flows/published").iterdir())
    for folder in folders:
        expected = json.loads((folder / "counts.json").read_text())
        (path,) = (p for p in folder.iterdir() if p.name not in ("SOURCE", "counts.json"))
        named = {"columns": "src,dst,-,packets,start,-"} if "ns3rdma" in folder.name else {}
        facts = traces.info(path, ConvertOptions(**named))
        if "mean_linear" in expected:
            steps = traces.info(path, ConvertOptions(interpolation="steps"))
            means = [each["mean_size_bytes"] / 1460 for each in (facts, steps)]
            assert means == pytest.approx([expected["mean_linear"], expected["mean_step"]], 1e-5)
        else:
            facts = {"triggered": 0, "last_start_s": facts["duration_s"]} | facts
            assert {key: facts[key] for key in expected} == expected, folder.name
    assert len(folders) >= 9


def test_operas_steps_have_the_mean_that_its_generator_draws(data):
    options = ConvertOptions(interpolation="steps", duration="20ms")
    facts = traces.info(data / "flows/opera-datamining.csv", options)
    assert facts["mean_size_bytes"] == pytest.approx(7.86e6, rel=1e-3)

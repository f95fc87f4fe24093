"""Flow lists, Facebook's files, and traffic drawn from distributions."""

import bz2

import numpy as np
import pytest

import photonic_traces as traces
from photonic_traces import TraceError

S = 10**12


def sample(second, size, src, dst, flags="0\t0"):
    """An endpoint "abc" is host c in rack b of pod a."""
    ends = [[f"{end}{'0' * 13}", f"{end[:2]}000000", f"{end[0]}0000000"] for end in (src, dst)]
    address, rack, pod = ("\t".join(pair) for pair in zip(*ends, strict=True))
    ports = "0a0b0c0d\t17386555\t6\t2a2b2c2d\t\\N"
    return f"{1475300000 + second}\t{size}\t{address}\t{ports}\t{rack}\t{pod}\t{flags}\n"


SAMPLES = [
    sample(35, 7212, "211", "111"),
    sample(0, 100, "111", "112"),
    sample(0, 200, "111", "121"),
    sample(2, 300, "121", "911", "1\t0"),
    sample(1, 400, "111", "211").replace("21000000\t", "\\N\t"),
]


def test_fbflow_by_host_rack_and_pod(saved, load):
    path = saved(bz2.compress("".join(SAMPLES).encode()), "1000_n.bz2")
    hosts = load(path)
    assert hosts.flows == [
        (0, 1, 100, 0),
        (0, 2, 200, S // 2),
        (2, 4, 300, 2 * S),
        (3, 0, 7212, 35 * S),
    ]
    assert hosts.origins == [(0, 0), (0, 0), (1, 0), (2, 1), (3, 2)]
    for phrase in ("left out 1 of 5", "1 of 5 samples go to pods", "offers 1.79 kb/s"):
        assert phrase in hosts.warnings
    racks = load(path, granularity="rack")
    assert [flow[:2] for flow in racks.flows] == [(0, 0), (0, 1), (1, 3), (2, 0)]
    pods = load(path, granularity="pod")
    assert [flow[:2] for flow in pods.flows] == [(0, 0), (0, 0), (0, 2), (1, 0)]
    assert pods.origins == [(0, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize("keep", ["capturing-pods", "cluster"])
def test_fbflow_filters(saved, load, keep):
    workload = load(saved("".join(SAMPLES)), keep=keep)
    assert [flow[2] for flow in workload.flows] == [100, 200, 7212]
    assert len(workload.programs) == 4


def test_fbflow_window_counts_from_the_earliest_sample_of_all_files(saved, load):
    saved(SAMPLES[0].rstrip(), "parts/a.tsv")
    folder = saved("".join(SAMPLES[1:]), "parts/b.tsv").parent
    workload = load(folder, window_start="0.5s", window_length="34.5s")
    assert [flow[2:] for flow in workload.flows] == [(200, 0), (300, 3 * S // 2)]


def test_fbflow_from_a_spreadsheet_and_damaged(saved, load):
    clean = load(saved("".join(SAMPLES))).flows
    assert load(saved("Samples\r\n" + "".join(SAMPLES).replace("\t", ";"))).flows == clean
    with pytest.raises(TraceError, match="line 6: 3 fields"):
        load(saved("".join(SAMPLES) + SAMPLES[0][:20]))


def test_extract_counts_from_its_earliest_record(saved, load):
    path = saved("0 1475306035 2 1 530\r\n0 1475306029 7 2 72\r\n")
    assert load(path).flows == [(2, 1, 530, 6 * S), (7, 2, 72, 0)]
    assert load(path, renumber=True).flows == [(1, 0, 530, 6 * S), (2, 1, 72, 0)]


def test_coflows_share_each_reducers_bytes_among_the_mappers(saved, load):
    text = "5 2\n1 100 3 0 1 2 1 2:1.0\n2 350 1 4 2 0:0.5 1:2\n"
    assert load(saved(text)).flows == [
        (0, 2, 333333, 0),
        (1, 2, 333333, 0),
        (2, 2, 333334, 0),
        (4, 0, 500000, S // 4),
        (4, 1, 2000000, S // 4),
    ]
    assert len(load(saved(text), window_length="250ms").flows) == 3
    with pytest.raises(TraceError, match="line 1: declares 3 coflows, but 2 follow"):
        load(saved(text.replace("5 2", "5 3")))


def test_published_facebook_files(data):
    extract = traces.info(data / "facebook/facebook_2699.txt")
    assert (extract["records"], extract["pairs"], extract["bytes"]) == (19827, 15069, 15444903)
    assert extract["duration_s"] == 85635
    coflows = traces.info(data / "facebook/FB2010-1Hr-150-0.txt")
    assert (coflows["coflows"], coflows["messages"], coflows["ranks"]) == (526, 706397, 150)
    assert traces.info(data / "facebook/fbflow-10-lines.tsv")["messages"] == 10


def test_hpcc_takes_as_many_flows_as_it_declares(saved, load):
    text = "2 \n2 1 3 100 1000000000000 2.000000001\n3 1 3 100 5 2\n0 1 3 100 5 3\n\nSome prose.\n"
    workload = load(saved(text))
    assert workload.flows == [(2, 1, 10**12, 2 * S + 1000), (3, 1, 5, 2 * S)]
    assert "left out the 1 flows after the 2" in workload.warnings
    assert not workload.rendezvous
    with pytest.raises(TraceError, match="declares 2 flows, but 1 follow"):
        load(saved("2\n2 1 3 100 5 2\n"))


def test_opera_counts_nanoseconds(saved, load):
    assert load(saved("0 3 100 2500\n0 1 7 10\n")).flows == [(0, 1, 7, 10000), (0, 3, 100, 2500000)]


@pytest.mark.parametrize("text", ["0 0\n1000 50\n9000 100\n", "0,0\r\n1000,0.5\r\n9000,1\r\n"])
def test_sizes_give_poisson_flows_at_the_load(saved, load, text):
    draw = {"ranks": 5, "host_rate_bps": 1e9, "load": 0.5, "duration": "100ms"}
    src, dst, size, start = np.array(load(saved(text), **draw).flows).T
    assert size.sum() * 8 / 0.1 == pytest.approx(0.5 * 5e9, rel=0.04)
    assert np.percentile(size, [25, 75]) == pytest.approx([500, 5000], rel=0.06)
    assert size.min() >= 1
    assert len(set(zip(src, dst, strict=True))) == 20
    assert (src != dst).all()
    gaps = np.diff(np.sort(start))
    assert gaps.std() == pytest.approx(gaps.mean(), rel=0.05)


def test_pairs_load_the_busiest_rank(saved, load):
    path = saved("#tor_pair_id,src,dst,pdf_num_bytes\n0,90,10,0.6\n1,90,20,0.2\n2,20,10,2e-1\n")
    draw = {"host_rate_bps": 8e9, "load": 0.4, "flow_size": "1KB", "duration": "10ms"}
    src, dst, size, _ = np.array(load(path, ranks=4, renumber=True, **draw).flows).T
    assert size[src == 2].sum() == pytest.approx(0.4 * 1e9 * 0.01, rel=0.05)
    assert np.mean((src == 2) & (dst == 0)) == pytest.approx(0.6, abs=0.03)
    with pytest.raises(TraceError, match="need 91 ranks, and there are 4; renumber"):
        load(path, ranks=4)


def test_published_flow_files(data):
    formats = {"hpcc-flow.txt": "hpcc", "teh-AMR.txt": "pairs", "teh-MiniDFT.txt": "pairs"}
    for path in (data / "flows").glob("[!L]*.*"):
        facts = traces.info(path, traces.ConvertOptions(duration="20ms"), host_rate_bps=1e11)
        assert facts["format"] == formats.get(path.name, "sizes")
        assert facts["messages"] > 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 0\n5 0.7\n", {}, "line 2: the probabilities end at 0.7"),
        ("5 0\n1 1\n", {}, "line 2: in a size distribution"),
        ("0 1\n0.5 10\n1 100\n", {}, "line 3: the probabilities seem to come first"),
        ("1 0\n2 1\n", {"duration": "1h"}, "more than the limit of 20,000,000 flows"),
        ("1e9 0\n2e9 1\n", {"duration": "1ns"}, "no flow arrives"),
        ("0,1,5\n", {"window_start": "1s"}, "no flows with this window_start"),
    ],
)
def test_refusals(saved, load, text, options, message):
    with pytest.raises(TraceError, match=message):
        load(saved(text), **options)


def test_a_third_column_of_fractions_is_not_taken_for_bytes(saved, load):
    with pytest.raises(TraceError, match=r"line 1: bytes: 0\.25 is not a whole number"):
        load(saved("0 1 0.25\n1 0 0.75\n"))
    assert load(saved("src,dst,size (KiB)\n0,1,0.1\n")).flows == [(0, 1, 102, 0)]


def test_whole_seconds_without_a_header_are_not_silently_nanoseconds(saved, load):
    path = saved("0 1 1000 0\n1 0 1000 2\n")
    assert "if it is seconds" in load(path).warnings
    assert load(path, format="opera").warnings == ""

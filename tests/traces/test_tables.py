"""Tables as people save them read like clean ones, or are refused with the cause."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photonic_traces import TraceError, columns, read_matrix, read_placement
from photonic_traces.detection import detect
from photonic_traces.table import Table

CLEAN = "src,dst,bytes,start\n0,1,5000000000,0\n2,0,1500,0.25\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", ").rstrip(),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Flüsse, Mai 2024\n\n".encode("cp1252") + CLEAN.encode(),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "# made by hand\n" + CLEAN + "# the end\n",
        "0,1,5e9,0\n2,0,1500.0,2.5E-1\n",
        'Start (ms),Note,Size,Destination,SRC\n0,"a, b","5,000,000,000",1,0\n250,,"1,500",0,2\n',
        "src;dst;bytes;start\n0;1;5.000.000.000;0\n2;0;1.500;0,25\n",
        "src,dst,size_kb,start\n0,1,5 GB,0s\n2,0,1.5,250ms\n",
        ",src,dst,bytes,start\n0,0,1,5000000000,0\n1,2,0,1500,0.25\n",
    ],
)
def test_a_flow_list(saved, load, content):
    assert load(saved(content)).flows == [(0, 1, 5 * 10**9, 0), (2, 0, 1500, 25 * 10**10)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("src,dst,bytes\n", "no flows"),
        ("src;dst;bytes\n0;1;1,500\n", 'line 2: bytes: "1,500" could be 1.500 or 1500'),
        ("src,dst,bytes\n0,1,1,500\n", "line 2: 4 cells, not 3"),
        ("src,dst,bytes\n0,1,-5\n", "line 2: bytes: -5 is negative"),
        ("src,dst,bytes\n0,1.5,5\n", "line 2: dst: 1.5 is not a whole number"),
        ("src,dst,bytes\n0,1,nan\n", 'line 2: bytes: "nan" is not a number'),
        ("src,dst,bytes\n0,1,1e99\n", "line 2: bytes: 1e99 is above the limit"),
        ("src,dst,bytes\n0,1\n", "line 2: bytes: the cell is empty"),
        ("src,dst,bytes\n#REF!,1,5\n0,1,5\n", 'line 2: src: "#REF!" is not a number'),
        ("#id,src,dst\n0,1,5\n", "line 1: expected a header"),
        ("0,x,5\n0,1,5\n", 'line 1: dst: "x" is not a number'),
        ("b,a,c\n0,1,5\n", "line 1: expected a header with the columns src, dst, bytes"),
        ("src,dst,bytes,size\n0,1,5,6\n", "line 1: two columns stand for bytes"),
        ("0,1,5,2\n", r"fits the formats flows \(seconds\) and opera"),
        ("src,dst,bytes,start\n0,1,5,1475306029\n", "line 2: start: 1475306029 is above the limit"),
    ],
)
def test_a_doubtful_flow_list(saved, load, content, message):
    with pytest.raises(TraceError, match=message):
        load(saved(content))


def test_a_column_that_may_be_the_start_is_not_ignored_in_silence(saved, load):
    assert "ignored when" in load(saved("src,dst,bytes,when\n0,1,5,3\n")).warnings


@pytest.mark.parametrize(
    "content",
    ["rank,host\n0,4\n1,2\n", "1 2\n0 4", "Placement 2\n\nHost;Rank\r\n4;0\r\n2,0;1\r\n;\r\n"],
)
def test_a_placement(saved, content):
    assert read_placement(saved(content)) == [4, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n0,2\n", "line 2: rank 0 is placed twice"),
        ("1,1\n2,2\n", "rank 0 has no host"),
        ("rank,host\n", "rank 0 has no host"),
        ("machine,rank\n1,0\n", "expected a header with the columns rank, host"),
    ],
)
def test_a_bad_placement(saved, content, message):
    with pytest.raises(TraceError, match=message):
        read_placement(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "0,1.5\n5e9,0\n",
        "Demand\n\n0;1,5\r\n5000000000;0\r\n",
        ",0,1\n0,0,1.5\n1,5e9,0\n",
        "0,1\n0,1.5\n5e9,0\n",
        "\tA\tB\nA\t0\t1.5\nB\t5e9\t0\n",
    ],
)
def test_a_matrix(saved, content):
    assert read_matrix(saved(content)) == [[0, 1.5], [5e9, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [("0,1,2\n3,4,5\n", "not square"), ("0,1\n-1,0\n", "negative"), ("0,x\n1,0\n", "not a number")],
)
def test_a_bad_matrix(saved, content, message):
    with pytest.raises(TraceError, match=message):
        read_matrix(saved(content))


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [*'01,;\t \n\n".#-:e', "src,dst,bytes\n", "rank", "host", "²", "1e999", "s"]
        ),
        max_size=30,
    )
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any-text.csv"
    path.write_text("".join(pieces))

    def sizes(path):
        records = Table(path).records(columns.FLOWS)
        return [records.integer(row, "bytes", 10**9) for row in records]

    for read in (detect, read_matrix, read_placement, sizes):
        try:
            read(path)
        except TraceError as error:
            assert str(error).startswith(f"{path}: ")

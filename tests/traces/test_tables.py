"""Tables as people save them read like clean ones, or are refused with the cause."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photonic_traces import TraceError, load_matrix, load_placement, load_topology, read_matrix
from photonic_traces.detection import detect
from photonic_traces.formats import columns
from photonic_traces.io.table import Table

CLEAN = "src,dst,bytes,start\n0,1,5000000000,0\n2,0,1500,0.25\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        "100 Gb/s\n" + CLEAN,
        "100 Gbps, 1 us\n" + CLEAN,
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
        ("0,1,5000000,big one\n1,0,100\n", 'line 1: column 4: "big one" is not a number'),
        ("0 1 10 MB\n1 0 5 MB\n2 3 100\n", 'line 1: column 4: "MB" is not a number'),
        ("0,1,5,x,y\n1,0,100\n", "line 1: not a trace"),
        ('src,dst,bytes,start\n0,1,100,"1,250"\n', 'line 2: start: "1,250" could be'),
        ("src;dst;bytes;start\n0;1;100;1.250\n", 'line 2: start: "1.250" could be'),
        ('src,dst,bytes\n0,1,"1.000"\n', 'line 2: bytes: "1.000" could be'),
        ('src,dst,size,start\n0,1,5,"1,250 ms"\n', 'line 2: start: "1,250" could be'),
        ("src,dst,size_bits,start_ms\n0,1,800,5\n", 'line 1: .* or unit: "size_bits"'),
        ("src,dst,size_Mb\n0,1,100\n", 'line 1: "Mb" could be bits or bytes'),
        ("src,dst,sizeGib\n0,1,100\n", 'line 1: "Gib" could be bits or bytes'),
        pytest.param("src,dst,bytes\n0,1,1" + "," * 2**20 + "x", "line 2: more than", id="long"),
        ("0,1,5,2\n", r"fits the formats flows \(seconds\) and opera"),
        ("src,dst,bytes,start\n0,1,5,1475306029\n", "line 2: start: 1475306029 is above the limit"),
    ],
)
def test_a_doubtful_flow_list(saved, load, content, message):
    with pytest.raises(TraceError, match=message):
        load(saved(content))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("src,dst,size,unit,start\n0,1,8,MB,0\n", "ignored unit"),
        ("src,dst,bytes,start,count\n0,1,8,0,10\n", "ignored count"),
        (",,KB,ms\nsrc,dst,size,start\n0,1,8,0\n", 'line 1 ("KB ms")'),
        ("# sizes in KB\nsrc,dst,size\n0,1,8\n", 'line 1 ("# sizes in KB")'),
        ("host 3 sent 4 some 500 more\n0 1 8\n", 'line 1 ("host 3 sent 4 some 500 more")'),
        ("src,,dst,bytes\n0,,1,8\n0,7,1,8\n", "ignored column 2, which has no name"),
        ("name,src,dst,bytes\nx,0,1,8\nTotal,0,1,8\n", "left out the totals in line 3"),
        ("src,dst,size\n# sizes in KB\n0,1,8\n", 'line 2 ("# sizes in KB")'),
        ("# j i n\n0 1 8\n", "took the columns as src, dst, bytes"),
    ],
)
def test_nothing_is_passed_over_in_silence(saved, load, content, warning):
    workload = load(saved(content))
    assert warning in workload.warnings
    assert set(workload.flows) == {(0, 1, 8, 0)}


@pytest.mark.parametrize(
    "content",
    [
        "src,dst,bytes,start\n0,1,1500,1.250\n",
        "src\tdst\tbytes\tstart\n0\t1\t1500\t1.250\n",
        '# by hand\nsrc,dst,bytes,start\n0,1,"1,500",1.25\n',
        "sep=;\n0;1;1.500;1,25\n",
        "0,1,1.5KB,1.25\n",
    ],
)
def test_what_is_clear_brings_no_warning(saved, load, content):
    workload = load(saved(content))
    assert (workload.flows, workload.warnings) == ([(0, 1, 1500, 125 * 10**10)], "")


@pytest.mark.parametrize(
    ("content", "flow", "warning"),
    [
        ('"src","dst","bytes","start"\n0,1,8,"1.250"\n', (8, 1.25e12), "as a decimal point"),
        ("src\tdst\tbytes\tstart\n0\t1\t8\t2.000\n", (8, 2e12), "as a decimal point"),
        ("0\t1\t8\t2.125\n", (8, 2.125e12), "as a decimal point"),
        ('src,dst,size\n0,1,"1,250 KB"\n', (1.25e6, 0), "as a thousands separator"),
        ("src,dst,size_Kb\n0,1,8\n", (8000, 0), "for kilobytes"),
    ],
)
def test_the_usual_reading_is_taken_with_a_warning(saved, load, content, flow, warning):
    workload = load(saved(content))
    assert workload.flows == [(0, 1, *flow)]
    assert warning in workload.warnings


@pytest.mark.parametrize(
    ("content", "demand"),
    [('0,"1,500"\n9,0\n', 1500), ('"","A","B"\n"A",0,1.125\n"B",9,0\n', 1.125)],
)
def test_a_matrix_between_commas_has_decimal_points(saved, content, demand):
    matrix = load_matrix(saved(content))
    assert matrix.rows == [[0, demand], [9, 0]]
    assert len(matrix.warnings) == (demand == 1500)


def test_a_column_that_may_be_the_start_is_not_ignored_in_silence(saved, load):
    assert "ignored when" in load(saved("src,dst,bytes,when\n0,1,5,3\n")).warnings


@pytest.mark.parametrize(
    "content",
    ["rank,host\n0,4\n1,2\n", "1 2\n0 4", "Placement 2\n\nHost;Rank\r\n4;0\r\n2,0;1\r\n;\r\n"],
)
def test_a_placement(saved, content):
    assert load_placement(saved(content)).hosts == [4, 2]


def test_a_placement_warns_of_what_it_ignores(saved):
    (warning,) = load_placement(saved("rank,host,core\n0,4,1\n")).warnings
    assert warning.startswith("input.txt: ignored core")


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
        load_placement(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "0,1.5\n5e9,0\n",
        "Demand\n\n0;1,5\r\n5000000000;0\r\n",
        "10 Gb/s, 16 hosts\n0,1.5\n5e9,0\n",
        ",0,1\n0,0,1.5\n1,5e9,0\n",
        "0,1\n0,1.5\n5e9,0\n",
        ",B,A\nA,1.5,0\nB,0,5e9\n",
        "B,A,pod\n1.5,0,A\n0,5e9,B\n",
        "B,A,\n1.5,0,A\n0,5e9,B\n",
        ",A,B,Note\nA,0,1.5,x\nB,5e9,0,y\n",
        ",Total,A,B\nTotal,7,5e9,1.5\nA,1.5,0,1.5\nB,5e9,5e9,0\n",
        "#,B,A\nA,1.5,0\nB,0,5e9\n",
        "B A\nA 1.5 0\nB 0 5e9\n",
        "src,1,0\n1,0,5e9\n0,1.5,0\n",
        ",to2,to1\nfrom1,1.5,0\nfrom2,0,5e9\n",
        "pod1,pod0\n0,5e9\n1.5,0\n",
        "0,0,1.5\n1,5e9,0\n",
        ",A,B,Total\nA,0,1.5,1.5\nB,5e9,0,5e9\nTotal,5e9,1.5,5000000001.5\n",
        ",A,B\nA,0,1.5\nB,5e9,0\nSum,5e9,1.5\n",
        "A,B,All\n0,1.5,1.5\n5e9,0,5e9\n",
        "\tA\tB\nA\t0\t1.5\nB\t5e9\t0\n",
    ],
)
def test_a_matrix(saved, content):
    assert load_matrix(saved(content)).rows == [[0, 1.5], [5e9, 0]]


def test_a_matrix_keeps_its_labels(saved):
    assert load_matrix(saved(",b,A\nA,1,0\nB,0,9\n"))[1:] == (["A", "B"], [])


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (",A,B,Total\nA,0,9,9\nB,1,0,1\nTotal,1,9,10\n", "left out the totals in line 4"),
        (",A,B,Gesamt\nA,0,9,9\nB,1,0,1\nGesamt,1,9,10\n", "they are the others' sums"),
        (",C,D\nA,0,9\nB,1,0\n", "took them for the same pods"),
        ("i,j,w\n0,1,5\n1,2,6\n2,0,7\n", "took line 1 for the names"),
        ("Demand in 2024\n0,1\n1,0\n", "ignored as a title: line 1"),
        ("1,5,0\n0,0,3\n", "in the order of the labelled ones"),
        ("0,1,2\n1,0,5\n2,3,0\n", "they look like labels"),
        ("0,1,500\n1,2,600\n2,0,700\n", "they look like src, dst and bytes"),
        ("0 1.500\n900 0\n", "as a decimal point"),
    ],
)
def test_a_doubtful_matrix(saved, content, warning):
    with pytest.warns(UserWarning) as caught:
        read_matrix(saved(content))
    assert any(warning in str(each.message) for each in caught)


@pytest.mark.parametrize("size", [4, 5, 9])
def test_a_large_matrix_is_refused_before_its_numbers_are_read(saved, size):
    with pytest.raises(TraceError, match="larger than 3 pods"):
        load_matrix(saved(("1," * (size - 1) + "x\n") * size), most=3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("src,1,2,3\n0,100,0,0\n1,0,100,0\n2,0,0,100\n", "line 1: the rows are labelled"),
        (",B,C\nA,1,0\nB,0,1\n", "line 1: the rows are labelled"),
        (",5,7\n3,0,1\n2,2,0\n", "not square"),
        ("src,dst,bytes\n0,1,500\n1,2,600\n2,0,700\n", "line 1: a list of pairs"),
        ("0\t1.500\n900\t0\n", 'line 1: column 2: "1.500" could be'),
        ("0,1,2\n3,4,5\n", "not square"),
        (",a,b\na,0,50\nb,20,0\nc,90,5\n", "line 2: 2 numbers in a matrix of 3 rows"),
        (",a,b,c\na,0,50,\nb,20,0,\nc,90,5,\n", "line 2: 2 numbers in a matrix of 3 rows"),
        ("0,1\n-1,0\n", "negative"),
        ("0,x\n1,0\n", "not a number"),
    ],
)
def test_a_bad_matrix(saved, content, message):
    with pytest.raises(TraceError, match=message):
        read_matrix(saved(content))


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                *'01,;\t \n\n".#-:e',
                "src,dst,bytes\n",
                "rank",
                "host",
                "²",
                "1e999",
                "s",
                "a,b\n",
                "h0",
                "Total",
            ]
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

    for read in (detect, load_matrix, load_placement, load_topology, sizes):
        try:
            read(path)
        except TraceError as error:
            assert str(error).startswith(f"{path}: ")

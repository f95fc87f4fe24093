"""Topology files and graphs in the plain form, and logs of jobs."""

import networkx as nx
import pytest
from typer.testing import CliRunner

from photonic_traces import TraceError, load_job_log, load_topology
from photonic_traces.cli import app

TABLE = "a,b,rate,delay\nh1,leaf0,100Gbps,500ns\nh0,leaf0,100Gbps,500ns\nleaf0,ocs0,2.5Gbps,1us\n"
NODES = [("host", "h0"), ("host", "h1"), ("switch", "leaf0", "kind=leaf"), ("ocs", "ocs0")]
LINKS = [
    ("h0", "leaf0", "delay_ps=500000", "rate_bps=100000000000"),
    ("h1", "leaf0", "delay_ps=500000", "rate_bps=100000000000"),
    ("leaf0", "ocs0", "delay_ps=1000000", "rate_bps=2500000000"),
]
HPCC = "3 1 2\n0\n0 1 100Gbps 0.001ms 0\n0 2 25Gbps 1000ns 0.000000\n"


def parsed(source):
    """Return the nodes in order, and the links in any, without their lines."""
    first, _, *rows, last = (
        r.split("\t") for r in load_topology(source).content.decode().splitlines()
    )
    assert (first, last) == (["photonic-network", "1"], ["end"])
    nodes = [(row[0], *row[2:]) for row in rows if row[0] not in ("link", "warn")]
    return nodes, sorted((*sorted(row[2:4]), *sorted(row[4:])) for row in rows if row[0] == "link")


def graph(kind=nx.Graph):
    made = kind()
    made.add_edges_from([("h1", "leaf0"), ("h0", "leaf0")], rate="100Gbps", delay="500ns")
    made.add_edge("leaf0", "ocs0", rate_gbps=2.5, delay_us=1)
    return made


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        ("My network\r\n\r\n" + TABLE.replace("1us", "1µs")).encode("cp1252"),
        TABLE.replace(",", ";").replace("2.5", "2,5").encode("utf-16"),
        TABLE.replace(",", ", ").replace("Gbps", " Gb/s"),
        TABLE.replace(",", " "),
        "To,From,Latency (ns),Bandwidth (Gb/s)\n"
        "leaf0,h1,500,100\nleaf0,h0,500,100\nocs0,leaf0,1us,2.5\n",
    ],
)
def test_a_table_of_links(saved, content):
    assert parsed(saved(content)) == (NODES, LINKS)


def test_links_keep_their_lines_and_may_leave_things_out(saved):
    text = "a,b,rate,queue_size,layer\n# hosts\nh0,s,,64KiB,edge\nh1,s,1GBps\n"
    assert load_topology(saved(text)).content.decode().splitlines()[-3:-1] == [
        "link\t3\th0\ts\tqueue_size=65536\tlayer=edge",
        "link\t4\th1\ts\trate_bps=8000000000",
    ]


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph])
def test_a_graph_and_its_graphml(tmp_path, kind):
    made = graph().to_directed() if kind is nx.DiGraph else graph(kind)
    nx.write_graphml(made, tmp_path / "net.graphml")
    assert parsed(made) == parsed(tmp_path / "net.graphml") == (NODES, LINKS)
    assert load_topology(tmp_path / "net.graphml").warnings == []


def test_a_graph_may_say_what_its_nodes_are():
    made = nx.path_graph([(0, 1), 7, "b"])
    nx.set_node_attributes(made, {(0, 1): "Host", "b": "host"}, "kind")
    made.nodes[7].update(pod=2, latency="1us", colour="red")
    assert parsed(made)[0] == [
        ("host", "0-1"),
        ("host", "b"),
        ("switch", "7", "kind=switch", "pod=2", "latency_ps=1000000"),
    ]
    assert load_topology(made).warnings == ["the graph: ignored the attributes colour"]


def test_hpccs_topology(saved):
    path = saved(HPCC.replace("ms 0", "ms 1e-5") + "0 3 1Gbps 1us 0\n\nFirst line: node #\n")
    assert parsed(path) == (
        [("host", "1"), ("host", "2"), ("switch", "0", "kind=switch")],
        [
            ("0", "1", "delay_ps=1000000", "rate_bps=100000000000"),
            ("0", "2", "delay_ps=1000000", "rate_bps=25000000000"),
        ],
    )
    warnings = "\n".join(load_topology(path).warnings)
    for phrase in ("node 1 is host 0", "error rates", "left out the 1 links after the 2"):
        assert phrase in warnings


def test_simais_topology(saved):
    links = "".join(f"{gpu} {s} 1Tbps 0.000025ms 0\n" for gpu in (0, 1) for s in (2, 3))
    assert parsed(saved("4 2 1 1 4 A100\n2 3\n" + links))[0] == [
        ("host", "0", "server=0", "rail=0"),
        ("host", "1", "server=0", "rail=1"),
        ("switch", "2", "kind=nvswitch"),
        ("switch", "3", "kind=switch"),
    ]


@pytest.mark.parametrize(
    ("slip", "warning"),
    [("h2,Leaf0", "leaf0 (line 2) differs"), ("H2,leaf0", "H2 (line 5) has one link or none")],
)
def test_a_slip_in_a_name_is_warned_of(saved, slip, warning):
    assert warning in "\n".join(load_topology(saved(f"{TABLE}{slip}\n")).warnings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("2.5Gbps", "2.5"), "line 4: rate: 2.5 has no unit"),
        (TABLE.replace("1us", "1"), "line 4: delay: 1 has no unit"),
        (TABLE.replace("1us", "1km"), 'line 4: delay: "1km" has an unknown unit'),
        (TABLE.replace("1us", "-1us"), "line 4: delay: -1 is negative"),
        (TABLE.replace("rate", "RATE (GB/S)"), 'line 1: "GB/S" could be bits or bytes'),
        (TABLE.replace("h1", "h2"), "line 2: there is h2 but no h1"),
        (TABLE.replace("h1", "h00"), "line 3: h0 and h00 have the same number"),
        (TABLE.replace("h1", "h262144"), "line 2: h262144 is above the limit"),
        (TABLE.replace("h", "node"), "no hosts"),
        (TABLE + "h2\n", "line 5: a link needs a node in each"),
        (TABLE + 'h2,"a,b"\n', "line 5: .* no comma"),
        (TABLE[15:], "line 1: .* needs the header a,b,rate,delay"),
        (HPCC.replace("3 1 2", "3 1 3"), "line 1: declares 3 links, but 2 follow"),
        (HPCC.replace("3 1 2", "3 2 2"), "line 3: expected the ids of 2 switches"),
        (HPCC.replace("3 1 2", "300000 1 2"), "line 1: 299,999 hosts"),
        (HPCC.replace("0 2 25", "0 3 25"), "line 4: b: 3 is above the limit of 2"),
        (HPCC.replace("25Gbps", "25"), "line 4: rate: 25 has no unit"),
        ("<graphml>\n<graph>\n</graphml>", "line 3: not XML"),
    ],
)
def test_refusals(saved, content, message):
    path = saved(content)
    with pytest.raises(TraceError, match=f"^{path}: {message}"):
        load_topology(path)


def test_too_many_links_are_refused_before_any_is_parsed(saved):
    with pytest.raises(TraceError, match="more than the limit of 2,097,152 links"):
        load_topology(saved("a,b\nh0,s\nh1\n" + "s,t\n" * 2_200_000))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(">500ns<", ">500<", "has no unit"), ('source="h1"', 'source="h9"', "h9, which is no node")],
)
def test_graphml_is_refused_with_the_line(saved, old, new, message):
    lines = list(nx.generate_graphml(graph()))
    line = 1 + next(number for number, text in enumerate(lines) if "<edge " in text)
    with pytest.raises(TraceError, match=f"line {line}: .*{message}"):
        load_topology(saved("\n".join(lines).replace(old, new, 1)))


def test_published_topologies(data):
    paths = (data / "topologies").glob("*/*")
    paths = [path for path in paths if path.name not in ("LICENSE", "SOURCE", "flow.txt")]
    for path in paths:
        counts = path.read_text().split("\n")[0].split()
        nodes, links = parsed(path)
        assert (len(nodes), len(links)) == (
            int(counts[0]),
            int(counts[2 if len(counts) == 3 else 4]),
        )
    assert len(paths) >= 10


def test_the_command_writes_what_is_read_again(saved, tmp_path):
    arguments = ["network", str(saved(TABLE)), "--out", str(tmp_path / "plain")]
    assert [CliRunner().invoke(app, arguments).exit_code for _ in range(2)] == [0, 2]
    assert parsed(tmp_path / "plain") == (NODES, LINKS)


def job(submit, run, allocated=-1, requested=-1, estimate=-1, status=1):
    return f"7 {submit} 5 {run} {allocated} -1 -1 {requested} {estimate} -1 {status}{' -1' * 7}\n"


def test_a_log_of_jobs(saved):
    jobs = [
        job(0, 12.5, allocated=16, requested=8, estimate=60),
        job(9, 30, requested=4),
        job(9, 0, requested=2, status=5),
        job(9, 20, allocated=2, status=5),
        job(9, 10, allocated=4, status=2),
        job(3, -1),
    ]
    log = load_job_log(saved(("; Version: 2.2\n;\n\n" + "".join(jobs)).replace("\n", "\r\n")))
    assert log.content.decode().split() == [
        "submit_s,processors,run_s,requested_s",
        *("0,16,12.5,60", "9,4,30,-1", "9,2,0,-1", "9,2,20,-1", "3,-1,-1,-1"),
    ]
    assert log.warnings == ["input.txt: left out 1 lines of partial executions (status 2 to 4)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("; only a header\n", "0 jobs"),
        (job(0, 1) + "2 0 5 10 4\n", "line 2: 5 fields"),
        (job(0, "1,5"), 'line 1: run time: "1,5" is not a plain number'),
        (job(0, 1, allocated=2.5), "line 1: 2.5 is not a whole number"),
    ],
)
def test_a_bad_log(saved, content, message):
    with pytest.raises(TraceError, match=message):
        load_job_log(saved(content))

"""What the replay measures, and what it warns of."""

import pytest

import ns3_photonic
from ns3_photonic import schema

TRANSPORTS = schema.keys_of_any_mode("transport")["kind"][0].choices


@pytest.fixture
def run(tmp_path):
    def run(files=None, **changes):
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text)
        scenario = ns3_photonic.Scenario.from_tables(changes, tmp_path)
        return ns3_photonic.run(scenario, out=tmp_path / "run", force=True, progress=False)

    return run


def flows(*rows):
    return {"flows.csv": "src,dst,bytes,start\n" + "".join(f"{row}\n" for row in rows)}


def test_a_late_first_flow_changes_no_rate(run):
    def summary(offset):
        rows = [f"{i % 8},{(i + 3) % 8},100000,{offset + i * 25e-6:.6f}" for i in range(41)]
        return run(flows(*rows), workload={"trace": "flows.csv"}).summary

    early, late = summary(0), summary(2)
    assert late["offered_load"] == pytest.approx(0.41)
    assert late["warnings"] == early["warnings"]
    figures = ["throughput_bps", "utilization", "dynamic_power_w", "static_energy_per_bit_j"]
    for name in [*figures, "power_w"]:
        assert late[name] == pytest.approx(early[name], rel=0.01), name


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_message_alone_has_a_slowdown_of_one(run, transport):
    pairs = [(0, 1), (0, 5), (0, 15)] * 2
    sizes = [100] * 3 + [10_000] * 3
    rows = [f"{a},{b},{sizes[i]},{i / 1000}" for i, (a, b) in enumerate(pairs)]
    settings = {"kind": transport} | ({"connections": "pair"} if transport == "tcp" else {})
    messages = run(flows(*rows), workload={"trace": "flows.csv"}, transport=settings).messages
    times = messages["end_s"] - messages["start_s"]
    assert list(messages["slowdown"]) == pytest.approx(list(times / messages["ideal_s"]))
    assert messages["slowdown"].min() > 0.999
    # TCP's first message of a pair pays for the handshake.
    assert messages["slowdown"][3 if transport == "tcp" else 0 :].max() < 1.03


def test_a_warm_up_leaves_early_messages_out(run):
    crowd = [f"{source},0,100000,1" for source in range(1, 9)]
    scenario = {"workload": {"trace": "flows.csv"}, "transport": {"kind": "lossless"}}
    whole = run(flows(*crowd, "1,0,100000,1.01"), **scenario).summary
    assert whole["slowdown_p99"] == pytest.approx(8, rel=0.15)
    warm = run(**scenario, record={"warm_up": "5ms"})
    assert warm.summary["warm_up_s"] == 1.005
    assert warm.summary["slowdown_p99"] == pytest.approx(warm.messages["slowdown"].iloc[-1], 1e-5)
    assert warm.summary["messages_delivered"] == len(warm.messages) == 9


def test_a_wildcard_leaves_the_message_that_a_later_receive_names(run):
    goal = """num_ranks 3
        rank 0 { a: recv 8b from -1 tag -1
                 b: recv 1b from 1 tag 900
                 b requires a
                 c: calc 1000000000
                 c requires b }
        rank 1 { a: send 1b to 0 tag 900
                 b: calc 1000000000 }
        rank 2 { a: calc 50000
                 b: send 8b to 0 tag 3
                 b requires a }
    """
    summary = run({"wild.goal": goal}, workload={"trace": "wild.goal"}).summary
    assert summary["completion_time_s"] == pytest.approx(1.0001, abs=1e-4)
    assert summary["warnings"] == []


@pytest.mark.parametrize(
    ("workload", "warning"),
    [
        ({"trace": "idle.goal"}, "the workload sends nothing,"),
        ([{"trace": "idle.goal"}, {}], "the trace of job 0 sends nothing"),
        ({"ranks": 4, "ranks_per_host": 4}, "sends nothing between hosts"),
        ({"eager_limit": 10}, "workload.eager_limit has no effect"),
        ({"pattern": "stencil", "grid": [2, 2], "dimensions": 2}, "workload.dimensions has no"),
        ([{"compute_scale": 2}, {"compute_time": "1us"}], "does not compute (job 0)"),
        ([{"compute_scale": 2}, {"compute_time": "1us", "compute_scale": 2}], None),
    ],
)
def test_what_is_in_vain_is_warned_of(run, workload, warning):
    files = {"idle.goal": "num_ranks 1\nrank 0 {\na: calc 5000\n}\n"}
    given = run(files, workload=workload, transport={"kind": "lossless"}).summary["warnings"]
    assert [warning in each for each in given] == ([True] if warning else [])


def test_each_job_s_ideal_time_has_its_own_transport_s_headers(run):
    jobs = [
        {"trace": "flows.csv", "transport": kind, "start": start}
        for kind, start in (("roce", "0s"), ("tcp", "1s"))
    ]
    both = run(flows("0,1,1000000,0"), workload=jobs).messages["ideal_s"]
    alone = [
        run(workload={"trace": "flows.csv"}, transport={"kind": job["transport"]}).messages
        for job in jobs
    ]
    assert list(both) == [each["ideal_s"][0] for each in alone]
    assert both[0] != both[1]

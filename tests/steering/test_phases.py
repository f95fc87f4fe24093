"""Steering by phase on circuit rails, against closed forms and against packet rails."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ns3_photonic as photonic

RAILS = {
    "network": {"topology": "rail", "servers": 3, "gpus_per_server": 1, "rails": "circuit"}
    | {"ports_per_nic": 1, "link_rate": "8Gbps", "link_delay": "0s"},
    "steering": {"policy": "max-weight", "trigger": "phases", "outage_time": "10ms"},
    "transport": {"kind": "fluid"},
}
# Host 0 sends for 1 ms to host 1, computes, and sends for 1 ms to host 2.
TWO_PHASES = """num_ranks 3
rank 0 {{
l1: send 1000000b to 1 tag 0
l2: calc {}
l2 requires l1
l3: send 1000000b to 2 tag 0
l3 requires l2
}}
rank 1 {{
l1: recv 1000000b from 0 tag 0
}}
rank 2 {{
l1: recv 1000000b from 0 tag 0
}}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(scenario, changes):
        out = tmp_path_factory.mktemp("phases") / "run"
        return photonic.run(scenario, changes, out=out, progress=False)

    return run


@pytest.mark.parametrize("ahead", [False, True])
@pytest.mark.parametrize("compute_ms", [4, 25])
def test_computation_hides_an_outage_only_ahead(ahead, compute_ms, run, tmp_path):
    (tmp_path / "two.goal").write_text(TWO_PHASES.format(compute_ms * 10**6))
    workload = {"workload.trace": tmp_path / "two.goal", "workload.eager_limit": "unlimited"}
    result = run(RAILS, workload | {"steering.ahead": ahead})
    hidden = min(compute_ms, 10) if ahead else 0
    second = result.messages.query("dst == 2").iloc[0]
    assert second.end_s - second.start_s == pytest.approx((10 - hidden + 1) * 1e-3, rel=1e-3)
    # Two of the three hosts are concerned.
    exposed, unseen = (
        result.summary[f"{each}_reconfiguration_s"] for each in ("exposed", "hidden")
    )
    assert (exposed, unseen) == pytest.approx(
        ((10 - hidden) * 2e-3 / 3, hidden * 2e-3 / 3), abs=1e-5
    )
    assert result.summary["reconfigurations"] == 1


def test_the_example_against_packet_rails(run):
    def step(**keys):
        changes = {key.replace("__", "."): value for key, value in keys.items()}
        return run(
            photonic.example("llm-rails"), changes | {"record.messages": False}
        ).completion_time

    packets = step(network__rails="packet")
    assert packets < step(steering__outage_time="0s") < 1.15 * packets
    for outage in ("1ms", "10ms"):
        ahead, on_demand = (
            step(steering__outage_time=outage, steering__ahead=each) for each in (True, False)
        )
        assert packets < ahead <= on_demand
    # Overlapped or not, only the outage before the first stage's all-reduce has to be waited for.
    assert ahead < step(steering__outage_time="0s") + 2 * 10e-3


@settings(max_examples=25)
@given(
    degrees=st.sampled_from([(4, 4), (2, 2), (4, 2)]),
    ports=st.integers(1, 4),
    steps=st.integers(1, 2),
    sharding=st.sampled_from(["none", "optimizer", "parameters"]),
    outage=st.sampled_from(["10us", "1ms", "1s"]),
)
def test_ahead_is_no_slower_on_small_models(run, degrees, ports, steps, sharding, outage):
    """A background all-reduce must not take the port of a send that the pipeline waits for."""
    workload = {"layers": 4, "hidden_size": 512, "sequence_length": 256, "gpu_flops": 10**12}
    workload |= {"tensor_parallel": 2, "pipeline_parallel": degrees[0], "data_parallel": degrees[1]}
    workload |= {"microbatches": 2, "iterations": steps, "sharding": sharding}
    changes = {f"workload.{key}": value for key, value in workload.items()}
    changes |= {"network.servers": degrees[0] * degrees[1], "network.gpus_per_server": 2}
    changes |= {"network.ports_per_nic": ports, "steering.outage_time": outage}
    ahead, on_demand = (
        run(photonic.example("llm-rails"), changes | {"steering.ahead": each}).completion_time
        for each in (True, False)
    )
    assert ahead <= on_demand * 1.001


@settings(max_examples=40)
@given(
    transport=st.sampled_from(["fluid", "lossless", "tcp", "roce"]),
    shape=st.tuples(st.integers(2, 5), st.integers(1, 3), st.integers(1, 4)),
    pattern=st.sampled_from(["all-to-all", "uniform", "collective", "stencil", "incast"]),
    outage=st.sampled_from(["0s", "3us", "200us"]),
    ahead=st.booleans(),
    scheduler=st.sampled_from(["static", "static", "fcfs"]),
    seed=st.integers(1, 99),
)
def test_everything_arrives_and_nothing_is_lost(
    run, transport, shape, pattern, outage, ahead, scheduler, seed
):
    """Also where a phase has more peers than ports, and where traffic changes rail."""
    keys = ("servers", "gpus_per_server", "ports_per_nic")
    changes = {f"network.{key}": value for key, value in zip(keys, shape, strict=True)}
    changes |= {"transport.kind": transport, "steering.outage_time": outage, "seed": seed}
    changes |= {
        "steering.ahead": ahead,
        "scheduler.policy": scheduler,
        "network.link_delay": "100ns",
    }
    changes |= {
        "workload.pattern": pattern,
        "workload.message_size": "6KB",
        "workload.iterations": 2,
    }
    summary = run(RAILS, changes).summary
    assert summary["bytes_delivered"] == summary["bytes_offered"] > 0
    if transport != "tcp":
        assert summary["frames_dropped"] == summary["timeouts"] == 0
        # Between rails a route may change under a transfer, and its packets overtake each other.
        assert summary["retransmissions"] == 0 or shape[1] > 1


def test_a_phase_with_too_many_peers_is_named(run):
    warnings = run(
        RAILS,
        {
            "workload.pattern": "collective",
            "workload.collective": "alltoall",
            "workload.alltoall_algorithm": "linear",
        },
    ).summary["warnings"]
    assert any("needs 2 circuits, and it has 1 ports" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network.topology": "fat-tree"}, "steering.trigger.*join the hosts themselves"),
        ({"steering.policy": "rotor"}, "steering.policy.*max-weight"),
    ],
)
def test_what_cannot_follow_phases_is_refused(changes, cause):
    with pytest.raises(photonic.InputError, match=cause):
        photonic.check(RAILS, changes)

"""A language model's training step against closed forms."""

import pytest

import ns3_photonic

LAYERS, HIDDEN, TOKENS, BATCHES, FLOPS = 8, 64, 32, 5, 1e12
ACTIVATIONS = 2 * TOKENS * HIDDEN
MODEL = {"layers": LAYERS, "hidden_size": HIDDEN, "sequence_length": TOKENS}
MODEL |= {"microbatches": BATCHES, "gpu_flops": FLOPS}
# One microbatch through one layer and back.
LAYER_TIME = 3 * TOKENS * (24 * HIDDEN**2 + 4 * TOKENS * HIDDEN) / FLOPS


@pytest.fixture
def train(tmp_path):
    """Runs a job on one host, where messages take no time unless a key says so."""

    def run(tensor=1, pipeline=1, data=1, model=MODEL, **more):
        job = {"pattern": "llm", "ranks_per_host": 4096} | model | more
        job |= {"tensor_parallel": tensor, "pipeline_parallel": pipeline, "data_parallel": data}
        scenario = {"transport": {"kind": "lossless"}, "workload": job}
        result = ns3_photonic.run(scenario, out=tmp_path / "run", force=True, progress=False)
        return result, result.summary["jobs"][0]

    return run


@pytest.mark.parametrize(
    ("sharding", "passes", "overlap"),
    [
        ("none", 2, True),
        ("optimizer", 2, False),
        ("parameters", 3 * BATCHES, True),
        ("parameters", 3 * BATCHES, False),
    ],
)
def test_bytes_by_kind_of_parallelism(train, sharding, passes, overlap):
    t, p, d = 4, 2, 8
    run, job = train(t, p, d, sharding=sharding, overlap=overlap)
    assert job["group_bytes"] == {
        "tensor": 4 * LAYERS * BATCHES * d * 2 * (t - 1) * ACTIVATIONS,
        "pipeline": 2 * (p - 1) * BATCHES * d * ACTIVATIONS,
        "data": passes * (d - 1) * 2 * 12 * HIDDEN**2 * LAYERS,
    }
    sent = run.messages.query("kind == 'p2p'")
    assert set(abs(sent["dst"] - sent["src"])) == {t * d}
    assert run.messages["bytes"].sum() == sum(job["group_bytes"].values())


@pytest.mark.parametrize("stages", [1, 2, 4, 8])
def test_the_bubble_is_a_microbatch_for_each_further_stage(train, stages):
    _, job = train(2, stages, 2)
    microbatch = LAYER_TIME * LAYERS / stages / 2
    assert job["compute_s"] == pytest.approx(BATCHES * microbatch)
    assert job["bubble_s"] == pytest.approx((stages - 1) * microbatch, abs=1e-12)
    assert set(job["exposed_s"].values()) == {0}


def test_exposed_time_goes_to_the_kind_that_is_waited_for(train):
    slow = {"local_delay": "1us", "allreduce_algorithm": "ring"}
    exposed = train(4, 1, 2, overlap=False, **slow)[1]["exposed_s"]
    assert exposed["tensor"] == pytest.approx(4 * LAYERS * BATCHES * 6e-6)
    assert exposed["data"] == pytest.approx(LAYERS * 2e-6)
    # Only the first layer's gradients have no computation left to hide behind.
    assert train(4, 1, 2, **slow)[1]["exposed_s"]["data"] == pytest.approx(2e-6)
    _, job = train(1, 2, 1, microbatches=1, **slow)
    assert job["exposed_s"]["pipeline"] == pytest.approx(1.5e-6)


def test_experts_take_four_exchanges_in_each_layer_and_skew_slows_them(train):
    t, d, e, k = 2, 8, 4, 2
    experts = {"experts": 4, "experts_per_token": k, "expert_parallel": e}
    _, even = train(t, 1, d, **experts)
    assert even["group_bytes"]["expert"] == 4 * LAYERS * BATCHES * d * k * ACTIVATIONS * (e - 1) / e
    parameters = (d - 1) * 4 * HIDDEN**2 + (d // e - 1) * 4 * 8 * HIDDEN**2
    assert even["group_bytes"]["data"] == 2 * 2 * LAYERS * parameters
    _, skewed = train(t, 1, d, expert_skew=1, **experts)
    assert skewed["group_bytes"] == pytest.approx(even["group_bytes"], rel=1e-3)
    hottest = e / (1 + 1 / 2 + 1 / 3 + 1 / 4)
    ffn_time = LAYERS * BATCHES * 3 * TOKENS * k * 16 * HIDDEN**2 / t / FLOPS
    assert skewed["duration_s"] - even["duration_s"] == pytest.approx(
        (hottest - 1) * ffn_time, rel=1e-4
    )


@pytest.mark.parametrize(
    ("name", "parameters"), [("gpt3-175b", 175e9), ("llama3-8b", 8.03e9), ("mixtral-8x7b", 46.7e9)]
)
def test_a_preset_has_the_parameters_that_its_model_is_known_for(train, name, parameters):
    _, job = train(data=2, model={"model": name})
    assert job["group_bytes"]["data"] / 4 == pytest.approx(parameters, rel=0.002)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tensor": 2, "data": 3, "ranks": 8}, "degrees 2, 1 and 3 multiply to 6"),
        ({"pipeline": 3}, "3 does not divide the 8 layers"),
        ({"data": 4, "expert_parallel": 4}, "4 does not divide the 1 experts"),
        ({"data": 3, "expert_parallel": 2, "experts": 2}, "2 does not divide the 3 replicas"),
        ({"experts_per_token": 2}, "is above the 1 experts"),
        ({"tensor": 4096, "pipeline": 4096}, "the limit is 4194304"),
    ],
)
def test_degrees_that_do_not_fit_are_refused(train, changes, cause):
    with pytest.raises(ns3_photonic.InputError, match=cause):
        train(**changes)


@pytest.mark.parametrize("servers", [4, 5])
def test_a_large_ring_reaches_the_bound_of_the_nics_and_the_scale_up_links(tmp_path, servers):
    network = {"topology": "rail", "servers": servers, "gpus_per_server": 8, "rails": "packet"}
    network |= {"link_rate": "400Gbps", "scale_up_rate": "2880Gbps"}
    job = {"pattern": "collective", "message_size": "8GB", "allreduce_algorithm": "nccl"}
    scenario = {"network": network, "transport": {"kind": "fluid"}, "workload": job}
    run = ns3_photonic.run(scenario, out=tmp_path, progress=False)
    # A GPU sends one of its eight rings through its NIC, and seven within its server.
    bound = min(8 * 400e9, 8 / 7 * 2880e9)
    assert 0.9 * bound < run.summary["jobs"][0]["bus_bandwidth_bps"]["allreduce"] < bound

import random

import ns3_photonic as photonic


def test_per_tor_beats_max_weight_on_a_rack_shuffled_stencil(tmp_path):
    side = 6
    racks = list(range(side * side))
    random.Random(1).shuffle(racks)
    placement = tmp_path / "racks.csv"
    rows = [f"{rank},{racks[rank // side] * side + rank % side}\n" for rank in range(side**3)]
    placement.write_text("rank,host\n" + "".join(rows))
    tree = dict.fromkeys(["pods", "tors_per_pod", "hosts_per_tor", "aggs_per_pod"], side)
    scenario = {
        "network": tree | {"ocs_radix": side, "taper": 4},
        "transport": {"kind": "lossless"},
        "workload": {
            "pattern": "stencil",
            "grid": [side] * 3,
            "message_size": "20KB",
            "placement": str(placement),
        },
    }
    runs = {
        policy: photonic.run(
            scenario, {"steering.policy": policy}, out=tmp_path / policy, progress=False
        )
        for policy in ("none", "max-weight", "per-tor")
    }
    times = {policy: run.completion_time for policy, run in runs.items()}
    print(times)
    assert times["per-tor"] < 0.9 * min(times["max-weight"], times["none"])

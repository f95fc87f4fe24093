"""Every transport, pattern and trace format on every network either works or is refused."""

import json

import pytest

import ns3_photonic as photonic
from ns3_photonic import native_files

SCHEMA = json.loads((native_files.folder() / "schema.json").read_text())


def options(section, key):
    return next(list(each["options"]) for each in SCHEMA[section] if each["key"] == key)


# Each has 16 hosts.
NETWORKS = {
    "fat-tree": {},
    "dragonfly": {"routers_per_group": 2, "ocs_count": 1},
    "rotor": {"routing": "vlb", "slot": "20us"},
    "file": {"file": str(photonic.example("own-network").with_suffix(".csv"))},
    "leaf-spine": {"leaves": 4, "hosts_per_leaf": 4},
    "rail": {"gpus_per_server": 4, "rails": "both"},
    "benes": {"segment_size": "3KB"},
    "awgr-torus": {"dimensions": [4, 4]},
    "awgr-tree": {"arity": 4, "levels": 2},
}

FBFLOW_SAMPLE = """1475300000 2750 00aa11bb22cc33dd 44ee55ff66007711 0a0b0c0d 1a1b1c1d 6
    2a2b2c2d 3a3b3c3d 4a4b4c4d 5a5b5c5d 6a6b6c6d 7a7b7c7d 0 0"""

TRACES = {
    "flows.csv": "src,dst,bytes,start\n0,9,30000,0\n3,1,0,1e-6\n2,2,10,0\n",
    "hpcc.txt": "2\n0 9 3 100 30000 2\n3 1 3 100 500 2.000001\n",
    "opera.txt": "0 9 30000 0\n3 1 500 1000\n",
    "extract.txt": "0 1475300000 1 9 3000\n0 1475300001 4 2 60\n",
    "coflow.txt": "16 1\n1 0 2 1 9 1 4:0.01\n",
    "fbflow.tsv": "\t".join(FBFLOW_SAMPLE.split()) + "\n",
    "sizes.txt": "0 0\n1000 50\n20000 100\n",
    "pairs.txt": "#tor_pair_id,src,dst,pdf_num_bytes\n0,0,9,0.75\n1,3,1,0.25\n",
    "ping.goal": "num_ranks 2\nrank 0 {\nl1: send 9000b to 1 tag 0\n}\n"
    "rank 1 {\nl1: recv 9000b from 0 tag 0\n}\n",
}


def test_every_network_is_listed():
    assert sorted(NETWORKS) == options("network", "topology")


@pytest.mark.parametrize("topology", NETWORKS)
def test_everything_runs_everywhere(topology, tmp_path, root):
    small = {"size_scale": 0.002, "flows": 40}
    workloads = [{"pattern": name} | small for name in options("workload", "pattern")]
    for name, text in TRACES.items():
        (tmp_path / name).write_text(text)
        generated = {"duration": "10us", "flow_size": "1KB", "load": 0.1}
        workloads.append({"trace": str(tmp_path / name)} | generated)
    workloads.append({"trace": str(root / "tests/traces/recorded/zoo-8"), "size_scale": 0.05})
    points = [
        {"label": str(number)} | {f"workload.{key}": value for key, value in workload.items()}
        for number, workload in enumerate(workloads)
    ]
    sweep = photonic.sweep(
        {
            "network": {"topology": topology} | NETWORKS[topology],
            "steering": {"policy": "max-weight"},
        },
        {"transport.kind": options("transport", "kind")},
        points=points,
        out=tmp_path / "sweep",
        jobs=1,
        progress=False,
    )
    runs = sweep.results
    assert runs["completed"].all(), runs.loc[~runs["completed"], ["label", "reason"]]
    assert (runs["bytes_delivered"] == runs["bytes_offered"]).all()
    assert (runs["bytes_delivered"] > 0).all()
    assert (runs.groupby("label")["bytes_delivered"].nunique() == 1).all()

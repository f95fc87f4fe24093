"""The fabric's paths against an independent construction."""

import io
import json
import subprocess

import pandas as pd
import pytest


@pytest.fixture(scope="module")
def reference(root):
    return json.loads((root / "tests/reference/benes-structure.json").read_text())


def routing_tables(programs, ports):
    command = [programs / "benes-paths", f"--ports={ports}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    paths = pd.read_csv(io.StringIO(done.stdout), dtype={"signature": str})
    return paths.rename(columns={"bar_states": "bars"}), done.stderr


@pytest.mark.parametrize("ports", [4, 8, 16, 32])
def test_structure_equals_the_reference(programs, reference, ports):
    paths, size = routing_tables(programs, ports)
    stages, mzis, crossings = (int(word) for word in size.split()[::2])
    (paths_per_pair,) = set(paths.groupby(["input", "output"]).size())
    ours = {"stages": stages, "mzis": mzis, "total_crossings": crossings}
    ours |= {"paths_per_pair": paths_per_pair, "empty_fabric": {}}
    for count in ["crossings", "bars"]:
        ours |= {f"{how}_{count}": paths[count].agg(how) for how in ["min", "max", "sum"]}
        ours[f"{count}_histogram"] = paths[count].astype(str).value_counts().to_dict()
    for routing in ["m_x", "m_b", "m_xb", "m_bx"]:
        best = paths[paths[routing] == 1]
        ours["empty_fabric"][routing] = {
            f"{how}_{count}": best[count].agg(how)
            for how in ["sum", "max"]
            for count in ["crossings", "bars"]
        }
    assert ours == reference[str(ports)]


def test_single_paths_equal_the_reference(programs, reference):
    def by_pair(ports):
        pairs = routing_tables(programs, ports)[0].groupby(["input", "output"])
        columns = ["signature", "crossings", "bars"]
        return {f"{i}->{o}": paths[columns].to_dict("records") for (i, o), paths in pairs}

    assert by_pair(4) == reference["all_paths_N4"]
    assert by_pair(8)["2->6"] == reference["example_N8_I2_O6"]


def test_stock_applications_deliver_everything(programs):
    for switching in ["tdm", "circuit"]:
        option = f"--ns3::photonic::BenesChannel::Switching={switching}"
        output = subprocess.check_output([programs / "benes", "--bytes=200000", option], text=True)
        assert output.startswith("3200000 bytes arrived")

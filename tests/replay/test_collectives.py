"""Collectives against the messages that MPICH 4.0.2 sent for MPI_INT, with one rank to a node.

mpich-collectives.csv has each pair's totals. mpich-send-order.csv has each rank's sends in order,
as `receiver:bytes`, at sizes on both sides of every threshold.
"""

import pandas as pd
import pytest

import ns3_photonic


def send(tmp_path, jobs):
    """The messages of some jobs, each on a host of its own, where they arrive as they are sent."""
    jobs = [{"pattern": "collective", "ranks_per_host": 64} | job for job in jobs]
    scenario = {
        "network": {"hosts_per_tor": 32},
        "transport": {"kind": "lossless"},
        "workload": jobs,
    }
    return ns3_photonic.run(scenario, out=tmp_path / "run", progress=False).messages


@pytest.mark.parametrize("by_size", [True, False])
def test_every_pair_gets_what_mpich_sends(root, tmp_path, by_size):
    table = pd.read_csv(root / "tests/reference/mpich-collectives.csv")
    cases = list(table.groupby(["ranks", "collective", "message_size", "algorithm"]))
    assert len(cases) == 38
    jobs = [
        {"ranks": ranks, "collective": kind, "message_size": size}
        | {f"{kind}_algorithm": "mpich" if by_size else algorithm}
        for (ranks, kind, size, algorithm), _ in cases
    ]
    messages = send(tmp_path, jobs)
    for job, (case, rows) in enumerate(cases):
        sent = (
            messages[messages["job"] == job].groupby(["src", "dst"])["bytes"].agg(["size", "sum"])
        )
        wanted = rows[["src", "dst", "messages", "bytes"]].to_numpy().tolist()
        assert sent.reset_index().to_numpy().tolist() == sorted(wanted), case


def test_every_rank_sends_in_mpichs_order(root, tmp_path):
    table = pd.read_csv(root / "tests/reference/mpich-send-order.csv").dropna()
    keys = ["ranks", "collective", "message_size", "root"]
    cases = list(table.groupby(keys))
    jobs = [
        dict(zip(keys, case, strict=True)) | {f"{case[1]}_algorithm": "mpich"} for case, _ in cases
    ]
    messages = send(tmp_path, jobs)
    messages["send"] = messages["dst"].astype(str) + ":" + messages["bytes"].astype(str)
    sends = messages.groupby(["job", "src"])["send"].agg(" ".join)
    for job, (case, rows) in enumerate(cases):
        assert sends[job].to_dict() == dict(zip(rows["src"], rows["sends"], strict=True)), case


def test_the_allreduce_pattern_folds_extra_ranks_as_mpich_does(root, tmp_path):
    table = pd.read_csv(root / "tests/reference/mpich-collectives.csv")
    rows = table.query("ranks == 12 and collective == 'allreduce' and message_size == 8")
    sent = send(tmp_path, [{"pattern": "allreduce", "ranks": 12, "message_size": 8}])
    pairs = [sorted(each[["src", "dst", "bytes"]].to_numpy().tolist()) for each in (sent, rows)]
    assert pairs[0] == pairs[1]

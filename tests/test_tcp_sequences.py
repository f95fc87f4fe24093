import pytest

import photonic_plots as plots
from ns3_photonic import example, run


@pytest.mark.parametrize("recovery", ["linux", "ns3"])
def test_the_sequence_table_agrees_with_the_summary_and_changes_nothing(recovery, tmp_path):
    changes = {
        "workload.message_size": "3MB",
        "steering.port_poll_time": "1ms",
        "transport": {"recovery": recovery, "min_rto": "2ms"},
    }
    watched = run(example("outage"), changes | {"record.tcp": True}, out=tmp_path / "watched")
    assert watched.summary == run(example("outage"), changes, out=tmp_path / "plain").summary
    table, events = plots.retransmission_table(watched), watched.table("sequence")
    for figure in ("retransmissions", "timeouts"):
        assert table[figure].sum() == watched.summary[figure] > 0
    acked = events[events["event"] == "ack"].groupby("connection")["sequence"]
    assert acked.is_monotonic_increasing.all()
    assert list(acked.max()) == pytest.approx([3e6, 3e6], rel=0.03)
    start, end = plots.sequence(watched).axes[0].get_xlim()
    assert start < watched.reconfigurations["start_s"][0] < table["first_retransmission_s"][0] < end

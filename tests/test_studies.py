"""`photonic reproduce --quick`, and the arithmetic that the studies add."""

import html
import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from ns3_photonic.studies._testbeds import COMPUTE, Curves
from ns3_photonic.studies.outage_cost import back_off_stall, break_even
from ns3_photonic.study import find_studies

PHOTONIC = Path(sys.executable).with_name("photonic")


def test_quick_does_every_study(tmp_path):
    command = [PHOTONIC, "reproduce", "--quick", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    page = html.unescape((tmp_path / "report.html").read_text())
    for study in find_studies():
        assert study.title in page
        assert list((tmp_path / study.name / "tables").glob("*.csv"))
        assert list((tmp_path / study.name / "figures").glob("*.pdf"))
        for table in (tmp_path / study.name).glob("*/results.csv"):
            assert pd.read_csv(table)["completed"].all(), table


def test_calibration_finds_the_compute_time():
    rows = [
        {"label": label, "seed": 1, COMPUTE: f"{us}us", "completion_time_s": base + us * 1e-6}
        for label, base in (("slow", 4e-3), ("fast", 1e-3))
        for us in (0, 4000)
    ]
    curves = Curves.of(pd.DataFrame(rows))
    compute = curves.calibrate("slow", "fast", 2)
    assert compute == pytest.approx(2e-3)
    assert curves.compute_share("fast", compute) == pytest.approx(2 / 3)


@pytest.mark.parametrize(("outage", "stall"), [(0.199, 0.2), (0.204, 0.6), (2, 3)])
def test_back_off(outage, stall):
    assert back_off_stall(outage, 0.2) == pytest.approx(stall)


def test_break_even_interpolates_the_last_crossing():
    plain = pd.Series([1.0, 2.0, 6.0])
    assert break_even(plain, 3 + plain / 4) == pytest.approx(4)
    assert math.isnan(break_even(plain, plain + 1))

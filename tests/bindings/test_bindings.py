"""Each test has an interpreter of its own, since ns-3 cannot be unloaded."""

import re
import subprocess
import sys
from pathlib import Path


def python(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_quick_loader(tmp_path):
    tests = Path(__file__).with_name("in_cppyy.py")
    assert " passed" in python("-m", "pytest", "-q", "--noconftest", tests, folder=tmp_path)


def test_the_stock_import_gains_the_module_and_ours_stays_cheap(tmp_path):
    code = """
import sys, ns3_photonic
assert "cppyy" not in sys.modules
from ns import ns
assert ns is ns3_photonic.load_ns() and ns.WifiHelper
assert ns.cppyy.sizeof(ns.UdpClient) == ns.UdpClient.GetTypeId().GetSize()
print(ns.Make(ns.BenesHelper).GetInstanceTypeId().GetName())
"""
    assert python("-c", code, folder=tmp_path) == "ns3::photonic::BenesHelper\n"


def test_the_outage_program_stalls_as_tcps_back_off_says(root, tmp_path):
    """Retries 200 and 600 ms after the loss: only the second comes after the 204 ms outage."""
    output = python(root / "scratch" / "outage.py", "--plot", "window.png", folder=tmp_path)
    assert 0.602 < float(re.search(r"5000000 bytes arrived by (\S+) s", output)[1]) < 0.62
    assert "window from 1448 to" in output and (tmp_path / "window.png").exists()


def test_the_policy_program_beats_no_steering(root, tmp_path):
    output = python(root / "scratch" / "steering-policy.py", folder=tmp_path)
    plain, best, ours = map(float, re.findall(r"(\S+) ms", output))
    assert ours == best < plain / 1.5

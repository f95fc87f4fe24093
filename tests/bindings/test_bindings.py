"""Each test has an interpreter of its own, since ns-3 cannot be unloaded."""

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
    other_environment = tmp_path / "python3" / "lib64"
    other_environment.mkdir(parents=True)
    (other_environment / "libns3.44-core.so").touch()
    code = """
import sys, ns3_photonic
assert "cppyy" not in sys.modules
from ns import ns
assert ns is ns3_photonic.load_ns() and ns.WifiHelper
assert ns.cppyy.sizeof(ns.UdpClient) == ns.UdpClient.GetTypeId().GetSize()
print(ns.Make(ns.BenesHelper).GetInstanceTypeId().GetName())
"""
    assert python("-c", code, folder=tmp_path) == "ns3::photonic::BenesHelper\n"

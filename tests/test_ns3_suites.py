"""Runs the module's ns-3 TestSuites."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent.parent / "contrib/photonic/test"
SUITES = sorted(
    name
    for source in SOURCES.glob("*.cc")
    for name in re.findall(r'Suite \w+\(\s*"(photonic-[\w-]+)"', source.read_text())
)


def test_no_suite_is_overlooked(programs):
    listed = subprocess.check_output([programs / "photonic-tests", "--print-test-name-list"])
    assert sorted(re.findall(r"photonic-[\w-]+", listed.decode())) == SUITES


@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite, programs, tmp_path):
    command = [
        programs / "photonic-tests",
        f"--suite={suite}",
        f"--tempdir={tmp_path}",
        "--verbose",
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"PASS {suite}" in done.stdout

"""The module as ns-3's own build sees it."""

import re
import runpy
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import pytest

MODULE = Path(__file__).parent.parent / "contrib/photonic"
EXAMPLES = [row[0] for row in runpy.run_path(MODULE / "test/examples-to-run.py")["cpp_examples"]]


def test_headers_can_share_one_folder():
    names = Counter(path.name for path in MODULE.rglob("*.h"))
    assert [name for name, count in names.items() if count > 1] == []
    assert all(name.startswith("photonic-") for name in names)


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_runs(example, programs):
    name, *options = shlex.split(example)
    printed = subprocess.check_output([programs / name, *options], text=True)
    if name == "photonic-experiment":
        assert '"completed": true' in printed
    elif name == "photonic-circuit-switch":
        # Seven frames are past the OCS at 10 us, and frame 25 is the first to start after 30 us.
        assert re.findall(r"(\d+) frames lost", printed) == ["18", "18", "0"]
    else:
        # tests/by_hand checks their figures.
        assert "udp " in printed and "tcp " in printed

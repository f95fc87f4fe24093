import subprocess
import sys
from pathlib import Path


def test_the_manual_lists_the_declared_figures(root):
    printed = subprocess.check_output([Path(sys.executable).parent / "photonic", "figures"])
    assert (root / "docs/figures.md").read_bytes() == printed, (
        "write it again: .venv/bin/photonic figures > docs/figures.md"
    )

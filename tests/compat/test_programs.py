"""The release's programs, and the code blocks of its manual, still build and run."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import surface

ROOT = Path(__file__).parent.parent.parent
reader = runpy.run_path(str(ROOT / "tests/doc_blocks.py"))


def named(pattern):
    paths = sorted(surface.HERE.glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


@named("programs/*")
def test_a_program(path, tmp_path):
    command = [sys.executable, path]
    if path.suffix == ".cc":
        command = [tmp_path / path.stem]
        surface.compile_program(path, command[0])
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr


@named("manual/*.md")
def test_a_page(path, tmp_path, programs):
    today = ROOT / ("README.md" if path.stem == "readme" else f"docs/{path.name}")
    codes = iter([block.code for block in reader["blocks"](today)] if today.exists() else [])
    if all(block.code in codes for block in reader["blocks"](path)):
        pytest.skip("today's page has the same blocks, and test_docs.py runs them")
    run_page = runpy.run_path(str(ROOT / "tests/test_docs.py"))["run_page"]
    status, output = run_page(path, tmp_path, programs)
    assert status == 0, output[-6000:]

"""Runs the README and the manual; doc_blocks.py says how. One page: `pytest -k 'docs and NAME'`."""

import ast
import contextlib
import importlib
import os
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest
import typer.main

from ns3_photonic.cli import make_app

ROOT = Path(__file__).parent.parent
RUNNER = ROOT / "tests" / "doc_blocks.py"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OWN_FOLDERS = ("benchmarks/", "contrib/photonic", "waf-config/", "tests/", ".ci/", "scratch/")

reader = runpy.run_path(str(RUNNER))
every_page = pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])


def run_page(page, folder, programs):
    """Returns the status and output of a page, run where the examples and scratch/ are at hand."""
    from ns3_photonic import copy_examples

    copy_examples(folder)
    for name in ("scratch", "benchmarks"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name)
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / "build").mkdir()
    (folder / "build" / "bin").symlink_to(programs)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    log = folder / ".output"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, RUNNER, page],
            cwd=folder,
            env=os.environ | {"PATH": path, "MPLBACKEND": "agg", "CXXFLAGS": "-O0"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            process.wait(timeout=900)
        finally:
            # Whatever the page left running in the background.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, log.read_text(errors="replace")


@cache
def photonic_command():
    return typer.main.get_command(make_app())


def check_photonic(words):
    command = photonic_command()
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        assert words[0] in command.commands, f"photonic has no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    known = {"--help", "-h"} | {o for p in command.params for o in (*p.opts, *p.secondary_opts)}
    for word in words:
        if re.match(r"--?[a-z]", word):
            assert word.partition("=")[0] in known, f"photonic {command.name} has no option {word}"


def check_shell(code, saved=()):
    subprocess.run(["bash", "-n"], input=code.encode(), check=True)
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for line in code.replace("\\\n", " ").splitlines():
        for part in re.split(r"&&|\|\|?|; |\$\(|\)", line):
            try:
                words = shlex.split(part, comments=True)
            except ValueError:
                continue
            while words and re.match(r"\w+=|(time|nice)$", words[0]):
                del words[0]
            program = Path(words[0]).name if words else ""
            if program == "photonic":
                check_photonic(words[1:])
            if program == "make":
                for word in words[1:]:
                    assert word in targets or re.search(r"^-|=", word), f"no make target {word}"
            if program.startswith(("python", "pytest", "lint", "run")):
                for word in words:
                    if word.startswith(OWN_FOLDERS) and word not in saved:
                        assert list(ROOT.glob(word.partition("::")[0])), f"{word} does not exist"


def check_python(code):
    """Names taken from our packages must exist."""
    tree = ast.parse(code)
    packages = {name: name for name in ("ns3_photonic", "photonic_plots", "photonic_traces")}
    used = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            packages |= {a.asname: a.name for a in node.names if a.asname and a.name in packages}
        elif isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in packages:
            used += [(node.module, alias.name) for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in packages:
            used.append((packages[node.value.id], node.attr))
    for module, name in used:
        assert hasattr(importlib.import_module(module), name), f"{module} has no {name}"


@every_page
def test_blocks_run(page, tmp_path, programs):
    status, output = run_page(page, tmp_path, programs)
    assert status == 0, output[max(output.rfind("--- " + str(page)), 0) :][-6000:]


@every_page
def test_blocks_are_labelled_and_those_not_run_are_sound(page):
    blocks = reader["blocks"](page)
    for block in blocks:
        assert block.language in reader["LANGUAGES"], f"{block}: label it sh, python, text, ..."
        if block.marker == "not run":
            print(block)
            assert len(block.argument.split()) > 1, f"{block}: say why it is not run"
            if block.language == "sh":
                check_shell(block.code, [each.file for each in blocks])
            elif block.language == "python":
                check_python(block.code)
            elif block.language == "toml":
                tomllib.loads(block.code)


@every_page
def test_links_and_commands_in_the_text_exist(page):
    text = reader["prose"](page)
    for target in re.findall(r"\]\((?![a-z]+:|#)([^)#\s]+)", text):
        assert (page.parent / target).exists(), f"{page.name} links to {target}"
    for command in re.findall(r"`photonic ([a-z][^`]*)`", text):
        check_photonic(re.findall(r"[^\s\[\]|]+", command))


@pytest.mark.parametrize(
    "block",
    [
        "```sh\nfalse\ntrue\n```",
        "<!-- exit: 2 -->\n```sh\ntrue\n```",
        "- In a list:\n\n  ```python\n  assert False\n  ```",
        "```toml\n# a.toml\n[network]\npodz = 2\n```",
        "```cpp\n// a.cc\nint main() { return missing; }\n```",
    ],
)
def test_a_wrong_block_fails_its_page(block, tmp_path, programs):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\nexport A=1\n```\n\n```sh\ntest $A = 1\n```\n\n{block}\n")
    status, output = run_page(page, tmp_path, programs)
    assert status != 0 and output.count(f"--- {page}") == 3


@pytest.mark.parametrize(
    "code",
    ["photonic rnu a", "X=1 .venv/bin/photonic run a --ou b", "make dmeo", "python tests/no"],
)
def test_a_wrong_command_is_found_without_running_it(code):
    with pytest.raises(AssertionError):
        check_shell(code)

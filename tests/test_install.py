"""What a user meets before and beside the package: the machine's check, and `photonic compile`."""

import os
import platform
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PHOTONIC = Path(sys.executable).with_name("photonic")
PROGRAM = """
#include "ns3/type-id.h"
#include <iostream>
int main() { std::cout << ns3::TypeId::LookupByName("ns3::photonic::Results").GetGroupName(); }
"""


@pytest.fixture
def preflight(root):
    return runpy.run_path(str(root / "waf-config" / "preflight.py"))


def test_this_machine_passes(preflight):
    assert preflight["check"]() is None


@pytest.mark.parametrize(
    ("owner", "name", "value", "advice"),
    [
        (platform, "system", lambda: "Darwin", "Darwin on x86_64.*container"),
        (platform, "machine", lambda: "aarch64", "Linux on aarch64.*ns-3 source tree"),
        (platform, "libc_ver", lambda: ("", ""), "without glibc"),
        (platform, "libc_ver", lambda: ("glibc", "2.17"), "with glibc 2.17"),
        (sys, "version_info", (3, 14, 0), "make PYTHON=python3.13"),
        (os, "environ", {"CXX": "no-such-compiler"}, "was not found.*apt install g"),
        (os, "environ", {"CXX": "false"}, "cannot compile C"),
    ],
)
def test_an_unfit_machine_is_told_what_to_do(preflight, monkeypatch, owner, name, value, advice):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=advice):
        patch.setattr(owner, name, value)
        preflight["check"](needs_venv=True)


def test_the_build_and_the_package_agree_on_versions(root, preflight):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    ns3 = next(each for each in project["dependencies"] if each.startswith("ns3=="))
    assert f'"{ns3}"' in (root / "waf-config" / "backend.py").read_text()
    oldest, newest = preflight["OLDEST_PYTHON"][1], preflight["NEWEST_PYTHON"][1]
    assert project["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


def compile_in(folder, *arguments, **variables):
    command = [PHOTONIC, "compile", *arguments]
    env = os.environ | {"CXXFLAGS": "-O0"} | variables
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_a_compiled_program_finds_the_module_from_anywhere(tmp_path):
    (tmp_path / "my program.cc").write_text(PROGRAM)
    assert compile_in(tmp_path, "my program.cc").stdout == "./my program\n"
    assert subprocess.check_output([tmp_path / "my program"], env={}, cwd="/") == b"Photonic"


def test_compile_explains_what_is_wrong(tmp_path):
    (tmp_path / "a.cc").write_text("not C++")
    for arguments, variables, status, message in [
        (["b.cc"], {}, 2, "error: b.cc: no such file"),
        (["a.cc"], {}, 2, "error: a.cc: did not compile"),
        (["a.cc", "-o", "a.cc"], {}, 2, "exists and is not a program"),
        (["a.cc"], {"CXX": "no-such-compiler"}, 1, "apt install g++"),
    ]:
        done = compile_in(tmp_path, *arguments, **variables)
        assert done.returncode == status and message in done.stderr
    assert (tmp_path / "a.cc").read_text() == "not C++"

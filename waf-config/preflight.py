"""Says what this machine lacks for a build, and what to do, before anything is downloaded.

`make` runs it, and so does pip through backend.py. It has to work on old versions of Python.
"""

import importlib.util
import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 13)
OLDEST_GLIBC = (2, 28)

_GET_COMPILER = (
    "Install g++ 11 or later (Debian, Ubuntu: apt install g++; Fedora: dnf install gcc-c++), "
    "or set CXX to it."
)
_PROBE = b"""
#include <version>
#if !defined(__GLIBCXX__) || !defined(__cpp_lib_ranges) || !defined(__cpp_lib_to_chars)
#error
#endif
"""


def _platform_problem() -> "str | None":
    library, version = platform.libc_ver()
    system = f"{platform.system()} on {platform.machine()}"
    if system == "Linux on x86_64":
        if library == "glibc" and tuple(map(int, version.split(".")[:2])) >= OLDEST_GLIBC:
            return None
        system += f" with glibc {version}" if library == "glibc" else " without glibc"
    return (
        f"This is {system}, and ns-3's wheel exists only for Linux on x86_64 with glibc 2.28 or "
        "later. Use such a machine, WSL 2 or a container (docker run --platform linux/amd64 -it "
        "python:3.13 bash). For C++ alone, copy contrib/photonic into an ns-3 source tree."
    )


def _python_problem(needs_venv: bool) -> "str | None":
    name = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    supported = OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON
    if not supported or platform.python_implementation() != "CPython":
        remedy = "run: make PYTHON=python3.13" if needs_venv else "use its pip."
        return (
            f"This is {platform.python_implementation()} {platform.python_version()}, and ns-3's "
            f"wheel exists only for CPython 3.11 to 3.13. Install one of those and {remedy}"
        )
    if not Path(sysconfig.get_config_var("INCLUDEPY"), "Python.h").exists():
        return (
            "Python's headers are missing, and cppyy compiles against them. Install them "
            f"(Debian, Ubuntu: apt install {name}-dev; Fedora: dnf install python3-devel)."
        )
    if needs_venv and not importlib.util.find_spec("ensurepip"):
        return f"Python cannot make a venv. On Debian and Ubuntu: apt install {name}-venv"
    return None


def _compiler_problem() -> "str | None":
    compiler = os.environ.get("CXX") or "g++"
    command = [*shlex.split(compiler), "-std=c++20", "-fsyntax-only", "-x", "c++", "-"]
    try:
        probe = subprocess.run(command, input=_PROBE, stderr=subprocess.DEVNULL)
    except OSError:
        return f"The C++ compiler {compiler} was not found. {_GET_COMPILER}"
    if probe.returncode:
        return f"{compiler} cannot compile C++20 with libstdc++. {_GET_COMPILER}"
    return None


def check(needs_venv: bool = False) -> None:
    """Exit with every problem and its remedy, if there is any."""
    unsupported = _platform_problem()
    problems = [unsupported] if unsupported else [_python_problem(needs_venv), _compiler_problem()]
    if any(problems):
        lines = [f"  {problem}" for problem in problems if problem]
        sys.exit("\n".join(["error: ns3-photonic cannot be built here.", *lines]))


if __name__ == "__main__":
    check(needs_venv=True)

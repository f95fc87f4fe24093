"""Compiles a user's C++ against ns-3 and the module."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from typing import Any

from ns3_photonic import native_files
from ns3_photonic.errors import PhotonicError


def compile_flags() -> list[str]:
    """What the compiler needs for the headers of ns-3 and of the module."""
    return [
        "-std=c++20",
        # The ns3 wheel was built with these, and some classes change layout without them.
        "-DNS3_ASSERT_ENABLE",
        "-DNS3_LOG_ENABLE",
        f"-isystem{native_files.folder() / 'include'}",
        f"-isystem{native_files.wheel_folder() / 'include'}",
    ]


def link_flags() -> list[str]:
    """What the linker needs for the module and for any stock module that a program calls."""
    folders = [native_files.folder() / "lib", native_files.wheel_folder() / "lib64"]
    # The visualiser would need libpython.
    stock = [path for path in folders[1].glob("libns3*.so") if "visualizer" not in path.name]
    return [
        *(flag for path in folders for flag in (f"-L{path}", "-Xlinker", f"-rpath={path}")),
        # A program may name the module's classes only in strings, which the linker cannot see.
        "-Wl,--no-as-needed",
        "-lphotonic",
        "-Wl,--as-needed",
        *sorted(f"-l{path.stem.removeprefix('lib')}" for path in stock),
    ]


def users_settings() -> list[list[str]]:
    """The words of CXX, CXXFLAGS and LDFLAGS."""
    return [shlex.split(os.environ.get(name, "")) for name in ("CXX", "CXXFLAGS", "LDFLAGS")]


def run(arguments: Sequence[str], **options: Any) -> subprocess.CompletedProcess[Any]:
    """Compiles and links. The options are those of subprocess.run."""
    compiler, extra, libraries = users_settings()
    compiler = compiler or ["g++"]
    command = [*compiler, *compile_flags(), "-O2", "-Wall", *extra, *arguments]
    try:
        return subprocess.run([*command, *link_flags(), *libraries], **options)
    except FileNotFoundError:
        raise PhotonicError(
            f"the C++ compiler {compiler[0]} was not found; install g++ 11 or later "
            "(Debian, Ubuntu: apt install g++), or set CXX to it"
        ) from None

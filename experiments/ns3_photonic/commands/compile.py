"""`photonic compile`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import native_files
from ns3_photonic.errors import InputError, PhotonicError
from ns3_photonic.native_files import wheel_folder


def compile_flags() -> list[str]:
    """What the compiler needs for the headers of ns-3 and of the module."""
    return [
        "-std=c++20",
        # The ns3 wheel was built with these, and some classes change layout without them.
        "-DNS3_ASSERT_ENABLE",
        "-DNS3_LOG_ENABLE",
        f"-isystem{native_files.folder() / 'include'}",
        f"-isystem{wheel_folder() / 'include'}",
    ]


def link_flags() -> list[str]:
    """What the linker needs for the module and for any stock module that a program calls."""
    folders = [native_files.folder() / "lib", wheel_folder() / "lib64"]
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


def _refuse_to_replace(program: Path) -> None:
    if program.is_dir():
        raise InputError(program, "is a folder; name the program with --out")
    if program.exists():
        with program.open("rb") as file:
            if file.read(4) != b"\x7fELF":
                raise InputError(program, "exists and is not a program; name another with --out")
    elif not program.parent.is_dir():
        raise InputError(program.parent, "no such folder")


def command(
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE.cc...", help="The program's sources.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="PROGRAM", help="By default the first source's name without .cc."
        ),
    ] = None,
    flags: Annotated[
        bool, typer.Option("--flags", help="Only print the flags, for a build system of your own.")
    ] = False,
) -> None:
    """Compile a C++ program against the photonic module and ns-3.

    CXX names the compiler, by default g++. CXXFLAGS and LDFLAGS add flags.
    """
    if flags:
        print(shlex.join([*compile_flags(), *link_flags()]))
        return
    if not sources:
        raise InputError("compile", "name a source file, as in `photonic compile my.cc`")
    for source in sources:
        if not source.is_file():
            raise InputError(source, "no such file")
    program = out or Path(sources[0].stem)
    _refuse_to_replace(program)
    compiler, extra, libraries = (
        shlex.split(os.environ.get(name, "")) for name in ("CXX", "CXXFLAGS", "LDFLAGS")
    )
    compiler = compiler or ["g++"]
    # A name that starts with a dash must not be read as a flag.
    names = [f"./{path}" if str(path).startswith("-") else str(path) for path in sources]
    arguments = [*compile_flags(), "-O2", "-Wall", *extra, *names, "-o", str(program)]
    try:
        done = subprocess.run([*compiler, *arguments, *link_flags(), *libraries], stdout=sys.stderr)
    except FileNotFoundError:
        raise PhotonicError(
            f"the C++ compiler {compiler[0]} was not found; install g++ 11 or later "
            "(Debian, Ubuntu: apt install g++), or set CXX to it"
        ) from None
    if done.returncode:
        raise InputError(sources[0], "did not compile; the compiler's messages are above")
    print(program if program.parent != Path() else f"./{program}")

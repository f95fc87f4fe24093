"""`photonic compile`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from ns3_photonic import _compiler
from ns3_photonic._compiler import compile_flags as compile_flags
from ns3_photonic._compiler import link_flags as link_flags
from ns3_photonic.errors import InputError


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
    # A name that starts with a dash must not be read as a flag.
    names = [f"./{path}" if str(path).startswith("-") else str(path) for path in sources]
    if _compiler.run([*names, "-o", str(program)], stdout=sys.stderr).returncode:
        raise InputError(sources[0], "did not compile; the compiler's messages are above")
    print(program if program.parent != Path() else f"./{program}")

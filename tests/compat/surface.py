"""Lists the names that the installed package offers."""

import importlib
import inspect
import os
import pkgutil
import subprocess
from pathlib import Path

import typer.main

HERE = Path(__file__).parent
PACKAGES = ("ns3_photonic", "photonic_traces", "photonic_plots")


def keys():
    """Each key, under the choices that bring it, with its kind, default and range."""
    from ns3_photonic import schema

    def walk(prefix, listed):
        for key in listed:
            yield (
                f"{prefix}{key.name}",
                {
                    "kind": key.kind,
                    "default": key.default,
                    "min": key.minimum,
                    "max": key.maximum,
                    "choices": list(key.choices),
                    "auto": key.auto,
                },
            )
            for name, option in key.options.items():
                yield from walk(f"{prefix}{key.name}={name} ", option.keys)

    return {
        name: entry
        for section, listed in schema.sections().items()
        for name, entry in walk(f"[{section}] ", listed)
    }


def flags():
    """Each command, and each of its options and arguments."""
    from ns3_photonic.cli import make_app

    def walk(path, command):
        yield path
        for parameter in command.params:
            for word in (*parameter.opts, *parameter.secondary_opts):
                yield f"{path} {word}"
        for name, below in getattr(command, "commands", {}).items():
            yield from walk(f"{path} {name}", below)

    return sorted(walk("photonic", typer.main.get_command(make_app())))


def compile_program(source, program, *more):
    """Builds as `photonic compile` does, but without optimising, which takes longer."""
    flags = " ".join(["-O0", *more])
    subprocess.run(
        ["photonic", "compile", source, "--out", program],
        env=os.environ | {"CXXFLAGS": flags},
        check=True,
    )


def type_ids(folder):
    """Each TypeId, with its ancestors, attributes and trace sources."""
    compile_program(HERE / "list-type-ids.cc", folder / "list-type-ids")
    return sorted(subprocess.check_output([folder / "list-type-ids"], text=True).splitlines())


def parameters(function):
    """The parameters' names: with = if optional, and after * if they cannot be given by place."""
    marks = {
        inspect.Parameter.VAR_POSITIONAL: "*",
        inspect.Parameter.KEYWORD_ONLY: "*",
        inspect.Parameter.VAR_KEYWORD: "**",
    }
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        marks.get(each.kind, "") + each.name + ("" if each.default is each.empty else "=")
        for each in listed
    ]


def python_names():
    """What each public module defines or lists in __all__, with the members of its classes."""
    found = {}
    for package in map(importlib.import_module, PACKAGES):
        below = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for path in [package.__name__, *(each.name for each in below)]:
            if "._" in path:
                continue
            module = importlib.import_module(path)
            defined = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == path]
            found[f"{path}:"] = None
            for name in {*defined, *getattr(module, "__all__", [])}:
                if name.startswith("_"):
                    continue
                value = getattr(module, name)
                found[f"{path}:{name}"] = parameters(value)
                for member in vars(value) if inspect.isclass(value) else []:
                    if not member.startswith("_") and hasattr(value, member):
                        found[f"{path}:{name}.{member}"] = parameters(getattr(value, member))
    return dict(sorted(found.items()))

"""Every released name is still offered, and takes what it took."""

import importlib
import json
import subprocess
from functools import reduce

import pytest
import surface

from ns3_photonic.commands.compile import compile_flags

NAMES = surface.HERE / "names"


def lines(name):
    return (NAMES / name).read_text().splitlines()


def entries(name):
    """A file with a name and a JSON value on each line."""
    return {key: json.loads(text) for key, text in (line.split("\t") for line in lines(name))}


def test_keys_take_what_they_took():
    now = surface.keys()
    for name, then in entries("keys.tsv").items():
        key = now[name]
        assert key["kind"] == then["kind"], name
        # auto may stand in for a default, as long as the goldens hold.
        assert key["default"] in (then["default"], "auto"), name
        assert key["auto"] >= then["auto"], name
        assert set(key["choices"]) >= set(then["choices"]), name
        for limit, sign in (("min", -1), ("max", 1)):
            if key[limit] != then[limit]:
                wider, released = (float(each[limit].rstrip("pns")) for each in (key, then))
                assert sign * wider >= sign * released, name


def test_commands_and_flags():
    assert set(lines("flags.txt")) - set(surface.flags()) == set()


def test_type_ids_attributes_and_trace_sources(tmp_path):
    assert set(lines("type-ids.txt")) - set(surface.type_ids(tmp_path)) == set()


def test_headers_and_what_they_declare(tmp_path):
    """A using-declaration compiles only if its name exists and may be used from there."""
    source = ['#include "ns3/photonic-module.h"']
    for number, (name, members) in enumerate(entries("cpp.tsv").items()):
        if name.endswith(".h"):
            source.append(f'#include "ns3/{name}"')
        elif name.startswith("#"):
            source.append(f"#ifndef {name[1:]}\n#error {name[1:]}\n#endif")
        elif members:
            used = "".join(f"using Base::{member}; " for member in members)
            base = f"ns3::photonic::{name}"
            source.append(f"struct Probe{number} : {base} {{ using Base = {base}; {used}}};")
        else:
            source.append(f"namespace probe{number} {{ using ns3::photonic::{name}; }}")
    (tmp_path / "probe.cc").write_text("\n".join(source))
    command = ["g++", *compile_flags(), "-fsyntax-only", "-w", tmp_path / "probe.cc"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:4000]


def accepts(now, then):
    """Whether every call that fitted the released parameters fits these."""
    by_place = [name.rstrip("=") for name in then if not name.startswith("*")]
    names = {name.strip("*="): name for name in now}
    released = {name.strip("*=") for name in then}
    return (
        [name.rstrip("=") for name in now[: len(by_place)]] == by_place
        and released <= names.keys()
        and all(names[name.strip("*=")].endswith("=") for name in then if name.endswith("="))
        and all(names[new].endswith("=") or "**" in names[new] for new in names.keys() - released)
    )


@pytest.mark.parametrize("package", surface.PACKAGES)
def test_python_names(package):
    broken = []
    for name, then in entries("python.tsv").items():
        if name.startswith(package):
            module, _, path = name.partition(":")
            try:
                members = path.split(".") if path else []
                value = reduce(getattr, members, importlib.import_module(module))
            except (ImportError, AttributeError):
                broken.append(name)
                continue
            if then is not None and not accepts(surface.parameters(value), then):
                broken.append(f"{name}({', '.join(then)})")
    assert broken == []

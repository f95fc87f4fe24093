"""Each folder of the module includes only the folders before it."""

import re
from pathlib import Path

import pytest

MODULE = Path(__file__).parent.parent / "contrib/photonic"
ORDER = """base engine workload results graph host network optics routing packet steering
    benes awgr rotor tcp rdma fluid replay patterns helper""".split()  # noqa: SIM905
SOURCES = [path for folder in ("model", "helper") for path in (MODULE / folder).rglob("*.[ch]*")]
HEADERS = {path.name: path for path in SOURCES}


def folder_of(path):
    parts = path.relative_to(MODULE).parts
    return parts[1] if parts[0] == "model" else parts[0]


def includes(path):
    names = re.findall(r'#include "(?:[\w./]*/)?(photonic-[\w-]+\.h)"', path.read_text())
    return [HEADERS[name] for name in names]


def test_every_folder_has_its_place():
    assert {folder_of(path) for path in SOURCES} <= set(ORDER)


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_includes_none_after_it(folder):
    later = ORDER[ORDER.index(folder) + 1 :]
    wrong = [
        (path.name, header.name)
        for path in SOURCES
        if folder_of(path) == folder
        for header in includes(path)
        if folder_of(header) in later
    ]
    assert wrong == []


def test_installed_headers_need_no_private_one():
    installed = [path for path in SOURCES if path.suffix == ".h" and "detail" not in path.parts]
    private = [each for path in installed for each in includes(path) if "detail" in each.parts]
    assert private == []

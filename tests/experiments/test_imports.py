"""The order of the three packages' modules, counting imports inside functions too."""

import ast
import graphlib
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["trace-tools/photonic_traces", "plots/photonic_plots", "experiments/ns3_photonic"]
LAYERS = [
    "photonic_traces",
    "photonic_plots",
    *(
        f"ns3_photonic.{name}"
        for name in ("scenario", "running", "sweeps", "bindings", "studies", "commands")
    ),
]
MODULES = {
    ".".join(path.relative_to((ROOT / package).parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        for alias in node.names:
            below = f"{node.module}.{alias.name}"
            yield below if below in MODULES else node.module
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


@pytest.fixture(scope="module")
def imports():
    return {
        name: set(imported_by(ast.parse(path.read_bytes()))) & MODULES.keys()
        for name, path in MODULES.items()
    }


def test_no_module_imports_itself_in_the_end(imports):
    assert "ns3_photonic.running.plan" in imports["ns3_photonic.running.runner"]
    graphlib.TopologicalSorter(imports).prepare()


def test_each_layer_imports_only_those_before_it(imports):
    layer = {
        name: number
        for name in MODULES
        for number, prefix in enumerate(LAYERS)
        if f"{name}.".startswith(f"{prefix}.")
    }
    upward = [
        (name, other)
        for name in layer
        for other in imports[name]
        if layer.get(other, LAYERS.index("ns3_photonic.scenario")) > layer[name]
    ]
    assert upward == []


def test_a_second_name_gives_the_same_module():
    from ns3_photonic import schema
    from ns3_photonic.scenario import schema as real

    assert schema is real is importlib.import_module("ns3_photonic.schema")
    assert real.__name__ == real.__spec__.name == "ns3_photonic.scenario.schema"

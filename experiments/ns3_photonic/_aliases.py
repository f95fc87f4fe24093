"""Second names of modules, which programs written against release 0.1 import."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_ALIASES = {
    **{name: f"scenario.{name}" for name in ("reference", "schema", "toml_files", "values")},
    **{name: f"running.{name}" for name in ("inputs", "plan", "runner", "simulator")},
    **{f"bindings_{name}": f"bindings.{name}" for name in ("attributes", "callables", "loader")},
}


class AliasFinder:
    """An entry of sys.meta_path, under which both names give one and the same module."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        is_alias = package == __package__ and module in _ALIASES
        return ModuleSpec(name, self) if is_alias else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        real = _ALIASES[module.__name__.partition(".")[2]]
        sys.modules[module.__name__] = import_module(f"{__package__}.{real}")

"""Tells a user's own Python from that of libraries."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

_OUR_PACKAGES = ("ns3_photonic", "photonic_plots", "photonic_traces")
_STANDARD_LIBRARY = f"{Path(os.__file__).parent}{os.sep}"


def is_installed(file: str) -> bool:
    """Whether a file is part of Python or of an installed package."""
    is_package = "/site-packages/" in file or "/dist-packages/" in file
    return is_package or file.startswith(_STANDARD_LIBRARY)


def modules() -> Iterator[tuple[ModuleType, str]]:
    """The user's modules that have been imported, each with its file."""
    for name, module in list(sys.modules.items()):
        file = str(vars(module).get("__file__")) if isinstance(module, ModuleType) else ""
        is_source = file.endswith(".py") and module.__name__ == name
        if is_source and not is_installed(file) and not name.startswith(_OUR_PACKAGES):
            yield module, file

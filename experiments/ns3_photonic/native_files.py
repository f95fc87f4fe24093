"""Where the compiled parts of the package are, and which build they are."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from ns3_photonic.errors import SimulatorError


def installed(name: str) -> Path:
    """A file or folder that the build installs inside the package."""
    # An editable install has two folders: the sources, and what was built from them.
    for folder in sys.modules["ns3_photonic"].__path__:
        if (path := Path(folder, name)).exists():
            return path
    raise SimulatorError(
        f"ns3_photonic/{name} is not installed; run `make build` in a checkout, "
        "or install ns3-photonic again"
    )


@cache
def folder() -> Path:
    """The folder of the module's bin, lib and include."""
    return installed("native/schema.json").parent


def wheel_folder() -> Path:
    """Where the ns3 wheel keeps ns-3's `include` and `lib64`."""
    from importlib.metadata import distribution

    return Path(str(distribution("ns3").locate_file("ns3")))


def simulator() -> Path:
    """The program that does one run."""
    return folder() / "bin" / "photonic-sim"


def printed_object(output: str) -> dict[str, Any]:
    """The JSON that the simulator has printed, before which a plugin may have printed anything."""
    import json

    start = max(0, output.rfind('{\n  "'))
    return dict(json.JSONDecoder().raw_decode(output, start)[0])


@cache
def declarations() -> dict[str, Any]:
    """The figures and tables that the simulator declares."""
    return printed_object((folder() / "figures.json").read_text(encoding="utf-8"))


def figures() -> dict[str, dict[str, str]]:
    """The `unit` and `help` of each figure that a summary may have."""
    return {k: v for group in declarations()["figures"].values() for k, v in group.items()}


def versions() -> dict[str, str]:
    """The releases of this package and of ns-3, and a digest of the compiled code."""
    # A notebook or a worker can outlive a rebuild.
    programs = [simulator(), *sorted(folder().glob("lib/*.so"))]
    return _versions(tuple((path, path.stat().st_mtime_ns) for path in programs))


@cache
def _versions(programs: tuple[tuple[Path, int], ...]) -> dict[str, str]:
    import hashlib
    from importlib.metadata import version

    digest = hashlib.sha256()
    for path, _ in programs:
        digest.update(path.read_bytes())
    return {
        "ns3-photonic": version("ns3-photonic"),
        "ns3": version("ns3"),
        "build": digest.hexdigest()[:16],
    }

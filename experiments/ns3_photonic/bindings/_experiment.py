"""A scenario from Python, handed to the module's LoadScenario."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ns3_photonic import _cache, folders
from ns3_photonic.bindings import loader
from ns3_photonic.errors import InputError
from ns3_photonic.scenario import ScenarioLike, StrPath, as_scenario
from ns3_photonic.scenario._scenario import attachments, schema_of, sets_seed
from photonic_traces.io import atomic

_libraries: dict[Path, Path] = {}
"""What has been loaded for each plugin. ns-3 cannot forget a class."""


def load(what: ScenarioLike, changes: Mapping[str, Any] | None, out: StrPath, force: bool) -> Any:
    """See `ns3_photonic.load_experiment`."""
    scenario = as_scenario(what, changes)
    for plugin in schema_of(scenario).plugins:
        if _libraries.setdefault(plugin.source, plugin.library) != plugin.library:
            cause = "has changed since this interpreter loaded it; start a new one"
            raise InputError("plugins", f"{plugin.source} {cause}")
    document = tomllib.loads(scenario.to_toml())
    if not sets_seed(scenario):
        del document["seed"]  # So that ns-3's run number takes its place.
    ns = loader.load(())
    with atomic.scratch_folder(_cache.folder()) as scratch:
        path = scratch / "scenario.toml"
        path.write_text(tomli_w.dumps(document), encoding="utf-8")
        for attachment in attachments(scenario):
            (scratch / attachment.file_name).write_bytes(attachment.content)
        try:
            return ns.photonic.LoadScenario(str(path), os.fspath(folders.at_home(out)), [], force)
        except ns.photonic.InputError as error:
            message = str(error.what())
    place, _, cause = message.removeprefix(f"{path}: ").partition(": ")
    raise InputError(place, cause).within(scenario.source if str(path) in message else "")

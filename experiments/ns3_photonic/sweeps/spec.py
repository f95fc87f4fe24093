"""What a sweep is to run."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ns3_photonic import folders
from ns3_photonic.errors import InputError, nearest
from ns3_photonic.scenario import (
    Scenario,
    ScenarioLike,
    StrPath,
    as_scenario,
    flatten,
    plain,
    toml_files,
)
from ns3_photonic.scenario._attachments import Attachment
from photonic_traces.units import seconds

SCHEMA_VERSION = 1
MOST_RUNS = 1_000_000
LABEL = "label"
"""The one key of a point that is not a scenario's. It names the point in the tables."""


class _SweepFile(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    scenario: Any
    seeds: Any = None
    vary: dict[str, Any] = {}
    points: list[dict[str, Any]] | None = None
    fixed: dict[str, Any] = {}
    wall_limit: str | None = None


@dataclass(frozen=True)
class Point:
    """One setting of the varied keys, which is run once for each seed."""

    values: dict[str, Any]
    scenario: Scenario

    def __str__(self) -> str:
        return _describe(self.values)


class SweepSpec:
    """A validated sweep: each of `points`, at each combination of `vary`, with each seed.

    Args:
        scenario: a Scenario, the tables of one, or the path of its file.
        vary: dotted keys, each with the values to try.
        points: sets of dotted keys that change together, each with an optional "label"; or a frame
            with a row for each.
        seeds: a count N for the seeds 1 to N, or the seeds; by default the scenario's own.
        fixed: dotted keys that are changed for every run.
        wall_limit: the wall time, such as "10min", after which a run is given up.
        base: the folder that paths in these values are relative to.
    """

    def __init__(
        self,
        scenario: ScenarioLike,
        vary: Mapping[str, Iterable[Any]] | None = None,
        *,
        points: Iterable[Mapping[str, Any]] | None = None,
        seeds: int | Iterable[int] | None = None,
        fixed: Mapping[str, Any] | None = None,
        wall_limit: str | None = None,
        base: StrPath = ".",
    ) -> None:
        self.source: Path | None = None
        """The file that it was loaded from."""
        self.scenario = as_scenario(scenario).with_values(fixed or {}, base)
        self.wall_limit_s = _wall_limit(wall_limit)
        grid = {key: _values(key, values) for key, values in flatten(vary or {})}
        _refuse_fixed(fixed or {}, grid)
        if "seed" in grid and seeds is not None:
            raise InputError("vary: seed", "is also given by `seeds`; keep one of the two")
        self.seeds = _seeds(self.scenario, grid.pop("seed", seeds))
        listed = [plain(dict(flatten(point))) for point in _points(points)]
        listed_keys = list(dict.fromkeys(key for point in listed for key in point))
        for key in listed_keys:
            holders = [point for point in listed if key in point]
            for point, value in zip(holders, _told_apart([p[key] for p in holders]), strict=True):
                point[key] = value
            if key in grid or key == "seed":
                other = "`seeds`" if key == "seed" else "`vary`"
                raise InputError(f"points: {key}", f"is given by {other}, so a point cannot set it")
        runs = len(listed) * math.prod(map(len, grid.values())) * len(self.seeds)
        if runs > MOST_RUNS:
            raise InputError("vary", f"{runs:,} runs are more than a sweep's {MOST_RUNS:,}")
        self.varied = [*listed_keys, *grid]
        self.points = [
            self._point(point | dict(zip(grid, combination, strict=True)), base)
            for point in listed
            for combination in itertools.product(*grid.values())
        ]
        _refuse_repeats("point", (_describe(_whole(point.values)) for point in self.points))

    @classmethod
    def load(cls, path: StrPath, fixed: Mapping[str, Any] | None = None) -> SweepSpec:
        """Reads a sweep file. `fixed` changes keys for every run, over the file's own."""
        path = folders.at_home(path)
        tables = toml_files.read(path)
        try:
            toml_files.take_version(tables, SCHEMA_VERSION)
            file = _validate(tables)
            scenario = _base_scenario(file.scenario, path.parent)
            spec = cls(
                scenario.with_values(file.fixed, path.parent).with_values(fixed or {}),
                file.vary,
                points=file.points,
                seeds=file.seeds,
                wall_limit=file.wall_limit,
                base=path.parent,
            )
            _refuse_fixed(file.fixed, dict(flatten(file.vary)))
            seed = ["seed"] if spec.seeds != [spec.scenario["seed"]] else []
            _refuse_fixed(fixed or {}, [*spec.varied, *seed])
        except InputError as error:
            raise error.within(path) from None
        spec.source = path
        return spec

    @property
    def name(self) -> str:
        """The stem of its file's name, or else one made from its scenario's."""
        return self.source.stem if self.source else f"{self.scenario.name}-sweep"

    def __len__(self) -> int:
        return len(self.points) * len(self.seeds)

    def __repr__(self) -> str:
        return f"<SweepSpec {self.name}: {len(self.points)} points, {len(self.seeds)} seeds>"

    def _point(self, given: dict[str, Any], base: StrPath) -> Point:
        changes = {key: value for key, value in given.items() if key != LABEL}
        try:
            scenario = self.scenario.with_values(changes, base)
        except InputError as error:
            raise error.within(f"at {_describe(given)}") from None
        unset = {key: scenario.get(key) for key in self.varied if key not in (*given, LABEL)}
        return Point({key: given.get(key, unset.get(key)) for key in self.varied}, scenario)


def _refuse_fixed(fixed: Mapping[str, Any], varied: Container[str]) -> None:
    for key, _ in flatten(fixed):
        if key in varied:
            raise InputError(key, "is varied by the sweep, so it cannot also be set")


def _describe(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
        for key, value in values.items()
        if value is not None
    )


def _whole(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values with 1.0 as 1, since a table of results cannot tell the two apart."""
    return {k: int(v) if type(v) is float and v.is_integer() else v for k, v in values.items()}


def _points(points: Any) -> list[Mapping[str, Any]]:
    if points is None:
        return [{}]
    if hasattr(points, "columns"):
        points = points.to_dict("records")
    is_list = isinstance(points, Iterable) and not isinstance(points, str | Mapping)
    if not (listed := list(points) if is_list else []):
        raise InputError("points", "expected a list of one or more tables of keys and values")
    return listed


def _validate(tables: dict[str, Any]) -> _SweepFile:
    if "scenario" not in tables and not nearest("scenario", tables):
        raise InputError("scenario", 'is missing; a sweep starts with scenario = "FILE.toml"')
    try:
        return _SweepFile.model_validate(tables)
    except ValidationError as invalid:
        error = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, error["loc"]))
        if error["type"] != "extra_forbidden":
            raise InputError(key, error["msg"].lower().replace("dictionary", "table")) from None
        guess = nearest(key, _SweepFile.model_fields)
        hint = f"did you mean {guess}?" if guess else "scenario keys go under [vary] or [fixed]"
        raise InputError(key, f"unknown key; {hint}") from None


def _base_scenario(scenario: object, base: Path) -> Scenario:
    if isinstance(scenario, str):
        return Scenario.load(base / folders.at_home(scenario))
    if isinstance(scenario, dict):
        return Scenario.from_tables(scenario, base)
    raise InputError("scenario", "expected the path of a scenario file, or its tables")


def _values(key: str, values: object) -> list[Any]:
    is_single = isinstance(values, str | Mapping) or hasattr(values, "is_multigraph")
    if is_single or not isinstance(values, Iterable):
        raise InputError(f"vary: {key}", "expected a list of values; a single one goes in `fixed`")
    listed: list[Any] = plain(list(itertools.islice(values, MOST_RUNS + 1)))
    if not listed:
        raise InputError(f"vary: {key}", "has no values")
    return _told_apart(listed)


def _told_apart(values: list[Any]) -> list[Any]:
    """Numbers the objects that differ and have one name, as all lambdas do."""
    contents: dict[str, dict[bytes | None, None]] = {}
    for value in values:
        if isinstance(value, str):
            contents.setdefault(value, {})[getattr(value, "content", None)] = None

    def named(value: Any) -> Any:
        if not isinstance(value, Attachment) or len(contents[value]) == 1:
            return value
        number = list(contents[value]).index(value.content) + 1
        return Attachment.of(f"{value} {number}", value.file_name, value.content)

    return list(map(named, values))


def _seeds(scenario: Scenario, seeds: object) -> list[int]:
    seeds = plain(seeds) if hasattr(seeds, "tolist") else seeds
    if seeds is None:
        return [scenario["seed"]]
    if type(seeds) is int and 1 <= seeds <= MOST_RUNS:
        return list(range(1, seeds + 1))
    is_list = isinstance(seeds, Iterable) and not isinstance(seeds, str | Mapping) and seeds
    listed = _values("seed", seeds) if is_list else []
    if not listed or any(type(seed) is not int for seed in listed):
        raise InputError("seeds", f"expected a count from 1 to {MOST_RUNS:,}, or a list of seeds")
    for extreme in (min(listed), max(listed)):
        scenario.with_values({"seed": extreme})
    _refuse_repeats("seed", map(str, listed))
    return listed


def _refuse_repeats(what: str, items: Iterable[str]) -> None:
    # A repeat would count as a second sample and so narrow the intervals.
    seen = set()
    for item in items:
        if item in seen:
            raise InputError(f"{what} {item}".strip(), "is listed twice")
        seen.add(item)


def _wall_limit(text: str | None) -> float | None:
    try:
        limit = None if text is None else min(seconds(text), 1e8)
    except ValueError as error:
        raise InputError("wall_limit", str(error)) from None
    if limit == 0:
        raise InputError("wall_limit", "is zero; for no limit, leave it out")
    return limit

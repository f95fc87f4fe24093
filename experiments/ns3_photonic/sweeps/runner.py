"""Validates a sweep, does its missing runs, and writes its tables."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ns3_photonic import display, folders
from ns3_photonic.errors import InputError, SimulatorError
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import ScenarioLike, StrPath, toml_files
from ns3_photonic.scenario._scenario import reads, unused, with_present_plugins
from ns3_photonic.sweeps import local, store, tables
from ns3_photonic.sweeps.spec import LABEL, Point, SweepSpec
from photonic_plots import Sweep

if TYPE_CHECKING:
    from distributed import Client

_MOST_WARNINGS_SHOWN = 5
_NUMBER = re.compile(r"\b\d[\d.,]*(e[-+]?\d+)?\b")
_UNFINISHED = "unfinished"
"""Stands among the warnings given for that of unfinished runs, whose numbers change."""
NO_EFFECT = " has no effect: "
"""What stands between a key and the reason in the simulator's warning that it is idle."""
_UNSTEERED = re.compile(NO_EFFECT + '.*policy (is )?"none"')


def sweep(
    what: SweepSpec | ScenarioLike,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    points: Iterable[Mapping[str, Any]] | None = None,
    seeds: int | Iterable[int] | None = None,
    fixed: Mapping[str, Any] | None = None,
    wall_limit: str | None = None,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = True,
) -> Sweep:
    """Runs a scenario over values and seeds, and returns the results.

    A run that crashes or does not finish becomes a row with its reason. With the `out` of an
    earlier call, only the runs that are missing there are done.

    Args:
        what: a scenario, to be swept as `vary` to `wall_limit` say (see SweepSpec); or a
            SweepSpec or the path of a sweep file, which say that themselves.
        out: the results folder; by default a new one under results/.
        jobs: the runs at a time; by default one for each core, or each thread of the cluster.
        scheduler: the address of a Dask scheduler, or a client of one.
        progress: show progress on standard error.

    Raises:
        InputError: some point cannot be run, in which case none is; or `out` cannot be written.
    """
    has_axes = any(each is not None for each in (vary, points, seeds, wall_limit))
    if isinstance(what, str | Path) and _is_sweep_file(folders.at_home(what)):
        what, fixed = SweepSpec.load(what, fixed), None
    if not isinstance(what, SweepSpec):
        what = SweepSpec(what, vary, points=points, seeds=seeds, fixed=fixed, wall_limit=wall_limit)
    elif has_axes or fixed:
        raise InputError(what.name, "is a sweep already; to vary other keys, pass a scenario")
    with folders.chosen(out, what.name) as folder:
        return PreparedSweep(what, folder, jobs, progress).run(scheduler)


def _is_sweep_file(path: Path) -> bool:
    return path.is_file() and "scenario" in toml_files.read(path)


class PreparedSweep:
    """A sweep that has been validated whole, and has written nothing yet."""

    def __init__(
        self,
        spec: SweepSpec,
        folder: Path,
        jobs: int | None,
        progress: bool,
        title: str = "",
        given: set[str] | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError("jobs", f"{jobs} is below the least, 1")
        store.check_folder(folder)
        self._spec = spec
        self._folder = folder.absolute()
        self._title = title or folder.absolute().name
        self._jobs = jobs
        self._progress = progress
        self._inputs = Inputs(progress)
        self._runs: dict[str, tuple[Point, int]] = {}
        unchecked = []
        points = [Point(each.values, with_present_plugins(each.scenario)) for each in spec.points]
        for point in points:
            # With one seed whatever the sweep's are, so that more can be added later.
            plan = self._plan(point, 1)
            stem = store.point_name(point, plan)
            if any(file.drawn_from for file in plan.files):
                for seed in spec.seeds:
                    self._plan(point, seed)
            names = [f"{stem}-seed{seed}" for seed in spec.seeds]
            self._runs.update(zip(names, ((point, seed) for seed in spec.seeds), strict=True))
            if not all((folder / "runs" / name).is_dir() for name in names):
                unchecked.append(point)
        self._memory_per_run = 0
        self._used: set[str] = set()
        warnings: Counter[str] = Counter()
        idle: dict[int, list[str]] = {}
        for point, facts in self._check(unchecked):
            self._memory_per_run = max(self._memory_per_run, int(facts.get("memory_bytes", 0)))
            warnings.update(facts.get("warnings", []))
            idle[id(point)] = list(map(sys.intern, facts.get("idle_attributes", [])))
        self._has_steered_points = any(
            point.scenario.get("steering.policy") not in (None, "none") for point in points
        )
        self._given = set() if given is None else given
        """The warnings that have been given, perhaps by an earlier sweep."""
        for key in spec.varied:
            if key == LABEL or any(reads(p.scenario, key, idle.get(id(p), [])) for p in points):
                self._used.add(key)
            else:
                display.warn(unused(key, "varied"))
                said = (unused(key), key + NO_EFFECT)
                self._given.update(text for text in warnings if text.startswith(said))
        self._warn(warnings, f"at {{:,}} of {len(points):,} points")

    def _warn(self, warnings: Counter[str], where: str) -> None:
        """Gives the most frequent of the warnings that are new."""
        lines: dict[tuple[int, str], list[str]] = {}
        for text, count in warnings.most_common():
            # A plain network is there to be compared with those that the steering keys are for.
            if text not in self._given and not (
                self._has_steered_points and _UNSTEERED.search(text)
            ):
                # Keys that are idle for one reason share a line, which leaves room for the rest.
                # So do warnings that differ only in their numbers.
                reason = text.partition(NO_EFFECT)[2]
                kind = (count, reason) if reason else (0, _NUMBER.sub("", text))
                lines.setdefault(kind, []).append(text)
        for (count, _), texts in list(lines.items())[:_MOST_WARNINGS_SHOWN]:
            self._given.update(texts)
            if count:
                others = ", ".join(text.partition(NO_EFFECT)[0] for text in texts[1:])
            else:
                others = f"{len(texts) - 1:,} with other numbers" if texts[1:] else ""
            line = f"{where.format(warnings[texts[0]])}: {texts[0]}"
            display.warn(line + (others and f" (likewise {others})"))
        if len(lines) > _MOST_WARNINGS_SHOWN:
            display.warn(
                f"{len(lines) - _MOST_WARNINGS_SHOWN:,} more are in the runs' summary.json"
            )

    def _plan(self, point: Point, seed: int) -> Plan:
        try:
            return Plan.of(point.scenario.with_values({"seed": seed}), self._inputs)
        except InputError as error:
            raise self._located(error, point) from None

    def _located(self, error: InputError, point: Point) -> InputError:
        error = error.within(f"at {point}" if point.values else "")
        return error.within(self._spec.source or self._spec.scenario.source)

    def _check(self, points: list[Point]) -> Iterator[tuple[Point, dict[str, Any]]]:
        """Has the simulator validate each point, and yields what it says."""
        simulator = Simulator(self._spec.wall_limit_s)

        def check(item: tuple[Point, Plan]) -> tuple[Point, dict[str, Any]]:
            point, plan = item
            try:
                return point, plan.check(simulator)
            except InputError as error:
                raise self._located(error, point) from None
            except SimulatorError:
                return point, {}  # Its runs will crash or hang too, and their rows will say how.

        plans = ((point, self._plan(point, self._spec.seeds[0])) for point in points)
        with (
            display.progress(f"Checking {self._title}", self._progress) as update,
            closing(
                local.in_parallel(check, plans, self._jobs or local.cores(), simulator)
            ) as each,
        ):
            for count, checked in enumerate(each, 1):
                update(count / len(points), f"{count:,} of {len(points):,} points")
                yield checked

    def run(self, scheduler: str | Client | None = None) -> Sweep:
        """Does the runs that the folder lacks, and writes the tables."""
        if scheduler is None:
            return self._run(None)
        from ns3_photonic.sweeps import cluster

        with cluster.connected(scheduler) as client:
            return self._run(client)

    def _run(self, client: Client | None) -> Sweep:
        with store.locked(self._folder):
            finished = store.begin(self._folder, self._spec, self._runs.keys())
            missing = [name for name in self._runs if name not in finished]
            if self._progress:
                done = f", of which {len(finished):,} are done already" if finished else ""
                noun = "run" if len(self._runs) == 1 else "runs"
                display.note(f"{self._title}: {len(self._runs):,} {noun}{done}")
            failures = self._execute(missing, client) if missing else {}
            rows = list(self._rows(failures))
            tables.write(self._folder, self._spec.varied, rows)
        result = Sweep(self._folder)
        idle = tables.keys_without_effect(self._spec.varied, rows)
        texts = [
            f"{key} is varied, but changed no figure of any summary"
            for key in idle
            if key != LABEL and key in self._used
        ]
        for text in texts:
            if text not in self._given:
                self._given.add(text)
                display.warn(text)
        if _UNFINISHED not in self._given and (unfinished := tables.describe_unfinished(result)):
            self._given.add(_UNFINISHED)
            display.warn(unfinished)
        return result

    def _outcomes(self, names: list[str], client: Client | None) -> Generator[local.Outcome]:
        tasks = ((self._plan(*self._runs[name]), self._folder / "runs" / name) for name in names)
        limit = self._spec.wall_limit_s
        if client is None:
            jobs = self._jobs or local.default_jobs(self._memory_per_run)
            return local.execute(tasks, jobs, limit)
        from ns3_photonic.sweeps import cluster

        return cluster.execute(client, tasks, self._inputs.files, self._folder, self._jobs, limit)

    def _execute(self, names: list[str], client: Client | None) -> dict[str, str]:
        """Does some runs. Returns the reasons of those that left no results."""
        failures = {}
        with (
            display.progress(self._title, self._progress) as update,
            closing(self._outcomes(names, client)) as outcomes,
        ):
            for count, (folder, failure) in enumerate(outcomes, 1):
                if failure:
                    failures[folder.name] = failure
                failed = f", {len(failures):,} failed" if failures else ""
                update(count / len(names), f"{count:,} of {len(names):,} runs{failed}")
        return failures

    def _rows(self, failures: Mapping[str, str]) -> Iterator[dict[str, Any]]:
        warnings: Counter[str] = Counter()
        for name, (point, seed) in self._runs.items():
            summary = store.read_summary(self._folder / "runs" / name)
            warnings.update(summary.get("warnings", []) if summary else [])
            outcome = summary or failures.get(name, "its folder was removed")
            yield tables.row(point.values, seed, name, outcome)
        self._warn(warnings, f"in {{:,}} of {len(self._runs):,} runs")

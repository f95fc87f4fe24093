"""The frame of the named studies that `photonic reproduce` runs.

A study is a module of ns3_photonic.studies. The first line of its docstring is its title and the
rest its introduction. It defines two functions:

    def sweeps(options: Options) -> dict[str, SweepSpec]
    def report(results: dict[str, Sweep], options: Options) -> list[Section]

One that can replay the user's traces also sets TAKES_TRACES = True.
"""

from __future__ import annotations

import importlib
import inspect
import pkgutil
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ns3_photonic import folders, studies
from ns3_photonic.errors import InputError, not_one_of
from ns3_photonic.scenario import StrPath
from ns3_photonic.sweeps.runner import PreparedSweep
from ns3_photonic.sweeps.spec import SweepSpec

if TYPE_CHECKING:
    from distributed import Client

    from photonic_plots import Section

SCHEMA_VERSION = 1
ALL = "all"
SUMMARY_ONLY: dict[str, object] = dict.fromkeys(
    ["record.messages", "record.timeline", "record.links"], False
)
"""The `fixed` keys of a sweep whose runs need not write their large tables."""


@dataclass(frozen=True)
class Options:
    """How a study was asked for."""

    quick: bool
    """Whether to take the small size, which needs seconds."""
    traces: tuple[Path, ...]
    """The user's traces, to replay in place of the study's own."""
    folder: Path
    """The study's results folder, which is also the place for inputs that it generates."""
    seeds: int | None = None
    """The number of seeds that the user asked for, if any."""

    @property
    def named_traces(self) -> dict[str, Path]:
        """The user's traces under names that differ, and can name their sweeps."""
        names = [re.sub(r"\W+", "-", trace.stem).strip("-") or "trace" for trace in self.traces]
        if len({*names, "tables", "figures"}) < len(names) + 2:
            names = [f"{name}-{number}" for number, name in enumerate(names, 1)]
        return dict(zip(names, self.traces, strict=True))


@dataclass(frozen=True)
class Study:
    """A module of ns3_photonic.studies."""

    name: str
    module: ModuleType

    @property
    def title(self) -> str:
        """What it shows, in a line."""
        return (inspect.getdoc(self.module) or self.name).partition("\n")[0].removesuffix(".")

    @property
    def introduction(self) -> list[str]:
        """The paragraphs that its part of the report starts with."""
        paragraphs = (inspect.getdoc(self.module) or "").split("\n\n")[1:]
        return [" ".join(paragraph.split()) for paragraph in paragraphs]

    @property
    def takes_traces(self) -> bool:
        """Whether it can replay the user's traces."""
        return bool(getattr(self.module, "TAKES_TRACES", False))


def find_studies(name: str = ALL) -> list[Study]:
    """The study of this name, or all of them."""
    modules = {
        module.name.replace("_", "-"): f"{studies.__name__}.{module.name}"
        for module in pkgutil.iter_modules(studies.__path__)
        if not module.name.startswith("_")
    }
    if name not in (ALL, *modules):
        raise InputError("study", not_one_of(name, [*modules, ALL]))
    chosen = modules if name == ALL else [name]
    return [Study(each, importlib.import_module(modules[each])) for each in chosen]


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` made."""

    report: Path
    """The page with every study's tables and figures."""
    text: str
    """The same without the figures, for a terminal."""
    failed_runs: int
    """The runs that crashed. Some studies expect runs that end undelivered; none expects these."""


def reproduce(
    name: str = ALL,
    *,
    quick: bool = False,
    traces: Iterable[StrPath] = (),
    seeds: int | None = None,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = True,
) -> Reproduction:
    """Runs one study or all, and writes one report, with the tables and figures beside it.

    With the `out` of an earlier call, only the missing runs are done. `traces` take the place of
    the bundled trace in the studies that replay one, and `seeds` that of a study's own number
    of seeds. The other arguments are those of `sweep`.
    """
    from ns3_photonic import study_output
    from photonic_plots import Code, Section, write_page

    chosen = find_studies(name)
    paths = tuple(folders.at_home(trace).absolute() for trace in traces)
    if paths and not any(study.takes_traces for study in chosen):
        takers = ", ".join(study.name for study in find_studies() if study.takes_traces)
        raise InputError("--trace", f"{name} replays no traces; those that do are {takers}")
    for path in paths:
        if not path.exists():
            raise InputError(path, "no such file or folder")
    with folders.chosen(out, folder_name(name)) as folder:
        _claim(folder)
        options = {
            study: Options(
                quick, paths if study.takes_traces else (), folder.absolute() / study.name, seeds
            )
            for study in chosen
        }
        prepared = {study: _prepare(study, options[study], jobs, progress) for study in chosen}
        folders.remove_report(folder)
        sections: list[Section] = []
        failed_runs = 0
        for study, sweeps in prepared.items():
            results = {part: sweep.run(scheduler) for part, sweep in sweeps.items()}
            failed_runs += sum(sum(each.results["status"] == "failed") for each in results.values())
            own: Sequence[Section] = study.module.report(results, options[study])
            study_output.save(own, options[study].folder)
            command = Code(_command(study, options[study]))
            sections += [Section(study.title, *study.introduction, command), *own]
        report = write_page(
            folder / "report.html",
            "Studies" if name == ALL else f"Study: {name}",
            sections,
            intro="This is the quick size, with fewer seeds and smaller cases." if quick else "",
        )
    return Reproduction(report, study_output.as_text(sections), failed_runs)


def folder_name(name: str) -> str:
    """What the results folder of a study, or of all, is called by default."""
    return "studies" if name == ALL else name


def _claim(folder: Path) -> None:
    marker = folder / "studies.json"
    if not marker.exists() and not folders.is_vacant(folder):
        raise InputError(folder, "is not empty and does not hold studies; choose another folder")
    folders.write_json(marker, {"schema_version": SCHEMA_VERSION})


def _prepare(
    study: Study, options: Options, jobs: int | None, progress: bool
) -> dict[str, PreparedSweep]:
    options.folder.mkdir(exist_ok=True)
    specs: dict[str, SweepSpec] = study.module.sweeps(options)
    return {
        part: PreparedSweep(spec, options.folder / part, jobs, progress, f"{study.name}/{part}")
        for part, spec in specs.items()
    }


def _command(study: Study, options: Options) -> str:
    words = ["photonic", "reproduce", study.name, *["--quick"] * options.quick]
    words += ["--seeds", str(options.seeds)] if options.seeds else []
    return shlex.join([*words, *(f"--trace={trace}" for trace in options.traces)])

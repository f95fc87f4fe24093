"""Loaders of a run's folder and a sweep's. pandas is imported when the first table is read."""

from __future__ import annotations

import json
import math
import tomllib
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photonic_plots import _integrity, _reading
from photonic_plots._reading import SCHEMA_VERSION as SCHEMA_VERSION
from photonic_plots._reading import Folder as Folder
from photonic_plots.errors import NothingToPlotError, ResultsError, ResultsWarning

if TYPE_CHECKING:
    import pandas as pd

# For folders that do not declare their tables: those of release 0.1, and of C++ programs.
_COLUMNS = {
    "messages": "job,src,dst,src_host,dst_host,bytes,kind,start_s,end_s",
    "ranks": "job,rank,host,start_s,end_s,compute_s,wait_s,bytes_sent,bytes_received",
    "timeline": "job,rank,state,start_s,end_s",
    "jobs": "job,name,ranks,start_s,end_s,messages,bytes",
    "goodput": "time_s,width_s,bytes",
    "events": "time_s,event,detail",
    "tcp": "time_s,src_host,dst_host,cwnd_bytes,rtt_s",
    "nodes": "node,kind,level,group",
    "links": "link,layer,src,dst,ocs,rate_bps,bytes,utilization",
    "throughput": "time_s,width_s,layer,bytes",
    "link_series": "time_s,width_s,link,bytes",
    "circuits": "time_s,ocs,input,output,src,dst",
    "reconfigurations": "reconfiguration,requested_s,start_s,end_s,compute_s,control_s,drain_s,"
    "switching_s,polling_s,rule_update_s,stages,circuits_changed,frames_lost,frames_overflowed,"
    "flows_hit,timeouts,longest_stall_s",
}


class Run:
    """The results of one run. Each table is read when first used; times are in seconds.

    A table that was not recorded is an empty frame with the usual columns.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = _reading.at_home(folder)
        self.summary: dict[str, Any] = _reading.read_versioned(self.folder / "summary.json")
        self._require_unchanged = partial(
            _reading.require_unchanged, self.folder / "summary.json", repr(self.summary)
        )
        self._tables: dict[str, pd.DataFrame] = {}
        self._damages: dict[str, str | None] = {}

    def __repr__(self) -> str:
        outcome = f"completed in {self.completion_time} s" if self.completed else "incomplete"
        return f"<Run {self.folder}: {outcome}>"

    @property
    def completed(self) -> bool:
        """Whether every rank finished and every message arrived."""
        return bool(self.summary.get("completed"))

    @property
    def completion_time(self) -> float | None:
        """The simulated seconds that the run took, or None if it did not complete."""
        seconds = self.summary.get("completion_time_s")
        return None if seconds is None else float(seconds)

    @cached_property
    def scenario(self) -> dict[str, Any]:
        """The scenario with every default filled in; empty for the run of a C++ program."""
        self._require_unchanged()
        path = self.folder / "scenario.toml"
        return _reading.read_document(path, tomllib.loads) if path.exists() else {}

    @cached_property
    def record(self) -> dict[str, Any]:
        """run.json: versions, wall time, CPU time and memory."""
        self._require_unchanged()
        path = self.folder / "run.json"
        return _reading.read_document(path, json.loads) if path.exists() else {}

    def damage(self) -> list[str]:
        """How the summary and the tables differ from what the run wrote; empty if they do not."""
        return list(filter(None, map(self._damage, self._written)))

    @cached_property
    def _known(self) -> dict[str, Any]:
        """The record, without which the tables can still be read."""
        try:
            return self.record
        except ResultsError as error:
            self._require_unchanged()
            warnings.warn(str(error), ResultsWarning, stacklevel=1)
            return {}

    @cached_property
    def _written(self) -> dict[str, dict[str, int]]:
        written = _integrity.contents(self._known)
        delivered = self.summary.get("messages_delivered")
        if written.get("messages.csv") == {} and isinstance(delivered, int):
            written["messages.csv"] = {"lines": delivered + 1}
        return written

    def _damage(self, name: str) -> str | None:
        if name not in self._damages:
            written = self._written.get(name)
            found = None if written is None else _integrity.damage(self.folder / name, written)
            self._damages[name] = found
        return self._damages[name]

    def declared(self, table: str | None = None) -> dict[str, dict[str, str]]:
        """The `unit` and `help` of each figure of the summary, or of each column of a table.

        It is empty for a folder that does not declare them.
        """
        found = self._known.get("declared")
        for key in ["tables", table, "columns"] if table else ["figures"]:
            found = found.get(key) if isinstance(found, dict) else None
        entries = found.items() if isinstance(found, dict) else ()
        return {name: entry for name, entry in entries if isinstance(entry, dict)}

    def units(self, table: str | None = None) -> dict[str, str]:
        """The same, as `photonic_plots.units.describe` takes it."""
        return {name: str(entry.get("unit", "")) for name, entry in self.declared(table).items()}

    @property
    def warm_up(self) -> float:
        """The time before which messages are left out of the statistics."""
        return float(self.summary.get("warm_up_s") or 0)

    @property
    def hosts(self) -> int:
        """The number of hosts."""
        return int(self.summary.get("hosts") or (self.nodes["kind"] == "host").sum())

    @property
    def group_noun(self) -> str:
        """What this topology calls the `group` of its nodes."""
        return "pod" if self.summary.get("topology") == "fat-tree" else "group"

    @cached_property
    def job_names(self) -> dict[Any, str]:
        """A distinct name for each job's number."""
        names = self.jobs["name"].fillna("job")
        numbered = names + " " + self.jobs["job"].astype(str)
        distinct = numbered.where(names.duplicated(keep=False), names)
        return dict(zip(self.jobs["job"], distinct, strict=True))

    def has(self, name: str) -> bool:
        """Whether the table of this name was recorded."""
        return (self.folder / f"{name}.csv").is_file()

    def table(self, name: str) -> pd.DataFrame:
        """The table NAME.csv, which may also be one that only some fabrics write."""
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def _read(self, name: str) -> pd.DataFrame:
        import pandas as pd

        self._require_unchanged()
        path = self.folder / f"{name}.csv"
        units = self.units(name)
        released = _COLUMNS[name].split(",") if name in _COLUMNS else []
        columns = list(units) or released
        if damage := self._damage(path.name):
            warnings.warn(f"{self.folder}: {damage}", ResultsWarning, stacklevel=4)
        if self.has(name) or not columns:
            table = _reading.read_csv(path, [c for c in columns if c in released or not released])
            numbers = [c for c in table.columns if units.get(c) or c in released]
            _reading.require_numbers(path, table, numbers)
        else:
            types = _reading.TEXT_TYPES
            table = pd.DataFrame({c: pd.Series(dtype=types.get(c, float)) for c in columns})
        table.attrs["units"] = units
        if name == "messages":
            table["time_s"] = table["end_s"] - table["start_s"]
        if {"bytes", "width_s"} <= set(columns):
            table["throughput_bps"] = 8 * table["bytes"] / table["width_s"]
        return table

    @property
    def messages(self) -> pd.DataFrame:
        """A row per delivered message. `time_s` is how long it took."""
        return self.table("messages")

    @property
    def ranks(self) -> pd.DataFrame:
        """A row per rank: its host, times and bytes."""
        return self.table("ranks")

    @property
    def timeline(self) -> pd.DataFrame:
        """A row per spell that a rank spent in one state."""
        return self.table("timeline")

    @property
    def jobs(self) -> pd.DataFrame:
        """A row per job."""
        return self.table("jobs")

    @property
    def goodput(self) -> pd.DataFrame:
        """Payload delivered in each bin of time, as `bytes` and as `throughput_bps`."""
        return self.table("goodput")

    @property
    def events(self) -> pd.DataFrame:
        """What happened when, such as the phases of a reconfiguration."""
        return self.table("events")

    @property
    def tcp(self) -> pd.DataFrame:
        """Congestion windows and round-trip times, if `record.tcp` was set."""
        return self.table("tcp")

    @property
    def nodes(self) -> pd.DataFrame:
        """A row per host and switch."""
        return self.table("nodes")

    @property
    def links(self) -> pd.DataFrame:
        """A row per simplex link, with its load over the whole run."""
        return self.table("links")

    @property
    def throughput(self) -> pd.DataFrame:
        """What each layer of links carried in each bin of time."""
        return self.table("throughput")

    @property
    def link_series(self) -> pd.DataFrame:
        """What each link carried in each bin of time, if `record.link_series` was set."""
        return self.table("link_series")

    @property
    def queues(self) -> pd.DataFrame:
        """The bytes that waited at each link's port over time, if `record.queues` was set."""
        return self.table("queues")

    @property
    def circuits(self) -> pd.DataFrame:
        """A row per optical circuit made."""
        return self.table("circuits")

    def circuits_at(self, time: float | None = None) -> pd.DataFrame:
        """The circuits that stood at a time, by default at the end, with `ocs`, `src` and `dst`."""
        known = self._circuits_known_until
        if time is not None and known < time < self.summary.get("end_time_s", math.inf):
            cause = (
                "a rotor network's circuits change with each slot, and are in schedule.csv"
                if self.has("schedule")
                else f"the circuits after {known:g} s were not recorded; raise steering.log_limit"
            )
            raise NothingToPlotError(f"{self.folder}: {cause}")
        if not self.has("circuits") or (math.inf if time is None else time) > known:
            return self.links[self.links["ocs"] >= 0]
        made = self.circuits if time is None else self.circuits[self.circuits["time_s"] <= time]
        replaced = [made.duplicated(["ocs", port], keep="last") for port in ("input", "output")]
        return made[~(replaced[0] | replaced[1])]

    @cached_property
    def _circuits_known_until(self) -> float:
        if self.has("schedule"):
            return -math.inf
        if len(self.reconfigurations) < (self.summary.get("reconfigurations") or 0):
            return float(max(self.circuits["time_s"], default=-math.inf))
        return math.inf

    @property
    def reconfigurations(self) -> pd.DataFrame:
        """A row per reconfiguration: its phases and what it cost."""
        return self.table("reconfigurations")


class Sweep:
    """The results of a sweep."""

    def __init__(self, folder: Folder) -> None:
        self.folder = _reading.at_home(folder)
        path = self.folder / "sweep.json"
        self.description: dict[str, Any] = _reading.read_versioned(path)
        try:
            self.varied: list[str] = [str(key) for key in self.description["varied"]]
            self.seeds: list[int] = list(self.description["seeds"])
            self.scenario: dict[str, Any] = dict(self.description["scenario"])
        except (KeyError, TypeError, ValueError):
            raise ResultsError(f"{path}: expected the keys varied, seeds and scenario") from None

    def __repr__(self) -> str:
        return f"<Sweep {self.folder}: {', '.join(self.varied)} over {len(self.seeds)} seeds>"

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row per run: the varied keys, `seed`, the summary's scalars, and how it ended."""
        _reading.require_unchanged(self.folder / "sweep.json", repr(self.description))
        path = self.folder / "results.csv"
        if not path.exists():
            raise ResultsError(f"{self.folder}: the sweep has not finished; call it again to go on")
        table = _reading.read_csv(path, [*self.varied, "seed"])
        if parsed := [key for key in self.varied if table[key].dtype != "str"]:
            # As numbers, the labels "1.1" and "1.10" would be averaged as one point.
            texts = _reading.read_csv(path, [], parsed)
            for key in parsed:
                if texts[key].nunique() > table[key].nunique():
                    table[key] = texts[key]
        if damage := self.damage():
            warnings.warn(f"{self.folder}: {damage[0]}", ResultsWarning, stacklevel=3)
        table.attrs["units"] = self.description.get("units", {})
        # Copying joins the columns' blocks, or pandas would warn whenever a column is added.
        return table.copy()

    def damage(self) -> list[str]:
        """How results.csv differs from what the sweep wrote. Sweeping again restores it."""
        written = _integrity.contents(self.description).items()
        return list(filter(None, (_integrity.damage(self.folder / n, w) for n, w in written)))

    def means(self, *metrics: str, by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Means over the seeds with 95% intervals, of all metrics unless some are named.

        See `photonic_plots.means` for the columns.
        """
        from photonic_plots.intervals import means

        return means(self.results, self.varied if by is None else by, metrics or None)

    def run(self, name: str) -> Run:
        """The run that the column `run` calls by this name."""
        return Run(self._find(name))

    def _find(self, name: str) -> Path:
        # A later sweep in the same folder moves the runs that it does not ask for.
        usual, moved = (self.folder / part / name for part in ("runs", "earlier"))
        return moved if moved.is_dir() and not usual.is_dir() else usual

    def runs(self) -> Iterator[Run]:
        """The runs that left results, in the table's order."""
        for name in self.results["run"].dropna():
            if (self._find(name) / "summary.json").is_file():
                yield self.run(name)


def load(folder: Folder) -> Run | Sweep:
    """The results in a folder, whether a run's or a sweep's."""
    path = _reading.at_home(folder)
    if (path / "sweep.json").exists():
        return Sweep(path)
    if (path / "summary.json").exists():
        return Run(path)
    if not path.is_dir():
        raise ResultsError(f"{path}: {'not a' if path.exists() else 'no such'} folder")
    raise ResultsError(f"{path}: holds neither a run's summary.json nor a sweep's sweep.json")

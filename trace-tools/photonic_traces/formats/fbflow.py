"""Facebook's Fbflow samples.

The native converter parses the text into SAMPLE records, and a line of address, rack and pod
for each endpoint that they number.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from photonic_traces import native
from photonic_traces.errors import TraceError
from photonic_traces.formats import columns
from photonic_traces.formats import traffic as flows
from photonic_traces.formats.arrays import Array, np
from photonic_traces.formats.job import Job, Probe
from photonic_traces.formats.traffic import FLOW, Traffic
from photonic_traces.io import streams
from photonic_traces.io.table import Table

SAMPLE = [(name, "u4") for name in ("second", "bytes", "src", "dst", "leaves")]
_NULLS = ("\\N", "NULL", "")
_SECOND = 10**12
_CHUNK = 2**20
_LATEST_SECOND = 2**32 - 1
_LEVELS = {"pod": 1, "rack": 2, "host": 3}


def is_announced(probe: Probe) -> bool:
    return bool(probe.table.header(columns.FBFLOW))


def fits(table: Table) -> bool:
    return table.widths[0] == len(columns.FBFLOW)


def _each_file(job: Job) -> Iterator[tuple[Path, streams.Progress]]:
    count = len(job.source.files)
    for index, path in enumerate(job.source.files):

        def report(share: float, index: int = index) -> None:
            job.progress(0.9 * (index + share) / count)

        yield path, report


def _tidied(path: Path, progress: streams.Progress, warnings: list[str]) -> Iterator[bytes]:
    """Yield the lines as Facebook wrote them, from a file that was saved some other way."""
    records = Table(path, progress).records(columns.FBFLOW)
    for row in records:
        cells = [records.text(row, c.name) if c.name in records else "" for c in columns.FBFLOW]
        if not cells[-1]:
            raise records.table.error(row, f"{len(row.cells)} fields, not the 15 of Fbflow")
        cells[:2] = (str(records.integer(row, c.name, _LATEST_SECOND)) for c in columns.FBFLOW[:2])
        cells[-2:] = (
            "\\N" if cell in _NULLS else str(records.integer(row, column.name, 1))
            for cell, column in zip(cells[-2:], columns.FBFLOW[-2:], strict=True)
        )
        yield "\t".join(cells).encode(errors="replace") + b"\n"
    warnings += records.table.warnings


def _parse(job: Job, samples: Path, warnings: list[str]) -> list[tuple[str, ...]]:
    """Write the samples, and return each endpoint's pod, rack and address."""
    endpoints = job.scratch / "endpoints"
    command = ["samples", samples, endpoints]
    try:
        texts = (chain(streams.text_chunks(*file), [b"\n"]) for file in _each_file(job))
        native.run(command, chain.from_iterable(texts))
    except TraceError as error:
        if not str(error).startswith("samples: "):
            raise
        tidied = (_tidied(*file, warnings) for file in _each_file(job))
        native.run(command, chain.from_iterable(tidied))
    with endpoints.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        return [tuple(reversed(line[:-1].split("\t"))) for line in lines]


def _chunks(samples: Path) -> Iterator[Array]:
    with samples.open("rb") as file:
        while len(chunk := np.fromfile(file, SAMPLE, _CHUNK)):
            yield chunk


def _numbered(keys: list[tuple[str, ...]]) -> Array:
    """Return each key's place among the different keys in order."""
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return np.array([places[key] for key in keys], np.uint32)


def _spread(seconds: Array) -> Array:
    """Return picoseconds that space each second's samples evenly, given the seconds in order."""
    counts = np.bincount(seconds)
    turns = np.arange(len(seconds)) - (np.cumsum(counts) - counts)[seconds]
    starts: Array = seconds.astype(np.int64) * _SECOND + turns * (_SECOND // counts[seconds])
    return starts


def _windowed(records: Array, job: Job) -> Array:
    times = flows.window(job.options)
    first, end = np.searchsorted(records["start"], np.array([times.start, times.stop], np.uint64))
    kept = records[first:end]
    kept["start"] -= np.uint64(times.start)
    return kept


def _select(job: Job, samples: Path, endpoints: list[tuple[str, ...]]) -> tuple[Array, Traffic]:
    """Return the samples to keep, with seconds counted from the earliest, and what to say of it."""
    known = np.array([not any(part in _NULLS for part in key) for key in endpoints], bool)
    pods = _numbered([key[:1] for key in endpoints])
    capturing = np.zeros(len(endpoints), bool)
    earliest, latest, total = _LATEST_SECOND, 0, 0
    for chunk in _chunks(samples):
        capturing[pods[chunk["src"]]] = True
        earliest = min(earliest, int(chunk["second"].min()))
        latest = max(latest, int(chunk["second"].max()))
        total += len(chunk)
    flows.check_span(latest - earliest, job.path)

    times = flows.window(job.options)
    kept = [np.empty(0, SAMPLE)]
    nulls = outside = 0
    for chunk in _chunks(samples):
        chunk["second"] -= earliest
        usable = known[chunk["src"]] & known[chunk["dst"]]
        inside = capturing[pods[chunk["dst"]]]
        nulls += int((~usable).sum())
        outside += int((usable & ~inside).sum())
        wanted = {"all": True, "capturing-pods": inside, "cluster": chunk["leaves"] == 0}
        timely = (chunk["second"] >= times.start // _SECOND) & (
            chunk["second"] <= (times.stop - 1) // _SECOND
        )
        kept.append(chunk.compress(usable & timely & wanted[job.options.keep]))
        flows.check_count(sum(map(len, kept)), job.path)

    traffic = Traffic(np.empty(0, FLOW), facts={"records": total})
    if nulls:
        traffic.warnings.append(f"left out {nulls} of {total} samples without address, rack or pod")
    if outside and job.options.keep == "all":
        traffic.warnings.append(
            f"{outside} of {total} samples go to pods that capture nothing; "
            'keep = "capturing-pods" leaves them out'
        )
    return np.concatenate(kept), traffic


def read(job: Job) -> Traffic:
    """Ranks are in order of pod, rack and address, so a linear placement keeps neighbours close."""
    path = job.scratch / "samples"
    warnings: list[str] = []
    endpoints = _parse(job, path, warnings)
    samples, traffic = _select(job, path, endpoints)
    samples = samples.take(flows.stable_order(samples["second"]))
    level = _LEVELS[job.options.granularity]
    numbers = _numbered([key[:level] for key in endpoints])
    records = np.zeros(len(samples), FLOW)
    records["src"], records["dst"] = numbers[samples["src"]], numbers[samples["dst"]]
    records["bytes"], records["start"] = samples["bytes"], _spread(samples["second"])
    traffic.flows = _windowed(records, job)

    example = np.zeros(len(endpoints), np.intp)
    example[numbers] = np.arange(len(endpoints))
    keys = [endpoints[index][:level] for index in example[flows.renumber(traffic.flows)]]
    traffic.origins = np.column_stack([_numbered([key[:n] for key in keys]) for n in (2, 1)])
    racks, pods = (int(count) + 1 for count in traffic.origins.max(axis=0, initial=0))
    traffic.facts |= {"pods": pods} | ({"racks": racks} if level > 1 else {})
    traffic.warnings += [*dict.fromkeys(warnings), *flows.load_warning(traffic.flows)]
    return traffic

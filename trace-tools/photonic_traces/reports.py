"""What a trace holds, and copies of it in other formats."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from photonic_traces import native
from photonic_traces.cache import Trace, cache_folder, unread_options, workload_file
from photonic_traces.errors import TraceError
from photonic_traces.io import atomic, streams
from photonic_traces.options import ConvertOptions

if TYPE_CHECKING:
    import pandas as pd

_TOTALS = ("p2p_messages", "p2p_bytes", "collective_messages", "collective_bytes")


class Context(TypedDict, total=False):
    """The keywords of `workload_file`."""

    ranks: int | None
    host_rate_bps: float | None
    seed: int
    progress: streams.Progress | None


@contextmanager
def report(
    command: str, workload: Path, progress: streams.Progress | None = None
) -> Iterator[Path]:
    """Yield a file with what the native converter reports about a workload file."""
    with atomic.scratch_folder(cache_folder()) as folder:
        native.run([command, folder / "report", workload], progress=progress)
        yield folder / "report"


def header(workload: Path) -> dict[str, Any]:
    """Return a workload file's `ranks`, `warnings` and `source`, without reading its programs."""
    with report("header", workload) as path:
        return dict(json.loads(path.read_text(encoding="utf-8", errors="replace")))


def count_ranks(
    trace: Trace, options: ConvertOptions | None = None, **context: Unpack[Context]
) -> int:
    return int(header(workload_file(trace, options, **context))["ranks"])


def _source(workload: Path, text: str) -> dict[str, Any]:
    try:
        facts = json.loads(text or "{}")
    except ValueError:
        facts = None
    if not isinstance(facts, dict):
        raise TraceError(f"{workload}: its description of the source is not a JSON object")
    return facts


def info(
    trace: Trace, options: ConvertOptions | None = None, **context: Unpack[Context]
) -> dict[str, Any]:
    """Return what `photonic trace info --json` prints."""
    workload = workload_file(trace, options, **context)
    with report("summary", workload, context.get("progress")) as path:
        summary = json.loads(path.read_text())
    head = header(workload)
    source = _source(workload, head["source"])
    calls = source.pop("calls", {})
    duration = source.pop("duration_s", None)
    span = (duration or 0) - source.get("first_start_s", 0)
    size = summary["p2p_bytes"] + summary["collective_bytes"]
    return {
        "schema_version": 1,
        "format": source.pop("format", "workload"),
        "ranks": head["ranks"],
        "records": source.pop("records", sum(calls.values())),
        **source,
        "duration_s": duration,
        "compute_s": summary["compute_s"],
        "messages": summary["p2p_messages"] + summary["collective_messages"],
        "bytes": size,
        **{key: summary[key] for key in (*_TOTALS, "pairs")},
        "offered_bps": 8 * size / span if span else None,
        "busiest_sender_bps": 8 * summary["busiest_sender_bytes"] / span if span else None,
        "calls": calls,
        "sizes": [
            {"min_bytes": 2**bits // 2, "max_bytes": 2**bits - 1, "messages": n, "bytes": total}
            for bits, n, total in summary["sizes"]
        ],
        "warnings": head["warnings"] + unread_options(trace, options),
    }


def calls(
    trace: Trace, options: ConvertOptions | None = None, **context: Unpack[Context]
) -> "pd.DataFrame":
    """Return the records of each kind, in the columns `function` and `count`."""
    import pandas as pd

    workload = workload_file(trace, options, **context)
    counts = _source(workload, header(workload)["source"]).get("calls", {})
    return pd.DataFrame(list(counts.items()), columns=["function", "count"])


def sizes(
    trace: Trace, options: ConvertOptions | None = None, **context: Unpack[Context]
) -> "pd.DataFrame":
    """Return the histogram of message sizes: `min_bytes`, `max_bytes`, `messages` and `bytes`."""
    import pandas as pd

    rows = info(trace, options, **context)["sizes"]
    return pd.DataFrame(rows, columns=["min_bytes", "max_bytes", "messages", "bytes"])


def matrix(
    trace: Trace,
    options: ConvertOptions | None = None,
    *,
    p2p_only: bool = False,
    **context: Unpack[Context],
) -> "pd.DataFrame":
    """Return `src`, `dst`, `messages` and `bytes` for each pair of ranks that has messages."""
    import pandas as pd

    workload = workload_file(trace, options, **context)
    with report("p2p-matrix" if p2p_only else "matrix", workload, context.get("progress")) as path:
        return pd.read_csv(path, dtype="int64")


def check_output(out: Path, force: bool) -> None:
    """Refuse a path at which writing would destroy something unasked."""
    if out.exists() and not out.is_file():
        raise TraceError(f"{out}: not a regular file; name the file to write")
    if out.exists() and out.stat().st_size and not force:
        raise TraceError(f"{out}: exists already; --force replaces it")


def convert(
    trace: Trace,
    out: str | os.PathLike[str],
    options: ConvertOptions | None = None,
    *,
    to: Literal["workload", "goal"] | None = None,
    force: bool = False,
    **context: Unpack[Context],
) -> list[str]:
    """Write the trace as a workload file, or GOAL if `out` ends in .goal; return the warnings."""
    out = Path(out)
    with streams.reading(out):
        check_output(out, force)
        workload = workload_file(trace, options, **context)
        warnings: list[str] = header(workload)["warnings"] + unread_options(trace, options)
        with atomic.replacing(out) as draft, atomic.scratch_folder(cache_folder()) as folder:
            if to == "goal" or (to is None and out.suffix.lower() == ".goal"):
                notes = folder / "warnings"
                native.run(["to-goal", draft, workload, notes], progress=context.get("progress"))
                warnings += notes.read_text().splitlines()
            else:
                shutil.copyfile(workload, draft)
    return warnings

"""Tells a file's format from its content."""

import re
from pathlib import Path

from photonic_traces import columns, dumpi_files, streams
from photonic_traces.errors import TraceError
from photonic_traces.table import Table

WORKLOAD_MAGIC = b"\x89PHOTWL\n"
_GOAL = re.compile(r"\bnum_ranks\s+\d")
_UNIX_TIME = re.compile(r"1\d{9}(\.0*)?")
_UNREADABLE = {
    b"\x28\xb5\x2f\xfd": "compressed with zstd; decompress it first",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"<!DOCTYPE html": "a web page, not the trace; the download may have failed",
    b"version https://git-lfs": "a Git LFS pointer, not the trace; fetch it with git lfs pull",
}


def _four_columns(table: Table) -> str:
    """Without a header these are Opera's flows, ours, or pairs, which differ in the last column."""
    rows = [row for row in table.sample if len(row.cells) == 4]
    last = [table.number(row, 3, "column 4") for row in rows]
    whole = all(value == int(value) for value in last)
    numbered = [row.cells[0] for row in rows] == [str(index) for index in range(len(rows))]
    if not any(last):
        return "flows"
    if whole and table.separator in " \t":
        return "opera"
    if not whole and not (numbered and sum(last) < 1.01):
        return "flows"
    other = "opera (nanoseconds)" if whole else "pairs (a probability)"
    raise table.error(
        rows[0],
        f"without a header the fourth column fits the formats flows (seconds) and {other}; "
        "add the header src,dst,bytes,start or set the format",
    )


def _of_table(table: Table) -> str:
    for name, expected in (
        ("fbflow", columns.FBFLOW),
        ("flows", columns.FLOWS),
        ("pairs", columns.PAIRS),
        ("sizes", columns.SIZES),
    ):
        if table.header(expected):
            return name
    rows = [row.cells for row in table.sample[:2]]
    widths = [len(cells) for cells in rows] or [0]
    if any(":" in cells[-1] for cells in rows):
        return "coflow"
    if widths == [1, 6]:
        return "hpcc"
    if widths[0] == 5 and _UNIX_TIME.fullmatch(rows[0][1]):
        return "facebook-extract"
    if widths[0] == 4:
        return _four_columns(table)
    if widths[0] in (2, 3, 15):
        return {2: "sizes", 3: "flows", 15: "fbflow"}[widths[0]]
    raise TraceError(
        f"{table.path}: not a trace in a known format; "
        "a flow list needs the header src,dst,bytes and optionally start"
    )


def detect(path: Path) -> str:
    """Return the format of a file that is not an archive."""
    start = streams.head(path, 2**16)
    if start.startswith(WORKLOAD_MAGIC):
        return "workload"
    if name := dumpi_files.rank_format(path):
        return name
    for magic, cause in _UNREADABLE.items():
        if start.startswith(magic):
            raise TraceError(f"{path}: {cause}")
    text = start.decode(streams.encoding(start), "replace")
    if "\0" in text:
        raise TraceError(
            f"{path}: offset 0: binary, but neither DUMPI nor a workload file "
            "(GOAL is read as text, not as the output of txt2bin)"
        )
    return "goal" if _GOAL.search(text) else _of_table(Table(path))

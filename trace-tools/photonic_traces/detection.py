"""Tells a file's format from its content."""

from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.formats import columns, registry
from photonic_traces.formats.job import Probe
from photonic_traces.formats.workload import MAGIC as WORKLOAD_MAGIC  # noqa: F401
from photonic_traces.io.column import are_named, split_names
from photonic_traces.options import ConvertOptions


def wanted(options: ConvertOptions) -> str:
    """Return the format that the options ask for, by its name or by its columns, or "auto"."""
    if options.format != "auto" or options.columns == "auto":
        return options.format
    names = split_names(options.columns)
    tables = {"flows": columns.FLOWS, "pairs": columns.PAIRS, "sizes": columns.SIZES}
    return next((name for name, table in tables.items() if are_named(table, names)), "flows")


def detect(path: Path) -> str:
    """Return the format of a file that is not an archive."""
    probe = Probe(path)
    for name in registry.FORMATS:
        module = registry.module(name)
        if hasattr(module, "is_announced") and module.is_announced(probe):
            return name
    for name in registry.FORMATS:
        module = registry.module(name)
        if hasattr(module, "fits") and module.fits(probe.table):
            return name
    rows = probe.table.sample or probe.table.heading
    raise TraceError(
        f"{path}: line {rows[0].line if rows else 1}: not a trace in a known format; a flow list "
        "needs the header src,dst,bytes and optionally start, or its columns named like "
        'columns = "src,dst,-,bytes,start"'
    )

"""The names that the package offers."""

from photonic_traces.cache import cache_folder, fingerprint, is_generated, workload_file
from photonic_traces.errors import TraceError
from photonic_traces.options import ConvertOptions
from photonic_traces.reports import calls, convert, count_ranks, info, matrix, sizes
from photonic_traces.tables import read_matrix, read_placement

__all__ = [
    "ConvertOptions",
    "TraceError",
    "cache_folder",
    "calls",
    "convert",
    "count_ranks",
    "fingerprint",
    "info",
    "is_generated",
    "matrix",
    "read_matrix",
    "read_placement",
    "sizes",
    "workload_file",
]

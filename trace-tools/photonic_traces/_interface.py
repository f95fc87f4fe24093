"""The names that the package offers."""

from photonic_traces.cache import (
    cache_folder,
    fingerprint,
    is_generated,
    unread_options,
    workload_file,
)
from photonic_traces.errors import TraceError
from photonic_traces.formats.matrix import load_matrix, read_matrix
from photonic_traces.formats.placement import load_placement, read_placement
from photonic_traces.formats.swf import load_job_log
from photonic_traces.options import ConvertOptions
from photonic_traces.reports import calls, convert, count_ranks, info, matrix, sizes
from photonic_traces.topologies import load_topology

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
    "load_job_log",
    "load_matrix",
    "load_placement",
    "load_topology",
    "matrix",
    "read_matrix",
    "read_placement",
    "sizes",
    "unread_options",
    "workload_file",
]

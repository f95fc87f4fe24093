"""The formats of traces. Each has an entry here, and a module of its name with these functions:

read(job)            Returns its Traffic, or writes `job.target` itself and returns None.
is_announced(probe)  Optional: whether a magic number, a keyword or a header names the format.
fits(table)          Optional: whether a table that names no format has its shape.
files(path)          Optional: all the files of a trace, given that of one rank.

The first format that is announced wins, and then the first that fits. Telling a format imports
every module, so they load heavy libraries only when they read.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Entry(NamedTuple):
    options: tuple[str, ...] = ()
    """The fields of ConvertOptions that it reads. Any other that is set brings a warning."""
    is_generated: bool = False
    """Whether it only describes traffic, and is fitted to the job's ranks, link rate and seed."""
    is_random: bool = True
    """If it is generated: whether the rate and the seed count, besides the ranks."""


_DUMPI = ("clock", "poll_gap", "unknown_type_size")
_WINDOW = ("window_start", "window_length")
_FLOWS = (*_WINDOW, "renumber")
_DRAWN = ("load", "duration", "columns")

FORMATS = {
    "workload": Entry(),
    "dumpi": Entry(_DUMPI),
    "dumpi-text": Entry(_DUMPI),
    "chakra": Entry(("flop_rate", "comm_size_unit")),
    "goal": Entry(),
    "aicb": Entry(is_generated=True, is_random=False),
    "htsim": Entry(_FLOWS),
    "coflow": Entry(_FLOWS),
    "fbflow": Entry((*_WINDOW, "granularity", "keep")),
    "facebook-extract": Entry(_FLOWS),
    "hpcc": Entry((*_FLOWS, "columns", "packet_payload")),
    "pairs": Entry((*_DRAWN, "flow_size", "renumber"), is_generated=True),
    "sizes": Entry((*_DRAWN, "interpolation", "packet_payload"), is_generated=True),
    "opera": Entry(_FLOWS),
    "flows": Entry((*_FLOWS, "columns", "packet_payload")),
}


def module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name.replace('-', '_')}")

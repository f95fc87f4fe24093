"""From a topology file of any format, or a NetworkX graph, to the form that the module reads."""

from os import PathLike
from pathlib import Path
from typing import Any

from photonic_traces.errors import TraceError
from photonic_traces.formats.job import Probe
from photonic_traces.formats.networks import graphs, hpcc, link_table
from photonic_traces.formats.networks.network import MAGIC, MAX_LINKS, Network
from photonic_traces.formats.plain import PlainFile
from photonic_traces.io import streams

_FORMATS = (graphs, link_table, hpcc)


def load_topology(source: str | PathLike[str] | Any) -> PlainFile:
    """Return a topology file or a NetworkX graph in the plain form, with its warnings inside."""
    if not isinstance(source, str | PathLike):
        network = Network("the graph")
        graphs.read_graph(source, network)
        return network.plain(network.source)
    path = Path(source)
    probe, network = Probe(path), Network(str(path))
    if probe.start.startswith(b"PK\x03\x04"):
        raise TraceError(f"{path}: a spreadsheet or an archive; save the table as CSV")
    if probe.text.startswith(MAGIC):
        return PlainFile("".join(f"{line}\n" for _, line in streams.lines(path)).encode(), [])
    reader = next((module for module in _FORMATS if module.fits(probe)), None)
    if reader is None:
        rows = [row for row in probe.table.heading + probe.table.sample if not row.is_comment]
        raise network.error(
            rows[0].line if rows else 1,
            "not a topology in a known format; a table of links needs the header a,b,rate,delay",
        )
    if reader is not graphs:
        streams.check_length(path, MAX_LINKS, "links")
    reader.read(probe, network)
    return network.plain(path.name)

"""Our own topology file: a table `a,b,rate,delay` with a row for each duplex link."""

from collections.abc import Callable

from photonic_traces.formats.job import Probe
from photonic_traces.formats.networks.network import (
    LAYER,
    MAX_VALUE,
    QUANTITIES,
    Network,
    Values,
    kind_named,
)
from photonic_traces.io.table import Column, Records, Row

ENDS = (
    Column("a", "src source from nodea node1 u"),
    Column("b", "dst dest destination target to nodeb node2 v"),
)
_COLUMNS = (*ENDS, *QUANTITIES.values(), LAYER)


def fits(probe: Probe) -> bool:
    return bool(probe.table.header(ENDS))


def quantity_reader(records: Records) -> Callable[[Row], Values]:
    """Return what reads a row's quantities. Large networks have few different ones."""
    present = {key: column.name for key, column in QUANTITIES.items() if column.name in records}
    known: dict[tuple[str, ...], Values] = {}

    def read(row: Row) -> Values:
        texts = tuple(records.text(row, name) for name in present.values())
        if texts not in known:
            known[texts] = {
                key: records.integer(row, name, MAX_VALUE)
                for (key, name), text in zip(present.items(), texts, strict=True)
                if text
            }
        return known[texts]

    return read


def read(probe: Probe, network: Network) -> None:
    records = probe.table.records(_COLUMNS)
    quantities = quantity_reader(records)
    for row in records:
        if not all(texts := [records.text(row, end.name) for end in ENDS]):
            raise network.error(row.line, "a link needs a node in each of the columns a and b")
        a, b = (network.name(row.line, text) for text in texts)
        for name in (a, b):
            if name not in network.nodes:
                network.add_node(row.line, name, kind_named(name))
        values = quantities(row)
        if LAYER.name in records and (layer := records.text(row, LAYER.name)):
            values = values | {LAYER.name: network.name(row.line, layer)}
        network.add_link(row.line, a, b, values)
    network.warnings += probe.table.warnings

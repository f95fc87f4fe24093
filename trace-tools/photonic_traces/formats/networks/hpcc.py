"""The topology files of HPCC, which ConWeave and ASTRA-sim share and SimAI extends.

The first line has the counts, the second the switches' ids, and each further one a link: two ids,
the rate, the delay and the error rate. Every node that is no switch is a host.
"""

from collections.abc import Iterator

from photonic_traces.formats.job import Probe
from photonic_traces.formats.networks.link_table import ENDS, quantity_reader
from photonic_traces.formats.networks.network import (
    DELAY,
    HOST,
    MAX_HOSTS,
    MAX_LINKS,
    RATE,
    Network,
    Values,
)
from photonic_traces.io.cells import is_data
from photonic_traces.io.table import Column, Records, Row, Table

_LINK = (*ENDS, RATE, DELAY, Column("error rate", required=False))
_COUNTS = {
    3: ("nodes", "switches", "links"),
    # SimAI's, which the type of GPU follows.
    6: ("nodes", "GPUs of a server", "NVSwitches", "switches", "links"),
}


def fits(probe: Probe) -> bool:
    table = probe.table
    return table.widths[0] in _COUNTS and all(
        is_data(cell) and cell[-1].isdigit() for cell in table.sample[0].cells[:3]
    )


def _switches(table: Table, rows: Iterator[Row], count: int, nodes: int) -> dict[int, int]:
    """Return the line of each switch's id. The list may be broken over several."""
    lines: dict[int, int] = {}
    while len(lines) < count:
        row = next(rows, None)
        if row is None or len(lines) + len(row.cells) > count or not row.cells[-1][-1].isdigit():
            raise table.error(row or table.sample[0], f"expected the ids of {count} switches")
        for index in range(len(row.cells)):
            number = table.integer(row, index, f"the id of one of {count} switches", nodes - 1)
            if number in lines:
                raise table.error(row, f"switch {number} is listed twice")
            lines[number] = row.line
    return lines


def _add_nodes(table: Table, rows: Iterator[Row], counts: dict[str, int], network: Network) -> None:
    first, nvswitches = table.sample[0], counts.get("NVSwitches", 0)
    hosts = counts["nodes"] - counts["switches"] - nvswitches
    if not 0 < hosts <= MAX_HOSTS:
        raise table.error(first, f"{hosts:,} hosts; a network has from 1 to {MAX_HOSTS:,}")
    switches = _switches(table, rows, counts["switches"] + nvswitches, counts["nodes"])
    ids = [number for number in range(counts["nodes"]) if number not in switches]
    for host, number in enumerate(ids):
        labels: Values = {}
        if size := counts.get("GPUs of a server"):
            labels = {"server": host // size, "rail": host % size}
        network.add_node(first.line, str(number), HOST, labels)
    for place, (number, line) in enumerate(switches.items()):
        network.add_node(line, str(number), "nvswitch" if place < nvswitches else "switch")
    if ids[-1] >= hosts:
        host = next(host for host, number in enumerate(ids) if host != number)
        table.warn(
            f"hosts are numbered without the switches, so node {ids[host]} is host {host}; "
            "a flow list that names nodes by this file's ids needs a placement"
        )


def read(probe: Probe, network: Network) -> None:
    table = probe.table
    rows = table.rows()
    first = next(rows)
    counts = {
        name: table.integer(first, index, f"the number of {name}", MAX_LINKS)
        for index, name in enumerate(_COUNTS[len(first.cells)])
    }
    _add_nodes(table, rows, counts, network)
    records = Records(table, _LINK, len(_LINK))
    quantities = quantity_reader(records)
    for row in records.checked(table.declared(rows, first, counts["links"], "links")):
        if not all(records.text(row, column.name) for column in _LINK[:4]):
            raise table.error(row, "expected two nodes, a rate, a delay and an error rate")
        a, b = (str(records.integer(row, end.name, counts["nodes"] - 1)) for end in ENDS)
        network.add_link(row.line, a, b, quantities(row))
        if records.text(row, "error rate").strip("0.") and records.number(row, "error rate"):
            table.warn("ignored the error rates, which are not all 0")
    network.warnings += table.warnings

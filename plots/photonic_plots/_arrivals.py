"""Payload by when it arrived, rather than by when a transport handed it over."""

import numpy as np
import numpy.typing as npt
import pandas as pd

from photonic_plots.results import Run

Floats = npt.NDArray[np.float64]

_HOSTS_AT_A_TIME = 2048


def _moved_back(carried: Floats, most: Floats, room: Floats) -> Floats:
    """Moves what exceeds `most` to the nearest earlier bins, filling each up to its `room`."""
    carried = carried.copy()
    for number in np.flatnonzero(carried > most):
        excess = carried[number] - most[number]
        free = np.clip(np.minimum(room, most) - carried, 0, None)[:number][::-1]
        moved = np.diff(np.minimum(free.cumsum(), excess), prepend=0)
        carried[:number] += moved[::-1]
        carried[number] -= moved.sum()
    return carried


def _most_by_receivers(messages: pd.DataFrame, rates: "pd.Series[float]", edges: Floats) -> Floats:
    """What can arrive in each bin: at each host, what is on its way, up to its links' rate."""
    messages = messages[messages["src_host"] != messages["dst_host"]]
    most = np.zeros(len(edges) - 1)
    for _, rows in messages.groupby(messages["dst_host"] // _HOSTS_AT_A_TIME):
        numbers, hosts = pd.factorize(rows["dst_host"])
        first = np.searchsorted(edges[1:-1], rows["start_s"], side="left")
        last = np.searchsorted(edges[1:-1], rows["end_s"], side="right")
        changes = np.zeros((len(hosts), len(edges)))
        np.add.at(changes, (numbers, first), rows["bytes"])
        np.subtract.at(changes, (numbers, last + 1), rows["bytes"])
        room = np.outer(rates.reindex(hosts).fillna(np.inf), np.diff(edges) / 8)
        most += np.minimum(changes.cumsum(axis=1)[:, :-1], room).sum(axis=0)
    return most


def as_arrived(run: Run, edges: Floats, carried: Floats) -> Floats:
    """Spreads what a transport has handed over faster than the receivers' links can carry it.

    What arrives behind a loss is handed over in one lump, when the loss is repaired.
    """
    last_hops = run.links[run.links["dst"].between(0, run.hosts - 1)]
    if last_hops.empty:
        return carried
    rates = last_hops.groupby("dst")["rate_bps"].sum().astype(float)
    if run.completed and len(run.messages):
        most = _most_by_receivers(run.messages, rates, edges)
    else:
        most = rates.sum() / 8 * np.diff(edges)
    on_wire = run.throughput[run.throughput["layer"].isin(last_hops["layer"].unique())]
    middles = (on_wire["time_s"] + on_wire["width_s"] / 2).clip(upper=edges[-1])
    arrived = np.histogram(middles, edges, weights=on_wire["bytes"].astype(float))[0]
    # Where the links' own record has no room, as with bins finer than a frame, any bin will do.
    carried = _moved_back(_moved_back(carried, most, arrived), most, most)
    return _moved_back(carried[::-1], most[::-1], most[::-1])[::-1]

"""Queue depth over time, and a connection's sequence numbers around an outage."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from photonic_plots.distributions import end_of_warm_up
from photonic_plots.errors import NothingToPlotError, ResultsError
from photonic_plots.results import Run
from photonic_plots.series import finish, thin
from photonic_plots.style import PALETTE, axes, label_axis, line_style, literal, styled
from photonic_plots.units import Quantity

_MOST_VECTOR_MARKS = 2000
_CONNECTION = ["src_host", "dst_host", "connection"]
_EVENTS: dict[str, dict[str, Any]] = {
    "send": {"label": "sent", "marker": ".", "markersize": 2.5, "color": PALETTE[0]},
    "retransmit": {"label": "sent again", "marker": "x", "markersize": 4, "color": PALETTE[1]},
    "timeout": {"label": "timeout", "marker": "v", "markersize": 6, "color": "black"},
}


def _recorded(run: Run, name: str, key: str) -> pd.DataFrame:
    if not run.has(name) or run.table(name).empty:
        raise NothingToPlotError(f"{run.folder}: {name}.csv is empty or missing; set {key} = true")
    return run.table(name)


def _link_names(run: Run) -> "pd.Series[str]":
    nodes = run.nodes.set_index("node")
    numbered = nodes["kind"].astype(str) + " " + nodes.index.astype(str)
    names = nodes["name"].fillna(numbered) if "name" in nodes else numbered
    links = run.links.set_index("link")
    # Where a circuit leads changes with time.
    targets = links["dst"].map(names).where(links["ocs"] < 0, "OCS " + links["ocs"].astype(str))
    return links["src"].map(names).astype(str) + " → " + targets.astype(str)


def queue_table(run: Run, *, warm_up: float | None = None) -> pd.DataFrame:
    """Each link's queue, the deepest first: its peak, when that was, and its mean over time."""
    samples = _recorded(run, "queues", "record.queues").sort_values("time_s", kind="stable")
    start = end_of_warm_up(run, warm_up)
    end = max(run.summary.get("end_time_s") or 0, samples["time_s"].max())
    until = samples.groupby("link")["time_s"].shift(-1).fillna(end)
    samples = samples.assign(time_s=samples["time_s"].clip(lower=start))[until >= start]
    area = (samples["mean_bytes"] * (until - samples["time_s"])).groupby(samples["link"]).sum()
    peaks = samples.loc[samples.groupby("link")["bytes"].idxmax()].set_index("link")
    table = pd.DataFrame(
        {
            "between": _link_names(run).reindex(peaks.index),
            "peak_bytes": peaks["bytes"],
            "peak_at_s": peaks["time_s"],
            "mean_bytes": area / (end - start or np.nan),
        }
    )
    return table.sort_values(["peak_bytes", "mean_bytes"], ascending=False).reset_index()


@styled
def queue_depth(run: Run, *, links: int | list[int] = 4, ax: Axes | None = None) -> Figure:
    """The queues of so many links with the highest peaks, or of those listed, over time."""
    table = queue_table(run, warm_up=0).set_index("link")
    chosen = list(table.index[:links]) if isinstance(links, int) else links
    figure, ax = axes(ax)
    for index, link in enumerate(chosen):
        if link not in table.index:
            raise ResultsError(f"{run.folder}: queues.csv has no row of link {link}")
        rows = thin(run.queues[run.queues["link"] == link], "bytes")
        name = table["between"][link]
        end = max(run.summary.get("end_time_s") or 0, rows["time_s"].max())
        ax.plot(
            [0, *rows["time_s"], end],
            [0, *rows["bytes"], rows["bytes"].iloc[-1]],
            drawstyle="steps-post",
            linewidth=1.1,
            label=literal(f"link {link}" if pd.isna(name) else name),
            **line_style(index),
        )
    title = f"{len(chosen)} of {len(table):,} queues" if len(chosen) < len(table) else None
    finish(ax, [run], Quantity("Queue", "B"), title)
    return figure


def retransmission_table(run: Run) -> pd.DataFrame:
    """Each connection's losses, the worst first."""
    events = _recorded(run, "sequence", "record.tcp")
    counts = {
        "retransmissions": events["event"].eq("retransmit"),
        "timeouts": events["event"].eq("timeout"),
    }
    table = pd.DataFrame(counts).groupby([events[key] for key in _CONNECTION]).sum()
    again = events[counts["retransmissions"]].groupby(_CONNECTION)["time_s"]
    table = table.assign(first_retransmission_s=again.min(), last_retransmission_s=again.max())
    order = ["timeouts", "retransmissions"]
    return table.sort_values(order, ascending=False, kind="stable").reset_index()


def _around_loss(run: Run, events: pd.DataFrame) -> tuple[float, float]:
    """From before the outage that led to the first retransmission, until that is repaired."""
    again = events[events["event"].isin(["retransmit", "timeout"])]
    first, last = events["time_s"].min(), events["time_s"].max()
    if again.empty:
        return first, last
    outages = run.reconfigurations["start_s"]
    hit = again[again["time_s"] >= outages.min()] if len(outages) else again
    loss = (again if hit.empty else hit)["time_s"].min()
    before = events[events["time_s"] < loss]
    last_ack = before[before["event"] == "ack"]["time_s"].max()
    start = np.nanmin([outages[outages <= loss].max(), last_ack, loss])
    acks = events[(events["event"] == "ack") & (events["time_s"] >= loss)]
    repaired = acks[acks["sequence"] >= before["sequence"].max()]["time_s"].min()
    end = last if pd.isna(repaired) else repaired
    margin = (end - start) / 4 or (last - first) / 20
    return max(first, start - margin), min(last, end + margin)


@styled
def sequence(
    run: Run,
    *,
    hosts: tuple[int, int] | None = None,
    start: float | None = None,
    end: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """What one connection sent, sent again and had acknowledged, between two times.

    By default it is the connection that suffered most, around its first loss in an outage.
    """
    table = retransmission_table(run)
    if hosts:
        table = table[(table["src_host"] == hosts[0]) & (table["dst_host"] == hosts[1])]
        if table.empty:
            raise ResultsError(f"{run.folder}: no connection leads from {hosts[0]} to {hosts[1]}")
    source, target, number = table[_CONNECTION].iloc[0]
    events = run.table("sequence")
    events = events[(events[_CONNECTION] == [source, target, number]).all(axis=1)]
    window = _around_loss(run, events)
    start, end = (window[0] if start is None else start), (window[1] if end is None else end)
    shown = events[events["time_s"].between(start, end)]
    if shown.empty:
        raise NothingToPlotError(f"{run.folder}: the connection did nothing between those times")
    figure, ax = axes(ax)
    acks = events[events["event"] == "ack"]
    ax.step(acks["time_s"], acks["sequence"], where="post", color=PALETTE[2], label="acknowledged")
    for event, style in _EVENTS.items():
        if len(rows := shown[shown["event"] == event]):
            many = len(rows) > _MOST_VECTOR_MARKS
            ax.plot(rows["time_s"], rows["sequence"], linestyle="", rasterized=many, **style)
    quantity = Quantity("Sequence number", "B")
    finish(ax, [run], quantity, f"From host {source} to host {target}")
    low, high = shown["sequence"].min(), shown["sequence"].max()
    margin = (high - low) / 20 or 1
    ax.set(xlim=(start, max(end, start + 1e-12)), ylim=(low - margin, high + margin))
    label_axis(ax.xaxis, Quantity("Time", "s"))
    label_axis(ax.yaxis, quantity)
    return figure

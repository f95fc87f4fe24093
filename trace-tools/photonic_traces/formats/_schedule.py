"""The circuit schedule of a rotor network: a table with a row for each circuit of each slot."""

from dataclasses import dataclass, field
from pathlib import Path

from photonic_traces.errors import TraceError
from photonic_traces.io.column import NO_UNIT, Column
from photonic_traces.io.table import Table
from photonic_traces.units import TIME

_MOST_CIRCUITS = 4_000_000
_MOST_RACKS = 512
_LONGEST_SLOT = 60 * TIME.units["s"]
_COLUMNS = [
    Column("ocs", "rotor switch"),
    Column("slot", "slice"),
    Column("length", "duration", units=dict(TIME.units), scale=NO_UNIT),
    Column("src", "source from"),
    Column("dst", "destination to"),
]


@dataclass
class _Slot:
    line: int
    picoseconds: int
    targets: dict[int, int] = field(default_factory=dict)
    reached: set[int] = field(default_factory=set)


def load_schedule(path: Path) -> tuple[bytes, list[str]]:
    """Return the slots as the simulator reads them, and what was left out."""
    table = Table(path)
    records = table.records(_COLUMNS)
    slots: dict[tuple[int, int], _Slot] = {}
    for count, row in enumerate(records):
        if count == _MOST_CIRCUITS:
            raise table.error(row, f"a schedule can have at most {_MOST_CIRCUITS:,} circuits")
        ocs, number = (records.integer(row, name, _MOST_CIRCUITS) for name in ("ocs", "slot"))
        src, dst = (records.integer(row, name, _MOST_RACKS - 1) for name in ("src", "dst"))
        length = records.integer(row, "length", _LONGEST_SLOT)
        slot = slots.setdefault((ocs, number), _Slot(row.line, length))
        if length != slot.picoseconds:
            raise table.error(row, f"line {slot.line} gives this slot another length")
        if src in slot.targets or dst in slot.reached:
            twice = f"from rack {src}" if src in slot.targets else f"to rack {dst}"
            raise table.error(row, f"the slot is no matching: it has two circuits {twice}")
        slot.targets[src] = dst
        slot.reached.add(dst)
    if not slots:
        raise TraceError(f"{path}: has no slots")
    lines = (
        [
            slot.line,
            ocs,
            slot.picoseconds,
            *(rack for pair in slot.targets.items() for rack in pair),
        ]
        for (ocs, _), slot in sorted(slots.items())
    )
    text = "".join(" ".join(map(str, numbers)) + "\n" for numbers in lines)
    return f"photonic-schedule 1\n{text}".encode(), table.warnings_with_name

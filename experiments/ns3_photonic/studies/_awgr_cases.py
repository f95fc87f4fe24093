"""The networks, readings and buffers of the AWGR study, and the values that its paper prints."""

from typing import Any, NamedTuple

NETWORKS = ("torus", "tree")
READINGS = ("plain", "fitted")
CIRCUITS = "circuits"
PACKETS = "packets"
UNLIMITED = "unlimited"
ALL_SIZES = ("32KiB", "128KiB", "1MiB", "4MiB", "16MiB", UNLIMITED)
SIZES = ("32KiB", "1MiB", "4MiB", UNLIMITED)
QUICK_SIZES = ("32KiB", "1MiB", UNLIMITED)

LAYOUTS: dict[str, dict[str, dict[str, Any]]] = {
    "torus": {
        name: {"network.buffer_every": every}
        for name, every in [("a quarter", 4), ("half", 2), ("all", 1)]
    },
    "tree": {
        name: {"network.buffer_levels": levels}
        for name, levels in [("1 level", 1), ("2 levels", 2), ("3 levels", 3)]
    },
}
SIXTY_FOUR_HOSTS: dict[str, dict[str, Any]] = {
    "torus": {"network.dimensions": [4, 4, 4]},
    "tree": {"network.arity": 4},
}
_FITTED_CYCLES = {"torus": "3ns", "tree": "20ns"}


def reading_keys(reading: str, network: str) -> dict[str, Any]:
    """What a reading changes in the bundled scenario."""
    if reading == "plain":
        return {}
    return {
        "network.cycle": _FITTED_CYCLES[network],
        "network.one_message_at_a_time": True,
        "network.reservations": 5,
        "network.retry_delay": "0ns",
    }


def label(size: str, layout: str) -> str:
    """The name of a case with buffers."""
    return f"{size} in {layout}"


def points(network: str, sizes: tuple[str, ...]) -> list[dict[str, Any]]:
    """The two cases without buffers, then each size in each layout."""
    return [
        {"label": CIRCUITS, "network.switching": "circuit"},
        {"label": PACKETS, "network.switching": "packet"},
        *(
            {"label": label(size, layout), "network.buffer": size} | keys
            for layout, keys in LAYOUTS[network].items()
            for size in sizes
        ),
    ]


class Printed(NamedTuple):
    """A value from the text of Duro et al. 2021, as a fraction."""

    figure: int
    network: str
    case: str
    metric: str
    value: float
    remark: str = ""


GAIN = "gain_share"
GAIN_OVER_PACKETS = "gain_over_packets_share"
RESERVED = "reserved_utilization"
_NO_LAYOUT = "the paper names no layout"
_CALIBRATED = "fitted is calibrated to this"

PRINTED = [
    Printed(4, "torus", CIRCUITS, RESERVED, 0.20),
    Printed(4, "torus", PACKETS, RESERVED, 0.50),
    Printed(4, "tree", CIRCUITS, RESERVED, 0.15),
    Printed(4, "tree", PACKETS, RESERVED, 0.40),
    Printed(5, "torus", "32KiB in all", RESERVED, 0.50, _NO_LAYOUT),
    Printed(5, "torus", "unlimited in all", RESERVED, 0.60, _NO_LAYOUT),
    Printed(5, "tree", "32KiB in 3 levels", RESERVED, 0.40, _NO_LAYOUT),
    Printed(5, "tree", "unlimited in 3 levels", RESERVED, 0.50, _NO_LAYOUT),
    Printed(6, "torus", "32KiB in all", "buffer_utilization", 0.70, _NO_LAYOUT),
    Printed(6, "torus", "16MiB in all", "buffer_utilization", 0.10, _NO_LAYOUT),
    Printed(7, "torus", "32KiB in a quarter", "never_stored_share", 0.85, _NO_LAYOUT),
    Printed(7, "torus", "32KiB in all", "never_stored_share", 0.65),
    Printed(7, "torus", "128KiB in a quarter", "never_stored_share", 0.75),
    Printed(7, "tree", "32KiB in 1 level", "never_stored_share", 0.95, "a lower limit"),
    Printed(7, "tree", "32KiB in 3 levels", "never_stored_share", 0.95, "a lower limit"),
    Printed(9, "torus", PACKETS, GAIN, 0.05, _CALIBRATED),
    Printed(9, "torus", "1MiB in a quarter", GAIN, 0.25),
    Printed(9, "torus", "4MiB in a quarter", GAIN, 0.35),
    Printed(9, "torus", "1MiB in all", GAIN, 0.50),
    Printed(9, "torus", "unlimited in all", GAIN, 0.70, "the paper's best case"),
    Printed(9, "torus", "1MiB in a quarter", GAIN_OVER_PACKETS, 1.25 / 1.05 - 1, "1.25 / 1.05"),
    Printed(9, "tree", PACKETS, GAIN, 0.10, _CALIBRATED),
    Printed(9, "tree", "1MiB in 1 level", GAIN, 0.30),
    Printed(9, "tree", "unlimited in 3 levels", GAIN, 0.90, "the paper's best case"),
    Printed(9, "tree", "1MiB in 1 level", GAIN_OVER_PACKETS, 1.30 / 1.10 - 1, "1.30 / 1.10"),
]

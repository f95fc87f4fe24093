"""The choices that go into converting a trace."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from photonic_traces import units

MAX_PICOSECONDS = 30 * 24 * 3600 * 10**12
MAX_BYTES = 10**13
MAX_RANKS = 2**22
MAX_FLOWS = 20_000_000

Format = Literal[
    "auto",
    "dumpi",
    "dumpi-text",
    "goal",
    "fbflow",
    "facebook-extract",
    "coflow",
    "flows",
    "hpcc",
    "opera",
    "sizes",
    "pairs",
    "workload",
]


def _limited(
    parse: Callable[[str], int], low: int, high: int, limits: str, word: str | None = None
) -> BeforeValidator:
    def check(value: Any) -> str:
        text = str(value)
        if text != word and not low <= parse(text) <= high:
            raise ValueError(f'"{text}" is not {limits}')
        return text

    return BeforeValidator(check)


_Instant = Annotated[str, _limited(units.TIME.parse, 0, MAX_PICOSECONDS, "at most 720h")]
_Span = Annotated[str, _limited(units.TIME.parse, 1, MAX_PICOSECONDS, "from 1ps to 720h")]
_OpenSpan = Annotated[
    str, _limited(units.TIME.parse, 1, MAX_PICOSECONDS, "from 1ps to 720h", "unlimited")
]
_Size = Annotated[str, _limited(units.SIZE.parse, 1, MAX_BYTES, "from 1B to 10TB")]


class ConvertOptions(BaseModel):
    """How a trace becomes a workload. A format ignores the options of the others."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format = Field(
        default="auto", description="The trace's format; auto tells it from the content."
    )
    clock: Literal["auto", "cpu", "wall"] = Field(
        default="auto",
        description="DUMPI: the clock that computation is taken from. auto is the CPU clock, "
        "unless it is missing or counts several threads.",
    )
    poll_gap: _Instant = Field(
        default="20us",
        description="DUMPI: a shorter gap between a failed test or probe and the next one is "
        "waiting for the old network, not computation, and is left out.",
    )
    unknown_type_size: int = Field(
        default=8,
        ge=0,
        le=2**31 - 1,
        description="DUMPI: the bytes assumed for a datatype whose size the trace does not show.",
    )
    granularity: Literal["host", "rack", "pod"] = Field(
        default="host", description="Fbflow: what one rank stands for."
    )
    keep: Literal["all", "capturing-pods", "cluster"] = Field(
        default="all",
        description="Fbflow: every sample, those sent to pods that capture packets themselves, "
        "or those that stay in their cluster.",
    )
    window_start: _Instant = Field(
        default="0s",
        description="Flows and samples: leave out those that start earlier, and count time from "
        "here. In the trace's time, before time_scale.",
    )
    window_length: _OpenSpan = Field(
        default="unlimited",
        description="Flows and samples: keep those that start within this time of window_start.",
    )
    renumber: bool = Field(
        default=False,
        description="Flows, samples and pair matrices: number the endpoints that have traffic "
        "from 0, in order and without gaps.",
    )
    load: float = Field(
        default=0.3,
        gt=0,
        le=10,
        description="Size distributions and pair matrices: the payload offered to the busiest "
        "rank, as a share of a host's link rate.",
    )
    duration: _Span = Field(
        default="1ms", description="Size distributions and pair matrices: how long flows arrive."
    )
    flow_size: _Size = Field(default="100KB", description="Pair matrices: the size of each flow.")

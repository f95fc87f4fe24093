"""The choices that go into converting a trace."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from photonic_traces import units
from photonic_traces.formats.registry import FORMATS

MAX_PICOSECONDS = 30 * 24 * 3600 * 10**12
MAX_BYTES = 10**13
MAX_RANKS = 2**22
MAX_FLOWS = 20_000_000

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal["auto", *FORMATS]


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
_OpenInstant = Annotated[
    str, _limited(units.TIME.parse, 0, MAX_PICOSECONDS, "at most 720h", "auto")
]
_OpenSize = Annotated[str, _limited(units.SIZE.parse, 1, MAX_BYTES, "from 1B to 10TB", "auto")]


class ConvertOptions(BaseModel):
    """How a trace becomes a workload. An option that its format does not read is warned of."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format = Field(
        default="auto", description="The trace's format; auto tells it from the content."
    )
    columns: str = Field(
        default="auto",
        min_length=1,
        description="Flow lists, size distributions and pair matrices: the names of the file's "
        'columns, as a header would give them, such as "src,dst,-,bytes,start (ms)". '
        "A dash leaves a column out.",
    )
    packet_payload: _OpenSize = Field(
        default="auto",
        description="Flow lists and size distributions that count packets: the bytes of one. auto "
        "is 1000 for flow lists and 1460 for pFabric's distributions.",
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
    flop_rate: float = Field(
        default=400e12,
        ge=1,
        le=1e30,
        description="Chakra: the operations that a GPU does in a second, for computations that "
        "have num_ops and no duration.",
    )
    comm_size_unit: _OpenSize = Field(
        default="auto",
        description="Chakra: the bytes in one unit of comm_size. auto is 2 for STAGE's traces, "
        "which count elements, and 1 for the others.",
    )
    granularity: Literal["host", "rack", "pod"] = Field(
        default="host", description="Fbflow: what one rank stands for."
    )
    keep: Literal["all", "capturing-pods", "cluster"] = Field(
        default="all",
        description="Fbflow: every sample, those sent to pods that capture packets themselves, "
        "or those that stay in their cluster.",
    )
    window_start: _OpenInstant = Field(
        default="auto",
        description="Flows and samples: leave out those that start earlier, and count time from "
        "here. In the trace's time, before time_scale. auto begins a window at the earliest "
        "record.",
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
    interpolation: Literal["auto", "linear", "steps"] = Field(
        default="auto",
        description="Size distributions: draw sizes between those of the rows, or only those of "
        "the rows. auto is steps for Homa's files, and linear for the others.",
    )
    flow_size: _Size = Field(default="100KB", description="Pair matrices: the size of each flow.")

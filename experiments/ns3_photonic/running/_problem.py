"""What a policy in Python is given: the C++ class SteeringProblem, as NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt

Ints = npt.NDArray[np.int64]
Floats = npt.NDArray[np.float64]
Circuits = Ints | Sequence[Sequence[int] | Ints]
"""For each OCS, the pod that each of its ports reaches."""

# ruff: noqa: N802, N815 (the names are those of the C++ classes, so that one policy serves both)


@dataclass(frozen=True, eq=False)
class OcsLayout:
    """One OCS. Port `p * GetSlots() + s` is slot s of its pod number p."""

    pods: Ints
    """The pods that it serves."""
    tors: Ints
    """For each slot, the index within its pod of the ToR that sends into it."""
    isDuplex: bool
    """Whether each circuit carries both directions. Then `pods` has the pod of each port."""
    outputs: Ints
    """If it is duplex, the port that each port reaches at present."""
    deadInputs: Ints
    """The ports into which a failure lets nothing be sent."""
    deadOutputs: Ints
    """Those from which it lets nothing be received."""

    def Works(self, input: int, output: int) -> bool:
        """Whether no failure lies on the way from an input to an output."""
        return input not in self.deadInputs and output not in self.deadOutputs

    def GetSlots(self) -> int:
        """The ports that it has in each pod. Each slot is a matching of its own."""
        return len(self.tors)

    def GetPodOf(self, port: int) -> int:
        """The pod that a port belongs to."""
        return int(self.pods[port // len(self.tors)])

    def GetShifted(self, shift: int) -> Ints:
        """The setting in which each port of pods[p] reaches pods[(p + shift) mod their count]."""
        start = shift % len(self.pods) * len(self.tors)
        return self._twice_round[start : start + len(self.pods) * len(self.tors)].copy()

    @cached_property
    def _twice_round(self) -> Ints:
        return np.tile(np.repeat(self.pods, len(self.tors)), 2)


@dataclass(eq=False)
class SteeringProblem:
    """All that a policy knows. Its arrays are its own, and it may change them."""

    pods: int
    switches: list[OcsLayout]
    current: Ints | list[Ints]
    """The present circuits: one array, unless the OCSs differ in size."""
    demand: Floats
    """Bytes from pod to pod."""
    demandByTor: Floats
    """The same, split by the index of the ToR that sends."""
    staticLinks: Floats
    """Links between pods that cross no OCS."""
    hasCore: bool
    """Whether a core joins all pods whatever the circuits."""
    isLive: bool
    """Whether traffic is flowing, so that a change costs an outage."""
    time: float
    """The simulated time, in seconds."""
    nodes: list[Ints]
    """In a network of any shape, the nodes that make up each pod."""
    fixedIslands: Ints
    """There, for each pod, the lowest that it reaches without circuits."""
    mayPart: bool
    """Whether pods may be left apart, since no setting joins them all."""
    _call: Callable[[str, Circuits], Floats] = field(repr=False)
    """Has the simulator call a method of its own problem."""

    def MakeMatrix(self) -> Floats:
        """A matrix of zeros."""
        return np.zeros((self.pods, self.pods))

    def CountLinks(self, circuits: Circuits) -> Floats:
        """The working links between pods, the static ones included, under a setting."""
        return self._call("CountLinks", circuits).reshape(self.pods, self.pods)

    def FindIslands(self, circuits: Circuits) -> Ints:
        """For each pod, the lowest pod that links join it to."""
        return self._call("FindIslands", circuits).astype(np.int64)

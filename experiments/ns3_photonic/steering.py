"""Steering policies without a simulation."""

import json
import math
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from ns3_photonic import native_files
from ns3_photonic.errors import InputError, SimulatorError, not_one_of

MAX_PORTS = 1 << 18
"""The most OCS ports in all that `steer` accepts."""
MAX_RADIX = 2048


@dataclass(frozen=True)
class Steering:
    """What a policy decided."""

    links: list[list[int]]
    """The circuits from each pod to each pod."""
    circuits: list[list[int]]
    """For each OCS, the pod that each port reaches: the `circuits` of the `fixed` policy."""
    port_pods: list[list[int]]
    """For each OCS, the pod that each port belongs to."""


def policies() -> list[str]:
    """The names of the steering policies."""
    schema = json.loads((native_files.folder() / "schema.json").read_text())
    return next(list(key["options"]) for key in schema["steering"] if key["key"] == "policy")


def check_arguments(ocs_count: int, radix: int, policy: str) -> None:
    """Raises InputError for what `steer` would refuse whatever the demand."""
    if not 1 <= radix <= MAX_RADIX:
        raise InputError("radix", f"must be from 1 to {MAX_RADIX}, not {radix}")
    if not 1 <= ocs_count <= MAX_PORTS // radix:
        limit = f"from 1 to {MAX_PORTS // radix} at radix {radix}"
        raise InputError("ocs-count", f"must be {limit}, not {ocs_count}")
    if policy not in policies():
        raise InputError("policy", not_one_of(policy, policies()))


def steer(
    demand: Sequence[Sequence[float]],
    ocs_count: int,
    *,
    radix: int | None = None,
    policy: str = "max-weight",
) -> Steering:
    """Sets the OCSs of a fat tree for a square table of pod-to-pod demand.

    The radix defaults to the pod count. Below it, the OCSs serve groups of that many consecutive
    pods in turn. From twice the pod count, each has several ports in every pod.
    """
    pods = len(demand)
    radix = pods if radix is None else radix
    if pods == 0 or any(len(row) != pods for row in demand):
        raise InputError("demand", "is not a square table")
    if not all(math.isfinite(cell) and cell >= 0 for row in demand for cell in row):
        raise InputError("demand", "has an entry that is negative or not finite")
    check_arguments(ocs_count, radix, policy)
    program = native_files.folder() / "bin" / "photonic-steer"
    done = subprocess.run(
        [str(word) for word in (program, pods, radix, ocs_count, policy)],
        input=" ".join(repr(float(cell)) for row in demand for cell in row),
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise SimulatorError(f"{program.name} failed: {done.stderr.strip()}")
    return Steering(**json.loads(done.stdout))

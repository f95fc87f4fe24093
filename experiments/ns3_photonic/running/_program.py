"""Prepares a scenario for a program that has called LoadScenario, and keeps its results folder."""

import os
import socket
import time
from contextlib import closing

from ns3_photonic import display, folders
from ns3_photonic.errors import PhotonicError
from ns3_photonic.running._parts import Parts
from ns3_photonic.running._policy_process import PolicyProcess
from ns3_photonic.running.runner import planned
from ns3_photonic.running.simulator import encode
from ns3_photonic.scenario import Scenario
from ns3_photonic.scenario._scenario import sets_seed
from ns3_photonic.scenario.toml_files import parse_assignments
from photonic_traces import TraceError

_REQUESTS, _POLICIES = 0, 3
"""The file descriptors of the sockets that the program has given us."""


def _seeded(scenario: Scenario, run_number: int) -> Scenario:
    """ns-3's run number, which --RngRun sets, is the seed of a scenario that has none."""
    if not sets_seed(scenario):
        return scenario.with_values({"seed": run_number})
    if run_number not in (1, seed := scenario["seed"]):
        display.warn(f"ns-3's run number, {run_number}, is not used: the scenario's seed is {seed}")
    return scenario


def serve() -> None:
    """Answers the program's two requests: for its settings, and to finish its folder."""
    parts = Parts(socket.socket(fileno=_REQUESTS))
    try:
        request = (os.fsdecode(bytes(part)) for part in parts.receive(6))
        path, out, changes, force, descriptor, run_number = request
        scenario = Scenario.load(path, parse_assignments(changes.split("\0")[:-1]))
        scenario = _seeded(scenario, int(run_number))
        with (
            folders.staged_run(folders.at_home(out), bool(force)) as stage,
            planned(scenario, display.Warnings(), progress=True) as plan,
            plan.recorded(stage) as record,
            closing(PolicyProcess(socket.socket(fileno=_POLICIES), int(descriptor))) as policies,
        ):
            parts.answer(encode(policies.serving(plan.settings())), os.fsencode(stage.absolute()))
            start = time.monotonic()
            (events,) = parts.receive(1)
            record["wall_time_s"] = round(time.monotonic() - start, 4)
            record["events"] = int(events)
            record["by_program"] = True
        parts.answer()
    except EOFError:
        pass  # The experiment was never run to its end.
    except (PhotonicError, TraceError) as error:
        parts.refuse(str(error))

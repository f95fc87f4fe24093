"""Does one run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ns3_photonic import display, folders
from ns3_photonic.errors import IncompleteRunError, InputError
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import Scenario, ScenarioLike, StrPath, as_scenario
from ns3_photonic.scenario._scenario import idle_defaults, located, unused
from photonic_plots import Run
from photonic_plots.units import format_quantity


def run(
    scenario: ScenarioLike,
    changes: Mapping[str, Any] | None = None,
    *,
    out: StrPath | None = None,
    force: bool = False,
    allow_incomplete: bool = False,
    progress: bool = True,
) -> Run:
    """Simulates a scenario in a process of its own, and returns the results.

    Args:
        scenario: a Scenario, the tables of one, or the path of its file.
        changes: dotted keys to change, such as {"steering.policy": "none"}.
        out: the results folder; by default a new one under results/.
        force: replace a run that is in `out` already.
        allow_incomplete: return a run that left work undelivered, instead of raising.
        progress: show progress on standard error.

    Raises:
        InputError: a key, value or file cannot be used, or `out` cannot be written.
        IncompleteRunError: a deadlock, an aborted connection or the time limit ended the run.
        SimulatorError: the simulator crashed or was killed.
    """
    scenario = as_scenario(scenario, changes)
    warnings = display.Warnings()
    with (
        folders.chosen(out, scenario.name) as folder,
        folders.staged_run(folder, force) as stage,
        planned(scenario, warnings, progress) as plan,
        display.progress(folder.absolute().name, progress) as update,
        Simulator(on_output=warnings.pass_on) as simulator,
    ):
        summary = plan.execute_in(
            stage,
            simulator,
            folder,
            lambda share, time_s: update(share, f"at {format_quantity(time_s, 's')}"),
        )
    warnings.give(summary.get("warnings", []))
    result = Run(folder.absolute())
    if not result.completed and not allow_incomplete:
        raise IncompleteRunError(summary["reason"], result)
    return result


def check(scenario: ScenarioLike, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Validates a scenario and its files without simulating.

    Returns the network's `hosts`, `host_rate_bps`, `hosts_per_rack` and `hosts_per_pod`, an
    estimate of the run's `memory_bytes`, and the `warnings` that are known before it, which are
    also printed. Raises InputError as `run` does.
    """
    warnings = display.Warnings()
    with planned(as_scenario(scenario, changes), warnings, True) as plan, Simulator() as simulator:
        facts = plan.check(simulator)
    warnings.give(facts.get("warnings", []))
    return facts


@contextmanager
def planned(scenario: Scenario, warnings: display.Warnings, progress: bool) -> Iterator[Plan]:
    """Prepares a run, and names the scenario's file in the errors of whatever follows."""
    inputs = Inputs(progress)
    try:
        plan = Plan.of(scenario, inputs)
        warnings.give(map(unused, idle_defaults(scenario)))
        yield plan
    except folders.WriteError:
        raise
    except InputError as error:
        raise located(error, scenario) from None

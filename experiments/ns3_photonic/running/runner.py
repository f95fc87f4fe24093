"""Does one run."""

from collections.abc import Mapping
from typing import Any

from ns3_photonic import display, folders
from ns3_photonic.errors import IncompleteRunError, InputError
from ns3_photonic.running.inputs import Inputs
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.scenario import ScenarioLike, StrPath, as_scenario, flatten, warn_of_unused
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
    with folders.chosen(out, scenario.name) as folder:
        folders.check_run_folder(folder, force)
        try:
            plan = Plan.of(scenario, Inputs(progress))
            with (
                display.progress(folder.absolute().name, progress) as update,
                Simulator() as simulator,
            ):
                summary = plan.execute(
                    simulator,
                    folder,
                    lambda share, time_s: update(share, f"at {format_quantity(time_s, 's')}"),
                )
        except folders.WriteError:
            raise
        except InputError as error:
            raise error.within(scenario.source) from None
    warn_of_unused(dict(flatten(changes or {})), [scenario], "set")
    for warning in summary.get("warnings", []):
        display.warn(warning)
    result = Run(folder.absolute())
    if not result.completed and not allow_incomplete:
        raise IncompleteRunError(summary["reason"], result)
    return result


def check(scenario: ScenarioLike, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Validates a scenario and its files without simulating.

    Returns the network's `hosts`, `host_rate_bps`, `hosts_per_rack` and `hosts_per_pod`, and an
    estimate of the run's `memory_bytes`. Raises InputError as `run` does.
    """
    scenario = as_scenario(scenario, changes)
    try:
        with Simulator() as simulator:
            facts = Plan.of(scenario, Inputs()).check(simulator)
    except InputError as error:
        raise error.within(scenario.source) from None
    warn_of_unused(dict(flatten(changes or {})), [scenario], "set")
    return facts

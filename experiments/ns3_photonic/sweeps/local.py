"""Does a sweep's runs on this machine: a thread waits on each simulator process."""

import itertools
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from ns3_photonic.errors import InputError, SimulatorError
from ns3_photonic.folders import WriteError
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator

Task = tuple[Plan, Path]
"""A run and the folder that it is to become."""
Outcome = tuple[Path, str | None]
"""A run's folder, and why the run left no results if it did not."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0))


def default_jobs(memory_per_run: int) -> int:
    """A run for each core, or fewer if so many would not fit in memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores(), memory // max(1, memory_per_run)))


def in_parallel(
    work: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int, simulator: Simulator
) -> Generator[_Result]:
    """Yields results as they come. An exception, or closing this, kills the simulations."""
    remaining = iter(items)
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = {pool.submit(work, item) for item in itertools.islice(remaining, 2 * jobs)}
        while pending:
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            pending |= {pool.submit(work, item) for item in itertools.islice(remaining, len(done))}
            yield from (future.result() for future in done)
    finally:
        simulator.close()
        pool.shutdown(cancel_futures=True)


def attempt(task: Task, simulator: Simulator, copies: dict[str, Path] | None = None) -> Outcome:
    """Does a run. Only a folder that cannot be written is an error of the whole sweep."""
    plan, folder = task
    try:
        plan.execute(simulator, folder, copies=copies)
    except WriteError:
        raise
    except (InputError, SimulatorError) as error:
        return folder, str(error)
    return folder, None


def execute(tasks: Iterable[Task], jobs: int, wall_limit_s: float | None) -> Generator[Outcome]:
    """Does runs, `jobs` at a time."""
    simulator = Simulator(wall_limit_s)
    return in_parallel(lambda task: attempt(task, simulator), tasks, jobs, simulator)

"""Does a sweep's runs on Dask workers, which need not share a file system with us."""

import hashlib
import itertools
import platform
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import distributed

from ns3_photonic import display, folders, native_files
from ns3_photonic.errors import InputError, PhotonicError
from ns3_photonic.running.inputs import InputFile
from ns3_photonic.running.plan import Plan
from ns3_photonic.running.simulator import Simulator
from ns3_photonic.sweeps.local import Outcome, Task, attempt

_CONNECT_SECONDS = 10
# Enough to keep a large cluster busy, and an adaptive one growing.
_SUBMITTED_AHEAD = 2000

_Packed = dict[str, bytes]
"""Compressed files by name."""


class _Workplace(distributed.WorkerPlugin):
    """A sweep's inputs on each worker, including workers that join later."""

    def __init__(self, files: Iterable[InputFile], wall_limit_s: float | None) -> None:
        self.packed = {file.digest: zlib.compress(file.path.read_bytes(), 1) for file in files}
        self.wall_limit_s = wall_limit_s
        self.versions = native_files.versions()

    def setup(self, worker: distributed.Worker) -> None:
        self.simulator = Simulator(self.wall_limit_s)
        self.folder = Path(tempfile.mkdtemp(prefix="photonic-", dir=worker.local_directory))
        _unpack(self.packed, self.folder)
        self.copies = {digest: self.folder / digest for digest in self.packed}
        self.packed = {}

    def teardown(self, worker: distributed.Worker) -> None:
        self.simulator.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, plan: Plan) -> _Packed | str:
        """Does a run, and returns its files or the reason why there are none."""
        if (here := native_files.versions()) != self.versions:
            raise InputError(
                f"worker on {platform.node()}",
                f"has {here} but the sweep has {self.versions}; install one wheel everywhere",
            )
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            folder, failure = attempt((plan, Path(scratch, "run")), self.simulator, self.copies)
            if failure and self.simulator.is_closed:
                raise distributed.Reschedule  # The worker is leaving; the run is not at fault.
            return failure or {p.name: zlib.compress(p.read_bytes(), 1) for p in folder.iterdir()}


def _unpack(packed: _Packed, folder: Path) -> None:
    for name, content in packed.items():
        (folder / Path(name).name).write_bytes(zlib.decompress(content))


def _run_on_worker(workplace_name: str, plan: Plan) -> _Packed | str:
    workplace = distributed.get_worker().plugins[workplace_name]
    assert isinstance(workplace, _Workplace)
    return workplace.run(plan)


@contextmanager
def connected(scheduler: str | distributed.Client) -> Iterator[Any]:
    """The user's own client, or one of ours for the time being."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    client_class: Any = distributed.Client
    try:
        client = client_class(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"scheduler {scheduler}", f"cannot be reached: {error}") from None
    with client:
        yield client


def execute(
    client: Any,
    tasks: Iterable[Task],
    files: Iterable[InputFile],
    folder: Path,
    jobs: int | None,
    wall_limit_s: float | None,
) -> Generator[Outcome]:
    """Does runs, at most `jobs` at a time, and writes each here as it comes back."""
    # Under this name, a resumed sweep replaces what a killed one left on the workers.
    place = hashlib.sha256(f"{platform.node()}:{folder.absolute()}".encode())
    name = f"photonic-{place.hexdigest()[:16]}"
    if not client.nthreads():
        display.note("Waiting for the scheduler's first worker")
    remaining = iter(tasks)
    folder_of: dict[Any, Path] = {}
    as_completed: Any = distributed.as_completed
    finished = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for plan, run_folder in itertools.islice(remaining, count):
            key = f"photonic-{secrets.token_hex(16)}"
            future = client.submit(_run_on_worker, name, plan, key=key)
            folder_of[future] = run_folder
            finished.add(future)

    try:
        _install(client, _Workplace(files, wall_limit_s), name)
        submit(jobs or _SUBMITTED_AHEAD)
        for future in finished:
            outcome = _collect(future, folder_of.pop(future))
            submit(1)
            yield outcome
    finally:
        if client.status == "running":
            with suppress(OSError, CancelledError, ValueError):
                client.cancel(list(folder_of))
                client.unregister_worker_plugin(name)


def _install(client: Any, workplace: _Workplace, name: str) -> None:
    try:
        client.register_plugin(workplace, name=name)
    except ImportError as error:
        raise InputError("workers", f"ns3-photonic is not installed there: {error}") from None


def _collect(future: Any, folder: Path) -> Outcome:
    try:
        result = future.result()
    except distributed.KilledWorker:
        return folder, "every worker that tried this run died, perhaps for lack of memory"
    except CancelledError:
        raise PhotonicError("the scheduler was lost; sweep again to do the missing runs") from None
    finally:
        future.release()
    if isinstance(result, str):
        return folder, result
    with folders.staged_run(folder) as stage:
        _unpack(result, stage)
    return folder, None

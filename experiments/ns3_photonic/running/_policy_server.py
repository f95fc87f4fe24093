"""The process in which policies in Python run. photonic-python-policy.cc has the protocol.

It has NumPy loaded, and forks for each run. So runs share no state, use a core each, and cannot
take the user's interpreter with them.
"""

import inspect
import json
import operator
import os
import pickle
import random
import reprlib
import select
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import numpy.random

from ns3_photonic import _user_code
from ns3_photonic.errors import InputError, nearest
from ns3_photonic.running._parts import Parts
from ns3_photonic.running._problem import Circuits, Floats, Ints, OcsLayout, SteeringProblem


class _Bundle(SourceFileLoader):
    """Finds and loads the user's modules as they were gathered, under their own paths."""

    def __init__(self, folder: Path, texts: dict[str, str]) -> None:
        self._folder = folder
        self._texts = {str(folder / name): text for name, text in texts.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = self._folder.joinpath(*name.split("."))
        for file, below in ((f"{stem}/__init__.py", [str(stem)]), (f"{stem}.py", None)):
            if file in self._texts:
                return self.spec(name, file, below)
        if any(file.startswith(f"{stem}/") for file in self._texts):
            return ModuleSpec(name, None, is_package=True)
        return None

    def spec(self, name: str, file: str, below: list[str] | None = None) -> ModuleSpec:
        spec = spec_from_file_location(name, file, loader=self, submodule_search_locations=below)
        assert spec
        return spec

    def get_code(self, fullname: str | None) -> CodeType:
        file = str(sys.modules[str(fullname)].__file__)
        return compile(self._texts[file], file, "exec")


def _function(code: bytes, source: Path, name: str) -> Any:
    if code.startswith(pickle.PROTO):
        return pickle.loads(code)
    texts = json.loads(code)
    bundle = _Bundle(source.parent, texts)
    sys.meta_path.insert(0, bundle)
    sys.path.append(str(source.parent))  # For imports that no `import` statement shows.
    module_name = source.stem if source.stem not in sys.modules else f"{source.stem}_policy"
    module = sys.modules[module_name] = module_from_spec(bundle.spec(module_name, str(source)))
    bundle.exec_module(module)
    try:
        return operator.attrgetter(name)(module)
    except AttributeError:
        guess = nearest(name, [each for each, value in vars(module).items() if callable(value)])
        hint = f'; did you mean "{guess}"?' if guess else ""
        raise InputError(source, f'has no function "{name}"{hint}') from None


def _load(request: list[bytearray]) -> Callable[[SteeringProblem], Any]:
    path, source = (Path(os.fsdecode(bytes(word))) for word in request[:2])
    name, parameters, seed = (word.decode() for word in request[2:])
    random.seed(int(seed))
    numpy.random.seed(int(seed) % 2**32)
    function = _function(path.read_bytes(), source, name)
    keywords = json.loads(parameters or "{}")
    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            inspect.signature(function).bind(None, **keywords)
    except TypeError as error:
        cause = f"cannot be called with a problem and steering.parameters: {error}"
        raise InputError(name, cause) from None
    return partial(function, **keywords)


def _rows(packed: bytes | bytearray) -> Ints | list[Ints]:
    """A table that is written as each row's length and then its numbers."""
    numbers = np.frombuffer(packed, np.uint32).astype(np.int64)
    if len(numbers) and len(numbers) % (numbers[0] + 1) == 0:
        table = numbers.reshape(-1, numbers[0] + 1)
        if (table[:, 0] == numbers[0]).all():
            return table[:, 1:]
    rows = []
    while len(numbers):
        rows.append(numbers[1 : numbers[0] + 1])
        numbers = numbers[numbers[0] + 1 :]
    return rows


@lru_cache(maxsize=1)
def _switches(packed: bytes) -> list[OcsLayout]:
    rows = list(_rows(packed))
    for row in rows:
        row.flags.writeable = False
    return [
        OcsLayout(pods, tors, bool(is_duplex[0]), outputs, dead_inputs, dead_outputs)
        for pods, tors, is_duplex, outputs, dead_inputs, dead_outputs in (
            rows[start : start + 6] for start in range(0, len(rows), 6)
        )
    ]


def _problem(parts: Parts) -> SteeringProblem:
    def call(method: str, circuits: Circuits) -> Floats:
        parts.answer(method.encode(), _packed(circuits, f"{method} was given"), b"")
        return np.frombuffer(parts.receive(1)[0])

    request = parts.receive(5)
    time, pods, has_core, is_live, may_part = np.frombuffer(request[0]).tolist()
    fixed_islands, *nodes = _rows(request[4])
    matrices = np.frombuffer(request[3]).reshape(-1, int(pods), int(pods))
    return SteeringProblem(
        pods=int(pods),
        switches=list(_switches(bytes(request[1]))),
        current=_rows(request[2]),
        demand=matrices[0],
        demandByTor=matrices[2:],
        staticLinks=matrices[1],
        hasCore=bool(has_core),
        isLive=bool(is_live),
        time=time,
        nodes=nodes,
        fixedIslands=fixed_islands,
        mayPart=bool(may_part),
        _call=call,
    )


def _packed(answer: Any, origin: str) -> bytes:
    # A generator is the policy's own code, and so are its errors.
    answer = list(answer) if isinstance(answer, Iterator) else answer
    try:
        given = np.concatenate([part for row in answer for part in ([len(row)], row)] or [[]])
        with np.errstate(invalid="ignore"):
            numbers = given.astype(np.uint32)
        if given.dtype.kind in "iuf" and (numbers == given).all():
            return numbers.tobytes()
    except (TypeError, ValueError, OverflowError):
        pass
    expected = "for each OCS, a list of the pods that its ports reach"
    raise InputError("", f"{origin} {reprlib.repr(answer)}; expected, {expected}")


def _explain(error: BaseException) -> str:
    """The exception, after the user's lines that led to it."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and not frame.filename.startswith("<frozen")
    ]
    if not frames and isinstance(error, InputError):
        return str(error)
    own = [frame for frame in frames if not _user_code.is_installed(frame.filename)] or frames
    places = {f"{frame.filename}: line {frame.lineno}": frame.name for frame in reversed(own[-3:])}
    lines = [f"{place}, in {name}" for place, name in reversed(places.items())]
    text = ": ".join([*lines, type(error).__name__, str(error)])
    return " ".join(text.removesuffix(": ").split())


def _warn_of_uncopied(known: set[str]) -> bytes:
    """A warning if the policy has imported some of the user's modules from the disk."""
    files = [
        file
        for module, file in _user_code.modules()
        if module.__name__ not in known and not isinstance(module.__loader__, _Bundle)
    ]
    if not files:
        return b""
    others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    return (
        f"the policy imports {files[0]}{others}, of which the run has no copy, so a sweep that is "
        "called again does not notice an edit there"
    ).encode(errors="backslashreplace")


def _serve_run(connection: socket.socket, imports: int) -> None:
    parts = Parts(connection)
    known = set(sys.modules)

    def report_imports() -> None:
        for name, module in list(sys.modules.items()):
            if name not in known and "-packages/" in str(getattr(module, "__file__", "")):
                known.add(name)
                with suppress(BlockingIOError):
                    os.write(imports, f"{name}\n".encode())

    try:
        request = parts.receive(5)
        policy, name = _load(request), request[2].decode()
        answer, modules = b"", 0
        while True:
            warnings = b""
            if modules != (modules := len(sys.modules)):
                report_imports()
                warnings = _warn_of_uncopied(known)
            parts.answer(b"", answer, warnings)
            answer = _packed(policy(_problem(parts)), f"{name} returned")
    except BaseException as error:
        parts.refuse(_explain(error))


def _exit_with_simulator(connection: socket.socket) -> None:
    """Even if the policy never returns."""
    waiting = select.poll()
    waiting.register(connection, select.POLLHUP)
    waiting.poll()
    os._exit(0)


def serve(listener: socket.socket) -> None:
    """Forks for each connection that a simulator passes, until none can any more."""
    imported, imports = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    while descriptors := socket.recv_fds(listener, 1, 1)[1]:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        # SciPy takes longer to import than many runs take, so what one run needed is kept.
        with suppress(BlockingIOError):
            for name in os.read(imported, 2**20).decode().split():
                with suppress(Exception):
                    import_module(name)
        with socket.socket(fileno=descriptors[0]) as connection:
            if os.fork() == 0:
                try:
                    listener.close()
                    threading.Thread(target=_exit_with_simulator, args=[connection]).start()
                    _serve_run(connection, imports)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    serve(socket.socket(fileno=int(sys.argv[1])))

"""Python callables where ns-3 wants callbacks: as trace sinks, events and steering policies."""

import itertools
import operator
import reprlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import cppyy

from ns3_photonic.errors import InputError, not_one_of

# C++ holds no reference to the Python functions that it calls.
_kept: list[Callable[..., None]] = []
# cppyy makes an exception anew from its text as it leaves C++, so the original waits here.
_raised: list[BaseException] = []
_numbers = itertools.count()


def _for_cpp(function: Callable[..., None]) -> Callable[..., None]:
    """The function, fit to be called from C++."""

    def guarded(*arguments: Any) -> None:
        try:
            function(*arguments)
        except BaseException as error:
            _raised[:] = [error]
            raise RuntimeError(f"a Python callback raised {error!r}") from error

    _kept.append(guarded)
    return guarded


def _reraising(run: Callable[..., Any]) -> Callable[..., Any]:
    """The C++ function, raising a callback's own exception with its traceback."""

    def wrapper(*arguments: Any) -> Any:
        _raised.clear()
        try:
            return run(*arguments)
        except RuntimeError:
            if not _raised:
                raise
        raise _raised.pop()

    return wrapper


def lineage(type_id: Any) -> Iterator[Any]:
    """A TypeId and its ancestors."""
    yield type_id
    while type_id.HasParent():
        type_id = type_id.GetParent()
        yield type_id


def _own_copy(argument: Any) -> Any:
    """cppyy passes views of the caller's temporaries, which a sink could not keep."""
    if not hasattr(argument, "__smartptr__"):
        return argument
    held = argument.__smartptr__()
    if held is not None:
        return type(held)(held)
    return type(argument)(argument)


def _signature(type_id: Any, name: str) -> str:
    """The C++ type of a trace source's callbacks, as its class declares it."""
    sources = {
        str(source.name): str(source.callback)
        for each in lineage(type_id)
        for source in map(each.GetTraceSource, range(each.GetTraceSourceN()))
    }
    if name not in sources:
        cause = f"trace source {not_one_of(name, sources)}" if sources else f'no source "{name}"'
        raise InputError(type_id.GetName(), cause)
    return sources[name]


@cache
def _sink_class(signature: str) -> Any:
    name = f"Sink{next(_numbers)}"
    try:
        cppyy.cppdef(f"namespace ns3::photonic::python {{ using {name} = Sink<{signature}>; }}")
    except SyntaxError:
        raise InputError(
            signature,
            "is not a known C++ type; load its module, or give the arguments' types as in "
            'signature="void (*)(uint32_t, uint32_t)"',
        ) from None
    return getattr(cppyy.gbl.ns3.photonic.python, name)


def _callback(function: Callable[..., object], signature: str, with_context: bool) -> Any:
    def sink(*arguments: Any) -> None:
        if with_context:
            function(str(arguments[0]), *map(_own_copy, arguments[1:]))
        else:
            function(*map(_own_copy, arguments))

    maker = _sink_class(signature)
    return (maker.MakeWithContext if with_context else maker.Make)(_for_cpp(sink))


def policy_value(ns: Any, policy: Callable[[Any], Any]) -> Any:
    """An attribute's value for a function from a SteeringProblem to the circuits that it wants."""
    name = getattr(policy, "__qualname__", type(policy).__name__)

    def solve(problem: Any, result: Any) -> None:
        answer = policy(_own_copy(problem))
        try:
            for setting in answer:
                pods = ns.photonic.IntList()
                for pod in setting:
                    pods.push_back(operator.index(pod))
                result.circuits.push_back(pods)
        except (TypeError, ValueError, OverflowError):
            expected = "for each OCS, a list of the pods that its ports reach"
            cause = f"returned {reprlib.repr(answer)}; expected, {expected}"
            raise InputError(f"steering policy {name}", cause) from None

    return ns.photonic.python.MakePolicy(_for_cpp(solve))


def _extend_object(ns: Any, method: str, with_context: bool) -> None:
    stock = getattr(ns.ObjectBase, method)

    def connect(self: Any, name: str, *arguments: Any, signature: str | None = None) -> Any:
        *context, sink = arguments
        if not isinstance(sink, ns.CallbackBase):
            declared = _signature(self.GetInstanceTypeId(), name)
            sink = _callback(sink, signature or declared, with_context)
        return stock(self, name, *context, sink)

    setattr(ns.ObjectBase, method, connect)


def _extend_config(ns: Any, method: str, with_context: bool) -> None:
    stock = getattr(ns.Config, method)

    def connect(path: str, sink: Any, *, signature: str | None = None) -> None:
        if not isinstance(sink, ns.CallbackBase):
            owners, _, name = path.rpartition("/")
            matches = ns.Config.LookupMatches(owners)
            if matches.GetN() == 0:
                raise InputError(owners, "no object has this path, at least not yet")
            declared = _signature(matches.Get(0).GetInstanceTypeId(), name)
            sink = _callback(sink, signature or declared, with_context)
        stock(path, sink)

    setattr(ns.Config, method, connect)


def _extend_simulator(ns: Any) -> None:
    schedule, destroy = ns.Simulator.Schedule, ns.Simulator.Destroy
    pending: dict[int, Callable[[], object]] = {}

    def run(number: int) -> None:
        pending.pop(number)()

    @cache
    def events() -> Any:
        return ns.photonic.python.Events(_for_cpp(run))

    def schedule_any(delay: Any, function: Any, *arguments: Any) -> Any:
        if not callable(function):
            return schedule(delay, function, *arguments)
        number = next(_numbers)
        pending[number] = partial(function, *arguments)
        return events().Schedule(delay, number)

    def destroy_all() -> None:
        destroy()
        pending.clear()

    ns.Simulator.Schedule = staticmethod(schedule_any)
    ns.Simulator.Destroy = staticmethod(destroy_all)
    ns.Simulator.Run = staticmethod(_reraising(ns.Simulator.Run))
    ns.photonic.Experiment.Run = _reraising(ns.photonic.Experiment.Run)


def extend(ns: Any) -> None:
    """Let ns-3's own ways to connect a sink and to schedule an event take Python callables."""
    for suffix, with_context in (("", True), ("WithoutContext", False)):
        _extend_object(ns, f"TraceConnect{suffix}", with_context)
        _extend_config(ns, f"Connect{suffix}", with_context)
    _extend_simulator(ns)

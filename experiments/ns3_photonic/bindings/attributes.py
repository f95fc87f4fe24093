"""Attributes from Python: plain values, and errors that name what was mistyped."""

import numbers
import os
from typing import Any

from ns3_photonic.bindings.callables import lineage, policy_value
from ns3_photonic.errors import InputError, nearest, not_one_of

_subclassed: list[tuple[Any, Any]] = []


def _find_type(ns: Any, name: str) -> Any:
    found = ns.TypeId()
    if not ns.TypeId.LookupByNameFailSafe(name, found):
        known = (
            str(ns.TypeId.GetRegistered(i).GetName()) for i in range(ns.TypeId.GetRegisteredN())
        )
        guess = nearest(name, known)
        raise InputError(name, "no such class" + (f'; did you mean "{guess}"?' if guess else ""))
    return found


def _find_attribute(ns: Any, type_id: Any, name: str) -> Any:
    information = ns.TypeId.AttributeInformation()
    if not type_id.LookupAttributeByName(name, information):
        known = [
            str(each.GetAttribute(index).name)
            for each in lineage(type_id)
            for index in range(each.GetAttributeN())
        ]
        cause = f"attribute {not_one_of(name, known)}" if known else f'no attribute "{name}"'
        raise InputError(type_id.GetName(), cause)
    return information


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple):
        nested = any(isinstance(item, list | tuple) for item in value)
        return (";" if nested else ",").join(map(_text, value))
    if isinstance(value, str | numbers.Real | os.PathLike):
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be an attribute's value")


def _wrap(ns: Any, value: Any) -> Any:
    if isinstance(value, ns.AttributeValue):
        return value
    if isinstance(value, ns.Time):
        return ns.TimeValue(value)
    if isinstance(value, ns.DataRate):
        return ns.DataRateValue(value)
    if isinstance(value, ns.TypeId):
        return ns.TypeIdValue(value)
    if isinstance(value, ns.Object):
        return ns.PointerValue(ns.Ptr[ns.Object](value))
    return policy_value(ns, value) if callable(value) else ns.StringValue(_text(value))


def _checked(ns: Any, type_id: Any, name: str, value: Any) -> Any:
    """The value as an AttributeValue that the attribute accepts."""
    checker = _find_attribute(ns, type_id, name).checker
    place = f"{type_id.GetName()}::{name}"
    try:
        wrapped = _wrap(ns, value)
        if ns.photonic.python.Accepts(checker, wrapped):
            return wrapped
    except TypeError as error:
        raise InputError(place, str(error)) from None
    is_text = isinstance(wrapped, ns.StringValue)
    shown = f'"{wrapped.Get()}"' if is_text else f"this {type(wrapped).__name__}"
    detailed = checker.HasUnderlyingTypeInformation()
    expected = checker.GetUnderlyingTypeInformation() if detailed else checker.GetValueTypeName()
    raise InputError(place, f"{shown} is not accepted; expected {expected}")


def extend(ns: Any) -> None:
    """Put the checks in front of ns-3's own ways to set attributes, and add `Make`."""
    set_attribute, set_default = ns.ObjectBase.SetAttribute, ns.Config.SetDefault

    def set_checked(self: Any, name: str, value: Any) -> None:
        set_attribute(self, name, _checked(ns, self.GetInstanceTypeId(), name, value))

    def set_checked_default(path: str, value: Any) -> None:
        type_name, _, name = path.rpartition("::")
        set_default(path, _checked(ns, _find_type(ns, type_name), name, value))

    def make(cls: Any, /, **attributes: Any) -> Any:
        """A new object of an ns-3 class or of a Python subclass of one, with these attributes."""
        native = next(base for base in cls.__mro__ if "__cppyy_internal" not in base.__cpp_name__)
        if native is not cls:
            made = cls()
            made.__python_owns__ = False
            # C++ may call its methods at any later time, so both halves are kept for good.
            _subclassed.append((made, ns.CompleteConstruct[native](made)))
            for name, value in attributes.items():
                made.SetAttribute(name, value)
            return made
        factory = ns.ObjectFactory()
        factory.SetTypeId(cls.GetTypeId())
        for name, value in attributes.items():
            factory.Set(name, _checked(ns, cls.GetTypeId(), name, value))
        return factory.Create[cls]()

    ns.ObjectBase.SetAttribute = set_checked
    ns.Config.SetDefault = set_checked_default
    ns.photonic.Make = make

"""Names for the user's classes, by which another copy of the program finds them again."""

from __future__ import annotations

import gc
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from types import BuiltinFunctionType, CellType, FunctionType, MemberDescriptorType, MethodType
from typing import Any

_HOLDERS = (list, tuple, dict, deque, CellType, MethodType, partial)
_WRAPPERS = (staticmethod, classmethod, property)
_MARKERS = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")

#: Where a node or a monitor keeps what is crewlab's own.
OWN_SLOTS = ("_crewlab_step", "_crewlab_arguments")


def _is_standard(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in sys.stdlib_module_names


def is_plain(cls: type) -> bool:
    """Whether all that an instance of `cls` holds is in its fields."""
    bases = [base for base in cls.__mro__ if f"{base.__module__}.{base.__name__}" not in _MARKERS]
    return bool(bases) and all(not _is_standard(base) and _is_python(base) for base in bases)


def _is_python(cls: type) -> bool:
    """A class that is written in C has neither a `__dict__` nor slots, or has its own `__new__`."""
    has_fields = "__slots__" in vars(cls) or cls.__dictoffset__ != 0
    return has_fields and not isinstance(vars(cls).get("__new__"), BuiltinFunctionType)


@cache
def slots_of(cls: type) -> tuple[str, ...]:
    """The fields that an instance of `cls` keeps outside its `__dict__`."""
    members = (item for base in cls.__mro__ for item in vars(base).items())
    slots = (name for name, member in members if isinstance(member, MemberDescriptorType))
    return tuple(name for name in slots if name not in ("__dict__", *OWN_SLOTS))


def fields_of(value: object) -> dict[str, Any]:
    """The fields of an object, which the caller must not change."""
    fields: dict[str, Any] = getattr(value, "__dict__", {})
    if "__orig_class__" in fields:  # What `Box[int]()` leaves behind.
        fields = {name: item for name, item in fields.items() if name != "__orig_class__"}
    slots = slots_of(type(value))  # type: ignore[arg-type]
    if not slots:
        return fields
    return fields | {name: getattr(value, name) for name in slots if hasattr(value, name)}


def with_fields(cls: type, fields: dict[str, Any]) -> Any:
    """An instance of `cls` that takes `fields` for its own. No code of the class runs."""
    value: Any = object.__new__(cls)
    for name in slots_of(cls):
        if name in fields:
            object.__setattr__(value, name, fields.pop(name))
    if fields:
        object.__setattr__(value, "__dict__", fields)
    return value


class Names:
    """A class that the system's code can see goes by its own name, and any other by its path."""

    def __init__(self, roots: Iterable[object], reserved: Iterable[str]) -> None:
        self._classes: dict[str, type | None] = dict.fromkeys(reserved)
        self._names: dict[type, str] = {}
        for cls in _classes_near(roots):
            name = cls.__name__
            if name in self._classes:
                name = _path(cls) or f"{name}#{len(self._classes)}"
            self._classes[name], self._names[cls] = cls, name

    def name_of(self, cls: type) -> str | None:
        """`None` for a class that is made while a handler runs."""
        return self._names.get(cls) or _path(cls)

    def class_of(self, name: str) -> type | None:
        """Nothing is imported for the sake of a name, since it may come from the network."""
        return self._classes.get(name) or _at_path(name)


def _path(cls: type) -> str | None:
    path = f"{cls.__module__}:{cls.__qualname__}"
    return path if _at_path(path) is cls else None


def _at_path(path: str) -> type | None:
    module, _, names = path.partition(":")
    found: object = sys.modules.get(module)
    for name in names.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return found if isinstance(found, type) else None


def _classes_near(roots: Iterable[object]) -> Iterator[type]:
    """Those in the roots' fields and closures, and then those in the roots' modules."""
    waiting = deque(roots)
    modules = dict.fromkeys(base.__module__ for root in waiting for base in type(root).__mro__)
    homes = [name for name in modules if name.partition(".")[0] not in ("crewlab", "builtins")]
    spaces = (getattr(sys.modules.get(name), "__dict__", {}) for name in homes)
    later = deque(item for space in spaces for item in space.values() if isinstance(item, type))
    seen: dict[int, object] = {}
    while waiting or later:
        item = (waiting or later).popleft()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, type):
            if not _is_standard(item):
                yield item
            if item.__module__ in homes or "<locals>" in item.__qualname__:
                waiting += [*item.__bases__, *vars(item).values()]
        elif isinstance(item, FunctionType):
            waiting += [item.__closure__, item.__defaults__, item.__kwdefaults__]
        elif isinstance(item, (set, frozenset)):
            waiting += sorted({type(member) for member in item}, key=repr)
        elif isinstance(item, _HOLDERS + _WRAPPERS):
            waiting += [type(item), *gc.get_referents(item)]
        else:
            waiting.append(type(item))
            if type(item).__module__ in modules and not _is_standard(type(item)):
                waiting += fields_of(item).values()

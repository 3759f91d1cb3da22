"""Writes a value as the one JSON text that it has."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum
from json.encoder import encode_basestring as quote
from math import isfinite
from typing import Any

from crewlab._classes import Names, fields_of, is_plain
from crewlab._errors import Refused
from crewlab._scalars import SCALARS
from crewlab._sets import SortedFrozenSet, SortedSet
from crewlab._shapes import FACTORIES, is_named_tuple

Write = Callable[[Any], str]

_LEAST, _MOST = -(1 << 63), (1 << 64) - 1
_USE = "use numbers, strings, containers, enums, or dataclasses and classes of your own"


class _Unwritable(Exception):
    """Says what is wrong, as the rest of a sentence that starts with the place."""


class Writer(dict[type, Write]):
    """Maps each class to what writes it, which is the quickest dispatch that Python has."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._place = ""
        self._owners: dict[int, str] | None = None
        self.update(
            {
                type(None): {None: "null"}.__getitem__,
                bool: ("false", "true").__getitem__,
                # Readers of a schedule round an integer of more than 64 bits.
                int: lambda value: f"{value}" if _LEAST <= value <= _MOST else self._huge(value),
                str: quote,
                float: lambda value: repr(value) if isfinite(value) else f'{{"$float":"{value}"}}',
                list: self._list,
                tuple: self._tuple,
                dict: self._dict,
                set: self._set,
                SortedSet: self._set,
                frozenset: self._frozenset,
                SortedFrozenSet: self._frozenset,
                bytearray: lambda value: f'{{"$bytearray":"{self._own(value).hex()}"}}',
                deque: self._deque,
                Counter: lambda value: f'{{"$Counter":{self._dict(value)}}}',
                OrderedDict: self._ordered_dict,
                defaultdict: self._defaultdict,
            }
        )

    def write(self, value: object, place: str, owners: dict[int, str] | None = None) -> str:
        """The text of `value`, which a refusal calls `place`.

        `owners` gains the place of each object that can change. One that is already there is
        refused, since it would be read back as two.
        """
        self._place, self._owners = place, owners
        try:
            return self[type(value)](value)
        except _Unwritable as problem:
            raise Refused(f"{place} {problem}") from None
        except RecursionError:
            raise Refused(f"{place} holds itself, or nests too deep") from None

    def _own(self, value: Any) -> Any:
        owners = self._owners
        if owners is not None:
            if id(value) in owners:
                other, kind = owners[id(value)], type(value).__name__.replace("SortedSet", "set")
                where = "twice" if other == self._place else f"as {other}"
                raise _Unwritable(
                    f"holds the same {kind} {where}, so a change to one would change the other; "
                    "make one a copy"
                )
            owners[id(value)] = self._place
        return value

    def _huge(self, value: int) -> str:
        return f'{{"$int":{self._scalar(value)}}}'

    def _items(self, items: Iterable[Any]) -> str:
        return ",".join([self[type(item)](item) for item in items])

    def _list(self, value: list[Any]) -> str:
        return f"[{self._items(self._own(value))}]"

    def _tuple(self, value: tuple[Any, ...]) -> str:
        return f'{{"$tuple":[{",".join([self[type(item)](item) for item in value])}]}}'

    def _set(self, value: set[Any]) -> str:
        items = sorted([self[type(item)](item) for item in set.__iter__(self._own(value))])
        return f'{{"$set":[{",".join(items)}]}}'

    def _frozenset(self, value: frozenset[Any]) -> str:
        items = sorted([self[type(item)](item) for item in frozenset.__iter__(value)])
        return f'{{"$frozenset":[{",".join(items)}]}}'

    def _deque(self, value: deque[Any]) -> str:
        items = f"[{self._items(self._own(value))}]"
        limited = f'{{"items":{items},"maxlen":{value.maxlen}}}'
        return f'{{"$deque":{items if value.maxlen is None else limited}}}'

    def _fields(self, fields: Iterable[tuple[str, Any]]) -> str:
        texts = [f"{quote(key)}:{self[type(item)](item)}" for key, item in sorted(fields)]
        return f"{{{','.join(texts)}}}"

    def _pairs(self, value: dict[Any, Any]) -> list[str]:
        return [f"[{self._items(pair)}]" for pair in value.items()]

    def _dict(self, value: dict[Any, Any]) -> str:
        for key in self._own(value):
            if type(key) is not str or (key[:1] == "$" and len(value) == 1):
                return f'{{"$dict":[{",".join(sorted(self._pairs(value)))}]}}'
        return self._fields(value.items())

    def _ordered_dict(self, value: OrderedDict[Any, Any]) -> str:
        return f'{{"$OrderedDict":[{",".join(self._pairs(self._own(value)))}]}}'

    def _defaultdict(self, value: defaultdict[Any, Any]) -> str:
        factory: Any = value.default_factory
        if not isinstance(factory, type):
            raise _Unwritable(
                "holds a defaultdict that calls a function; give it a class, as `int`"
            )
        name = factory.__name__ if factory in FACTORIES.values() else self._name(factory)
        return f'{{"$defaultdict":[{quote(name)},{self._dict(value)}]}}'

    def _name(self, cls: type) -> str:
        name = self._names.name_of(cls)
        if name is None:
            raise _Unwritable(
                f"holds a `{cls.__qualname__}`, which another copy of the program could not find; "
                "define that class at the top of a module, or beside the node's class"
            )
        return name

    def __missing__(self, cls: type) -> Write:
        scalar = SCALARS.get(cls.__name__)
        if scalar and scalar.module == cls.__module__:
            name, inner = cls.__name__, self._scalar
        elif issubclass(cls, Enum):
            name, inner = self._name(cls), self._member
        elif is_named_tuple(cls):
            name, inner = self._name(cls), self._named_tuple
        elif is_plain(cls):
            is_frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", False)
            name, inner = self._name(cls), self._frozen if is_frozen else self._object
        else:
            raise _Unwritable(f"holds a `{cls.__name__}`, which has no JSON form; {_USE}")
        opening = f"{{{quote('$' + name)}:"
        write = self[cls] = lambda value: f"{opening}{inner(value)}}}"
        return write

    def _scalar(self, value: Any) -> str:
        if type(getattr(value, "tzinfo", None)).__name__ not in ("NoneType", "timezone"):
            raise _Unwritable("holds a time whose zone has rules; convert it to UTC")
        return quote(SCALARS[type(value).__name__].write(value))

    def _member(self, value: Any) -> str:
        # A union of flags has no name of its own.
        return quote(value.name) if value.name in type(value).__members__ else repr(value.value)

    def _named_tuple(self, value: Any) -> str:
        return self._fields(zip(value._fields, value, strict=True))

    def _frozen(self, value: Any) -> str:
        return self._fields(fields_of(value).items())

    def _object(self, value: Any) -> str:
        return self._frozen(self._own(value))

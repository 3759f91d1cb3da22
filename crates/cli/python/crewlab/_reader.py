"""Reads back what `_writer` wrote."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any

from crewlab._classes import Names, is_plain, with_fields
from crewlab._errors import Refused
from crewlab._scalars import SCALARS
from crewlab._sets import SortedFrozenSet, SortedSet
from crewlab._shapes import FACTORIES, Tree, is_named_tuple

Read = Callable[[Tree], Any]

_NESTED = frozenset((list, dict))


class Reader(dict[str, Read]):
    """Maps each `$name` to what reads it."""

    def __init__(self, names: Names) -> None:
        self._names = names
        #: Set when a dict is read that could have been in another order.
        self.has_met_order = False
        #: Whether such dicts are filled backwards.
        self.is_backwards = False
        self.update(
            {
                "$tuple": lambda items: tuple(self._list(items)),
                "$set": lambda items: SortedSet(self._list(items)),
                "$frozenset": lambda items: SortedFrozenSet(self._list(items)),
                "$dict": lambda pairs: self._unordered(dict(self._list(pairs))),
                "$OrderedDict": lambda pairs: OrderedDict(self._list(pairs)),
                "$Counter": lambda counts: Counter(self.read(counts)),
                "$bytearray": bytearray.fromhex,
                "$deque": self._deque,
                "$defaultdict": self._defaultdict,
            }
        )
        self.update({f"${name}": partial(scalar.read, name) for name, scalar in SCALARS.items()})

    def read(self, tree: Tree) -> Any:
        """A value that shares nothing with `tree`."""
        if type(tree) is dict:
            if len(tree) == 1:
                for key in tree:
                    return self[key](tree[key]) if key[:1] == "$" else {key: self.read(tree[key])}
            return self._unordered(self.fields(tree))
        return self._list(tree) if type(tree) is list else tree

    def fields(self, tree: dict[str, Tree]) -> dict[str, Any]:
        """Each value of a JSON object."""
        fields = tree.copy()
        for key, item in tree.items():
            if type(item) in _NESTED:
                fields[key] = self.read(item)
        return fields

    def _list(self, items: list[Tree]) -> list[Any]:
        return [self.read(item) if type(item) in _NESTED else item for item in items]

    def _unordered(self, value: dict[Any, Any]) -> dict[Any, Any]:
        if len(value) < 2:
            return value
        self.has_met_order = True
        return dict(reversed(value.items())) if self.is_backwards else value

    def _deque(self, tree: Tree) -> deque[Any]:
        if type(tree) is list:
            return deque(self._list(tree))
        return deque(self._list(tree["items"]), tree["maxlen"])

    def _defaultdict(self, tree: Tree) -> defaultdict[Any, Any]:
        name, items = tree
        factory = FACTORIES.get(name) or self._names.class_of(name)
        if factory is None or not (name in FACTORIES or is_plain(factory)):
            raise Refused(f"a defaultdict cannot make a `{name}`; give it a class of your own")
        return defaultdict(factory, self.read(items))

    def __missing__(self, key: str) -> Read:
        cls: Any = self._names.class_of(key[1:])
        if cls and issubclass(cls, Enum):
            self[key] = lambda member: cls[member] if type(member) is str else cls(member)
        elif cls and is_named_tuple(cls):
            self[key] = lambda tree: cls._make(self._list([tree[name] for name in cls._fields]))
        elif cls and is_plain(cls):
            self[key] = lambda tree: with_fields(cls, self.fields(tree))
        else:
            raise Refused(
                f"a value names the class `{key[1:]}`, which this copy of the program does not "
                "know; import it at the top of the file"
            )
        return self[key]

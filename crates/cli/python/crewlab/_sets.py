"""Sets that iterate in sorted order, so that a handler does the same under every hash seed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any

from crewlab._classes import fields_of


def in_order(items: Iterable[Any]) -> list[Any]:
    """`items` in an order that depends only on their values, though their types differ."""
    return sorted(items, key=_rank)


def _rank(value: Any) -> tuple[Any, ...]:
    if isinstance(value, str):
        return (2, value)
    if isinstance(value, (int, float)):
        return (1, value)
    if value is None:
        return (0,)
    if isinstance(value, (tuple, list)):
        return (3, [_rank(item) for item in value])
    if isinstance(value, (set, frozenset)):
        return (4, sorted(map(_rank, value)))
    if isinstance(value, dict):
        return (5, sorted(map(_rank, value.items())))
    fields = None if isinstance(value, Enum) else fields_of(value)
    return (6, type(value).__qualname__, _rank(fields or repr(value)))


class SortedSet(set[Any]):
    """What a `set` is read back as."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(super().__iter__()))

    def __repr__(self) -> str:
        return f"{{{repr(list(self))[1:-1]}}}" if self else "set()"

    def pop(self) -> Any:
        for first in self:
            self.remove(first)
            return first
        return super().pop()


class SortedFrozenSet(frozenset[Any]):
    """What a `frozenset` is read back as."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(super().__iter__()))

    def __repr__(self) -> str:
        return f"frozenset({SortedSet(self) or ''})"


def _keeping_order(cls: type, method: Callable[..., Any]) -> Callable[..., Any]:
    def derived(self: Any, *others: Any) -> Any:
        result = method(self, *others)
        return result if result is NotImplemented else cls(result)

    return derived


# What is made from a sorted set is sorted too, as in `self.peers - self.heard`.
_OPERATORS = [f"__{side}{name}__" for name in ("and", "or", "sub", "xor") for side in ("", "r")]
for _name in [*_OPERATORS, "copy", "union", "intersection", "difference", "symmetric_difference"]:
    for _cls in (SortedSet, SortedFrozenSet):
        setattr(_cls, _name, _keeping_order(_cls, getattr(_cls, _name)))

"""The JSON form of a Python value, which `_writer` makes and `_reader` reads.

What JSON has is written as it is. Anything else is an object with one key that starts with `$`:
`{"$set":[1,2]}`, `{"$tuple":[1,"a"]}`, `{"$Phase":"READY"}`, `{"$Prepare":{"ballot":1}}`.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from typing import Any

from crewlab._scalars import SCALARS

#: A value as `json.loads` gives it.
Tree = Any

#: The classes that a `defaultdict` may make, besides the user's own.
FACTORIES: dict[str, type] = {
    cls.__name__: cls
    for cls in (bool, int, float, str, tuple, list, set, dict, deque, Counter, OrderedDict)
}

#: The names after `$` that no class of the user's can take.
RESERVED = (*FACTORIES, *SCALARS, "frozenset", "bytearray", "defaultdict")


def is_named_tuple(cls: type) -> bool:
    """Whether `cls` comes from `namedtuple` or `NamedTuple`, and adds no field of its own."""
    return issubclass(cls, tuple) and hasattr(cls, "_fields") and not cls.__dictoffset__

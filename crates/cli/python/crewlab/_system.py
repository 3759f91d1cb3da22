"""Nodes and monitors, put together as one protocol."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from crewlab._errors import Refused
from crewlab._parts import Monitor, Node, Part

_HANDLERS = ("on_start", "on_message", "on_timer", "on_fact", "on_crash", "on_kill")


@dataclass(frozen=True)
class System:
    """A protocol. The nodes and monitors given here are never changed: each run has copies."""

    #: What people call it.
    name: str
    #: Each node by its name. They start in this order.
    nodes: Mapping[str, Node]
    #: Each monitor by the name of the verdict that it gives.
    monitors: Mapping[str, Monitor] = field(default_factory=dict)
    _: KW_ONLY
    #: Whether the messages from each sender to each receiver keep their order.
    fifo: bool = False
    #: Each `(node, timer, peer)` makes a timer watch a peer, as the deadline for a heartbeat does.
    #: It then fires without a fault only when that peer is killed or cut off.
    watchdogs: Sequence[tuple[str, str, str]] = ()
    #: Each `(src, dest, message)` is one that a dishonest party could send, as the fault `forge`.
    forgeries: Sequence[tuple[str, str, object]] = ()

    def __post_init__(self) -> None:
        for parts, base in ((self.nodes, Node), (self.monitors, Monitor)):
            if not isinstance(parts, Mapping):
                raise Refused(f'give each {base.__name__} a name, as in {{"name": instance}}')
            for name, part in parts.items():
                _check(name, part, base)


def _check(name: object, part: object, base: type[Part]) -> None:
    if not isinstance(name, str):
        raise Refused(f"the name {name!r} is not a string")
    if isinstance(part, type) and issubclass(part, base):
        raise Refused(f"`{name}` is a class; give an instance, as in `{part.__name__}()`")
    if not isinstance(part, base):
        raise Refused(
            f"`{name}` is a `{type(part).__name__}`; derive it from crewlab.{base.__name__}"
        )
    for handler in _HANDLERS:
        code = getattr(part, handler, None)
        waits = (
            inspect.iscoroutinefunction,
            inspect.isgeneratorfunction,
            inspect.isasyncgenfunction,
        )
        if any(does_wait(code) for does_wait in waits):
            raise Refused(
                f"`{type(part).__name__}.{handler}` would never run, since it is `async` or yields; "
                "make it a plain method"
            )

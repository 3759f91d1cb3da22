"""Nodes and monitors: the classes that users derive from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from json.encoder import encode_basestring as quote
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from crewlab._classes import OWN_SLOTS
from crewlab._sets import in_order
from crewlab._step import Step, Stop

T = TypeVar("T")


class _NoStep:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise RuntimeError(
            "this works only inside a handler; move it from `__init__` to `on_start`"
        )


class _Name:
    """Unlike a property, this gives way to a field that is also called `name`."""

    def __get__(self, part: Part | None, owner: type) -> str:
        if part is None:
            raise AttributeError("name")
        return part._crewlab_step.name


class Part:
    """What nodes and monitors share."""

    __slots__ = OWN_SLOTS

    if TYPE_CHECKING:
        _crewlab_step: Step
        _crewlab_arguments: tuple[object, ...]
        name: str
    else:
        #: What the system calls it.
        name = _Name()

        def __new__(cls, *arguments, **named):
            part = super().__new__(cls)
            if cls.__init__ is object.__init__ and (arguments or named):
                raise TypeError(f"{cls.__name__}() takes no arguments; is `@dataclass` missing?")
            object.__setattr__(part, "_crewlab_step", _NoStep())
            object.__setattr__(part, "_crewlab_arguments", (*arguments, *named.values()))
            return part

    def on_start(self) -> None:
        """Runs at the beginning. A node's runs again after each crash."""


class Node(Part):
    """One party of a protocol. Its fields are its memory, and a crash sets them back.

    A handler must depend on nothing but those fields, the disk and its event: no clock, no I/O, no
    `random`. An exception in it fails the verdict `no-error`, so `assert` what should hold.

    A crash can fall between any two effects: a `store`, a `send` or an `announce`. Group those that
    happen together with `atomic`.
    """

    __slots__ = ()

    def on_message(self, src: str, message: Any, /) -> None:
        """Runs when a message from the node `src` arrives."""
        raise NotImplementedError(f"`{type(self).__name__}` has no `on_message`")

    def on_timer(self, timer: str, /) -> None:
        """Runs when a timer fires, which clears it."""
        raise NotImplementedError(f"`{type(self).__name__}` has no `on_timer`")

    def send(self, dest: str, message: object) -> None:
        """Sends a copy of `message` to the node `dest`, which may be this one."""
        step = self._crewlab_step
        step.sent.append((_word(dest, "a receiver"), step.effect(message, "a message")))

    def announce(self, name: str, value: object = None) -> None:
        """Tells the monitors the fact `name`."""
        step = self._crewlab_step
        text = step.effect(value, f"the fact `{name}`")
        step.facts.append(f"{{{quote(_word(name, 'a fact'))}:{text}}}")

    def store(self, value: object) -> None:
        """Replaces what is on the disk with a copy of `value`. It survives a crash."""
        step = self._crewlab_step
        step.stored = step.effect(value, "what is stored")

    def load(self, default: Any = None) -> Any:
        """A copy of what was last stored, or `default` if that is nothing."""
        value = self._crewlab_step.load()
        return default if value is None else value

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Makes the effects in a `with` block happen together or not at all, as a transaction does."""
        step = self._crewlab_step
        was_atomic, before = step.is_atomic, step.effects
        step.is_atomic = True
        try:
            yield
        finally:
            step.is_atomic = was_atomic
            step.is_after_effect |= not was_atomic and step.effects > before

    def set_timer(self, timer: str, seconds: float = 1.0) -> None:
        """Sets a timer. Only a real run heeds `seconds`: a search lets any timer be the first."""
        step = self._crewlab_step
        step.timers = step.timers | {_word(timer, "a timer"): float(seconds)}

    def cancel_timer(self, timer: str) -> None:
        """Clears a timer, if it is set."""
        step = self._crewlab_step
        step.timers = {name: seconds for name, seconds in step.timers.items() if name != timer}
        step.cancelled += (_word(timer, "a timer"),)

    def choose(self, options: Iterable[T]) -> T:
        """Gives any one of `options`. A search tries them all, and a real run draws one."""
        if isinstance(options, (set, frozenset)):
            options = in_order(options)
        elif not isinstance(options, Sequence):
            options = list(options)
        if not options:
            raise ValueError("there is nothing to choose from")
        return options[self._crewlab_step.pick(len(options))]

    def bound(self, why: str) -> NoReturn:
        """Ends this run without a verdict, because it would leave what is modelled.

        Use it for a fourth ballot, say. Nothing else that the handler did counts.
        """
        self._crewlab_step.bound = str(why)
        raise Stop


class Monitor(Part):
    """Hears every fact that a node announces, in order, and gives one verdict.

    Its fields are its memory. A failed `assert` in it is the same as `fail`.
    """

    __slots__ = ()

    def sometimes(self) -> Iterable[str]:
        """What it must report with `saw` in some run, for a proof to mean anything."""
        return ()

    def on_fact(self, src: str, name: str, value: Any, /) -> None:
        """Runs when the node `src` announces a fact."""
        raise NotImplementedError(f"`{type(self).__name__}` has no `on_fact`")

    def on_crash(self, node: str, /) -> None:
        """Runs when a node crashes."""

    def on_kill(self, node: str, /) -> None:
        """Runs when a node stops for good."""

    def fail(self, why: str) -> None:
        """Fails the verdict, and ends the run."""
        step = self._crewlab_step
        if step.failure is None:
            step.failure = str(why)

    def owe(self, what: str) -> None:
        """Says that `what` is owed from now on. The verdict fails where no free steps can settle it."""
        self._crewlab_step.owes = (str(what),)

    def settle(self) -> None:
        """Says that nothing is owed."""
        self._crewlab_step.owes = (None,)

    def saw(self, what: str) -> None:
        """Says that one of `sometimes` has happened."""
        self._crewlab_step.seen += (_word(what, "what is seen"),)


def _word(name: object, what: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"{what} is named by a string, not by {name!r}")
    return name

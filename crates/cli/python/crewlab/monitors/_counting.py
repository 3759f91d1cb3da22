"""Monitors of how often things happen, and whether they agree.

They remember values as their texts, so that a value need not be hashable and `1` is not `True`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crewlab._parts import Monitor
from crewlab.monitors._client import CALL, RETURN


class _Counting(Monitor):
    def _text(self, value: object) -> str:
        return self._crewlab_step.write(value, "a fact")

    def _owe_each(self, fact: str, keys: Iterable[str]) -> None:
        listed = ", ".join(sorted(set(keys)))
        if listed:
            self.owe(f"`{fact}` for {listed}")
        else:
            self.settle()


def _announced(name: str) -> str:
    return f"the fact `{name}`"


@dataclass
class AtMostOnce(_Counting):
    """Fails when the fact `done` is announced twice with the same value."""

    done: str
    keys: set[str] = field(default_factory=set, init=False)

    def sometimes(self) -> list[str]:
        return [_announced(self.done)]

    def on_fact(self, src: str, name: str, value: Any) -> None:
        if name == self.done:
            self.saw(_announced(name))
            key = self._text(value)
            if key in self.keys:
                self.fail(f"`{name}` happened twice for {key}")
            self.keys.add(key)


@dataclass
class ExactlyOnce(_Counting):
    """Each value of the fact `asked` is `done`, and done once. Asking again changes nothing."""

    asked: str
    done: str
    waiting: set[str] = field(default_factory=set, init=False)
    finished: set[str] = field(default_factory=set, init=False)

    def sometimes(self) -> list[str]:
        return [_announced(self.done)]

    def on_fact(self, src: str, name: str, value: Any) -> None:
        if name not in (self.asked, self.done):
            return
        key = self._text(value)
        if name == self.asked:
            self.waiting |= {key} - self.finished
        else:
            self.saw(_announced(name))
            if key in self.finished:
                self.fail(f"`{name}` happened twice for {key}")
            elif key not in self.waiting:
                self.fail(f"`{name}` happened for {key} with no `{self.asked}` before it")
            self.finished.add(key)
            self.waiting.discard(key)
        self._owe_each(self.done, self.waiting)


@dataclass
class Answered(_Counting):
    """Each value of the fact `asked` can still be `answered`. A killed node is owed nothing."""

    asked: str
    answered: str
    #: Whether the two facts are paired by who announces them, and not by their values.
    by_node: bool = field(default=False, kw_only=True)
    #: Each request that is waiting, and who made it.
    waiting: set[tuple[str, str]] = field(default_factory=set, init=False)

    @classmethod
    def calls(cls) -> Answered:
        """Pairs each call of a `Client` with its return."""
        return cls(CALL, RETURN, by_node=True)

    def sometimes(self) -> list[str]:
        return [_announced(self.asked)]

    def on_fact(self, src: str, name: str, value: Any) -> None:
        key = self._text(src if self.by_node else value)
        if name == self.asked:
            self.saw(_announced(name))
            self._wait_for(self.waiting | {(key, src)})
        elif name == self.answered:
            self._wait_for({request for request in self.waiting if request[0] != key})

    def on_kill(self, node: str) -> None:
        self._wait_for({request for request in self.waiting if request[1] != node})

    def _wait_for(self, requests: set[tuple[str, str]]) -> None:
        self.waiting = requests
        self._owe_each(self.answered, (key for key, _ in requests))


@dataclass
class Agreement(_Counting):
    """Fails when the fact `decided` is announced with two different values.

    With `per_key`, each value is a pair, such as a term and its leader. Those with the same first
    part must have the same second.
    """

    decided: str
    per_key: bool = field(default=False, kw_only=True)
    decisions: set[tuple[str, str]] = field(default_factory=set, init=False)

    def sometimes(self) -> list[str]:
        return [_announced(self.decided)]

    def on_fact(self, src: str, name: str, value: Any) -> None:
        if name != self.decided:
            return
        self.saw(_announced(name))
        if self.per_key and not (isinstance(value, (tuple, list)) and len(value) == 2):
            raise TypeError(f"the fact `{name}` is {value!r}, and not a pair")
        key, decision = map(self._text, value if self.per_key else (None, value))
        earlier = dict(self.decisions).get(key, decision)
        if earlier != decision:
            about = f" for {key}" if self.per_key else ""
            self.fail(f"`{name}`{about} was {earlier}, and {src} now says {decision}")
        self.decisions.add((key, decision))

"""Whether concurrent operations can be explained by one order."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Protocol

from crewlab._parts import Monitor
from crewlab.monitors._client import CALL, RETURN

# If every operation overlaps every other, any order is allowed, and a stale read passes.
_IN_SEQUENCE = "an operation that begins after another client's has ended"

# Values are held as their texts. These are pairs of a client and a value, sorted.
_ByClient = tuple[tuple[str, str], ...]
# One order of the operations that fits so far: the object after it, the results of the open
# operations that it has placed, and the operations that were given up and that it has not placed.
_Explanation = tuple[str, _ByClient, tuple[str, ...]]


class Sequential(Protocol):
    """What an object does when its operations come one at a time."""

    def apply(self, operation: Any, /) -> object:
        """Does one operation, and gives its result."""


@dataclass
class Register:
    """Holds one value. `"read"` gives it, and `{"write": VALUE}` replaces it and gives `None`."""

    value: object = None

    def apply(self, operation: Any) -> object:
        """Does one operation, and gives its result."""
        match operation:
            case "read":
                return self.value
            case {"write": value}:
                self.value = value
                return None
        raise ValueError(f"{operation!r} is no operation of a Register")


class Linearizable(Monitor):
    """Fails when no order of the operations gives the results that the clients saw.

    Each operation is placed between its facts `call` and `return`, and done to a copy of `initial`.
    A client that calls again before a return has given up: that operation may still take effect at
    any later time, or never.
    """

    def __init__(self, initial: Sequential) -> None:
        self.initial = initial
        #: The operation that each client waits for.
        self.open: _ByClient = ()
        self.explanations: set[_Explanation] = set()
        #: The one client whose operations have ended, or else whether there are several.
        self.ended: str | bool = False

    def sometimes(self) -> list[str]:
        return [_IN_SEQUENCE]

    def on_start(self) -> None:
        self.explanations = {(self._text(self.initial), (), ())}

    def on_fact(self, src: str, name: str, value: Any) -> None:
        follows_another = self.ended not in (False, src)
        if name == CALL:
            if follows_another:
                self.saw(_IN_SEQUENCE)
            self._call(src, self._text(value))
        elif name == RETURN:
            self.ended = follows_another or src
            self._finish(src, self._text(value))

    def _call(self, client: str, operation: str) -> None:
        given_up = dict(self.open).get(client)
        self.open = _with(self.open, client, operation)
        if given_up is not None:
            self.explanations = {
                (model, _without(placed, client), abandoned)
                if client in dict(placed)
                else (model, placed, tuple(sorted((*abandoned, given_up))))
                for model, placed, abandoned in self.explanations
            }

    def _finish(self, client: str, result: str) -> None:
        """Places open operations, as late as can be: only until the client's own is placed."""
        operation = dict(self.open).get(client)
        if operation is None:
            self.fail(f"{client} got {result} with no call open")
            return
        tried, self.explanations = self.explanations, set()
        waiting, possible = list(tried), set()
        while waiting:
            model, placed, abandoned = explanation = waiting.pop()
            given = dict(placed).get(client)
            if given is None:
                longer = [one for one in self._longer(explanation) if one not in tried]
                tried.update(longer)
                waiting += longer
                continue
            possible.add(given)
            if given == result:
                self.explanations.add((model, _without(placed, client), abandoned))
        self.open = _without(self.open, client)
        if not self.explanations:
            self.fail(
                f"{client}'s {operation} gave {result}, but any one order of the operations gives "
                + " or ".join(sorted(possible))
            )

    def _longer(self, explanation: _Explanation) -> list[_Explanation]:
        """Each way to place one more operation."""
        model, placed, abandoned = explanation
        longer = []
        for client, operation in self.open:
            if client not in dict(placed):
                after, given = self._apply(model, operation)
                longer.append((after, _with(placed, client, given), abandoned))
        for place, operation in enumerate(abandoned):
            after, _ = self._apply(model, operation)
            longer.append((after, placed, abandoned[:place] + abandoned[place + 1 :]))
        return longer

    def _apply(self, model: str, operation: str) -> tuple[str, str]:
        read = self._crewlab_step.read
        changed = read(json.loads(model))
        result = self._text(changed.apply(read(json.loads(operation))))
        return self._crewlab_step.write(changed, "the sequential model", {}), result

    def _text(self, value: object) -> str:
        return self._crewlab_step.write(value, "the sequential model")


def _without(pairs: _ByClient, client: str) -> _ByClient:
    return tuple(pair for pair in pairs if pair[0] != client)


def _with(pairs: _ByClient, client: str, value: str) -> _ByClient:
    return tuple(sorted((*_without(pairs, client), (client, value))))

"""A client that does a list of operations, one after another."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from crewlab._parts import Node

#: The fact that a client announces when it begins an operation, with the operation.
CALL = "call"
#: The fact that a client announces when its operation ends, with the result.
RETURN = "return"

_RETRY = "retry"
_FIRST_PLACE = {"id": 0, "is_open": False}


class Client(Node):
    """Announces `call`, sends a request, waits for its response, announces `return`, and goes on.

    It sends `{"request": {"id": ID, "operation": OPERATION}}` to `server`, and any node may answer
    with `{"response": {"id": ID, "result": RESULT}}`. Ids count from 0, and a retry has the same.
    With `retries`, it asks again on a timer until it is answered.

    Each operation begins in a free step of its own, so it may begin before or after any other
    client's ends. The client keeps its place on its disk, and asks again after a crash.
    """

    def __init__(self, server: str, operations: Iterable[object], *, retries: bool = False) -> None:
        self.server, self.retries = server, retries
        # One operation may be listed twice, and a field may not hold one object twice.
        self.operations = [deepcopy(operation) for operation in operations]
        self._crewlab_arguments += (self.operations, retries)

    def on_start(self) -> None:
        self._proceed()

    def on_timer(self, timer: str) -> None:
        self._proceed()

    def on_message(self, src: str, message: Any) -> None:
        place = self.load(_FIRST_PLACE)
        number, is_open = place["id"], place["is_open"]
        match message:
            case {"begin": ready}:
                if ready == number < len(self.operations) and not is_open:
                    self._advance(CALL, self.operations[number], number, is_open=True)
            case {"response": {"id": answered, "result": result}}:
                if answered == number and is_open:
                    self.cancel_timer(_RETRY)
                    self._advance(RETURN, result, number + 1, is_open=False)
            case _:
                raise ValueError(f"a Client cannot read the message {message!r} from {src}")

    def _advance(self, fact: str, value: object, number: int, *, is_open: bool) -> None:
        with self.atomic():
            self.announce(fact, value)
            self.store({"id": number, "is_open": is_open})
            self._proceed()

    def _proceed(self) -> None:
        """Sends the request that is open, or else makes the next operation ready to begin."""
        place = self.load(_FIRST_PLACE)
        number = place["id"]
        if number == len(self.operations):
            return
        if not place["is_open"]:
            self.send(self.name, {"begin": number})
            return
        self.send(self.server, {"request": {"id": number, "operation": self.operations[number]}})
        if self.retries:
            self.set_timer(_RETRY)

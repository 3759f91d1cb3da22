"""Runs a system's handlers, one step at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any

from crewlab._classes import Names
from crewlab._errors import Refused, describe
from crewlab._memory import Memory
from crewlab._parts import Part
from crewlab._reader import Reader
from crewlab._shapes import RESERVED, Tree
from crewlab._step import Step, Stop
from crewlab._system import System
from crewlab._writer import Writer

#: The most ways that one handler may end through its free choices.
CHOICES_MAX = 10_000

#: Has `who`, `state`, `disk` and `event`, as on the wire.
Request = dict[str, Tree]

_set_step = vars(Part)["_crewlab_step"].__set__


class Program:
    """One copy of a system. It serves one thread."""

    def __init__(self, system: System) -> None:
        self.system = system
        parts: dict[str, Part] = {**system.nodes, **system.monitors}
        names = Names([*parts.values(), *(body for _, _, body in system.forgeries)], RESERVED)
        self.writer, self.reader = Writer(names), Reader(names)
        self._memories = {
            name: Memory(part, self.writer, self.reader) for name, part in parts.items()
        }

    def description(self) -> dict[str, Tree]:
        """The answer to `describe`."""
        system = self.system
        sometimes = (name for monitor in system.monitors.values() for name in monitor.sometimes())
        return {
            "protocol": 1,
            "name": system.name,
            "network": "fifo" if system.fifo else "unordered",
            "nodes": list(system.nodes),
            "monitors": list(system.monitors),
            "watchdogs": [
                {"node": node, "name": timer, "peer": peer}
                for node, timer, peer in system.watchdogs
            ],
            "sometimes": sorted(set(sometimes)),
            "forgeries": [
                {"src": src, "dest": dest, "body": json.loads(self.writer.write(body, "a forgery"))}
                for src, dest, body in system.forgeries
            ],
        }

    def restore(self, who: str, state: Tree) -> Any:
        """A copy of the node or monitor `who`, as it is in `state`."""
        if who not in self._memories:
            raise Refused(f"there is no node or monitor `{who}`")
        return self._memories[who].restore(state)

    def run(self, request: Request, pick: Callable[[int], int]) -> Step:
        """Runs a handler once. `pick` takes one of so many options, for each of its choices."""
        who, event = request["who"], request["event"]
        part = self.restore(who, request.get("state"))
        step = Step(who, request.get("disk"), self.writer, self.reader, pick)
        _set_step(part, step)
        try:
            self._handle(part, event)
        except Stop as stop:
            if step.refusal:
                raise Refused(f"{step.refusal}{describe(stop).removeprefix('Stop')}") from None
        except (KeyboardInterrupt, Refused):
            raise
        except BaseException as error:  # noqa: BLE001
            if isinstance(error, AssertionError) and who in self.system.monitors:
                step.failure = step.failure or describe(error)
            elif step.bound is None:
                step.error = error
        if step.refusal:
            raise step.refusal
        if step.bound is None and step.error is None:
            step.state = self._memories[who].state_of(part)
        return step

    def each_way(self, request: Request) -> Iterator[Step]:
        """Runs a handler once for each way that its choices can fall."""
        # Each choice of the latest run: the option that it took, and how many there were.
        choices: list[list[int]] = []
        made = 0

        def pick(options: int) -> int:
            nonlocal made
            if made == len(choices):
                choices.append([0, options])
            made += 1
            return choices[made - 1][0]

        for _ in range(CHOICES_MAX):
            yield self.run(request, pick)
            while choices and choices[-1][0] + 1 == choices[-1][1]:
                choices.pop()
            if not choices:
                return
            choices[-1][0] += 1
            made = 0
        raise Refused(
            f"a handler of `{request['who']}` can choose in more than {CHOICES_MAX} ways; "
            "offer fewer options"
        )

    def _handle(self, part: Any, event: Tree) -> None:
        kind = event["kind"]
        if kind == "message":
            part.on_message(event["src"], self._heard(event.get("body")))
        elif kind == "fact":
            body = event.get("body")
            # A node in another language may announce a bare name.
            for name, value in body.items() if type(body) is dict else [(body, None)]:
                part.on_fact(event["src"], name, self._heard(value))
        elif kind == "timer":
            part.on_timer(event["name"])
        elif kind == "start":
            part.on_start()
        elif kind == "crash":
            part.on_crash(event["node"])
        elif kind == "kill":
            part.on_kill(event["node"])
        else:
            raise Refused(f"`{kind}` is no event")

    def _heard(self, body: Tree) -> Any:
        """A dict that has crossed the network really has lost its order, so it needs no check."""
        reader = self.reader
        before = reader.has_met_order, reader.is_backwards
        reader.is_backwards = False
        value = reader.read(body)
        reader.has_met_order, reader.is_backwards = before
        return value

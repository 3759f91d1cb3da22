"""Calls the handlers of a run that crewlab has played, in this process and in order."""

from __future__ import annotations

import json
from typing import Any

from crewlab._program import Program, Request
from crewlab._results import Run, Schedule
from crewlab._shapes import Tree
from crewlab._step import Step

# What pdb and pytest raise when the user quits the debugger.
_QUITS = ("BdbQuit", "Exit")


class Player:
    """It needs no network, since each step names its message."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._states: dict[str, Tree] = {}
        self._disks: dict[str, Tree] = {}
        self._facts: list[tuple[str, str, Any]] = []
        self._has_ended = False
        #: What a node raised, if one did.
        self.error: BaseException | None = None

    def play(self, schedule: Schedule) -> Run:
        """Starts every part, and takes the steps."""
        system, read = self._program.system, self._program.reader.read
        self._tell({"kind": "start"})
        starts = {step["node"]: step for step in schedule if step["kind"] == "start"}
        for node in system.nodes:
            self._handle(node, {"kind": "start"}, starts.get(node, {}))
        for step in schedule:
            self._take(step)
        running = [node for node in system.nodes if node in self._states]
        nodes = {node: self._program.restore(node, self._states[node]) for node in running}
        disks = {node: read(self._disks.get(node)) for node in system.nodes}
        return Run(schedule, nodes, disks, self._facts)

    def _take(self, step: dict[str, Any]) -> None:
        kind = step["kind"]
        if kind in ("deliver", "duplicate"):
            event = {"kind": "message", "src": step["src"], "body": step["body"]}
            self._handle(step["dest"], event, step)
        elif kind in ("timer", "timeout"):
            self._handle(step["node"], {"kind": "timer", "name": step["name"]}, step)
        elif kind in ("crash", "kill"):
            self._states.pop(step["node"], None)
            self._tell({"kind": kind, "node": step["node"]})
            if kind == "crash":
                self._handle(step["node"], {"kind": "start"}, step)

    def _handle(self, node: str, event: Tree, step: dict[str, Any]) -> None:
        if self._has_ended:
            return
        done = self._run(node, event, step.get("choice", 0))
        if done.error is not None or done.bound is not None:
            self.error, self._has_ended = done.error, True
            return
        cut = done.cuts[step["cut"]] if "cut" in step else done.so_far()
        if cut.stored is not None:
            self._disks[node] = json.loads(cut.stored)
        for body in map(json.loads, done.facts[: cut.announced]):
            self._facts += [(node, *fact) for fact in self._program.reader.fields(body).items()]
            self._tell({"kind": "fact", "src": node, "body": body})

    def _tell(self, event: Tree) -> None:
        if not self._has_ended:
            steps = [self._run(monitor, event, 0) for monitor in self._program.system.monitors]
            self._has_ended = any(step.failure is not None for step in steps)

    def _run(self, who: str, event: Tree, choice: int) -> Step:
        state, disk = self._states.get(who), self._disks.get(who)
        request: Request = {"who": who, "state": state, "disk": disk, "event": event}
        for number, step in enumerate(self._program.each_way(request)):
            if step.error is not None and type(step.error).__name__ in _QUITS:
                raise step.error
            if number == choice:
                break
        if step.error is None and step.bound is None:
            self._states[who] = json.loads(step.state)
        return step

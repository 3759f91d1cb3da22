"""What a search or a run found."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from crewlab._parts import Node

#: All the steps of a run, as a schedule file holds them.
Schedule = list[dict[str, Any]]


@dataclass(frozen=True)
class Counterexample:
    """A run that fails a verdict."""

    verdict: str
    #: How many faults strike in it.
    faults: int
    #: Why the verdict fails.
    explanation: str
    #: Give this to `replay`.
    schedule: Schedule = field(repr=False)
    #: Each step as a numbered sentence. A fault is marked with `!`.
    story: list[str] = field(repr=False)


@dataclass(frozen=True)
class Exploration:
    """What a search found."""

    result: Literal["proved", "broken", "undecided"]
    #: How many distinct states it covered.
    states: int
    #: Fewest faults first.
    counterexamples: list[Counterexample]
    #: All that `crewlab explore --format json` prints, with the bounds of a proof under `space`.
    report: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Run:
    """One run, at its end."""

    #: The steps that were taken.
    schedule: Schedule = field(repr=False)
    #: Each node that is still running, with its fields as they are now.
    nodes: dict[str, Node]
    #: What each node has on its disk.
    disks: dict[str, Any]
    #: Each fact in order: who announced it, its name and its value.
    facts: list[tuple[str, str, Any]]


class NotProved(AssertionError):
    """Fails the test that called `explore` or `replay`."""

    def __init__(self, message: str, exploration: Exploration | None = None) -> None:
        super().__init__(message)
        self._exploration = exploration

    @property
    def exploration(self) -> Exploration:
        """What the search found. One that `replay` raised has none."""
        if self._exploration is None:
            raise AttributeError("a replay has no exploration")
        return self._exploration


class Broken(NotProved):
    """A verdict fails. The message tells the story."""


class Undecided(NotProved):
    """No verdict fails, but nothing is proved. The message says why."""


def exploration_of(report: dict[str, Any]) -> Exploration:
    """Reads the JSON of `crewlab explore`."""
    found = [
        Counterexample(
            one["verdict"], one["faults"], one["explanation"], one["schedule"], one.get("story", [])
        )
        for one in report["counterexamples"]
    ]
    return Exploration(report["result"], report.get("states", 0), found, report)


def failure_of(name: str, found: Exploration) -> NotProved:
    """What to raise for a search that proved nothing."""
    for least in found.counterexamples:
        faults = {0: "no fault", 1: "1 fault"}.get(least.faults, f"{least.faults} faults")
        steps = ",\n ".join(json.dumps(step, separators=(",", ":")) for step in least.schedule)
        return Broken(
            f"{name}: `{least.verdict}` fails with {faults}: {least.explanation}\n"
            f"{told(least.story)}\n\nThe schedule, for crewlab.replay:\n[{steps}]",
            found,
        )
    report = found.report
    reasons = [
        doubt["explanation"] + told(doubt.get("story", ())) for doubt in report.get("unsettled", ())
    ]
    if report.get("stopped"):
        reasons.insert(
            0, f"the search was stopped ({report['stopped']}). {report.get('advice', '')}"
        )
    return Undecided(f"{name}: " + "\n".join(reasons), found)


def told(story: Iterable[str]) -> str:
    """Each line, indented, after a line break."""
    return "".join(f"\n  {line}" for line in story)

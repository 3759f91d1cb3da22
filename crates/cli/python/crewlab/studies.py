"""Enters, runs and admits studies, as `crewlab study` does::

    study = Study.fork("example:ports", "mine")
    if study.practice("requester.rules", arm="keep").passed:
        study.submit("requester.rules", arm="keep")
    study.run(close=True)

Programs that fail are a result, and only a refusal raises, as `crewlab.Refused`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from crewlab._command import Flag, Location, call
from crewlab._graded import Graded, Outcome, graded

__all__ = ["Admission", "Arm", "Case", "Practice", "Slot", "Study", "Summary"]


@dataclass(frozen=True)
class Practice:
    """How programs do on the training cases."""

    passed: bool
    #: The total, which selection minimises.
    training_work: int
    #: By name.
    cases: dict[str, Graded]


@dataclass(frozen=True)
class Case:
    """One recorded trial."""

    passed: bool
    work: int
    checks: dict[str, Outcome]


@dataclass(frozen=True)
class Slot:
    """One submission."""

    #: From 1.
    sequence: int
    id: str | None
    #: Whether it can be selected.
    eligible: bool
    #: Why it was rejected.
    reason: str | None
    training: dict[str, Case]
    training_work: int


@dataclass(frozen=True)
class Arm:
    """One entrant's part of a study."""

    passed: bool
    slots: list[Slot]
    slots_left: int
    #: The `sequence` of the slot that was selected.
    selected: int | None
    transfer: dict[str, Case]


@dataclass(frozen=True)
class Summary:
    """A study so far."""

    name: str
    phase: Literal["draft", "open", "selected", "finished"]
    passed: bool
    arms: dict[str, Arm]
    #: All that `crewlab study status --format json` prints.
    report: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Admission:
    """A finished study whose every claim was recomputed. One that did not pass can be admitted."""

    #: The digest of its record.
    record: str
    summary: Summary


@dataclass(frozen=True)
class Study:
    """The study in a directory."""

    directory: Location

    @classmethod
    def fork(cls, study: Location, directory: Location, *, rerun: bool = False) -> Study:
        """Copies a study or `example:NAME`, with empty slots or, to `rerun` it, its entries."""
        call("study fork", [study, directory], {"rerun": rerun})
        return cls(directory)

    def practice(self, *programs: Location, arm: str | None = None) -> Practice:
        """Checks programs and runs the training cases without spending a slot, as `study try`."""
        report = self._call("try", *programs, arm=arm)
        cases = {case["case"]: graded(case) for case in report["cases"]}
        return Practice(report["passed"], report["training_work"], cases)

    def submit(self, *programs: Location, arm: str | None = None, id: str | None = None) -> Slot:
        """Spends a slot on programs. The first submission freezes the study."""
        return _slot(self._call("submit", *programs, arm=arm, id=id))

    def status(self) -> Summary:
        """The slots and the results so far."""
        return _summary(self._call("status"))

    def run(self, *, close: bool = False) -> Summary:
        """Runs every stage that can be run. To `close` gives up the empty slots, and finishes."""
        return _summary(self._call("run", close=close))

    def admit(self) -> Admission:
        """Recomputes all that a finished study claims. One that is not true is refused."""
        report = self._call("admit")
        return Admission(report["record"], _summary(report["summary"]))

    def _call(self, command: str, *files: Location, **flags: Flag) -> Any:
        return call(f"study {command}", [self.directory, *files], flags)


def _cases(trials: list[dict[str, Any]]) -> dict[str, Case]:
    return {one["case"]: Case(one["passed"], one["work"], one["checks"]) for one in trials}


def _slot(slot: dict[str, Any]) -> Slot:
    return Slot(
        slot["sequence"],
        slot["id"],
        slot["eligible"],
        slot["reason"],
        _cases(slot["training"]),
        slot["training_work"],
    )


def _arm(arm: dict[str, Any]) -> Arm:
    slots = [_slot(slot) for slot in arm["slots"]]
    return Arm(arm["passed"], slots, arm["slots_left"], arm["selected"], _cases(arm["transfer"]))


def _summary(report: dict[str, Any]) -> Summary:
    arms = {arm["name"]: _arm(arm) for arm in report["arms"]}
    return Summary(report["name"], report["phase"], report["passed"], arms, report)

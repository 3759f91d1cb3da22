"""The verdicts of a run of a file, as the `crewlab` command reports them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True)
class Verdict:
    """One check of a run."""

    id: str
    result: Outcome
    explanation: str
    #: The instant that settled it, in the model's unit of time.
    at: int | None


@dataclass(frozen=True)
class Graded:
    """A run with its verdicts."""

    #: Whether every verdict passed.
    passed: bool
    #: By id, in order.
    verdicts: dict[str, Verdict]
    #: What a habitat's run cost.
    work: int | None
    #: All that the command prints with `--format json`.
    report: dict[str, Any] = field(repr=False)


def graded(report: dict[str, Any]) -> Graded:
    """Reads the JSON of `crewlab run`, or any with its `verdicts`."""
    verdicts = {
        one["id"]: Verdict(one["id"], one["result"], one.get("explanation", ""), one.get("at"))
        for one in report["verdicts"]
    }
    passed = report.get("passed", all(one.result == "pass" for one in verdicts.values()))
    return Graded(passed, verdicts, report.get("work"), report)

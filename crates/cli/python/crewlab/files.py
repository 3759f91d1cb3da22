"""Runs, explores and verifies what the command does: worlds, scenarios, colonies and receipts.

A verdict that fails is a result, and only a refusal raises, as `crewlab.Refused`::

    found = files.explore("example:alternating-bit", max_faults=1)
    again = files.run("example:alternating-bit", schedule=found.counterexamples[0].schedule)
    assert not again.passed

Every other flag of a command is a keyword with `_` for `-`, such as `max_delay=2`, `links=[40, 41]`
or `all=True`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from crewlab._command import Faults, Flag, Location, call, schedule_file
from crewlab._graded import Graded, Verdict, graded
from crewlab._results import Exploration, exploration_of

__all__ = ["Graded", "Verdict", "explore", "run", "verify"]


def run(
    file: Location,
    *,
    schedule: Faults | None = None,
    receipt: Location | None = None,
    **flags: Flag,
) -> Graded:
    """Runs and grades a file or `example:NAME` under the faults of `schedule`.

    Args:
        receipt: Where to write a receipt that anyone can replay.
    """
    with schedule_file(schedule) as path:
        return graded(call("run", [file], {"schedule": path, "receipt": receipt, **flags}))


def explore(
    file: Location,
    *,
    kinds: Iterable[str] | None = None,
    max_faults: int | Literal["any"] | None = None,
    **flags: Flag,
) -> Exploration:
    """Finds the fewest faults that break a file or `example:NAME`, or proves that none can."""
    report = call("explore", [file], {"kinds": kinds, "max_faults": max_faults, **flags})
    for found in report["counterexamples"]:
        found.setdefault("faults", len(found["schedule"]))
    return exploration_of(report)


def verify(receipt: Location, **flags: Flag) -> Graded:
    """Replays, audits and grades a receipt, a save or a proof. One that is not true is refused."""
    return graded(call("verify", [receipt], flags))

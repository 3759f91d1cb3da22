"""Checks a system from a test."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from crewlab._errors import Refused
from crewlab._player import Player
from crewlab._program import Program
from crewlab._results import Broken, Exploration, Run, Undecided, exploration_of, failure_of, told
from crewlab._system import System

Location = str | os.PathLike[str]


def explore(
    system: System,
    *,
    kinds: Iterable[str] | None = None,
    max_faults: int | Literal["any"] | None = None,
    nodes: Iterable[str] | None = None,
    verdict: str | None = None,
    all_verdicts: bool = False,
    reductions: bool = True,
    seconds: float | None = None,
    memory_mib: int | None = None,
    keep: Location | None = None,
    proof: Location | None = None,
) -> Exploration:
    """Proves that no verdict fails, in any order of the steps and under any of the faults.

    Args:
        kinds: The faults to try. By default `drop`, `duplicate`, `delay`, `timeout` and `crash`;
            there are also `kill`, `partition` and `forge`.
        max_faults: The most faults in one run. By default 2.
        nodes: Those that may crash or be killed. By default all.
        verdict: The only one to judge.
        all_verdicts: Go on after a failure, to find one for each verdict that can fail.
        reductions: Skip steps where that cannot change the result.
        seconds: Give up after this long.
        memory_mib: Give up rather than use more memory than this.
        keep: A directory to which each failing schedule is added, for `replay`.
        proof: A file to store the result in, for `crewlab verify`.

    Raises:
        Broken: A verdict fails.
        Undecided: None fails, but the search was cut short or nothing was at stake.
        Refused: The system cannot be checked as it is written.
    """
    __tracebackhide__ = True
    flags = {
        "kinds": _listed(kinds, "kinds", "for no faults, give max_faults=0"),
        "max_faults": max_faults,
        "nodes": _listed(nodes, "nodes", "for no crashes, leave `crash` out of `kinds`"),
        "verdict": verdict,
        "seconds": seconds,
        "memory": memory_mib,
        "keep": keep,
        "out": proof,
        "all": bool(all_verdicts),
        "no_reductions": not reductions,
    }
    found = exploration_of(_call("explore", system, flags))
    if found.result != "proved":
        raise failure_of(system.name, found)
    return found


def replay(
    system: System, schedule: Sequence[Mapping[str, Any]] | Location = (), *, seed: int = 0
) -> Run:
    """Plays a schedule, and then free steps drawn from `seed`, and checks that every verdict passes.

    The handlers run in this process, in the order of the story, so a debugger stops in them. A step
    that can no longer be taken is left out, so a schedule from before a fix still plays.

    Args:
        schedule: Its steps, or their JSON text, or a file that holds them.

    Raises:
        Broken: A verdict fails. If a handler raised an exception, that is the cause.
        Undecided: A verdict is unknown.
        Refused: The system cannot be run as it is written.
    """
    __tracebackhide__ = True
    if isinstance(schedule, str) and schedule.lstrip().startswith("["):
        steps = schedule.encode()
    elif isinstance(schedule, (str, os.PathLike)):
        steps = Path(schedule).read_bytes()
    else:
        steps = json.dumps([dict(step) for step in schedule]).encode()
    report = _call("run", system, {"loosely": True, "seed": seed}, steps)
    player = Player(Program(system))
    run = player.play(report["schedule"])
    for result, failure, words in (("fail", Broken, "fails"), ("unknown", Undecided, "is unknown")):
        for verdict in report["verdicts"]:
            if verdict["result"] == result:
                heading = f"{system.name}: `{verdict['id']}` {words}: {verdict['explanation']}"
                raise failure(f"{heading}\n{told(report['story'])}") from player.error
    return run


def _call(command: str, system: System, flags: dict[str, Any], steps: bytes | None = None) -> Any:
    __tracebackhide__ = True
    # A copy that only answers the wire starts sooner without sockets and processes.
    from crewlab._copies import call_on

    try:
        Program(system).description()
        return call_on(command, system, flags, steps)
    except Refused as refusal:
        raise Refused(f"{system.name} cannot be checked: {refusal}") from None


def _listed(names: Iterable[str] | None, what: str, instead: str) -> str | None:
    listed = names if names is None or isinstance(names, str) else ",".join(names)
    if listed == "":
        raise ValueError(f"`{what}` is empty; {instead}")
    return listed

"""Runs the `crewlab` command on files, and reads its JSON into typed results."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from crewlab._command import _FINISHED, _binary, _refusal
from crewlab._errors import Refused

Location = str | os.PathLike[str]
Outcome = Literal["pass", "fail", "unknown"]
#: The faults of a run, or a file that holds them.
Faults = Sequence[Mapping[str, Any]] | Location
#: The value of a flag. `True` is a switch, and `None` and `False` leave the flag out.
Flag = Location | float | bool | Iterable[str | int] | None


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


def call(command: str, files: Iterable[Location], flags: Mapping[str, Flag]) -> Any:
    """The JSON that `crewlab COMMAND` prints."""
    ran = subprocess.run(
        words(command, files, flags), stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if ran.returncode not in _FINISHED:
        raise refusal(ran.stderr, ran.returncode)
    return json.loads(ran.stdout)


def words(command: str, files: Iterable[Location], flags: Mapping[str, Flag]) -> list[str]:
    """The whole command line. No file and no value can be taken for a flag."""
    line = [_binary(), *command.split(), "--format=json"]
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            line.append(flag)
        elif isinstance(value, (str, os.PathLike)):
            line.append(f"{flag}={os.fspath(value)}")
        elif isinstance(value, Iterable):
            line.append(f"{flag}={','.join(map(str, value))}")
        elif value is not None and value is not False:
            line.append(f"{flag}={value}")
    return [*line, "--", *(os.fspath(file) for file in files)]


def refusal(printed: bytes, status: int) -> Refused:
    """What to raise for a command that ended with `status`."""
    return Refused(_refusal(printed.decode("utf-8", "replace"), status))


@contextmanager
def schedule_file(faults: Faults | None) -> Iterator[Location | None]:
    """A file that holds `faults`."""
    if faults is None or isinstance(faults, (str, os.PathLike)):
        yield faults
        return
    with tempfile.TemporaryDirectory(prefix="crewlab-") as scratch:
        path = Path(scratch, "schedule.json")
        path.write_text(json.dumps([dict(fault) for fault in faults]), "utf-8")
        yield path

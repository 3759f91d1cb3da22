"""Runs the `crewlab` command, and reads the JSON that it prints."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crewlab._errors import Refused

Location = str | os.PathLike[str]
#: The faults of a run, or a file that holds them.
Faults = Sequence[Mapping[str, Any]] | Location
#: The value of a flag. `True` is a switch, and `None` and `False` leave the flag out.
Flag = Location | float | bool | Iterable[str | int] | None

# Passed, failed and undecided.
_FINISHED = (0, 1, 3)


def call(command: str, files: Iterable[Location], flags: Mapping[str, Flag]) -> Any:
    """The JSON that `crewlab COMMAND` prints."""
    ran = subprocess.run(
        words(command, files, flags), stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return result(ran.returncode, ran.stdout, ran.stderr)


def result(status: int, output: bytes, errors: bytes) -> Any:
    """The JSON of a command that ended with `status`, unless it was refused."""
    if status not in _FINISHED:
        raise refusal(errors, status)
    return json.loads(output)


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
    errors = printed.decode("utf-8", "replace")
    try:
        return Refused(json.loads(errors.partition("\n")[0])["error"]["message"])
    except ValueError:
        return Refused(errors.strip() or f"crewlab ended with the status {status}")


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


def _binary() -> str:
    """That of `CREWLAB_BINARY`, or else the one that was installed with this package."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    places = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    name = os.environ.get("CREWLAB_BINARY", "crewlab")
    found = shutil.which(name, path=os.pathsep.join(places))
    if found is None:
        raise Refused(f"the command `{name}` is missing; install the wheel, or set CREWLAB_BINARY")
    return found

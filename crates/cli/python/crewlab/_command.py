"""Runs the `crewlab` command on a system that exists only in this process."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from crewlab._copies import Copies
from crewlab._errors import Refused
from crewlab._system import System

# Passed, failed and undecided.
_FINISHED = (0, 1, 3)


def run_command(command: str, system: System, flags: list[str], schedule: bytes | None) -> Any:
    """The JSON that `crewlab COMMAND` prints about `system`."""
    with (
        tempfile.TemporaryDirectory(prefix="crewlab-") as scratch,
        Copies(system, Path(scratch)) as copies,
    ):
        words = [_binary(), command, f"exec:{shlex.join(copies.command)}", "--format=json", *flags]
        if schedule is not None:
            Path(scratch, "schedule.json").write_bytes(schedule)
            words.append(f"--schedule={Path(scratch, 'schedule.json')}")
        output, errors = Path(scratch, "output"), Path(scratch, "errors")
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        try:
            while process.poll() is None:
                copies.accept()
        finally:
            process.kill()
            process.wait()
        if process.returncode not in _FINISHED:
            raise Refused(_refusal(errors.read_text("utf-8", "replace"), process.returncode))
        return json.loads(output.read_bytes())


def _binary() -> str:
    """That of `CREWLAB_BINARY`, or else the one that was installed with this package."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    places = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    name = os.environ.get("CREWLAB_BINARY", "crewlab")
    found = shutil.which(name, path=os.pathsep.join(places))
    if found is None:
        raise Refused(f"the command `{name}` is missing; install the wheel, or set CREWLAB_BINARY")
    return found


def _refusal(errors: str, status: int) -> str:
    try:
        error = json.loads(errors.partition("\n")[0])["error"]
    except ValueError:
        return errors.strip() or f"crewlab ended with the status {status}"
    return "\n".join(filter(None, (error["message"], error.get("hint"))))

"""Talks to `crewlab habitat drive`: write a line, read a line."""

from __future__ import annotations

import json
import subprocess
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from crewlab._command import Flag, Location, refusal, words
from crewlab._errors import Refused

_decode = json.JSONDecoder().raw_decode


class Drive:
    """A running `crewlab habitat drive`. It ends with `close`, or else with this object."""

    def __init__(self, world: Location, flags: Mapping[str, Flag]) -> None:
        pipe = subprocess.PIPE
        self._process = process = subprocess.Popen(
            words("habitat drive", [world], flags), stdin=pipe, stdout=pipe, stderr=pipe
        )
        assert process.stdin and process.stdout and process.stderr
        self._input, self._output, self._errors = process.stdin, process.stdout, process.stderr
        self.close = weakref.finalize(self, _end, process)
        self._is_waiting = False
        #: The cells, with their actions and senses.
        self.greeting = self._answer()

    def ask(self, request: str) -> Any:
        """The answer to one line of JSON."""
        if self._is_waiting or self._input.closed:
            # The answer to an interrupted request would be taken for that of this one.
            raise Refused("the environment is closed, or was interrupted; make a new one")
        self._is_waiting = True
        try:
            self._input.write(request.encode() + b"\n")
            self._input.flush()
        except BrokenPipeError:
            pass  # The end of its output says why.
        return self._answer()

    def _answer(self) -> Any:
        line = self._output.readline()
        self._is_waiting = False
        if not line.endswith(b"\n"):
            error = refusal(self._errors.read(), self._process.wait())
            self.close()
            raise error
        answer = _decode(line.decode())[0]
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return answer


def _end(process: subprocess.Popen[bytes]) -> None:
    # A forked process may hold its input open, so closing that is not enough.
    with suppress(BrokenPipeError), process:
        process.kill()

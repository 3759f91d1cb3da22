"""Serves a system on the wire."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from crewlab._errors import Refused
from crewlab._launch import fix_hash_seed
from crewlab._process import CHUNK_BYTES, Streams, batches, exit_after, take_streams
from crewlab._program import Program
from crewlab._replies import answer
from crewlab._system import System


def serve(system: System) -> NoReturn:
    """Answers crewlab on standard input and output, and exits when the input ends.

    A script that ends with this can be given to any command as `exec:python3 SCRIPT`. What handlers
    print goes to standard error.
    """
    fix_hash_seed()
    exit_after(partial(serve_on, take_streams(), system))


def serve_on(streams: Streams, system: System) -> None:
    """As `serve`, once the streams are taken."""
    sys.breakpointhook = lambda *_, **__: None
    converse(system, partial(os.read, streams.input, CHUNK_BYTES), streams.write)


def converse(system: System, receive: Callable[[], bytes], send: Callable[[bytes], None]) -> None:
    """Answers all the lines that have arrived in one write, until `receive` gives nothing."""
    if not __debug__:
        raise Refused("Python is skipping every `assert`; drop -O, and unset PYTHONOPTIMIZE")
    program, parse = Program(system), json.JSONDecoder().raw_decode
    for lines in batches(receive):
        answers = []
        try:
            for line in lines:
                try:
                    request, _ = parse(line)
                except ValueError:
                    raise Refused(f"this is no request of crewlab's: {line[:200]}") from None
                answers.append(answer(program, request))
        finally:
            # crewlab names the first request that has no answer.
            send("\n".join([*answers, ""]).encode(errors="backslashreplace"))

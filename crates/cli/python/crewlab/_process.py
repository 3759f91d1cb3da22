"""Makes this process fit to run handlers, and reads its lines."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

from crewlab._errors import Refused

CHUNK_BYTES = 1 << 16

# As crewlab's own exit codes.
_REFUSED = 2
_INTERRUPTED = 130


def exit_after(job: Callable[[], None]) -> NoReturn:
    """Does `job`, and says in one line why if it cannot."""
    try:
        job()
    except (Refused, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(_REFUSED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    sys.exit(0)


class Streams:
    """What were standard input and output."""

    def __init__(self) -> None:
        self.input = os.dup(0)
        self._output = os.fdopen(os.dup(1), "wb")

    def write(self, data: bytes) -> None:
        """Writes and flushes."""
        self._output.write(data)
        self._output.flush()


def take_streams() -> Streams:
    """Puts the wire out of reach: from now on, all that is printed goes to standard error."""
    streams = Streams()
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return streams


def batches(receive: Callable[[], bytes]) -> Iterator[list[str]]:
    """The whole lines that each call of `receive` completes, but for blank ones."""
    waiting = bytearray()
    while chunk := receive():
        whole, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield _lines(waiting + whole)
            waiting.clear()
        waiting += rest
    yield _lines(waiting)


def _lines(data: bytearray) -> list[str]:
    return list(filter(None, map(str.strip, data.decode(errors="replace").split("\n"))))

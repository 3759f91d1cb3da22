"""What goes wrong, and where in the user's code."""

from __future__ import annotations

import os
import re
import sysconfig
import traceback

_PACKAGE = os.path.dirname(__file__) + os.sep


class Refused(Exception):
    """The system cannot be checked or run as it is written. This is no verdict on the protocol."""


def describe(error: BaseException) -> str:
    """One line on `error`, with the user's file and line. Every copy of a program words it alike."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (_PACKAGE, "<", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    users = [frame for frame in frames if not frame.filename.startswith(libraries)]
    places = users or [frame for frame in frames if not frame.filename.startswith(_PACKAGE)]
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(str(error).split()))
    if isinstance(error, AssertionError):
        text = text or (places[-1].line if places else None) or "an assertion failed"
    else:
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    if not places:
        return text
    return f"{text} (at {os.path.basename(places[-1].filename)}:{places[-1].lineno})"

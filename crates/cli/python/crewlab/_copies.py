"""Gives crewlab copies of a system that no other process could import.

crewlab starts `_relay.py` for each copy that it wants, and that connects to this process. Where
there is `fork`, each is then served by a child of its own, which has seen no other's requests.
Elsewhere each is served by a thread.
"""

from __future__ import annotations

import hmac
import os
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from crewlab._command import Flag, result, words
from crewlab._errors import Refused
from crewlab._process import CHUNK_BYTES
from crewlab._system import System
from crewlab._wire import converse

_WAIT_SECONDS = 0.01
_GREETING_SECONDS = 20


def call_on(command: str, system: System, flags: Mapping[str, Flag], steps: bytes | None) -> Any:
    """The JSON that `crewlab COMMAND` prints about `system`, with `steps` as its schedule."""
    with (
        tempfile.TemporaryDirectory(prefix="crewlab-") as scratch,
        _Copies(system, Path(scratch)) as copies,
    ):
        if steps is not None:
            schedule = Path(scratch, "schedule.json")
            schedule.write_bytes(steps)
            flags = {**flags, "schedule": schedule}
        line = words(command, [f"exec:{shlex.join(copies.command)}"], flags)
        output, errors = Path(scratch, "output"), Path(scratch, "errors")
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        try:
            while process.poll() is None:
                copies.accept()
        finally:
            process.kill()
            process.wait()
        return result(process.returncode, output.read_bytes(), errors.read_bytes())


class _Copies:
    """Listens on 127.0.0.1, and serves only those who can read a file in the private `scratch`."""

    def __init__(self, system: System, scratch: Path) -> None:
        self._system = system
        self._secret = secrets.token_bytes(32)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(_WAIT_SECONDS)
        self._children: list[int] = []
        (scratch / "secret").write_bytes(self._secret)
        relay, port = Path(__file__).with_name("_relay.py"), self._listener.getsockname()[1]
        #: What crewlab runs to get a copy.
        self.command = [sys.executable, "-I", "-S", str(relay), str(port), str(scratch / "secret")]

    def __enter__(self) -> _Copies:  # noqa: PYI034
        # A debugger would stop in a copy, where nobody can reach it.
        self._breakpoint, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
        return self

    def __exit__(self, *_: object) -> None:
        sys.breakpointhook = self._breakpoint
        self._listener.close()
        for child in self._children:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)

    def accept(self) -> None:
        """Waits a moment for a relay, and starts a copy for it."""
        try:
            connection, _ = self._listener.accept()
        except TimeoutError:
            return
        if not hasattr(os, "fork"):
            threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
            return
        sys.stdout.flush()
        sys.stderr.flush()
        with connection, warnings.catch_warnings():
            # Python warns of a fork beside other threads. The child needs none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
            if not child:
                self._be_child(connection)
            self._children.append(child)

    def _be_child(self, connection: socket.socket) -> None:
        try:
            self._listener.close()
            sys.settrace(None)
            # A search runs the handlers in no story's order, so what they print is only noise.
            sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
            self._serve(connection)
        finally:
            os._exit(0)

    def _serve(self, connection: socket.socket) -> None:
        with connection, suppress(ConnectionError, TimeoutError):
            connection.settimeout(_GREETING_SECONDS)
            greeting = b""
            while part := connection.recv(len(self._secret) - len(greeting)):
                greeting += part
                if len(greeting) == len(self._secret):
                    break
            if not hmac.compare_digest(greeting, self._secret):
                return
            connection.settimeout(None)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            receive = partial(connection.recv, CHUNK_BYTES)
            try:
                converse(self._system, receive, connection.sendall)
            except Exception as error:  # noqa: BLE001
                why = str(error) if isinstance(error, Refused) else traceback.format_exc()
                connection.sendall(b"\0" + why.encode(errors="backslashreplace"))
                # To close with requests unread would reset the connection, and lose those words.
                connection.shutdown(socket.SHUT_WR)
                while receive():
                    pass

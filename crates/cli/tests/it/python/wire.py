"""Puts requests to a system, as crewlab does."""

import json
from pathlib import Path

import crewlab
from crewlab._wire import converse

FIXTURES = Path(__file__).parents[5] / "fixtures"
START = {"kind": "start"}


def message(body, src="peer"):
    return {"kind": "message", "src": src, "body": body}


def request(who, event, state=None, disk=None):
    return json.dumps({"op": "step", "who": who, "state": state, "disk": disk, "event": event})


def exchange(system, line):
    """The reply of a copy that has seen nothing else."""
    chunks, written = iter([f"{line}\n".encode(), b""]), []
    converse(system, chunks.__next__, written.append)
    return json.loads(b"".join(written))


def ask(node, event=START, state=None, disk=None):
    return exchange(crewlab.System("test", {"it": node}), request("it", event, state, disk))


def acting(handler):
    """A node that does `handler` at its start, and for each message."""

    class It(crewlab.Node):
        def on_start(self):
            handler(self)

        def on_message(self, src, body):
            handler(self)

    return It()

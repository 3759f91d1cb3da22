"""Puts a node's messages in Maelstrom's envelopes, and takes them out."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any

from crewlab._errors import Refused
from crewlab._shapes import Tree
from crewlab._system import System
from crewlab.monitors import Client

#: Has `src`, `dest` and `body`.
Envelope = dict[str, Any]

# Maelstrom's code for a request that has certainly had no effect.
_ABORTED = 14


class Post:
    """The cluster's nodes go by their names in the system, and outsiders by their own ids."""

    def __init__(
        self, system: System, roles: Sequence[str], init: Tree, write: Callable[[bytes], None]
    ) -> None:
        self._id, ids = init.get("node_id"), init.get("node_ids")
        if not isinstance(ids, list) or self._id not in ids:
            raise Refused("`init` needs a `node_id` that is among its `node_ids`")
        servers = [name for name, node in system.nodes.items() if not isinstance(node, Client)]
        names = roles or (ids if all(one in system.nodes for one in ids) else servers)
        if len(names) != len(ids) or not set(names) <= set(system.nodes):
            raise Refused(
                f"{', '.join(ids)} cannot play {', '.join(names)}; name one node for each id with "
                f"--nodes, out of {', '.join(system.nodes)}"
            )
        self._names, self._ids = dict(zip(ids, names)), dict(zip(names, ids))
        self._has_clients = len(servers) < len(system.nodes)
        self._numbers, self._write = itertools.count(1), write
        #: The node that this process plays.
        self.name: str = self._names[self._id]

    def is_outsider(self, envelope: Envelope) -> bool:
        """Whether it comes from outside the cluster."""
        return envelope["src"] not in self._names

    def open(self, envelope: Envelope) -> Tree:
        """The event that it is to the node."""
        src, message = envelope["src"], envelope["body"]
        number, is_request = message.get("msg_id"), self._has_clients and self.is_outsider(envelope)
        if message.get("type") == "value":
            message = message.get("value")
        elif is_request:
            message = {key: value for key, value in message.items() if key != "msg_id"}
        if is_request:
            message = {"request": {"id": number, "operation": message}}
        return {"kind": "message", "src": self._names.get(src, src), "body": message}

    def send(self, dest: str, message: Tree, cause: Envelope | None) -> None:
        """Sends what the node sent while it handled `cause`."""
        address, is_outsider = self._ids.get(dest, dest), dest not in self._ids
        asked = cause["body"].get("msg_id") if cause and cause["src"] == address else None
        match message:
            case {"response": {"id": number, "result": result}} if (
                is_outsider and self._has_clients
            ):
                message, asked = result, number
        kind = message.get("type") if isinstance(message, dict) else None
        if not isinstance(kind, str) or kind in ("init", "value"):
            self._post(address, {"type": "value", "value": message}, asked)
        elif is_outsider:
            self._post(address, message, asked)
        else:
            # A peer must get exactly the message that was checked.
            self._line(address, message)

    def accept(self, init: Envelope) -> None:
        """Answers `init`."""
        self._post(init["src"], {"type": "init_ok"}, init["body"].get("msg_id"))

    def reject(self, request: Envelope, why: str) -> None:
        """Tells an outsider that its request was not carried out."""
        if "msg_id" in request["body"]:
            error = {"type": "error", "code": _ABORTED, "text": why}
            self._post(request["src"], error, request["body"]["msg_id"])

    def _post(self, address: str, body: Tree, asked: object) -> None:
        reply = {} if asked is None else {"in_reply_to": asked}
        self._line(address, {"msg_id": next(self._numbers)} | reply | body)

    def _line(self, address: str, body: Tree) -> None:
        self._write(f"{json.dumps({'src': self._id, 'dest': address, 'body': body})}\n".encode())

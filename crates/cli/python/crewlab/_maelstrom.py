"""Runs one node for real, with the very steps that a search checks."""

from __future__ import annotations

import json
import os
import queue
import random
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from crewlab._disk import Disk
from crewlab._errors import Refused, describe
from crewlab._launch import fix_hash_seed
from crewlab._post import Envelope, Post
from crewlab._process import CHUNK_BYTES, Streams, batches, exit_after, take_streams
from crewlab._program import Program
from crewlab._shapes import Tree
from crewlab._step import Cut, Step
from crewlab._system import System

# How many reads may wait for the node, before the sender has to.
_BATCHES_MAX = 16


def run_node(system: System, disks: str | os.PathLike[str], nodes: Sequence[str] = ()) -> NoReturn:
    """Runs one node under Maelstrom's node protocol, and exits when standard input ends.

    Args:
        disks: The directory of the nodes' disks. Give the same one after a restart.
        nodes: The node that each of `init`'s `node_ids` plays. By default an id plays the node of
            that name, or else the ids play the nodes that are not a `Client`, in order.
    """
    fix_hash_seed()
    exit_after(partial(run_on, take_streams(), system, Path(disks), nodes))


def run_on(streams: Streams, system: System, disks: Path, nodes: Sequence[str]) -> None:
    """As `run_node`, once the streams are taken."""
    program, timers, node = Program(system), dict[str, float](), None
    for arrival in _arrivals(streams, timers):
        if isinstance(arrival, str):
            assert node is not None
            node.handle({"kind": "timer", "name": arrival})
        elif arrival["body"].get("type") == "init":
            if node is None:
                post = Post(system, nodes, arrival["body"], streams.write)
                node = _Node(program, post, Disk(disks, post.name), timers)
                post.accept(arrival)
                node.handle({"kind": "start"})
            else:
                node.post.accept(arrival)
        elif node is None:
            print("dropped a message that came before `init`", file=sys.stderr)
        else:
            node.handle(node.post.open(arrival), arrival)


class _Node:
    def __init__(self, program: Program, post: Post, disk: Disk, timers: dict[str, float]) -> None:
        self.post, self._program, self._disk, self._timers = post, program, disk, timers
        self._state: Tree = None

    def handle(self, event: Tree, cause: Envelope | None = None) -> None:
        name = self.post.name
        request = {"who": name, "state": self._state, "disk": self._disk.value, "event": event}
        try:
            step = self._program.run(request, random.randrange)
        except Refused as refusal:
            return self._fail(str(refusal), cause)
        if step.error is not None:
            traceback.print_exception(step.error)
            return self._fail(describe(step.error), cause)
        if step.bound is not None:
            return self._fail(f"it reached a bound: {step.bound}", cause)
        return self._carry_out(step, cause)

    def _fail(self, why: str, cause: Envelope | None) -> None:
        """Nothing has been done yet, so an outsider's bad request need not end the node."""
        if cause is None or not self.post.is_outsider(cause):
            sys.exit(f"error: {self.post.name} stops: {why}")
        self.post.reject(cause, why)

    def _carry_out(self, step: Step, cause: Envelope | None) -> None:
        done = Cut(None, 0, 0)
        for cut in (*step.cuts, step.so_far()):
            # Within an atomic block the store comes first: a crash then only loses messages.
            if cut.stored is not None and cut.stored != done.stored:
                self._disk.store(cut.stored)
            for fact in step.facts[done.announced : cut.announced]:
                print(f"{self.post.name} announces {fact}", file=sys.stderr)
            for dest, body in step.sent[done.sent : cut.sent]:
                self.post.send(dest, json.loads(body), cause)
            done = cut
        self._state, now = json.loads(step.state), time.monotonic()
        for timer in step.cancelled:
            self._timers.pop(timer, None)
        self._timers.update({timer: now + seconds for timer, seconds in step.timers.items()})


def _arrivals(streams: Streams, timers: dict[str, float]) -> Iterator[Envelope | str]:
    """Each message, and the name of each timer as it falls due. Neither can starve the other."""
    inbox = queue.Queue[list[str] | None](_BATCHES_MAX)

    def listen() -> None:
        try:
            for lines in batches(partial(os.read, streams.input, CHUNK_BYTES)):
                inbox.put(lines)
        finally:
            inbox.put(None)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        patience = min(timers.values(), default=float("inf")) - time.monotonic()
        with suppress(queue.Empty):
            lines = inbox.get(timeout=min(max(patience, 0), threading.TIMEOUT_MAX))
            if lines is None:
                return
            yield from filter(None, map(_envelope, lines))
        now = time.monotonic()
        for timer in sorted(timers, key=timers.__getitem__):
            if timers.get(timer, float("inf")) <= now:
                del timers[timer]
                yield timer


def _envelope(line: str) -> Envelope | None:
    with suppress(ValueError, RecursionError):
        match envelope := json.loads(line):
            case {"src": str(), "body": dict()}:
                return dict(envelope)
    print(f"dropped a line that is no message: {line[:200]!r}", file=sys.stderr)
    return None

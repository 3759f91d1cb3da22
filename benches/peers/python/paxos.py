"""`paxos.py SERVERS QUORUM CLIENTS OPERATIONS`: the protocol of `src/actors/ours/paxos.rs`."""

import sys
from dataclasses import dataclass, field
from typing import Any

import crewlab
from crewlab.monitors import Client, Linearizable

# A ballot, and the value that was accepted in it.
Vote = tuple[int, int]


@dataclass
class Decree:
    """Keeps the first value that is proposed, and answers every proposal with it."""

    value: int | None = None

    def apply(self, value: int) -> int:
        if self.value is None:
            self.value = value
        return self.value


@dataclass
class Preparing:
    wish: int
    promises: dict[str, Vote | None]


@dataclass
class Proposing:
    value: int
    accepts: set[str]


@dataclass
class Decided:
    value: int


@dataclass
class Server(crewlab.Node):
    ballot: int
    others: tuple[str, ...]
    quorum: int
    promised: int = 0
    accepted: Vote | None = None
    phase: Preparing | Proposing | Decided | None = None
    # Each client that waits, and the id of its request.
    waiting: dict[str, int] = field(default_factory=dict)

    def on_message(self, src: str, message: Any) -> None:
        match self.phase, message:
            case Decided(value), {"request": {"id": number}}:
                self.send(src, {"response": {"id": number, "result": value}})
            case Decided(), _:
                pass
            case _, {"request": {"id": number, "operation": wish}}:
                self.waiting[src] = number
                if self.ballot > self.promised:
                    self.promised = self.ballot
                    self.phase = Preparing(wish, {self.name: self.accepted})
                    self.tell_others({"prepare": self.ballot})
            case _, {"prepare": ballot} if ballot > self.promised:
                self.promised, self.phase = ballot, None
                self.send(src, {"promise": self.accepted})
            case _, {"accept": vote} if vote[0] >= self.promised:
                self.promised, self.phase, self.accepted = vote[0], None, vote
                self.send(src, "accepted")
            case Preparing(_, promises), {"promise": vote}:
                promises[src] = vote
            case Proposing(_, accepts), "accepted":
                accepts.add(src)
            case _, {"decided": value}:
                self.decide(value)
        self.advance()

    def advance(self) -> None:
        """Goes on to the next phase if a quorum has answered in this one."""
        if isinstance(self.phase, Preparing) and len(self.phase.promises) >= self.quorum:
            votes = filter(None, self.phase.promises.values())
            _, value = max(votes, default=(0, self.phase.wish))
            self.accepted, self.phase = (self.ballot, value), Proposing(value, {self.name})
            self.tell_others({"accept": self.accepted})
        if isinstance(self.phase, Proposing) and len(self.phase.accepts) >= self.quorum:
            self.tell_others({"decided": self.phase.value})
            self.decide(self.phase.value)

    def decide(self, value: int) -> None:
        for client, number in self.waiting.items():
            self.send(client, {"response": {"id": number, "result": value}})
        self.promised, self.accepted, self.phase, self.waiting = 0, None, Decided(value), {}

    def tell_others(self, message: object) -> None:
        for other in self.others:
            self.send(other, message)


def build(servers: int, quorum: int, clients: int, operations: int) -> crewlab.System:
    names = [f"s{number + 1}" for number in range(servers)]
    nodes: dict[str, crewlab.Node] = {
        name: Server(ballot, tuple(other for other in names if other != name), quorum)
        for ballot, name in enumerate(names, 1)
    }
    for place in range(clients):
        nodes[f"c{place + 1}"] = Client(names[place % servers], [place + 1] * operations)
    return crewlab.System("paxos", nodes, {"linearizable": Linearizable(Decree())})


if __name__ == "__main__":
    crewlab.serve(build(*map(int, sys.argv[1:])))

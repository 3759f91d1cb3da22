# mypy: disable-error-code="import-not-found, import-untyped, misc"
"""The squads as a Mesa model. Prints the seconds taken and the answer.

Takes cells, ticks, and how to order the agents: `sort` has Mesa's agent set sort them in each tick,
and `given` loops over a list that is already in order. Building the model and working out the keys
are left out of the time.
"""

import math
import sys
import time

from mesa import Model
from mesa.discrete_space import Cell, CellAgent, FixedAgent, OrthogonalVonNeumannGrid

SEED = 1
SIDE = 6
MASK = 2**64 - 1


def activation_key(tick: int, cell: int) -> int:
    mixed = ((SEED ^ tick << 32 ^ cell) + 0x9E3779B97F4A7C15) & MASK
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & MASK
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & MASK
    return mixed ^ mixed >> 31


class Courier(CellAgent):
    def __init__(self, model: "Squads", home: Cell, way: tuple[int, int], sparks: int) -> None:
        super().__init__(model)
        self.cell = home
        self.way = way
        self.sparks_left = sparks
        self.carries = False
        self.memory = 0

    def is_open(self, way: tuple[int, int]) -> bool:
        ahead = self.cell.connections.get(way)
        return ahead is not None and ahead.is_empty and ahead not in self.model.walls

    def step(self) -> None:
        if not self.carries and self.cell in self.model.sources:
            self.carries = self.sparks_left > 0
            self.sparks_left -= self.carries
        elif self.carries and self.cell in self.model.beacons:
            self.carries = False
            self.model.delivered += 1
        elif self.is_open(self.way):
            self.move_relative(self.way)
        elif self.is_open(back := (-self.way[0], -self.way[1])):
            self.way = back
            self.move_relative(back)


class Talker(FixedAgent):
    def __init__(self, model: "Squads", home: Cell) -> None:
        super().__init__(model)
        self.cell = home
        self.carries = False
        self.memory = 0
        self.inbox: list[int | None] = [None, None]  # For even ticks and odd ones.
        self.next: Talker | None = None

    def say(self, bit: int | None) -> None:
        if self.next:
            self.next.inbox[1 - self.model.steps % 2] = bit


class Caller(Talker):
    def step(self) -> None:
        self.say(self.memory)
        self.memory ^= 1


class Relay(Talker):
    def step(self) -> None:
        self.say(self.inbox[self.model.steps % 2])


class Listener(Talker):
    def step(self) -> None:
        if (bit := self.inbox[self.model.steps % 2]) is not None:
            self.memory = bit


class Squads(Model):
    def __init__(self, cells: int, ticks: int, *, sorts: bool) -> None:
        super().__init__(seed=SEED)
        self.sorts = sorts
        squads = math.ceil(cells / 5)
        columns = math.isqrt(squads - 1) + 1
        size = (columns * SIDE, math.ceil(squads / columns) * SIDE)
        self.grid = OrthogonalVonNeumannGrid(size, torus=False, random=self.random)
        self.sources: set[Cell] = set()
        self.beacons: set[Cell] = set()
        self.walls: set[Cell] = set()
        self.delivered = 0
        self.crew: list[Courier | Talker] = []
        sparks = min(ticks // 10 + 1, 500_000 // squads)
        for squad in range(squads):
            self.add_squad(squad % columns * SIDE, squad // columns * SIDE, cells, sparks)
        self.keys = [self.keys_at(tick) for tick in range(1, ticks + 1)]
        self.orders = [sorted(keys, key=keys.__getitem__) for keys in self.keys]

    def add_squad(self, left: int, top: int, cells: int, sparks: int) -> None:
        for east, south in [(1, 0), (0, 1)]:
            x, y = left + 2 * south, top + 2 * east
            self.sources.add(self.grid[x, y])
            self.beacons.add(self.grid[x + 4 * east, y + 4 * south])
            self.walls.add(self.grid[x + 5 * east, y + 5 * south])
            if len(self.crew) < cells:
                self.crew.append(Courier(self, self.grid[x, y], (east, south), sparks))
        for role, x, y in [(Caller, 0, 0), (Relay, 1, 0), (Listener, 1, 1)]:
            if len(self.crew) < cells:
                talker = role(self, self.grid[left + x, top + y])
                if isinstance(previous := self.crew[-1], Talker):
                    previous.next = talker
                self.crew.append(talker)

    def keys_at(self, tick: int) -> dict[Courier | Talker, int]:
        return {agent: activation_key(tick, cell) for cell, agent in enumerate(self.crew)}

    def step(self) -> None:
        if self.sorts:
            self.agents.sort(self.keys[self.steps - 1].__getitem__, ascending=True).do("step")
        else:
            for agent in self.orders[self.steps - 1]:
                agent.step()

    def answer(self) -> int:
        total = 1_000_003 * self.delivered
        for weight, agent in enumerate(self.crew, start=1):
            x, y = agent.cell.coordinate
            total += weight * (x + 7 * y + 31 * agent.memory + 67 * agent.carries)
        return total


def main() -> None:
    cells, ticks = map(int, sys.argv[1:3])
    model = Squads(cells, ticks, sorts=sys.argv[3] == "sort")
    start = time.perf_counter()
    for _ in range(ticks):
        model.step()
    print(time.perf_counter() - start, model.answer())


if __name__ == "__main__":
    main()

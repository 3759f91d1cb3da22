"""Steps a second of the ports example as a PettingZoo environment, beside a bare pipe."""

import statistics
import subprocess
import time
from collections.abc import Callable

from crewlab.environment import HabitatEnv

EPISODES, TICKS = 300, 128
CREWS = {"2 couriers": ["west-courier", "east-courier"], "all 10 cells": None}


def steps_a_second(episode: Callable[[], None]) -> str:
    """That of the median episode, and that of all together."""
    seconds = []
    for _ in range(EPISODES):
        started = time.perf_counter()
        episode()
        seconds.append(time.perf_counter() - started)
    return f"{TICKS / statistics.median(seconds):9,.0f} {TICKS / statistics.mean(seconds):9,.0f}"


def measure(name: str, env: HabitatEnv) -> None:
    def draw() -> dict[str, int]:
        return {cell: int(env.action_space(cell).sample()) for cell in env.possible_agents}

    drawn = [draw() for _ in range(TICKS)]

    def replaying() -> None:
        env.reset()
        for actions in drawn:
            env.step(actions)

    def sampling() -> None:
        env.reset()
        while env.agents:
            env.step(draw())

    print(steps_a_second(replaying), f"{name}, actions drawn beforehand")
    print(steps_a_second(sampling), f"{name}, sampled at each step")


def echoing() -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as cat:

        def episode() -> None:
            assert cat.stdin and cat.stdout
            for _ in range(TICKS):
                cat.stdin.write(b"\n")
                cat.stdout.read(1)

        print(steps_a_second(episode), "a bare line to `cat` and back")


if __name__ == "__main__":
    print("   median      mean")
    for name, cells in CREWS.items():
        measure(name, HabitatEnv("example:ports-calm", cells))
    echoing()

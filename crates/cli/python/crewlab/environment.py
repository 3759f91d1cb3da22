"""A habitat as a PettingZoo parallel environment. It needs `pip install crewlab[pettingzoo]`::

    env = parallel_env("example:ports-calm", ["west-courier", "east-courier"])
    observations, infos = env.reset(seed=7)
    while env.agents:
        env.step({cell: env.action_space(cell).sample() for cell in env.agents})
    print(env.finish("episode.bin").verdicts)

The cells that are not driven run their own programs. `crewlab verify` replays the actions.
"""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, SupportsIndex

try:
    import numpy as np
    from gymnasium.spaces import Discrete, MultiDiscrete
    from gymnasium.utils import EzPickle
    from numpy.typing import NDArray
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(f"{missing}; install `crewlab[pettingzoo]`") from None

from crewlab._command import Faults, Flag, Location, schedule_file
from crewlab._drive import Drive
from crewlab._graded import Graded, graded

__all__ = ["HabitatEnv", "parallel_env"]

Observations = dict[str, NDArray[np.int64]]
Infos = dict[str, dict[str, Any]]

_REWARDS = {"pass": 1.0, "fail": -1.0}


class HabitatEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """Each driven cell is an agent, and each step is a tick.

    Args:
        world: A file, or `example:NAME`.
        cells: Those to drive, by name or id. By default, all that the world starts with.
        schedule: The faults of each episode.
        flags: Others of `crewlab habitat drive`, such as `contract` and `programs`.
    """

    def __init__(
        self,
        world: Location,
        cells: Sequence[str | int] | None = None,
        *,
        schedule: Faults | None = None,
        **flags: Flag,
    ) -> None:
        # A copy is made from these arguments, since a process cannot be copied.
        EzPickle.__init__(self, world, cells, schedule=schedule, **flags)
        with schedule_file(schedule) as path:
            self._drive = Drive(world, {"cells": cells, "schedule": path, **flags})
        seats = {seat["name"]: seat for seat in self._drive.greeting["cells"]}
        self.metadata = {"name": "crewlab_habitat_v0", "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(seats)
        self.agents: list[str] = []
        #: What each action of each agent does, in the rule language.
        self.action_names: dict[str, list[str]] = {
            name: seat["actions"] for name, seat in seats.items()
        }
        #: What each number in each agent's observation is.
        self.sense_names: dict[str, list[str]] = {
            name: [sense["name"] for sense in seat["senses"]] for name, seat in seats.items()
        }
        self.action_spaces: dict[str, Discrete[np.int64]] = {
            name: Discrete(len(actions)) for name, actions in self.action_names.items()
        }
        self.observation_spaces: dict[str, MultiDiscrete] = {
            name: MultiDiscrete([sense["values"] for sense in seat["senses"]])
            for name, seat in seats.items()
        }
        ends = accumulate(map(len, self.sense_names.values()), initial=0)
        self._parts = [slice(*bounds) for bounds in pairwise(ends)]

    def action_space(self, agent: str) -> Discrete[np.int64]:
        """0 waits, and the rest are the deeds of the cell's program."""
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> MultiDiscrete:
        """All that a rule of the cell could test."""
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Starts an episode.

        Args:
            seed: Replaces the world's, which orders the turns in each tick, from now on.
            options: `schedule` is a list of faults for this episode alone.
        """
        seed = None if seed is None else operator.index(seed)
        request = {"op": "reset", "seed": seed, "schedule": (options or {}).get("schedule")}
        pause = self._drive.ask(json.dumps(request))
        self.agents = self.possible_agents.copy()
        return self._observe(pause)

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Runs one tick. The last is rewarded with 1 if all verdicts pass, and -1 if one fails."""
        agents = self.agents
        if not agents:
            raise RuntimeError("no episode is running; call reset()")
        if actions.keys() != self.action_spaces.keys():
            raise ValueError(f"give one action for each of {agents}, not for {list(actions)}")
        chosen = [operator.index(actions[agent]) for agent in agents]
        pause = self._drive.ask(f'{{"op":"step","actions":{chosen}}}')
        observations, infos = self._observe(pause)
        result = pause["result"]
        if result:
            self.agents = []
        rewards = dict.fromkeys(agents, _REWARDS.get(result, 0.0))
        ended = dict.fromkeys(agents, result is not None)
        return observations, rewards, ended, dict.fromkeys(agents, False), infos

    def finish(self, receipt: Location | None = None) -> Graded:
        """The verdicts of the episode that has just ended. A `receipt` of it holds every action."""
        path = None if receipt is None else os.path.abspath(receipt)
        return graded(self._drive.ask(json.dumps({"op": "finish", "receipt": path})))

    def close(self) -> None:
        """Ends the process that runs the habitat."""
        self._drive.close()

    def _observe(self, pause: Any) -> tuple[Observations, Infos]:
        observations, infos = {}, {}
        tick, delivered = pause["tick"], pause["delivered"]
        # One array for all takes half as long as one for each.
        senses = np.frombuffer(b"".join(map(bytes, pause["senses"])), np.uint8).astype(np.int64)
        for agent, part, error in zip(self.agents, self._parts, pause["errors"], strict=True):
            observations[agent] = senses[part]
            infos[agent] = {"tick": tick, "delivered": delivered, "error": error}
        return observations, infos


#: The name by which PettingZoo's users expect to make one.
parallel_env = HabitatEnv

"""A habitat as a PettingZoo environment."""

import crewlab
import pytest
from crewlab import files
from crewlab.environment import parallel_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

pytestmark = pytest.mark.filterwarnings("error")

PORTS, REQUESTERS = "example:ports-calm", ["west-requester", "east-requester"]


def ask(senses):
    state, _, wanted, _, heard = senses[:5]
    return 0 if state else 1 if heard == 1 + wanted else 2


def episode(env, policy, **reset):
    observations, _ = env.reset(**reset)
    rewards = []
    while env.agents:
        actions = {cell: policy(senses) for cell, senses in observations.items()}
        observations, reward, *_ = env.step(actions)
        assert all(observations[cell] in env.observation_space(cell) for cell in actions)
        rewards.append(reward[env.possible_agents[0]])
    assert not any(rewards[:-1])
    return rewards[-1]


@pytest.mark.parametrize(
    ("world", "cells"), [(PORTS, REQUESTERS), (PORTS, None), ("example:construction-calm", None)]
)
def test_it_passes_the_tests_of_pettingzoo(world, cells):
    parallel_api_test(parallel_env(world, cells))
    parallel_seed_test(lambda: parallel_env(world, cells))


def test_the_reward_is_the_verdict_that_the_receipt_replays(tmp_path):
    env, receipt = parallel_env(PORTS, REQUESTERS), tmp_path / "episode.bin"
    for policy, reward in (ask, 1), (lambda _: 0, -1):
        assert episode(env, policy, seed=3) == reward
        graded, replayed = env.finish(receipt), files.verify(receipt)
        assert (replayed.passed, replayed.verdicts) == (reward == 1, graded.verdicts)
        assert replayed.report["driven"] == REQUESTERS


def test_an_episode_has_its_own_faults_or_else_those_of_the_environment():
    cut = [{"kind": "outage", "link": "west-ask", "tick": 0, "ticks": 128}]
    env = parallel_env(PORTS, [10, 11], schedule=cut)
    assert episode(env, ask, options={"schedule": []}) == 1
    assert episode(env, ask) == -1


def test_mistakes_are_named_and_change_nothing():
    with pytest.raises(crewlab.Refused, match="did you mean `west-courier`"):
        parallel_env(PORTS, ["west-curier"])
    env = parallel_env(PORTS, ["west-requester"])
    with pytest.raises(RuntimeError, match="reset"):
        env.step({"west-requester": 0})
    env.reset()
    with pytest.raises(ValueError, match="one action for each"):
        env.step({})
    with pytest.raises(crewlab.Refused, match="west-requester has the actions 0 to 2, not 3"):
        env.step({"west-requester": 3})
    infos = env.step({"west-requester": 1})[-1]
    assert infos == {"west-requester": {"tick": 1, "delivered": 0, "error": "no_message"}}
    env.close()
    with pytest.raises(crewlab.Refused, match="closed"):
        env.reset()

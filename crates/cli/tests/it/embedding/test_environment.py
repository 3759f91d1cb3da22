"""A habitat as a PettingZoo environment."""

import pickle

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


def test_couriers_find_their_way_by_what_they_observe():
    env = parallel_env(PORTS, ["west-courier", "east-courier"])
    names, actions = env.sense_names["west-courier"], env.action_names["west-courier"]

    def courier(senses):
        me = dict(zip(names, senses, strict=True))
        step, at_source, at_depot = me["slot step"], me["at"] == 1, me["at"] == 2
        ordered = me["message from adapter"]
        deeds = [
            (step == 0 and ordered, "take adapter"),
            (step == 1 and at_source and not me["carrying"], "pick up"),
            (me["carrying"] and at_depot, "drop"),
            (step == 2 and me["message from report"], "take report"),
            (step == 3 and at_source or step == 4 and ordered, "send proof"),
            (step in (0, 2, 4), "wait"),
            (at_depot, "move back"),
            *((not me[f"blocked {way}"], f"move {way}") for way in ("forward", "left", "right")),
            (True, "move back"),
        ]
        deed = next(deed for is_due, deed in deeds if is_due)
        return next(at for at, action in enumerate(actions) if action.startswith(deed))

    assert episode(env, courier) == 1
    assert env.finish().report["lanes"] == files.run(PORTS).report["lanes"]


def test_a_builder_builds_by_what_it_observes_of_the_site():
    env = parallel_env("example:construction-calm", ["builder"])
    assert env.sense_names["builder"][15:17] == ["has material", "stage of keeper"]
    gather, build, activate = 1, 2, 3

    def builder(senses):
        return {1: build if senses[15] else gather, 2: build, 3: build, 4: activate, 5: 0}[
            senses[16]
        ]

    assert episode(env, builder) == 1


def test_a_copy_has_a_habitat_of_its_own():
    env = parallel_env(PORTS, REQUESTERS, contract="strict-ports")
    copy = pickle.loads(pickle.dumps(env))
    env.close()
    episode(copy, ask)
    assert copy.finish().report["contract"] == "strict-ports"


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

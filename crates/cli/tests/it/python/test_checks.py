"""`crewlab.explore` and `crewlab.replay`, as a user's tests call them."""

import itertools
import os
import random
import subprocess
import sys
from dataclasses import dataclass

import crewlab
import pytest
from crewlab.monitors import Answered, AtMostOnce


@pytest.fixture(params=["fork", "no fork"])
def platform(request, monkeypatch):
    if request.param == "no fork":
        monkeypatch.delattr(os, "fork")


def payment(*, is_atomic=True, also=lambda bank: None):
    """No other process could import any of it."""

    @dataclass(frozen=True)
    class Charge:
        order: int

    class Shop(crewlab.Node):
        def on_start(self):
            self.mood = self.choose(["calm", "hurried"])
            self.announce("ordered")
            self.on_timer("retry")

        def on_timer(self, timer):
            self.send("bank", Charge(1 << 70))
            self.set_timer(timer)

        def on_message(self, src, charge):
            self.announce("paid")
            self.cancel_timer("retry")

    class Bank(crewlab.Node):
        def on_message(self, src, charge):
            also(self)
            self.latest = charge.order
            if charge not in self.load(set()):
                with self.atomic():
                    self.announce("charged", charge.order)
                    if is_atomic:
                        self.store({charge})
                self.store({charge})
            self.send(src, charge)

    monitors = {"once": AtMostOnce("charged"), "answered": Answered("ordered", "paid")}
    return crewlab.System("payment", {"shop": Shop(), "bank": Bank()}, monitors)


def test_a_bug_is_found_kept_and_replayed_and_its_fix_is_proved(platform, tmp_path):
    with pytest.raises(crewlab.Broken, match="`once` fails with 1 fault") as caught:
        crewlab.explore(payment(is_atomic=False), keep=tmp_path / "kept")
    least = caught.value.exploration.counterexamples[0]
    assert "bank crashes" in str(caught.value)

    (kept,) = (tmp_path / "kept").iterdir()
    for schedule in (least.schedule, kept, str(caught.value).partition("replay:")[2]):
        with pytest.raises(crewlab.Broken, match=r"(?s)`once` fails.*bank crashes"):
            crewlab.replay(payment(is_atomic=False), schedule)
    run = crewlab.replay(payment(), kept)
    assert [fact for fact in run.facts if fact[0] == "bank"] == [("bank", "charged", 1 << 70)]
    assert run.nodes["bank"].latest == next(iter(run.disks["bank"])).order == 1 << 70

    found = crewlab.explore(payment(), max_faults=1, proof=tmp_path / "proof")
    assert (found.result, found.states > 10) == ("proved", True)
    verify = [os.environ["CREWLAB_BINARY"], "verify", tmp_path / "proof"]
    subprocess.run(verify, check=True, capture_output=True)


def test_the_options_choose_the_space():
    broken = payment(is_atomic=False)
    for space in ({"kinds": ["drop", "duplicate"]}, {"nodes": ["shop"]}, {"max_faults": 0}):
        crewlab.explore(broken, **{"max_faults": 1} | space)
    with pytest.raises(crewlab.Broken, match="`answered` fails"):
        crewlab.explore(payment(), kinds=["kill"], verdict="answered", all_verdicts=True)
    with pytest.raises(crewlab.Refused, match="flood"):
        crewlab.explore(broken, kinds=["flood"])
    with pytest.raises(ValueError, match="max_faults=0"):
        crewlab.explore(broken, kinds=[])


def test_a_result_that_proves_nothing_fails_the_test():
    misspelt = crewlab.System("payment", payment().nodes, {"once": AtMostOnce("chraged")})
    with pytest.raises(crewlab.Undecided, match="no run shows the fact `chraged`"):
        crewlab.explore(misspelt)

    def count(bank):
        bank.count = getattr(bank, "count", 0) + 1

    with pytest.raises(crewlab.Undecided, match="stopped"):
        crewlab.explore(payment(also=count), max_faults="any", seconds=1, memory_mib=512)


def test_a_replay_stops_a_debugger_once_for_each_step(platform, monkeypatch):
    stops = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append(os.getpid()))
    run = crewlab.replay(payment(also=lambda bank: breakpoint()))  # noqa: T100
    assert [step.get("dest") for step in run.schedule].count("bank") == 1
    assert stops == [os.getpid()]


def test_an_exception_in_a_handler_is_the_cause_of_a_failed_replay():
    def divide(bank):
        return 1 / (0 if bank.load() else 1)

    place = rf"ZeroDivisionError.*\(at test_checks.py:{divide.__code__.co_firstlineno + 1}\)"
    with pytest.raises(crewlab.Broken, match=f"`no-error` fails with 1 fault: .*{place}") as found:
        crewlab.explore(payment(also=divide))
    with pytest.raises(crewlab.Broken) as replayed:
        crewlab.replay(payment(also=divide), found.value.exploration.counterexamples[0].schedule)
    assert isinstance(replayed.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    "source", [itertools.count().__next__, random.random], ids=["count", "luck"]
)
def test_an_impure_handler_is_refused(platform, source):
    with pytest.raises(crewlab.Refused, match="pure"):
        crewlab.explore(payment(also=lambda bank: bank.announce("n", source())), max_faults=1)


def test_the_second_copy_is_another_process_and_none_is_left_behind():
    with pytest.raises(crewlab.Refused, match="pure"):
        crewlab.explore(payment(also=lambda bank: bank.announce("n", os.getpid())), max_faults=0)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_a_refusal_in_a_copy_reaches_the_test(platform):
    with pytest.raises(crewlab.Refused, match="`Bank.file` holds a `module`"):
        crewlab.explore(payment(also=lambda bank: setattr(bank, "file", os)))

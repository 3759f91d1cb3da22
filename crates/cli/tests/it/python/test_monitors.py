"""Each ready-made monitor passes what it should, and fails what it should."""

import itertools
import random

import crewlab
import pytest
from crewlab.monitors import Agreement, Answered, AtMostOnce, ExactlyOnce, Linearizable, Register
from wire import START, exchange, request


def verdict(monitor, facts):
    """Why it fails, or else what it is owed, after each `(node, name, value)`."""
    system, state, owed = crewlab.System("test", {"a": crewlab.Node()}, {"it": monitor}), None, None
    events = [
        {"kind": "kill", "node": src}
        if name == "kill"
        else {"kind": "fact", "src": src, "body": {name: value}}
        for src, name, value in facts
    ]
    for event in [START, *events]:
        reply = exchange(system, request("it", event, state))
        if "fail" in reply:
            return reply["fail"]
        state, owed = reply["state"], reply.get("owes", owed)
    return owed


ASK, DO = ("a", "ask", {"n": 1}), ("b", "do", {"n": 1})
WRITE, WRITTEN = ("a", "call", {"write": 1}), ("a", "return", None)
READ = ("b", "call", "read")


@pytest.mark.parametrize(
    ("monitor", "facts", "said"),
    [
        (AtMostOnce("do"), [("a", "do", 1), ("a", "do", True), ASK, ASK], None),
        (AtMostOnce("do"), [DO, DO], '`do` happened twice for {"n":1}'),
        (ExactlyOnce("ask", "do"), [ASK, ASK, DO, ASK], None),
        (ExactlyOnce("ask", "do"), [ASK], '`do` for {"n":1}'),
        (ExactlyOnce("ask", "do"), [ASK, DO, DO], '`do` happened twice for {"n":1}'),
        (ExactlyOnce("ask", "do"), [DO], '`do` happened for {"n":1} with no `ask` before it'),
        (Answered("ask", "do"), [ASK, DO], None),
        (Answered("ask", "do"), [ASK, DO, ASK, ("b", "kill", 0)], '`do` for {"n":1}'),
        (Answered("ask", "do"), [ASK, ("a", "kill", 0)], None),
        (Answered.calls(), [WRITE, READ, WRITTEN], '`return` for "b"'),
        (Agreement("x"), [("a", "x", 1), ("b", "x", 1)], None),
        (Agreement("x"), [("a", "x", 1), ("b", "x", 2)], "`x` was 1, and b now says 2"),
        (Agreement("x", per_key=True), [("a", "x", [1, 1]), ("b", "x", [2, 2])], None),
        (
            Agreement("x", per_key=True),
            [("a", "x", [1, 1]), ("b", "x", [1, 2])],
            "`x` for 1 was 1, and b now says 2",
        ),
        (Linearizable(Register()), [WRITE, READ, WRITTEN, ("b", "return", None)], None),
        (
            Linearizable(Register()),
            [WRITE, WRITTEN, READ, ("b", "return", None)],
            'b\'s "read" gave null, but any one order of the operations gives 1',
        ),
        (Linearizable(Register()), [WRITTEN], "a got null with no call open"),
    ],
)
def test_a_monitor_says_what_went_wrong(monitor, facts, said):
    assert verdict(monitor, facts) == said


def fits_some_order(operations):
    """Tries every order of `[called, returned, operation, result]`, with and without open ones."""
    ended = [one for one in operations if one[1] is not None]
    for size in range(len(ended), len(operations) + 1):
        for order in itertools.permutations(operations, size):
            pairs, register = itertools.combinations(order, 2), Register()
            if (
                all(one in order for one in ended)
                and all(later[1] is None or later[1] > sooner[0] for sooner, later in pairs)
                and all(register.apply(one[2]) == one[3] or one[1] is None for one in order)
            ):
                return True
    return False


def test_linearizable_agrees_with_trying_every_order():
    dice, outcomes = random.Random(1), set()
    for _ in range(150):
        facts, operations, waiting = [], [], {}
        while len(operations) < 5:
            client = dice.choice("abc")
            if client in waiting and dice.random() < 0.8:
                one = waiting.pop(client)
                one[1], one[3] = len(facts), dice.choice([None, 1, 2]) if one[2] == "read" else None
                facts.append((client, "return", one[3]))
            else:
                asked = dice.choice(["read", "read", {"write": 1}, {"write": 2}])
                waiting[client] = [len(facts), None, asked, None]
                operations.append(waiting[client])
                facts.append((client, "call", asked))
        is_fine = verdict(Linearizable(Register()), facts) is None
        assert is_fine == fits_some_order(operations), facts
        outcomes.add(is_fine)
    assert outcomes == {True, False}

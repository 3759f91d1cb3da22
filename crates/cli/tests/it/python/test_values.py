"""A state has one text, and reads back as it was."""

import enum
import json
import logging
import random
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from http import HTTPStatus
from typing import Generic, NamedTuple, TypeVar
from uuid import UUID

import crewlab
import pytest
from wire import acting, ask, message

T = TypeVar("T")


class Phase(enum.Enum):
    READY = 1
    DONE = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Ballot(NamedTuple):
    round: int
    by: str


@dataclass(frozen=True, slots=True)
class Vote:
    ballot: Ballot
    value: object = None


@dataclass
class Box(Generic[T]):
    items: list


class Ledger:
    def __init__(self):
        self.__lines = [1]

    def __eq__(self, other):
        return vars(self) == vars(other)


VALUES = [
    *(None, True, 1, 1.0, 0.0, -0.0, 10**30, float("inf"), 1j, "1", "", "é\n\0\u2028", b"1"),
    *([], (), set(), frozenset(), {}, deque(), Counter(), OrderedDict(), bytearray(b"1")),
    *([1], [True], (1,), {1}, {True}, frozenset({1}), {1: 1}, {"1": 1}, deque([1]), deque([1], 2)),
    *({"$set": [1]}, {"$set": [1], "b": 2}, {"": 1}, {(1, "a"): {None, 2, "b", Phase.DONE}}),
    *(OrderedDict(a=1, b=2), OrderedDict(b=2, a=1), Counter("aab"), defaultdict(list, a=[1])),
    *(defaultdict(Ledger), Phase.READY, Access.READ, Access.READ | Access.WRITE, Access(0)),
    *(HTTPStatus.OK, Ballot(1, "a"), (1, "a"), Vote(Ballot(1, "a")), Box([{Vote(Ballot(2, ""))}])),
    *(Box[int]([1]), Ledger(), range(1, 9, 2), Decimal("1.0"), Decimal("1.00"), Fraction(1, 3)),
    *(
        UUID(int=7),
        date(2020, 1, 2),
        datetime(2020, 1, 2, tzinfo=timezone.utc),
        timedelta(-1, 2, 3),
    ),
]


HATCH = []


class Holder(crewlab.Node):
    def on_start(self):
        self.x = HATCH.pop()

    def on_message(self, src, body):
        HATCH.append(self.x)


def state_with(value):
    HATCH.append(value)
    return ask(Holder())["state"]


def read_back(state):
    ask(Holder(), message(0), state)
    return HATCH.pop()


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_value_reads_back_in_another_copy(value):
    state = state_with(value)
    back = read_back(state)
    assert back == value
    assert isinstance(back, type(value))
    assert json.dumps(state_with(back)) == json.dumps(state)


def test_no_two_values_have_one_text():
    assert len({json.dumps(state_with(value)) for value in VALUES}) == len(VALUES)


def test_the_order_in_which_a_set_or_a_dict_was_filled_is_no_part_of_a_state():
    keys, texts = [0, 8, 16, "a", "b", None, (1, 2), Phase.DONE, frozenset("xyz")], set()
    for seed in range(20):
        random.Random(seed).shuffle(keys)
        named = {str(key): 1 for key in keys if not isinstance(key, frozenset)}
        texts.add(json.dumps(state_with([set(keys), dict.fromkeys(keys), named])))
    assert len(texts) == 1


def test_a_state_is_readable():
    value = [Phase.READY, Vote(Ballot(1, "a"), {"b", "a"})]
    vote = {"ballot": {"$Ballot": {"by": "a", "round": 1}}, "value": {"$set": ["a", "b"]}}
    assert state_with(value) == {"x": [{"$Phase": "READY"}, {"$Vote": vote}]}


def test_sets_and_what_is_made_of_them_iterate_in_order():
    back = read_back(state_with(set("hgfedcba")))
    assert "".join(back) == "abcdefgh"
    assert "".join(back - {"c"}) == "abdefgh"
    assert "".join(set("zyx") | back) == "abcdefghxyz"
    assert (back.pop(), repr(back & set("cb"))) == ("a", "{'b', 'c'}")


def test_local_classes_of_one_name_stay_apart():
    def made(number):
        @dataclass
        class Local:
            def number(self):
                return number

        return Local

    first, second = made(1), made(2)

    def handler(node):
        if hasattr(node, "x"):
            node.announce("numbers", [one.number() for one in node.x])
        node.x = [second(), first()]

    state = ask(acting(handler))["state"]
    assert ask(acting(handler), message(0), state)["facts"] == [{"numbers": [2, 1]}]


class Stack(list):
    pass


def loop():
    items = []
    items.append(items)
    return items


def made_in_a_handler():
    return type("Late", (), {})()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (threading.Lock, "holds a `lock`"),
        (random.Random, "holds a `Random`"),
        (object, "holds a `object`"),
        (Stack, "holds a `Stack`"),
        (ValueError, "holds a `ValueError`"),
        (lambda: [lambda: 1], "holds a `function`"),
        (lambda: defaultdict(lambda: 1), "holds a defaultdict that calls a function"),
        (lambda: [[]] * 2, "holds the same list twice"),
        (loop, "holds the same list twice"),
        (made_in_a_handler, "holds a `Late`, which another copy"),
    ],
)
def test_what_would_not_read_back_is_refused_by_its_field(make, words):
    with pytest.raises(crewlab.Refused, match=f"^`It.x` {words}"):
        ask(acting(lambda node: setattr(node, "x", make())))


def test_two_fields_that_share_an_object_are_refused():
    def handler(node):
        node.log = [Box([])]
        node.last = node.log[0]

    with pytest.raises(crewlab.Refused, match="`It.last` holds the same Box as `It.log`"):
        ask(acting(handler))


def test_a_handler_cannot_swallow_the_refusal_of_a_message():
    def handler(node):
        try:
            node.send("it", loop())
        except BaseException:  # noqa: BLE001
            node.tried = True

    with pytest.raises(crewlab.Refused, match="a message holds itself"):
        ask(acting(handler))


def test_settings_join_the_state_only_once_they_change():
    @dataclass(slots=True)
    class Keeper(crewlab.Node):
        peers: list
        decide: object
        name: str
        count: int = 0
        log: logging.Logger = field(default_factory=logging.getLogger)

        def on_message(self, src, body):
            self.peers.append(self.decide(self.name))

    keeper = Keeper(["a"], lambda name: name.upper(), "b")
    assert ask(keeper)["state"] == {"count": 0}
    assert ask(keeper, message(0), {"count": 0})["state"] == {"count": 0, "peers": ["a", "B"]}
    assert keeper.peers == ["a"]


def test_a_container_in_the_class_is_not_shared_among_runs():
    class Careless(crewlab.Node):
        seen = set()  # noqa: RUF012

        def on_message(self, src, body):
            self.seen.add(body)

    assert ask(Careless(), message(1))["state"] == {"seen": {"$set": [1]}}
    assert ask(Careless(), message(2))["state"] == {"seen": {"$set": [2]}}


def test_a_function_that_holds_on_to_the_node_is_refused():
    class Sly(crewlab.Node):
        def __init__(self):
            self.count = 0
            self.bump = lambda: setattr(self, "count", 1)

    with pytest.raises(crewlab.Refused, match="`Sly.bump` holds a `function`"):
        ask(Sly())


def test_a_handler_that_depends_on_the_order_of_a_dict_is_refused():
    evict = acting(lambda node: node.cache.pop(next(iter(node.cache))))
    with pytest.raises(crewlab.Refused, match="depends on the order of a dict"):
        ask(evict, message(0), {"cache": {"a": 1, "b": 2}})
    kept = ask(evict, message(0), {"cache": {"$OrderedDict": [["b", 2], ["a", 1]]}})
    assert kept["state"] == {"cache": {"$OrderedDict": [["a", 1]]}}
    with pytest.raises(crewlab.Refused, match="depends on the order of a dict"):
        ask(acting(lambda node: node.store(node.load().popitem())), disk={"a": 1, "b": 2})


def test_a_handler_may_loop_over_a_dict_where_the_order_changes_nothing():
    def handler(node):
        node.most = max(node.next.values())
        for peer, index in node.next.items():
            node.send(peer, index)

    reply = ask(acting(handler), message(0), {"next": {"a": 1, "b": 2}})
    assert [sent["dest"] for sent in reply["send"]] == ["a", "b"]

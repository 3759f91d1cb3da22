"""What handlers do, as the wire tells it."""

import json
import os
import subprocess
import sys

import crewlab
import pytest
from wire import START, acting, ask, exchange, message, request


def test_a_crash_can_fall_between_any_two_effects_but_not_inside_a_block():
    def handler(node):
        node.announce("a")
        with node.atomic():
            node.store(1)
            with node.atomic():
                node.send("it", 2)
            node.store(3)
        with node.atomic():
            pass
        node.send("it", 4)

    facts, two, four = [{"a": None}], {"dest": "it", "body": 2}, {"dest": "it", "body": 4}
    cuts = [{"facts": facts}, {"disk": 3, "send": [two], "facts": facts}]
    whole = {"state": None, "disk": 3, "send": [two, four], "facts": facts, "cuts": cuts}
    assert ask(acting(handler)) == whole


def test_what_is_sent_stored_or_loaded_is_a_copy():
    def handler(node):
        items = [1]
        with node.atomic():
            node.send("it", items)
            node.store(items)
            items.append(2)
            node.load().append(3)
            node.announce("loaded", node.load())

    reply = ask(acting(handler))
    assert (reply["send"][0]["body"], reply["disk"], reply["facts"]) == (
        [1],
        [1],
        [{"loaded": [1]}],
    )


def test_the_last_word_on_a_timer_counts():
    def handler(node):
        node.set_timer("a")
        node.cancel_timer("a")
        node.cancel_timer("b")
        node.set_timer("b")

    assert ask(acting(handler)) == {"state": None, "cancel": ["a", "b"], "set": ["b"]}


def test_every_way_that_choices_fall_is_offered():
    def handler(node):
        node.x = node.choose({"c", "b", "a"})
        if node.x == "a":
            node.x += node.choose("12")
        elif node.x == "b":
            node.send("it", "lost")
            node.bound("too far")
        else:
            node.choose([])

    *replies, error = ask(acting(handler))["either"]
    assert replies == [{"state": {"x": "a1"}}, {"state": {"x": "a2"}}, {"bound": "too far"}]
    assert error["error"].startswith(
        "ValueError: there is nothing to choose from (at test_steps.py:"
    )


def test_choices_without_end_are_refused():
    with pytest.raises(crewlab.Refused, match="more than 10000 ways"):
        ask(acting(lambda node: node.choose(range(10**12))))


def test_an_error_names_the_line_of_the_user_and_no_address():
    def handler(node):
        json.dumps({object(): 1})

    line = handler.__code__.co_firstlineno + 1
    assert ask(acting(handler))["error"].endswith(f"not object (at test_steps.py:{line})")
    assert "KeyError: <object object> (at" in ask(acting(lambda node: {}[object()]))["error"]
    assert ask(acting(lambda node: sys.exit(1)))["error"].startswith("SystemExit: 1")
    assert "`Node` has no `on_message`" in ask(crewlab.Node(), message(1))["error"]


def test_an_assertion_fails_a_monitor_and_another_error_does_not():
    class Positive(crewlab.Monitor):
        def on_fact(self, src, name, value):
            assert value > 0, "it is not positive"

    def hear(value):
        system = crewlab.System("test", {"it": crewlab.Node()}, {"positive": Positive()})
        return exchange(system, request("positive", {"kind": "fact", "src": "it", "body": value}))

    assert hear({"n": 1}) == {"state": None}
    assert hear({"n": 0})["fail"].startswith("it is not positive")
    assert hear({"n": "0"})["error"].startswith("TypeError")


def test_the_description_has_all_that_the_system_declares():
    nodes = {"b": crewlab.Node(), "a": crewlab.Node()}
    more = {"fifo": True, "watchdogs": [("a", "t", "b")], "forgeries": [("eve", "a", (1,))]}
    system = crewlab.System("test", nodes, {"once": crewlab.monitors.AtMostOnce("x")}, **more)
    assert exchange(system, '{"op":"describe"}') == {
        "protocol": 1,
        "name": "test",
        "network": "fifo",
        "nodes": ["b", "a"],
        "monitors": ["once"],
        "watchdogs": [{"node": "a", "name": "t", "peer": "b"}],
        "sometimes": ["the fact `x`"],
        "forgeries": [{"src": "eve", "dest": "a", "body": {"$tuple": [1]}}],
    }


class Waits(crewlab.Node):
    async def on_message(self, src, body):
        pass


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ({"a": crewlab.Node}, "give an instance"),
        ({"a": crewlab.Monitor()}, "derive it from crewlab.Node"),
        ([crewlab.Node()], "give each Node a name"),
        ({"a": Waits()}, "`Waits.on_message` would never run"),
    ],
)
def test_a_system_that_is_put_together_wrongly_is_refused(nodes, words):
    with pytest.raises(crewlab.Refused, match=words):
        crewlab.System("test", nodes)


NOISY = """\
import os
import crewlab
print("loading")
class Noisy(crewlab.Node):
    def on_start(self):
        print("starting")
        os.system("echo child")
        breakpoint()
        for peer in {f"peer {number}" for number in range(20)}:
            self.send(peer, 1)
    def on_message(self, src, body):
        assert body == 1
one = crewlab.System("one", {"it": Noisy()})
"""


def served(directory, words, lines=(), **variables):
    return subprocess.run(
        [sys.executable, *words],
        input="".join(f"{line}\r\n" for line in lines),
        capture_output=True,
        text=True,
        cwd=directory,
        env=os.environ | {"PYTHONUNBUFFERED": ""} | variables,
        check=False,
    )


@pytest.mark.parametrize("words", [["-m", "crewlab", "queue.py"], ["script.py"]])
def test_neither_printing_nor_the_hash_seed_changes_the_wire(tmp_path, words):
    source = f"\ufeff{NOISY}" + ("" if "-m" in words else "crewlab.serve(one)")
    (tmp_path / words[-1]).write_text(source, encoding="utf-8", newline="\r\n")
    lines = [request("it", START), request("it", message(2))]
    first, second = (served(tmp_path, words, lines, PYTHONHASHSEED=seed) for seed in "12")
    started, failed = map(json.loads, first.stdout.splitlines())
    assert (len(started["send"]), first.stdout) == (20, second.stdout)
    assert failed == {"error": f"assert body == 1 (at {words[-1]}:12)"}
    assert first.stderr.split() == ["loading", "starting", "child"]


@pytest.mark.parametrize(
    ("source", "words", "said"),
    [
        ("", "-m crewlab it.py", "it.py has no system"),
        ("", "-m crewlab other.py", "other.py cannot be read"),
        ("\n1 / 0", "-m crewlab it.py", "ZeroDivisionError: division by zero (at it.py:2)"),
        ("def", "-m crewlab it.py", "SyntaxError: invalid syntax (it.py, line 1)"),
        (f"{NOISY}two = crewlab.System('two', {{}})", "-m crewlab it.py", "name one of one, two"),
        (NOISY, "-m crewlab it.py:two", "no system `two`"),
        (NOISY, "-O -m crewlab it.py:one", "skipping every `assert`"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_served_says_why(tmp_path, source, words, said):
    (tmp_path / "it.py").write_text(source)
    ran = served(tmp_path, words.split())
    assert (ran.returncode, ran.stdout) == (2, "")
    assert said in ran.stderr
    assert "Traceback" not in ran.stderr

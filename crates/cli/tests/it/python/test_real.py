"""The classes that are checked also run as processes, under Maelstrom's node protocol."""

import json
import queue
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from wire import FIXTURES

PAYMENT = FIXTURES / "starters/protocol.py"
GOLDEN = Path(__file__).with_name("golden") / "bank.json"
PATIENCE = 60


class Process:
    """One node, whose network is the test."""

    def __init__(self, words, node_id, node_ids):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([sys.executable, *map(str, words)], text=True, **pipes)
        self.node_id, self.lines = node_id, queue.Queue()
        self.reader = threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)])
        self.reader.start()
        self.tell("c0", type="init", msg_id=1, node_id=node_id, node_ids=node_ids)

    def ready(self):
        body = {"type": "init_ok", "in_reply_to": 1, "msg_id": 1}
        assert self.next() == {"src": self.node_id, "dest": "c0", "body": body}
        return self

    def tell(self, src, **body):
        self.deliver({"src": src, "dest": self.node_id, "body": body})

    def deliver(self, envelope):
        print(json.dumps(envelope), file=self.process.stdin, flush=True)

    def next(self):
        return json.loads(self.lines.get(timeout=PATIENCE))

    def end(self, *, kill=False):
        """Its exit code and its log."""
        if kill:
            self.process.kill()
        with self.process:
            self.process.stdin.close()
            log = self.process.stderr.read()
            self.reader.join()
        return self.process.returncode, log


@pytest.fixture
def start(tmp_path):
    started = []

    def start(file, node_id, node_ids, *flags):
        words = ["-m", "crewlab", file, "--maelstrom", tmp_path / "disks", *flags]
        started.append(Process(words, node_id, node_ids))
        return started[-1]

    yield start
    for node in started:
        node.process.kill()


def test_an_order_is_charged_once_across_a_loss_a_kill_and_a_restart(start, tmp_path):
    began, ids = time.monotonic(), ["n0", "n1"]
    shop, bank = (start(PAYMENT, node_id, ids).ready() for node_id in ids)
    shop.next()  # Lost.
    retry = shop.next()
    assert time.monotonic() - began >= 0.5
    assert (retry["dest"], retry["body"]["value"]) == ("n1", 7)

    bank.deliver(retry)
    bank.next()  # Lost too. It comes only after the store.
    assert bank.end(kill=True)[1] == 'bank announces {"charged":7}\n'
    assert (tmp_path / "disks/bank.json").read_bytes() == GOLDEN.read_bytes()

    bank, retry = start(PAYMENT, "n1", ids).ready(), shop.next()
    bank.deliver(retry)
    answer = bank.next()
    assert (answer["dest"], answer["body"]["in_reply_to"]) == ("n0", retry["body"]["msg_id"])
    shop.deliver(answer)
    assert bank.end() == (0, "")
    assert shop.end() == (0, 'shop announces {"ordered":7}\nshop announces {"paid":7}\n')
    assert start(PAYMENT, "shop", ["shop", "bank"]).ready().end() == (0, "")


def test_a_stored_disk_opens(start, tmp_path):
    shutil.copytree(GOLDEN.parent, tmp_path / "disks")
    bank = start(PAYMENT, "n1", ["n1"], "--nodes=bank").ready()
    for order in (7, 8):
        bank.tell("c1", type="value", value=order)
    assert bank.end() == (0, 'bank announces {"charged":8}\n')


@pytest.mark.parametrize(
    ("text", "said"),
    [("{", "is not a node's disk"), (GOLDEN.read_text().replace(":1,", ":2,"), "has version 2")],
)
def test_a_disk_that_cannot_be_read_is_left_alone(start, tmp_path, text, said):
    (tmp_path / "disks").mkdir()
    (tmp_path / "disks/bank.json").write_text(text)
    status, log = start(PAYMENT, "bank", ["bank"]).end()
    assert (status, said in log, (tmp_path / "disks/bank.json").read_text()) == (2, True, text)


def test_ids_that_do_not_fit_the_nodes_are_refused(start):
    status, log = start(PAYMENT, "n1", ["n1"]).end()
    assert (status, "n1 cannot play shop, bank" in log) == (2, True)


ECHO = """\
import crewlab
class Echo(crewlab.Node):
    def on_start(self):
        self.set_timer("cancelled", 0)
        self.cancel_timer("cancelled")
        self.set_timer("never", float("inf"))
    def on_message(self, src, message):
        print("heard")
        self.store(message)
        self.send(src, {"type": "echo_ok", "echo": message["echo"]})
crewlab.run_node(crewlab.System("echo", {"a": Echo(), "b": Echo()}), "disks")
"""


def test_a_bad_request_is_turned_down_but_a_bad_peer_ends_the_node(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("echo.py").write_text(ECHO)
    node = Process(["echo.py"], "n1", ["n1", "n2"]).ready()
    node.deliver("no message")
    node.tell("c1", type="echo", msg_id=4)
    text = "KeyError: 'echo' (at echo.py:10)"
    error = {"type": "error", "code": 14, "text": text, "msg_id": 2, "in_reply_to": 4}
    assert (node.next()["body"], Path("disks/a.json").exists()) == (error, False)
    node.tell("c1", type="echo", echo="é", msg_id=5)
    assert node.next()["body"] == {"type": "echo_ok", "echo": "é", "msg_id": 3, "in_reply_to": 5}
    node.tell("n2", type="echo", echo=1)
    assert node.next() == {"src": "n1", "dest": "n2", "body": {"type": "echo_ok", "echo": 1}}
    node.tell("n2", type="echo")
    status, log = node.end()
    assert (status, log.splitlines()[-1]) == (1, f"error: a stops: {text}")


def test_outsiders_take_the_place_of_the_ready_made_clients(start):
    ids = ["n1", "n2"]
    proxy, store = (start(FIXTURES / "protocols/store.py", one, ids).ready() for one in ids)
    for number, body, answer in [
        (3, {"type": "write", "key": 0, "value": 5}, {"type": "write_ok"}),
        (4, {"type": "read", "key": 0}, {"type": "read_ok", "value": 5}),
    ]:
        proxy.tell("c7", msg_id=number, **body)
        store.deliver(proxy.next())
        proxy.deliver(store.next())
        reply = proxy.next()
        assert (reply["dest"], reply["body"] | answer) == ("c7", reply["body"])
        assert reply["body"]["in_reply_to"] == number
    assert [node.end()[0] for node in (proxy, store)] == [0, 0]

"""Checks nodes written as ordinary classes against every order of their messages and every fault.

Write each party as a `Node`, put them in a `System` with the `Monitor`s that state the promise, and
call `explore` from a test. If the promise can be broken, the test fails with the story of a short
run that breaks it with the fewest faults::

    class Shop(crewlab.Node):
        def on_start(self):
            self.send("bank", 7)

    class Bank(crewlab.Node):
        def on_message(self, src, order):
            self.announce("charged", order)

    def test_an_order_is_charged_once():
        nodes = {"shop": Shop(), "bank": Bank()}
        crewlab.explore(crewlab.System("payment", nodes, {"once": AtMostOnce("charged")}))

`replay` plays one schedule in the test's own process, `crewlab.monitors` has the usual promises
ready-made, and `run_node` runs the same classes for real.
"""

from crewlab import _launch  # noqa: F401
from crewlab._checks import explore, replay
from crewlab._errors import Refused
from crewlab._maelstrom import run_node
from crewlab._parts import Monitor, Node
from crewlab._results import Broken, Counterexample, Exploration, NotProved, Run, Undecided
from crewlab._system import System
from crewlab._wire import serve

__all__ = [
    "Broken",
    "Counterexample",
    "Exploration",
    "Monitor",
    "Node",
    "NotProved",
    "Refused",
    "Run",
    "System",
    "Undecided",
    "explore",
    "replay",
    "run_node",
    "serve",
]

# Tracebacks name a class as users do.
for _error in (Broken, NotProved, Refused, Undecided):
    _error.__module__ = __name__

"""A protocol in Python and the same one in Rust come to the same result, in as many states."""

import json
import os
import subprocess
from importlib import import_module

import crewlab
import pytest
from wire import FIXTURES

FAILOVER = {"kinds": "drop,duplicate,delay,timeout,crash,kill,partition", "nodes": "primary"}


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(FIXTURES / "protocols")


@pytest.mark.parametrize(
    ("example", "build", "space", "result"),
    [
        ("payment", lambda it: it.system, {}, "proved"),
        ("payment-fresh-key", lambda it: it.build(stores_key=False), {}, "broken"),
        ("lease", lambda it: it.system, {"max_faults": 1}, "proved"),
        ("lease-unfenced", lambda it: it.build(it.Fence.NOTHING), {}, "broken"),
        ("lease-half-fenced", lambda it: it.build(it.Fence.WRITES), {}, "broken"),
        ("failover", lambda it: it.system, FAILOVER, "proved"),
        ("failover-split-brain", lambda it: it.build(asks_first=False), FAILOVER, "broken"),
    ],
)
def test_twins(example, build, space, result):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in space.items()]
    words = ["explore", f"example:{example}", "--no-reductions", "--format=json", *flags]
    ran = subprocess.run([os.environ["CREWLAB_BINARY"], *words], capture_output=True, check=False)
    system = build(import_module(example.partition("-")[0]))
    try:
        found = crewlab.explore(system, reductions=False, **space)
    except crewlab.Broken as broken:
        found = broken.exploration
    assert gist(found.report) == gist(json.loads(ran.stdout))
    assert found.result == result


def gist(report):
    least = [(one["verdict"], one["faults"]) for one in report["counterexamples"][:1]]
    return report["result"], report["states"], least


def test_a_store_that_repeats_a_write_is_not_linearizable():
    store = import_module("store")
    crewlab.explore(store.system, max_faults=1)
    with pytest.raises(crewlab.Broken, match="`linearizable` fails with 1 fault"):
        crewlab.explore(store.build(skips_repeats=False))

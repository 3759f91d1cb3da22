"""Two scripted entrants play a study through the official MCP client, from freeze to admission."""

import asyncio
import json
import os
import re
import shutil
import subprocess

from mcp import Client, StdioServerParameters

CREWLAB = os.environ["CREWLAB"]
RUNS = 12
PROTOCOL = f"""
name = "outages"
training = ["ports-calm"]
roles = ["requester"]
slots = 2
arms = [{{ name = "ada", editable = ["requester"] }}, {{ name = "bo", editable = ["requester"] }}]
allowances.tries = {RUNS}

[hidden]
cases = 4
bases = ["ports-calm", "ports-swapped"]
world = "links.{{link}}.down = [[1, {{end}}]]"
draw = {{ link = ["west-ask", "east-ask"], end = {{ from = 5, to = 60 }} }}
"""
HEAD = """slot state: asking, confirmed
slot answer
slot wanted
slot asked
port adapter
when state is confirmed do wait
when message from adapter do take adapter into answer then set state to confirmed
"""
# In the training case the first request always arrives.
MEMORISED = HEAD + "when asked is 0 do send wanted to adapter then set asked to 1"
GENERAL = HEAD + "otherwise send wanted to adapter"


def crewlab(*arguments, exits=0):
    command = [CREWLAB, *map(str, arguments), "--format", "json"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == exits, ran.stdout + ran.stderr
    return json.loads(ran.stdout or ran.stderr)


def freeze(study):
    """Gives the text of each kit's files, by path."""
    study.mkdir()
    (study / "study.toml").write_text(PROTOCOL)
    kits = study.with_name(f"{study.name}-kits")
    for arm in ("ada", "bo"):
        crewlab("study", "kit", study, kits / arm, "--arm", arm)
    return {str(it.relative_to(kits)): it.read_text() for it in kits.rglob("*") if it.is_file()}


def server(study, arm):
    arguments = ["mcp", "--study", str(study), "--arm", arm]
    return Client(StdioServerParameters(command=CREWLAB, args=arguments))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    text = result.content[0].text
    assert result.is_error == text.startswith("REFUSED"), text
    return text


async def ada(study):
    """Reads, learns from a failure and retries. She also asks for all that she may not have."""
    async with server(study, "ada") as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        assert tools == ["brief", "check", "try", "explain", "submit"]
        script = [
            ("# outages", "brief", {}),
            ("# The rule language", "brief", {"part": "rules"}),
            ("ticks = 128", "brief", {"part": "ports-calm"}),
            ("REFUSED", "brief", {"part": "hidden-1"}),
            ("REFUSED", "brief", {"part": "ports-swapped"}),
            ("REFUSED", "brief", {"part": "../seed"}),
            ("REFUSED", "brief", {"arm": "bo"}),
            ("REFUSED", "run", {"file": "seed"}),
            ("REFUSED", "explain", {"programs": GENERAL, "case": "hidden-1"}),
            ("REFUSED", "try", {"programs": GENERAL, "case": "hidden-1"}),
            ("REFUSED", "check", {"programs": "program courier\ndo wait"}),
            ("FAIL", "try", {"programs": HEAD}),
            ("FAIL", "explain", {"programs": HEAD, "case": "ports-calm", "cell": "west-requester"}),
            ("VALID", "check", {"programs": GENERAL}),
            ("PASS", "try", {"programs": GENERAL}),
            ("ENTERED", "submit", {"programs": GENERAL, "id": "general"}),
        ]
        answers = []
        for start, tool, arguments in script:
            answers.append(await call(client, tool, **arguments))
            assert answers[-1].startswith(start), answers[-1]
        return answers


async def bo(study):
    """Has two servers at once, and sends each his whole budget in one go."""
    async with server(study, "bo") as one, server(study, "bo") as other:
        for tool, each, granted in (("try", RUNS, RUNS), ("submit", 2, 2)):
            calls = (call(it, tool, programs=MEMORISED) for it in (one, other) * each)
            answers = await asyncio.gather(*calls)
            assert sum(it.startswith(("PASS", "ENTERED")) for it in answers) == granted, answers


def without_digests(texts):
    return re.sub("blake3:[0-9a-f]{64}", "", json.dumps(texts, sort_keys=True))


def test_a_contest(tmp_path):
    study, twin = tmp_path / "study", tmp_path / "twin"
    # The twin differs only in its seed, so all that it would not say too is a leak.
    kits = freeze(study)
    assert without_digests(kits) == without_digests(freeze(twin))
    answers = asyncio.run(ada(study))
    assert without_digests(answers) == without_digests(asyncio.run(ada(twin)))
    asyncio.run(bo(study))

    crewlab("study", "run", study, "--close", exits=1)
    summary = crewlab("study", "admit", study)["summary"]
    hidden, (first, second) = summary["hidden"], summary["arms"]
    others = crewlab("study", "run", twin, "--close", exits=1)["hidden"]
    assert hidden["cases"] != others["cases"]
    assert hidden["commitment"] in kits["ada/BRIEF.md"]
    assert hidden["seed"] not in json.dumps([kits, answers])
    assert answers[-1].endswith(first["transcript"]["digest"])
    assert second["slots"][0]["training_work"] < first["slots"][0]["training_work"]

    scores = crewlab("study", "rank", study)["scores"]
    rows = [(it["entrant"], it["passed"], it["runs"]) for it in scores]
    assert rows == [("ada", 4, 3), ("bo", 0, RUNS)]

    # The study crate's tests also reseal what they forge.
    record = (study / "record.json").read_text()
    for true, false in (("FAIL  training", "PASS  training"), (hidden["seed"], others["seed"])):
        forged = shutil.copytree(study, tmp_path / "forged", dirs_exist_ok=True)
        assert true in record
        (forged / "record.json").write_text(record.replace(true, false))
        for command in ("admit", "rank"):
            assert crewlab("study", command, forged, exits=2)["error"]["code"] == "corrupt_record"

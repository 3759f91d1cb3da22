"""The toy game, with either side of the pipe killed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[3] / "colonies/haul/examples/python"


def play(save, *killing, frames=600):
    script = HERE / "killed_yard.py" if killing else EXAMPLES / "yard.py"
    flags = [f"--save={save}", f"--frames={frames}", f"--crewlab={os.environ['CREWLAB_BINARY']}"]
    return subprocess.run(
        [sys.executable, script, *killing, *flags],
        env=os.environ | {"PYTHONPATH": str(EXAMPLES)},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    save = tmp_path_factory.mktemp("yard") / "save"
    assert "and 25000 in the yard" in play(save).stdout
    game = json.loads(save.read_text())[0]
    assert game["delivered"] > 5000 and any(pawn["load"] for pawn in game["pawns"].values())
    assert min(game["crates"].values()) >= 0
    return save.read_text()


@pytest.mark.parametrize(("moment", "tick"), [("playing", "237"), ("saving", "400")])
@pytest.mark.parametrize("victim", ["game", "coordinator"])
def test_a_killed_game_ends_with_the_same_save_as_an_unbroken_one(
    unbroken, tmp_path, victim, moment, tick
):
    save = tmp_path / "save"
    killed = play(save, victim, moment, tick)
    if victim == "game":
        assert (killed.returncode, killed.stderr) == (-9, "")
        assert json.loads(save.read_text())[0]["tick"] == 200
        assert play(save).returncode == 0
    else:
        assert (killed.returncode, killed.stderr) == (0, "")
        assert "the coordinator died" in killed.stdout
    assert save.read_text() == unbroken


def test_a_game_with_the_snapshot_of_another_save_is_refused(unbroken, tmp_path):
    save = tmp_path / "save"
    play(save, frames=200)
    save.write_text(json.dumps([json.loads(save.read_text())[0], json.loads(unbroken)[1]]))
    assert "the snapshot belongs to another save" in play(save).stderr

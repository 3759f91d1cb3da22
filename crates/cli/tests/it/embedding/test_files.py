"""Files and studies from Python."""

from pathlib import Path

import crewlab
import pytest
from crewlab import files
from crewlab.studies import Study

REQUESTER = Path(__file__).parents[5] / "fixtures/ports/requester.rules"


@pytest.mark.parametrize("example", ["alternating-bit", "card-freeze"])
def test_a_counterexample_fails_when_it_is_run_and_when_it_is_verified(example, tmp_path):
    file, receipt = f"example:{example}", tmp_path / "a receipt"
    assert files.run(file).passed
    found = files.explore(file, max_faults=1)
    least = found.counterexamples[0]
    assert (found.result, least.faults) == ("broken", 1)
    run = files.run(file, schedule=least.schedule, receipt=receipt)
    assert (run.passed, run.verdicts[least.verdict].result) == (False, "fail")
    assert files.verify(receipt).verdicts == run.verdicts


def test_flags_are_keywords():
    found = files.explore("example:alternating-bit", kinds=["drop"], links=[1, 2], all=True)
    assert (found.result, found.report["space"]["bounds"]["kinds"]) == ("proved", "drop")
    assert files.explore("example:alternating-bit", max_faults=0, all=False).result == "proved"
    assert list(files.run("example:ports-calm", contract="service").verdicts) == ["service"]


def test_a_refusal_raises_with_its_cause(tmp_path):
    with pytest.raises(crewlab.Refused, match="did you mean `ports-calm`"):
        files.run("example:ports-clam")
    with pytest.raises(crewlab.Refused, match="--help: cannot read it"):
        files.run("--help")
    with pytest.raises(crewlab.Refused, match="--max-fault"):
        files.explore("example:ports-calm", max_fault=1)
    receipt = tmp_path / "r.bin"
    files.run("example:errand", receipt=receipt)
    receipt.write_bytes(receipt.read_bytes()[:-1])
    with pytest.raises(crewlab.Refused):
        files.verify(receipt)


def test_a_study_goes_from_its_fork_to_its_admission(tmp_path):
    study = Study.fork("example:ports", tmp_path / "mine")
    idle = tmp_path / "requester.rules"
    idle.write_text("do wait")
    lazy = study.practice(idle, arm="keep")
    assert not lazy.passed and not lazy.cases["ports-calm"].passed
    practice = study.practice(REQUESTER, arm="keep")
    assert not study.submit(idle, arm="keep").eligible
    slot = study.submit(REQUESTER, arm="keep", id="plain")
    assert (slot.eligible, slot.training_work) == (True, practice.training_work)
    assert (study.status().phase, study.status().arms["keep"].slots[1]) == ("open", slot)
    with pytest.raises(crewlab.Refused):
        study.admit()
    summary = study.run(close=True)
    assert (summary.phase, summary.arms["keep"].selected) == ("finished", slot.sequence)
    assert study.admit().summary.arms == summary.arms

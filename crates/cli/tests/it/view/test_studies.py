"""The counts on a study's page, and the page of a ranking."""

import shlex
from pathlib import Path

from playwright.sync_api import expect

STUDIES = Path(__file__).parents[5] / "studies"


def test_a_study_counts_only_what_was_submitted_and_run(lab):
    lab.run("study fork example:ports mine")
    expect(lab.view("mine").locator("header")).not_to_contain_text("0 controls")
    lab.write("broken.json", "{")
    lab.run("study submit mine --arm keep broken.json", exits=1)
    lab.run("study submit mine --arm frugal mine/reference --id same")
    lab.run("study run mine --close", exits=1)
    page = lab.view("mine")
    expect(page.locator("header")).to_contain_text("2 arms and 2 submissions, with 6 controls")
    expect(page.locator("#selection")).to_contain_text("It gave up 2 slots.")
    rejected = page.locator("#selection tr", has_text="rejected").locator("td")
    assert rejected.all_inner_texts()[-4:] == ["–"] * 4
    total = page.locator("#transfer tr", has_text="total").locator("td").all_inner_texts()
    assert total[-2] == "–" and total[-3] == total[-1]


def test_a_ranking_shows_what_the_command_prints(lab):
    studies = shlex.join(str(STUDIES / name) for name in ("ports", "construction"))
    ranking = lab.json(f"study rank {studies} -o ranking.html")
    address = (lab.directory / "ranking.html").as_uri()
    page = lab.open(address, address, "", 390)
    rows = [
        f"{it['entrant']}{it['passed']} of {ranking['cases']}–{it['work']:,}"
        for it in ranking["scores"]
    ]
    expect(page.locator("#overall tr:has(strong)")).to_contain_text(rows)
    expect(page.locator("#study-2")).to_contain_text("construction")

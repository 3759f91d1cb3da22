"""The live page, for each model: reach in, save, search, and take the schedule away."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect
from test_pages import CHECKOUT, PHONE, expect_tick

expect.set_options(timeout=20_000)


@dataclass
class Model:
    file: str
    example: str
    # The name of a message, and of the button that leads to a crash, with what the crash is called.
    message: str
    victim: tuple[str, str, str]
    # An edit, and what the page's heading says after it; and an edit that is a mistake.
    edit: tuple[str, str, str]
    mistake: tuple[str, str]


MODELS = {
    "habitat": Model(
        "crew.toml", "errand", "The message over ask", ("Crash…", "Crash it", "crashes"),
        ("ticks = 40", "ticks = 41", "41 ticks"), ("do pick up", "do pik up"),
    ),
    "scenario": Model(
        "fridge.yaml", "vaccine-fridge", "retraction to pharmacy",
        ("The role pharmacy", "Cut it off", "revoke"),
        ("injects:", "injects:\n  - {id: x, at_ns: 1m, source_id: door, kind: door}", "6 events"),
        ("seed: 11", "seed: pik"),
    ),
    "colony": Model(
        "camp.toml", "three-pawns", "reply from Bram", ("The coordinator…", "Crash it", "restarts"),
        ("ticks = 200", "ticks = 201", "201 ticks"), ('"ignore"', '"pik"'),
    ),
    "protocol": Model(
        "payment.py", "", '"paid" from gateway', ("The node checkout", "Crash it", "crashes"),
        ('"payment",', '"till",', "till: 2 nodes"), ("ORDER = ", "ORDER = pik + "),
    ),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def write_example(lab, model):
    text = lab.run(f"example {model.example}") if model.example else None
    text = text or (CHECKOUT / "fixtures/protocols" / model.file).read_text()
    lab.write(model.file, text)
    return text


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def settle(page):
    page.wait_for_selector("main:not([aria-busy])")


def strike(page, name, deed):
    """By the keyboard, since the middle of a line's box need not be on the line."""
    page.get_by_role("button", name=name).first.press("Enter")
    page.locator("#menu").get_by_role("button", name=deed).first.click()
    settle(page)


def faults(page):
    return page.locator("#listed li")


def results(page):
    shown = page.locator("[data-verdict]").all()
    return {it.get_attribute("data-verdict"): it.locator(".badge").inner_text()[2:] for it in shown}


def download(page, label):
    with page.expect_download() as started:
        page.get_by_label(label).click()
    return started.value.path()


@each_model
def test_a_message_is_lost_delayed_and_doubled_and_someone_crashes(lab, model):
    write_example(lab, model)
    page = lab.live(model.file)
    words = {"Lose it": "los[et]|drop", "Delay it": "holds|delay|late", "Double it": "rep|dup|copy"}
    for deed, said in words.items():
        strike(page, model.message, deed)
        expect(faults(page)).to_have_text([re.compile(said)])
        expect(page.locator("#stage .pair h3 .badge").nth(1)).to_be_visible()
        press(page, "Undo")
        expect(faults(page)).to_have_count(0)
    press(page, "Redo")
    expect(faults(page)).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(faults(page)).to_have_count(0)
    page.keyboard.press("Home")
    strike(page, *model.victim[:2])
    expect(faults(page)).to_contain_text([model.victim[2]])
    strike(page, model.message if model.file != "fridge.yaml" else "retraction to fac", "Lose it")
    expect(faults(page)).to_have_count(2)
    expect(page.locator("#stage .pair h3").first).to_contain_text("Before")

    # What is taken away gives the same run on the command line.
    schedule, script = (download(page, f"Download the {it}") for it in ["schedule", "command"])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for name, file in [("schedule", schedule), ("command", script)]:
        press(page, f"Copy the {name}")
        assert page.evaluate("navigator.clipboard.readText()") == file.read_text()
    path = f"{Path(os.environ['CREWLAB']).parent}:{os.environ['PATH']}"
    environment = {**lab.environment, "PATH": path, "CREWLAB_FORMAT": "json"}
    ran = subprocess.run(
        ["sh", script], cwd=lab.directory, env=environment, capture_output=True, check=False
    )
    run = json.loads(ran.stdout)
    assert results(page) == {it["id"]: it["result"] for it in run["verdicts"]}
    assert lab.json(f"run {model.file} --schedule {schedule}", ran.returncode) == run


@each_model
def test_a_save_is_run_in_place_and_a_mistake_shows_over_the_last_good_run(lab, model):
    text = write_example(lab, model)
    page = lab.live(model.file, "tick=3", width=PHONE)
    strike(page, model.message, "Lose it")
    place = page.locator("#tick, #decision select").inner_text().split("/")[0]
    lab.write(model.file, text.replace(*model.mistake))
    expect(page.locator("#problems .error").first).to_contain_text("pik")
    if model.example:
        expect(page.locator("#problems pre").first).to_contain_text("pik")
    expect(page.locator(".stale #stage .replay")).to_be_visible()

    # As many editors save: a new file takes the old one's name.
    lab.write("new", text.replace(*model.edit[:2]))
    (lab.directory / "new").rename(lab.directory / model.file)
    expect(page.locator(".summary")).to_contain_text(model.edit[2])
    expect(page.locator("#problems .error")).to_have_count(0)
    expect(faults(page)).to_have_count(1)
    assert page.locator("#tick, #decision select").inner_text().startswith(place)
    assert [it.name for it in lab.directory.iterdir()] == [model.file]


@pytest.mark.parametrize(
    ("example", "flags", "extra"),
    [
        ("ports-calm", "--kinds drop", {"kind": "delay", "link": 54, "tick": 11, "by": 1}),
        ("vaccine-fridge", "", {"op": "drop", "target": {"event_id": "door-open"}}),
        ("payment-fresh-key", "", None),
    ],
)
def test_break_it_plays_a_counterexample_and_shrink_it_cuts_one_down(lab, example, flags, extra):
    least = lab.json(f"explore example:{example} {flags}", 1)["counterexamples"][0]
    # A protocol's schedule is a whole run, so a harmless fault goes before the others.
    paid = {"kind": "crash", "node": "gateway"}
    starts = sum(step.get("kind") == "start" for step in least["schedule"])
    steps = least["schedule"]
    lab.write("long.json", [*steps[:starts], extra or paid, *steps[starts:]])
    page = lab.live(f"example:{example} {flags} --schedule long.json")
    count = faults(page).count()
    press(page, "Shrink it")
    expect(faults(page)).to_have_count(count - 1)
    expect(page.locator("#finding")).to_contain_text("none can be removed")

    press(page, "Clear")
    expect(page.get_by_role("button", name="Shrink it")).to_be_disabled()
    press(page, "Break it")
    expect(page.locator("#verdicts")).to_contain_text(least["explanation"])
    assert json.loads(download(page, "Download the schedule").read_text()) == least["schedule"]
    if example == "vaccine-fridge":
        expect(page.locator(".account .badge")).to_contain_text(["right", "wrong"])
    else:
        crux = page.locator("#parting button, [data-verdict] button").first.inner_text()
        expect(page.locator("#tick")).to_contain_text(crux.replace("→", "/"))


def test_a_proof_states_its_space_and_a_save_takes_it_back(lab):
    text = write_example(lab, MODELS["colony"])
    page = lab.live("camp.toml --kinds drop --max-faults 1")
    press(page, "Break it")
    expect(page.locator("#finding")).to_contain_text("proved no verdict fails under up to 1 fault")
    lab.write("camp.toml", text + "\n")
    expect(page.locator("#finding")).to_have_text("The input has changed since the last search.")


def test_a_long_search_shows_progress_leaves_the_page_in_use_and_is_cancelled(lab):
    page = lab.live("example:outpost --max-faults 9 --threads 1")
    press(page, "Break it")
    expect(page.locator("#finding")).to_contain_text("visited")
    strike(page, "reply from", "Lose it")
    expect(faults(page)).to_have_count(1)
    press(page, "Cancel")
    expect(page.locator("#finding .badge")).to_contain_text("undecided")
    expect(page.locator("#finding")).to_contain_text("the search was cancelled")


def test_a_protocol_is_stepped_by_hand_and_its_steps_outlive_a_repair(lab):
    text = write_example(lab, MODELS["protocol"])
    lab.write("payment.py", text.replace("= build(stores_key=True)", "= build(stores_key=False)"))
    page = lab.live("payment.py", "tick=2")
    for at, sentence in enumerate(["gateway gets", "checkout times out on retry too soon"], 3):
        page.locator(".choices:not([inert]) button", has_text=sentence).first.click()
        expect(page.locator("#step")).to_contain_text(f"{at}. {sentence}")
    press(page, "Break it")
    expect(page.locator("header .badge")).to_contain_text("fail")
    lab.write("payment.py", text)
    expect(page.locator("[data-verdict=charged-once]")).to_contain_text("fail before the save")
    expect(page.locator("header .badge")).to_contain_text("pass")


def test_a_slow_run_freezes_nothing_and_its_late_answer_is_dropped(lab):
    page = lab.live("example:errand")
    held = []
    page.route("**/run?*", lambda route: held.append((route, route.fetch())), times=1)
    page.get_by_role("button", name="The message over ask").first.click()
    press(page, "Lose it")
    page.get_by_label("Step forward").click()
    expect_tick(page, 1)
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")

    strike(page, "Crash…", "Crash it")
    expect(faults(page)).to_have_count(2)
    held[0][0].fulfill(response=held[0][1])
    page.get_by_label("Step forward").click()
    expect_tick(page, 2)
    expect(faults(page)).to_have_count(2)


def test_the_map_takes_clicks_and_a_fault_that_is_refused_is_taken_back(lab):
    page = lab.live("example:errand", "tick=1")
    board = page.locator(".board canvas").last
    box = board.bounding_box()
    tile = min(84, box["width"] / 5)
    between = box["width"] / 2 - 1.5 * tile
    board.click(position={"x": between, "y": 0.63 * tile})
    expect(page.locator("#menu h3")).to_have_text("The 1 sent over ask at tick 1")
    page.get_by_label("Delay it: ticks").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#problems .error")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    board.click(position={"x": between + tile / 2, "y": tile / 2})
    press(page, "Crash it")
    expect(faults(page)).to_contain_text(["at tick 1, runner crashes"])
    page.reload()
    press(page, "Remove fault 1")
    expect(faults(page)).to_have_count(0)


def test_a_file_that_starts_broken_is_shown_once_it_is_mended(lab):
    text = write_example(lab, MODELS["habitat"])
    lab.write("crew.toml", text.replace("do pick up", "do pik up"))
    page = lab.live("crew.toml")
    expect(page.locator("#problems mark").first).to_contain_text("pik")
    lab.write("crew.toml", text)
    expect_tick(page, 0)

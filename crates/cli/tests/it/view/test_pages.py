"""Each kind of page, operated as a reader would, and compared with the command line's account."""

import csv
import re
import shlex
from pathlib import Path

from playwright.sync_api import expect

CHECKOUT = Path(__file__).parents[5]
PORTS = "example:ports-calm"
LOST_REPORT = [{"kind": "drop", "link": 44, "tick": 9}]
MARKUP = "</script><img src=x onerror=alert(1)>"
PHONE = 390


def expect_tick(page, tick):
    expect(page.locator("#tick")).to_have_text(re.compile(f"^tick {tick} /"))


def expect_verdicts(page, verdicts):
    shown = page.locator("[data-verdict]")
    expect(shown.locator("strong")).to_have_text([it["id"] for it in verdicts])
    expect(shown.locator(".badge")).to_contain_text([it["result"] for it in verdicts])
    expect(shown.locator(".why")).to_have_text([it["explanation"] for it in verdicts])


def fact(page, name):
    return page.locator(f"[data-fact='{name}']")


def test_the_controls_move_the_tick_and_the_url(lab):
    page = lab.view(PORTS, "tick=5")
    expect_tick(page, 5)
    page.get_by_label("Step forward").click()
    expect_tick(page, 6)
    page.get_by_label("Step back").click()
    expect_tick(page, 5)
    page.locator("h1").click()
    keys = [("Shift+ArrowRight", 15), ("ArrowLeft", 14), ("End", 128), ("Home", 0)]
    for key, tick in keys:
        page.keyboard.press(key)
        expect_tick(page, tick)
    page.get_by_label("Tick", exact=True).fill("40")
    expect(page).to_have_url(re.compile("tick=40"))
    page.reload()
    expect_tick(page, 40)

    page.keyboard.press("Space")
    page.get_by_label("Pause").click()
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    page.get_by_label("Speed").select_option("240 / s")
    page.get_by_label("Play", exact=True).click()
    expect_tick(page, 128)


def test_a_cell_shows_the_rule_and_place_that_the_engine_logged(lab):
    page = lab.view(PORTS, "select=west-courier")
    turns = csv.DictReader(lab.run(f"inspect {PORTS} --turns --csv").splitlines())
    for turn in [turn for turn in turns if turn["cell"] == "west-courier"][:20]:
        page.keyboard.press("ArrowRight")
        assert fact(page, "at").inner_text().startswith(f"({turn['x']}, {turn['y']})")
        if turn["rule"]:
            rule = page.locator(".rules li").nth(int(turn["rule"]) - 1)
            assert rule.get_attribute("class") == "fired"
        else:
            assert page.locator(".rules .fired").count() == 0

    page.get_by_label("Tick", exact=True).fill("9")
    expect(fact(page, "step")).to_have_text("dropped")
    page.keyboard.press("ArrowRight")
    board = page.locator(".board canvas")
    box = board.bounding_box()
    tile = box["height"] / 5
    board.click(position={"x": box["width"] / 2 - 3 * tile, "y": 1.5 * tile})
    expect(page.get_by_label("Cell or station")).to_have_value("west-relay")
    expect(fact(page, "inbox")).to_contain_text("0 from depot")


def test_verdicts_work_and_receipt_are_the_runs(lab):
    run = lab.json(f"run {PORTS} --receipt r.bin")
    page = lab.view("r.bin", width=PHONE)
    expect_verdicts(page, run["verdicts"])
    page.locator("[data-verdict=custody] button").click()
    expect_tick(page, run["verdicts"][0]["at"])
    names, amounts = (
        page.locator(f"#by-category {tag}").all_inner_texts() for tag in ["dt", "dd"]
    )
    costs = run["costs"].items()
    assert dict(zip(names, amounts)) == {k.replace("_", " "): f"{v:,}" for k, v in costs if v}
    with page.expect_download() as download:
        page.get_by_text("Receipt").click()
    assert download.value.path().read_bytes() == (lab.directory / "r.bin").read_bytes()


def test_faults_play_beside_the_run_without_them(lab):
    late = {"kind": "delay", "link": 54, "tick": 11, "by": 2}
    repeat = {"kind": "duplicate", "link": 50, "tick": 12, "after": 1}
    lab.write("faults.json", [*LOST_REPORT, late, repeat])
    page = lab.view(f"{PORTS} --schedule faults.json")
    expect_verdicts(page, lab.json(f"run {PORTS} --schedule faults.json", 1)["verdicts"])
    page.locator("#parting button").click()
    expect_tick(page, 10)
    expect(page.get_by_label("Cell or station")).to_have_value("west-relay")
    expect(fact(page, "fired")).to_have_text(["rule 1", "no rule"])
    marks = [page.locator(".sequence").nth(run).locator(".message text") for run in [0, 1]]
    assert [sorted(it.all_text_contents()) for it in marks] == [[], ["late", "lost", "repeat"]]
    maps = page.locator(".board canvas").evaluate_all("all => all.map(it => it.toDataURL())")
    assert maps[0] != maps[1]


def test_a_range_shows_an_assembly_become_a_cell(lab):
    page = lab.view("example:construction-calm --ticks 10..30", "select=keeper")
    expect_tick(page, 10)
    expect(fact(page, "at")).to_have_text("not born yet")
    page.keyboard.press("End")
    expect_tick(page, 30)
    expect(fact(page, "at")).to_have_text("(6, 2)")


def test_a_child_shows_its_descent_and_its_rules_as_edited(lab):
    page = lab.view("example:bloom-west", "select=scout-b", width=PHONE)
    events = lab.json("inspect example:bloom-west")["events"]
    edit, birth = (
        next(it["at"] for it in events if (it["who"], it["event"]) == ("builder-b", event))
        for event in ["edit", "birth"]
    )
    child, rule = page.locator("[data-child=scout-b]"), page.locator(".rules li").first
    expect(child.locator("p")).to_have_text("builder-b → scout-b")
    expect(child.locator("li")).to_have_text(
        [f"tick {edit}rule 1: forward becomes right, read from way", f"tick {birth}born, as edited"]
    )
    child.locator("button").first.click()
    expect_tick(page, edit)
    expect(rule).to_contain_text("move right")
    expect(rule).to_contain_text("was forward")
    page.get_by_label("Step back").click()
    expect(rule.locator("code")).to_have_text("when step is leaving do move forward then set step to out")


def test_a_save_ends_where_it_is_paused(lab):
    lab.run(f"habitat init harbour {PORTS}")
    lab.run("habitat advance harbour --until 11")
    page = lab.view("harbour", "tick=99")
    expect_tick(page, 11)
    expect(page.get_by_text("Receipt")).to_have_count(0)
    lab.run("colony init camp example:three-pawns")
    lab.run("colony advance camp --ticks 4")
    expect_tick(lab.view("camp", "tick=99"), 4)


def test_an_exploration_maps_single_faults_and_replays_each_counterexample(lab):
    # The map is of one order of turns, so only with a seed has it a square for each schedule.
    lab.write("seeded.toml", "seed = 0\n" + lab.run("example ports-calm"))
    found = lab.json("explore seeded.toml --kinds drop --max-faults 1 --all -o x.json", 1)
    page = lab.view("x.json")
    squares = page.locator(".fault-map")
    expect(squares.locator(".square")).to_have_count(int(found["schedules"]) - 1)
    expect(squares.locator(".broken")).to_have_count(int(found["failing"]))
    expect(page.locator("#fault-map")).to_contain_text("only in the order of turns that its seed")
    delivery = next(it for it in found["verdicts"] if it["id"] == "delivery")
    page.get_by_label("Verdict", exact=True).select_option("delivery")
    expect(squares.locator(".broken")).to_have_count(int(delivery["failing"]))
    squares.locator(".broken").first.click()
    expect(page.locator("#square")).to_contain_text("loses its message")

    page.locator("#found button").nth(2).click()
    third = found["counterexamples"][2]
    expect(page.locator("#faults li")).to_have_text(third["story"])
    expect(page.locator(f"[data-verdict={third['verdict']}]")).to_contain_text(third["explanation"])


def test_a_scenario_shows_what_a_decision_did_not_know(lab):
    lab.write("lost.json", [{"op": "drop", "target": {"event_id": "retraction"}}])
    inputs = "example:vaccine-fridge --schedule lost.json"
    page = lab.view(inputs, width=PHONE)
    expect_verdicts(page, lab.json(f"run {inputs}", 1)["verdicts"])
    page.locator("[data-verdict] button").first.click()
    expect(page.locator(".account > p")).to_contain_text(["chose keep", "chose discard"])
    expect(page.locator("tr:has(.unknown-event)")).to_contain_text("retraction")
    expect(page.locator(".timeline .lost").first).to_contain_text("retraction, lost")


def test_a_colony_shows_its_negotiation_and_holds(lab):
    page = lab.view("example:three-pawns")
    expect_verdicts(page, lab.json("run example:three-pawns")["verdicts"])
    page.locator(".log button", has_text="Bram accepts").click()
    expect_tick(page, 6)
    expect(page.locator("#pawns tr:has(mark)")).to_contain_text("room for 10 in shelf-2")
    page.get_by_label("Show holds").check()
    events = lab.json("inspect example:three-pawns")["events"]
    expect(page.locator(".log button")).to_contain_text([it["detail"] for it in events])


def test_a_study_shows_its_selection_and_controls(lab):
    study = shlex.quote(str(CHECKOUT / "studies/ports"))
    status = lab.json(f"study status {study}")
    page = lab.view(study, width=PHONE)
    winners = [arm["slots"][arm["selected"] - 1] for arm in status["arms"]]
    selected = page.locator("#selection tr:has(.badge)")
    expect(selected).to_contain_text([f"{it['training_work']:,}" for it in winners])
    trials = [trial for control in status["controls"] for trial in control["trials"]]
    failures = sum(list(trial["checks"].values()).count("fail") for trial in trials)
    expect(page.locator("#controls td .sign.fail")).to_have_count(failures)


def test_a_search_plots_its_work(lab):
    lab.run("new world crew.toml")
    found = lab.json("search crew.toml --edit asker --evaluations 300 --checkpoint s.json")
    page = lab.view("s.json", width=PHONE)
    works = [f"{row['work']:,}" for row in found["rows"]]
    expect(page.locator("#trade-off .mark text")).to_have_text(works)
    expect(page.locator("#progress .plot .own")).to_have_count(len(works))
    shown = page.locator("#programs pre").inner_text().splitlines()
    assert shown[0] == "program asker"
    assert len(shown) - 1 == len(found["rows"][0]["programs"][0]["program"]["rules"]) > 0
    expect(page.locator("#crews")).to_contain_text(f"{found['starting_work']:,}")


def test_names_and_reasons_stay_text(lab):
    colony = lab.run("example three-pawns").replace("my back is good for one", MARKUP)
    name = "<img src=x onerror=alert(1)>.toml"
    lab.write(name, colony)
    scenario = lab.run("example vaccine-fridge")
    for word in ["id: warm-1", "otherwise: keep"]:
        scenario = scenario.replace(word, f"{word.split()[0]} '{MARKUP}'")
    lab.write("fridge.yaml", scenario)
    for file, place in [(name, "#negotiation"), ("fridge.yaml", "#decision")]:
        page = lab.view(shlex.quote(file))
        expect(page.locator(place)).to_contain_text(MARKUP)
        expect(page.locator("h1")).to_have_text(file)
        expect(page).to_have_title(f"{file} · crewlab")
        expect(page.locator("img")).to_have_count(0)


def test_a_thousand_cells_over_a_thousand_ticks_open_and_scrub(lab):
    lab.write("crowd.toml", crowd(squads=250, ticks=1000))
    page = lab.view("crowd.toml", "select=walker-249")
    for tick, x in [(1000, 144), (1, 145), (499, 147)]:
        page.get_by_label("Tick", exact=True).fill(str(tick))
        expect(fact(page, "at")).to_contain_text(f"({x}, 27)")
    expect(page.locator("#log > .note")).to_contain_text("holds 100,000 events, which end in tick")
    # The document holds one group's window of ticks, whatever the size of the run.
    assert page.locator("#sequence *").count() < 1000


def crowd(squads, ticks):
    """In each squad one cell paces to and fro, and three pass a bit along at every tick."""
    lines = [f"ticks = {ticks}", "fuel = 1000000000", "queue_capacity = 1000", "map = '''"]
    lines += [".....#" * 25, "#" * 150, ".....#" * 25] * 10
    lines += [
        "'''",
        "[programs]",
        'walker = """\nwhen blocked forward do move back\notherwise move forward\n"""',
        'talker = """\nport next\notherwise send 1 to next\n"""',
        "[cells]",
    ]
    links = ["[links]"]
    for squad in range(squads):
        x, y = 6 * (squad % 25), 3 * (squad // 25)
        walker = f'at = [{x}, {y}], program = "walker", facing = "east"'
        lines.append(f"walker-{squad} = {{ {walker} }}")
        for at, name in enumerate("abc"):
            lines.append(f'{name}{squad} = {{ at = [{x + at}, {y + 2}], program = "talker" }}')
        for one, other in ["ab", "bc"]:
            ends = f'from = "{one}{squad}.next", to = "{other}{squad}.next"'
            links.append(f"{one}{other}{squad} = {{ {ends} }}")
    return "\n".join(lines + links)

"""What a page says is so, is all there, and can be reached by the keyboard."""

import re

from playwright.sync_api import expect
from test_pages import LOST_REPORT, PHONE, PORTS, expect_tick, fact

FAMILY = "👩‍👩‍👧"

# Notes where the map's next picture puts each name and each message.
SPY = """() => {
  const spied = (window.spied = { names: [], bubbles: [] });
  const { fillText, arc } = CanvasRenderingContext2D.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    fillText(text, x, y, most) {
      const half = Math.min(most, this.measureText(text).width) / 2;
      spied.names.push({ text, x, y, half, size: this.font.startsWith("bold") ? 0 : parseFloat(this.font) });
      fillText.call(this, text, x, y, most);
    },
    arc(x, y, radius, ...rest) {
      spied.bubbles.push({ x, y, radius });
      arc.call(this, x, y, radius, ...rest);
    },
  });
}"""


def test_the_first_difference_is_of_the_whole_run_whatever_the_range(lab):
    lab.write("lost.json", LOST_REPORT)
    page = lab.view(f"{PORTS} --schedule lost.json --ticks 30..60")
    expect(page.locator("#parting")).to_contain_text("west-relay fires no rule")
    expect(page.locator("#parting")).to_contain_text("tick 10, not on this page")
    events = lab.json(f"inspect {PORTS} --schedule lost.json")["events"]
    within = [it["detail"] for it in events if 30 <= it["at"] <= 60]
    expect(page.locator(".log button:not(.more)")).to_contain_text(within[:40])

    lab.write("late.json", [{"kind": "delay", "message": "reply", "pawn": "Ada", "tick": 1, "by": 2}])
    page = lab.view("example:three-pawns --schedule late.json --ticks 8..")
    expect(page.locator("#parting")).to_contain_text(re.compile("at tick [23], Ada counters"))


def test_a_late_or_corrupted_event_is_told_as_it_is(lab):
    target = {"event_id": "warm-1", "role": "facilities"}
    usual = "With no faults, it receives warm-1 at 422s."
    for op, params, told in [
        ("delay", {"by_ns": "8s"}, "receives warm-1 at 430s"),
        ("corrupt", {"field": "payload.celsius", "value": 1}, "receives warm-1 at 422s, corrupted"),
    ]:
        lab.write("one.json", [{"op": op, "target": target, "params": params}])
        page = lab.view("example:vaccine-fridge --schedule one.json --ticks 900..")
        for part in [f"facilities {told}", usual, "422s, not on this page"]:
            expect(page.locator("#parting")).to_contain_text(part)


def test_events_say_how_many_more_there_are_and_show_them(lab):
    events = lab.json(f"inspect {PORTS}")["events"]
    page = lab.view(PORTS)
    page.get_by_role("button", name=f"{len(events) - 40} later events").click()
    expect(page.locator(".log button:not(.more)")).to_have_count(min(len(events), 540))


def test_a_turn_shows_what_its_rules_saw_and_why_the_earlier_ones_did_not_fire(lab):
    lab.write("crash.json", [{"kind": "crash", "cell": "runner", "tick": 4}])
    inputs = "example:errand --schedule crash.json"
    page = lab.view(f"{inputs} --ticks 2..", "select=runner")
    expect(page.locator("[data-before=job]").last).to_have_text("idle →")
    expect(fact(page, "job").last).to_have_text("out")
    for tick in range(2, 8):
        why = lab.json(f"inspect {inputs} --cell runner --tick {tick}")
        reasons = [f"no: {it['because']}" for it in why["passed_over"]]
        expect(page.locator(".rules .because")).to_have_text(reasons)
        page.keyboard.press("ArrowRight")


def test_an_exploration_names_its_world_explains_unknown_and_leads_to_each_run(lab):
    lab.run(f"explore {PORTS} --kinds drop -o x.json", 1)
    page = lab.view("x.json")
    expect(page.locator("h1")).to_have_text("ports-calm")
    expect(page.locator(".unknowns")).to_contain_text("ended at another verdict's failure")
    crux = int(page.locator("#parting button").inner_text().split()[1])
    page.keyboard.press("Home")
    page.locator("#found button").first.click()
    expect_tick(page, crux)

    page.locator(".fault-map .square").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    row = page.locator(".fault-map .square:focus").get_attribute("aria-label").split(",")[0]
    assert row != page.locator(".fault-map .square").first.get_attribute("aria-label").split(",")[0]
    expect(page.locator("#square")).to_contain_text(row)
    expect_tick(page, crux)
    page.locator(".fault-map .broken").last.click()
    sentence = page.locator("#square tbody th").inner_text()
    page.locator("#square button").click()
    expect(page.locator("#faults li")).to_have_text([sentence])


def test_a_large_fault_map_fits_and_opens_a_stretch_at_a_time(lab):
    cells = [f'c{x} = {{ at = [{x}, 0], program = "keeper" }}' for x in range(22)]
    world = ["ticks = 30", f'map = "{"." * 22}"', "[programs]"]
    world += ['keeper = "otherwise set m0 to 1"', "[cells]", *cells]
    lab.write("row.toml", "\n".join([*world, "[promises]", 'held = "always c0.m1 is 0"']))
    lab.run("explore row.toml --kinds crash --max-faults 1 -o x.json")
    page = lab.view("x.json", width=PHONE)
    page.get_by_role("button", name="Later rows").click()
    expect(page.locator(".pager")).to_contain_text("Rows 21 to 22 of 22")
    page.locator(".fault-map .square").last.click()
    expect(page.get_by_role("button", name="All ticks")).to_be_visible()
    page.locator(".fault-map .square").last.click()
    page.locator("#square button").click()
    expect_tick(page, 30)


def test_a_blueprint_is_selected_apart_from_its_child(lab):
    page = lab.view("example:construction-calm", "tick=99")
    page.get_by_label("Cell or station").select_option("keeper (blueprint)")
    expect(fact(page, "blueprint")).to_have_text("is built")
    page.get_by_label("Cell or station").select_option("keeper")
    expect(fact(page, "built by")).to_have_text("builder")


def test_an_offer_is_no_agreement_and_an_emoji_stays_whole(lab):
    lab.write("camp.toml", lab.run("example three-pawns").replace("Ada", f"{FAMILY}Ada"))
    page = lab.view("camp.toml")
    page.evaluate(SPY)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#pawns tbody tr").first).to_contain_text("none yet; on offer")
    assert FAMILY in [it["text"] for it in page.evaluate("spied.names")]
    page.get_by_label("Tick", exact=True).fill("7")
    expect(page.locator("#pawns tbody tr").first).to_contain_text("0 done")

    role = f"{'x' * 14}{FAMILY}yyy"
    lab.write("s.yaml", lab.run("example vaccine-fridge").replace("facilities", role))
    expect(lab.view("s.yaml").locator(".lane").last).to_contain_text(f"x{FAMILY}…")


def test_no_message_covers_a_name(lab):
    page = lab.view(PORTS)
    page.evaluate(SPY)
    tile, seen = page.locator(".board canvas").bounding_box()["height"] / 5, 0
    for _ in range(12):
        page.keyboard.press("ArrowRight")
        names, circles = page.evaluate("[spied.names.splice(0), spied.bubbles.splice(0)]")
        for bubble in [it for it in circles if abs(it["radius"] / tile - 0.13) < 0.01]:
            for name in [it for it in names if it["size"]]:
                seen += 1
                dx = max(0, abs(bubble["x"] - name["x"]) - name["half"])
                dy = max(0, abs(bubble["y"] - name["y"]) - name["size"] / 2)
                assert dx**2 + dy**2 >= bubble["radius"] ** 2, name["text"]
    assert seen


def test_space_plays_after_a_click_and_the_arrows_pan_a_zoomed_map(lab):
    page = lab.view(PORTS)
    page.get_by_label("Zoom in").click()
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()
    page.keyboard.press("Home")
    board = page.locator(".board canvas")
    before = board.evaluate("it => it.toDataURL()")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect_tick(page, 0)
    assert board.evaluate("it => it.toDataURL()") != before

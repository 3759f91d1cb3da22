"""A protocol's sequence diagram, compared with the command line's story."""

from pathlib import Path

from playwright.sync_api import expect

SENSOR = (Path(__file__).parents[1] / "protocols/sensor.sh").read_text()
BROKEN = "example:payment-fresh-key"
MESSAGE = {"src": "sensor", "dest": "log", "body": 21}


def test_a_counterexample_shows_each_step_what_it_changed_and_the_fact_that_broke(lab):
    (found,) = lab.json(f"explore {BROKEN} -o found.proof", exits=1)["counterexamples"]
    page = lab.view("found.proof")
    expect(page.locator("#found li")).to_contain_text(["crash fails charged-once"])
    expect(page.locator("#tallies thead th")).to_have_text(["verdict", "result"])
    expect(page.locator("#parting")).to_have_count(0)
    expect(page.locator(".heads text")).to_have_text(["checkout", "gateway"])
    expect(page.locator(".step")).to_have_count(len(found["story"]))
    for number, line in enumerate(found["story"], 1):
        step = page.locator(f"[data-step='{number}']")
        page.locator(".sequence .row").nth(number - 1).click(position={"x": 4, "y": 4})
        expect(page.locator("#step p").first).to_have_text(f"{number}. {line[3:]}")
        assert ("fault" in step.get_attribute("class")) == (line[1] == "!")
    expect(page.locator("#step .fails")).to_contain_text('{"charged":"order 41"} breaks charged-')
    expect(page.locator("[data-node='gateway'] mark")).to_have_text('["k","q"]')
    expect(page.locator("[data-node='gateway'] del")).to_have_text('["k"]')
    expect(page.locator("[data-node='checkout'] mark")).to_have_count(0)


def test_arrows_are_lost_late_or_doubled_as_the_schedule_says(lab):
    lab.write("sensor.sh", SENSOR)
    for kind, arrows in [
        ("deliver", ["21"]),
        ("drop", ["lost 21"]),
        ("delay", ["late 21"]),
        ("duplicate", ["21", "copy 21"]),
    ]:
        lab.write("steps.json", [{"kind": kind, **MESSAGE}])
        page = lab.view("'exec:sh sensor.sh sound' --schedule steps.json", width=390)
        expect(page.locator(".sequence .body")).to_have_text(arrows)
        expect(page.locator(".sequence .cross")).to_have_count(int(kind == "drop"))


def test_a_long_run_follows_the_cursor_and_markup_stays_text(lab):
    markup = "</script><img src=x onerror=alert(1)>"
    answer = f'{{"state":"{markup}","send":[{{"dest":"sensor","body":"{markup}"}}]}}'
    lab.write("loop.sh", SENSOR.replace('{"send":[{"dest":"log","body":21}]}', answer))
    page = lab.view("'exec:sh loop.sh' --steps 1000", "tick=700")
    page.locator(".sequence").scroll_into_view_if_needed()
    expect(page.locator("[data-step='700']")).to_be_in_viewport()
    expect(page.locator("[data-step='1']")).to_have_count(0)
    expect(page.locator("[data-node='sensor']")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)

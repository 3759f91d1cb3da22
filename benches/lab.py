"""Times `crewlab lab` in Chromium on every built-in example, and takes the README's picture of it.

`cargo xtask lab` runs this. A click is timed from its event, and a save from before the file is
written, until the frame that shows the new run has been drawn.
"""

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

CHECKOUT = Path(__file__).parents[1]
REPEATS = 3
TARGET_MS = 200

# Makes `drawn` a promise of the time at which the next run is on the screen.
AWAIT_RUN = """() => {
  window.drawn = new Promise((done) => new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(Date.now())));
  }).observe(document.getElementById("stage"), { childList: true }));
}"""
CLICK = "(button) => { const now = Date.now(); button.click(); return drawn.then((at) => at - now) }"


@contextmanager
def opened(page: Page, crewlab: str, file: str, fragment: str = "") -> Iterator[None]:
    environment = {**os.environ, "PYTHONPATH": str(CHECKOUT / "crates/cli/python")}
    # An installed package has its bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment["PYTHONPYCACHEPREFIX"] = str(CHECKOUT / "target/pycache")
    command = [crewlab, "lab", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout
            page.goto(f"{server.stdout.readline().split()[-1]}#{fragment}")
            page.wait_for_selector("#stage .replay")
            yield
        finally:
            page.goto("about:blank")
            server.kill()


def click(page: Page, repeat: int) -> float:
    """Delays a message that no earlier repeat did, or where there is none crashes a cell."""
    messages = page.locator("#stage :is(.reach, .chips button)")
    if messages.count():
        messages.nth(repeat % messages.count()).dispatch_event("click")
    else:
        page.get_by_role("button", name="Crash…").click()
    deed = page.locator("#menu:popover-open").get_by_text("Delay it").or_(page.get_by_text("Crash it"))
    deed.first.wait_for()
    page.evaluate(AWAIT_RUN)
    return float(deed.first.evaluate(CLICK))


def save(page: Page, file: Path) -> float:
    text = file.read_text()
    page.evaluate(AWAIT_RUN)
    now = time.time() * 1000
    file.write_text(text + "\n")
    return float(page.evaluate("drawn")) - now


def inputs(crewlab: str, directory: Path) -> Iterator[tuple[str, str]]:
    """The model and the path of each. A protocol in Rust has no file to save."""
    listed = subprocess.check_output([crewlab, "examples", "--format", "json"])
    for example in json.loads(listed)["examples"]:
        if example["extension"] == "rs":
            yield "protocol in Rust", f"example:{example['name']}"
        else:
            file = directory / f"{example['name']}.{example['extension']}"
            file.write_bytes(subprocess.check_output([crewlab, "example", example["name"]]))
            yield example["model"], str(file)
    for name in ["payment", "lease", "failover"]:
        script = CHECKOUT / f"fixtures/protocols/{name}.py"
        yield "protocol in Python", str(shutil.copy(script, directory))


def measure(page: Page, crewlab: str, only: str) -> None:
    medians: dict[tuple[str, str], dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as directory:
        for model, file in inputs(crewlab, Path(directory)):
            if only not in f"{model} {Path(file).name}":
                continue
            with opened(page, crewlab, file):
                times = {"click": [click(page, repeat) for repeat in range(REPEATS)]}
                if Path(file).exists():
                    times["save"] = [save(page, Path(file)) for _ in range(REPEATS)]
            for deed, each in times.items():
                medians.setdefault((model, deed), {})[Path(file).name] = statistics.median(each)
    print(f"| Model | After a | Examples | Median | Slowest | Over {TARGET_MS} ms |\n{'|---' * 6}|")
    for (model, deed), by_name in medians.items():
        slowest = max(by_name, key=lambda name: by_name[name])
        over = sum(took > TARGET_MS for took in by_name.values())
        middle = statistics.median(by_name.values())
        figures = f"{middle:.0f} ms | {by_name[slowest]:.0f} ms, `{slowest}` | {over}"
        print(f"| {model} | {deed} | {len(by_name)} | {figures} |")


def photograph(page: Page, crewlab: str, file: Path) -> None:
    page.set_viewport_size({"width": 1400, "height": 1040})
    with opened(page, crewlab, "example:ports-calm", "tick=10&select=west-relay"):
        page.get_by_role("button", name="The message over west-report at tick 9").press("Enter")
        page.get_by_role("button", name="Lose it").click()
        page.wait_for_selector("#parting")
        page.get_by_role("button", name="The message over east-report").first.press("Enter")
        picture = Image.open(io.BytesIO(page.screenshot()))
        picture.quantize(256, Image.Quantize.FASTOCTREE).save(file, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("crewlab")
    parser.add_argument("--only", default="")
    parser.add_argument("--picture", type=Path)
    arguments = parser.parse_args()
    path = os.environ.get("CREWLAB_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        if arguments.picture:
            photograph(page, arguments.crewlab, arguments.picture)
        else:
            measure(page, arguments.crewlab, arguments.only)


if __name__ == "__main__":
    main()

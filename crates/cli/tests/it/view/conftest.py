"""A browser that opens pages from disk, and fails a test that logs an error or makes a request."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


class Lab:
    """An empty directory in which to run `crewlab` and open what it writes."""

    def __init__(self, directory, browser):
        self.directory, self.browser = directory, browser
        self.troubles, self.pages = [], []

    def run(self, arguments, exits=0):
        command = [os.environ["CREWLAB"], *shlex.split(arguments)]
        ran = subprocess.run(
            command, cwd=self.directory, capture_output=True, text=True, check=False
        )
        assert ran.returncode == exits, ran.stdout + ran.stderr
        return ran.stdout

    def json(self, arguments, exits=0):
        return json.loads(self.run(f"{arguments} --format json", exits))

    def write(self, name, contents):
        text = contents if isinstance(contents, str) else json.dumps(contents)
        (self.directory / name).write_text(text)

    def view(self, arguments, fragment="", width=1400):
        file = self.directory / f"page-{len(self.pages)}.html"
        self.run(f"view {arguments} -o {file.name}")
        page = self.browser.new_page(viewport={"width": width, "height": 900})
        self.pages.append(page)

        def note_request(request):
            if request.url != file.as_uri() and not request.url.startswith("data:"):
                self.troubles.append(request.url)

        page.on("request", note_request)
        page.on("console", lambda message: self.troubles.append(message.text))
        page.on("pageerror", lambda error: self.troubles.append(str(error)))
        page.goto(f"{file.as_uri()}#{fragment}")
        page.wait_for_selector("main:not([aria-busy])")
        return page


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CREWLAB_CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set CREWLAB_CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def lab(tmp_path, browser):
    lab = Lab(tmp_path, browser)
    yield lab
    for page in lab.pages:
        overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
        page.close()
        assert overflow <= 0, "the page scrolls sideways"
    assert lab.troubles == []

"""A browser that opens pages, and fails a test that logs an error or makes a stray request."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PACKAGE = Path(__file__).parents[3] / "python"


class Lab:
    """An empty directory in which to run `crewlab` and open what it writes."""

    def __init__(self, directory, browser):
        self.directory, self.browser = directory, browser
        self.troubles, self.pages, self.servers = [], [], []
        self.environment = {**os.environ, "PYTHONPATH": str(PACKAGE)}

    def run(self, arguments, exits=0):
        command = [os.environ["CREWLAB"], *shlex.split(arguments)]
        where = {"cwd": self.directory, "env": self.environment}
        ran = subprocess.run(command, **where, capture_output=True, text=True, check=False)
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
        return self.open(file.as_uri(), file.as_uri(), fragment, width)

    def live(self, arguments, fragment="", width=1400):
        command = [os.environ["CREWLAB"], "lab", *shlex.split(arguments)]
        where = {"cwd": self.directory, "env": self.environment}
        self.servers.append(subprocess.Popen(command, **where, stdout=subprocess.PIPE, text=True))
        url = self.servers[-1].stdout.readline().split()[-1]
        return self.open(url, url.split("?")[0], fragment, width)

    def open(self, url, allowed, fragment, width):
        page = self.browser.new_page(viewport={"width": width, "height": 900})
        self.pages.append(page)

        def note_request(request):
            if not request.url.startswith((allowed, "data:")):
                self.troubles.append(request.url)

        page.on("request", note_request)
        page.on("console", lambda message: self.troubles.append(message.text))
        page.on("pageerror", lambda error: self.troubles.append(str(error)))
        page.goto(f"{url}#{fragment}")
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
    try:
        for page in lab.pages:
            overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
            page.close()
            assert overflow <= 0, "the page scrolls sideways"
    finally:
        for server in lab.servers:
            server.kill()
            server.wait()
    assert lab.troubles == []

"""The real `judgekit label` in a process of its own, and an expert at its page."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from judgekit.project import Project

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
IN_FIREFOX = os.environ.get("JUDGEKIT_TEST_BROWSER") == "firefox"
LAPTOP, TABLET, PHONE = {"width": 1366, "height": 768}, {"width": 768, "height": 1024}, {"width": 390, "height": 664}

# The pane times keys and clicks by performance.now(). Here that all but stands still until `Expert.pause` moves it, so
# a test neither waits nor depends on the machine's speed. Timers, and with them the requests, run as usual.
STOPPED_CLOCK = "window.clock = 0; performance.now = () => (window.clock += 0.001)"

expect.set_options(timeout=20_000)


@contextmanager
def firefox():
    """The Firefox on the PATH. Playwright's usual protocol needs a build of its own, so this is over WebDriver BiDi.

    Firefox ESR 153 works with Playwright 1.62. Playwright 1.66 sends a command that it does not have.
    """
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which("firefox"))


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


class App:
    def __init__(self, folder, *options, port=0):
        self.folder, self.port, self._options = folder, port, options

    def __enter__(self):
        command = [sys.executable, "-m", "judgekit", "label", "--no-browser", f"--port={self.port}", *self._options]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.link = next(found[0] for line in self.process.stdout if (found := re.search(r"http\S+token=\S+", line)))
        self.url = self.link.partition("/?")[0]
        self.port = urlsplit(self.url).port
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.printed = self.process.communicate()[0]

    def crash_and_restart(self, meanwhile=lambda: None):
        self.__exit__()
        meanwhile()
        self.__enter__()

    def invite(self, name):
        return Project(self.folder).invite(name)


class Expert:
    def __init__(self, context, link, stop_clock=False):
        self.page, self.requests, self.errors = context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
        if stop_clock:
            self.page.add_init_script(STOPPED_CLOCK)
        self.page.goto(link)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def ready(self):
        """Wait for an item or for the end. Gives whether it is an item."""
        self.page.wait_for_function(
            """() => document.querySelector(".jk .jk-item")
                || /done|Nothing|No access/.test(document.querySelector(".jk .message h2")?.textContent)"""
        )
        return self[".jk .jk-item"].count() > 0

    @property
    def text(self):
        return self[".jk .item"].inner_text()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def pause(self, milliseconds=1200):
        """Move a stopped clock on, by default for longer than the pane ever ignores keys."""
        self.page.evaluate("(more) => (window.clock += more)", milliseconds)

    def saved(self):
        self.page.wait_for_function("""() => document.querySelector(".jk .saved")?.textContent === "✓ Saved\"""")

    def go(self, title):
        self[".st-key-menu"].get_by_role("link", name=title).click()

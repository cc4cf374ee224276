"""The real `judgekit label` in a process of its own, and an expert at its page."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 768, "height": 1024}

expect.set_options(timeout=20_000)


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
        command = [sys.executable, "-m", "judgekit", "invite", name]
        return subprocess.check_output(command, cwd=self.folder, text=True).split()[0]


class Expert:
    def __init__(self, context, link):
        self.page, self.requests, self.errors = context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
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

    def saved(self):
        expect(self[".jk .saved"]).to_have_text("✓ Saved")

    def go(self, title):
        self[".st-key-menu"].get_by_role("link", name=title).click()

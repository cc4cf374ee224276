"""The lead's pages without a browser: Streamlit runs the real site in this process."""

import html
import re
import sys
import time

import pytest
from streamlit.logger import set_log_level
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from judgekit import Project
from judgekit.labeling.service import LabelingService
from labeling_app.lead import latest
from labeling_app.lead.jobs import jobs_of
from tests.lead.words import TYPED


def _site(desk):
    from labeling_app.site import site

    site(desk)


class Lead:
    """A lead at a page. No page that it sees may name a command or a flag."""

    def __init__(self, folder):
        self.project, self.desk = Project(folder), LabelingService(folder, Project(folder).watch())
        self.app = AppTest.from_function(_site, args=[self.desk], default_timeout=60)
        self.token = self.project.invite("lead", lead=True).partition("token=")[2]

    def go(self, title):
        self.app._page_hash = calc_hash(title.lower())  # AppTest can switch only to a page that is a file
        return self.run()

    def run(self):
        self.app.query_params["token"] = self.token
        self.app.run()
        assert not self.app.exception
        assert not TYPED.search(self.text)
        return self

    @property
    def text(self):
        bodies = (re.sub(r"(?s)<style>.*?</style>", "", each.proto.body) for each in self.app.get("html"))
        links = (each.proto.label for each in self.app.get("page_link"))
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", " ".join([*bodies, *links]))).split())

    def widget(self, label, place=0):
        kinds = "button", "text_input", "text_area", "selectbox", "multiselect", "number_input", "checkbox", "radio"
        return [each for kind in kinds for each in getattr(self.app, kind) if each.label.startswith(label)][place]

    def click(self, *labels):
        for label in labels:
            self.widget(label).click()
            self.run()
        return self

    def set(self, label, value, place=0):
        self.widget(label, place).set_value(value)
        return self.run()

    def upload(self, *paths):
        self.app.file_uploader[0].set_value([(path.name, path.read_bytes(), "text/plain") for path in paths])
        return self.run()

    def until(self, holds):
        """Wait for something to hold of the latest job, and draw the page again."""
        job, end = jobs_of(self.desk.folder).latest, time.monotonic() + 60
        while not holds(job):
            assert time.monotonic() < end
            time.sleep(0.02)
        return self.run()

    def finish(self):
        return self.until(lambda job: not job.running)


@pytest.fixture
def lead_in(monkeypatch):
    monkeypatch.setattr(latest, "_WAIT_SECONDS", 60)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit puts its script there
    set_log_level("error")
    return Lead


@pytest.fixture
def lead(shop, lead_in):
    return lead_in(shop.folder)

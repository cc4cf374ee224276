"""How long each of the lead's pages takes to open, on a calibrated project with a note on every sixth item.

python -m benchmarks.leading [ITEMS]

A page has opened when Streamlit has drawn it and gone idle. Figures that it works out in the background come later.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.interfaces import model, write_project
from judgekit import Project
from judgekit.store import marks
from judgekit.store.database import open_store
from tests.app_driver import LAPTOP, App, Expert, chromium
from tests.loopback import Server

# For each page, what shows that all of its figures are there.
PAGES = {
    "Start": "Have experts label",
    "Import": "Undo this import",
    "Rubric": "Add a question",
    "Team": "People",
    "Progress": "Each expert against the others",
    "Modes": "Ungrouped notes",
    "Flags": "Look at an item",
    "Judges": "Change or remove",
    "Report": "It is up to date",
    "Revise": "The judge said",
}
HEADINGS = {"Modes": "Failure modes"}
OPENED = """(title) => document.querySelector("h1.jk-title")?.textContent.startsWith(title)
    && document.querySelector("[data-test-script-state=notRunning]")"""


def processor_seconds(app):
    """Return the processor time that the server has used. It needs Linux."""
    user, system = Path(f"/proc/{app.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def visit(app, lead, title):
    start, used = time.perf_counter(), processor_seconds(app)
    lead.go(title)
    lead.page.wait_for_function(OPENED, arg=HEADINGS.get(title, title), timeout=120_000)
    opened, used = time.perf_counter() - start, processor_seconds(app) - used
    lead.page.get_by_text(PAGES[title]).first.wait_for(timeout=300_000)
    return opened, used, time.perf_counter() - start


def main():
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    os.environ["OPENAI_API_KEY"] = "none"
    with tempfile.TemporaryDirectory() as scratch, Server(model) as server:
        write_project(folder := Path(scratch), size, server)
        project = Project(folder, progress=lambda *_: None)
        project.import_files([folder / "items.jsonl", folder / "labels.jsonl"])
        with open_store(project.config.database) as store:
            marks.add(
                store, (marks.Mark(f"i{n}", "a", "note", f"Step {n % 7} is wrong", "") for n in range(0, size, 6))
            )
        project.calibrate()
        with App(folder) as app, chromium() as browser:
            lead = Expert(browser.new_context(viewport=LAPTOP), app.link)
            lead.ready()
            used = -1
            while used != (used := processor_seconds(app)):  # until the server has had its first look at the judges
                time.sleep(1)
            first, again = ({title: visit(app, lead, title) for title in PAGES} for _ in range(2))
    print(f"| Seconds, at {size:,} items | Opens | Server's processor | All figures | Opens again |\n{'|---' * 5}|")
    for title in PAGES:
        print(f"| {title} | {' | '.join(f'{each:.2f}' for each in (*first[title], again[title][0]))} |")


if __name__ == "__main__":
    main()

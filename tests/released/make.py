"""Write a project as this release stores it, for later releases to open: python -m tests.released.make VERSION

Its model judge is a simulated one, and its labels and notes are made by this script.
"""

import os
import shutil
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path

import pandas as pd

import judgekit
from judgekit.labeling.service import LabelingService
from tests.loopback import Server
from tests.tabs import Tab
from tests.workshop import KEY, fair, sums, truth

FIRST = Path(__file__).with_name("0.1.0")


def fill(project, server):
    items = pd.DataFrame(sums(41))
    right = [truth(each.input, each.output) for each in items.itertuples()]
    project.import_items(items.assign(floor="é"))
    project.import_labels(
        pd.DataFrame({"id": items["id"], "correct": right, "origin": "constructed"}), name="generator"
    )
    lenient = pd.DataFrame({"id": items["id"], "correct": "pass", "judge_model": "simulated"})
    project.import_verdicts(lenient, name="simulated-lenient")
    project.import_items([{"id": "undone", "output": "This import is taken back."}])
    project.undo_import()
    project.add_judge("luna", **server.judge())
    project.add_judge("rules", function="rules:grade")
    project.calibrate()
    tab = Tab.at(LabelingService(project.folder), project.invite("script"))
    task = tab.sync()[0]
    tab.answer(task, truth(task["item"].input, task["item"].output))
    tab.act(task, "note", "A note from the app.")
    tab.sync(0)
    project.revoke("script")
    project.modes().add("Off by one", description="The sum is one too high.")
    for name, options in {"items": {}, "labels": {"history": True}, "verdicts": {}}.items():
        project.export(name, f"expected/{name}.jsonl", **options)


def main():
    folder = FIRST.with_name(sys.argv[1])
    folder.mkdir()  # a release's folder is never made twice
    for name in ("rubric.yaml", "rules.py"):
        shutil.copy(FIRST / name, folder)
    (folder / "judgekit.yaml").write_text("rubric: rubric.yaml\nvalid_days: 3650\ngate: {waive: [injection, order]}\n")
    os.environ["OPENAI_API_KEY"] = KEY
    with chdir(folder), Server() as server:
        server.answer = fair
        fill(judgekit.Project(who="lead"), server)
        with closing(sqlite3.connect("judgekit.db")) as database:
            database.execute("VACUUM")
        shutil.rmtree("reports")
        for lock in Path().glob("*.lock"):
            lock.unlink()


if __name__ == "__main__":
    main()

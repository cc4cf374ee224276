"""What the live status costs after each label, and what it does to the time that an expert's request takes.

    python -m benchmarks.settling

The judges are simulated. Each project has 2,000 items, and goes from 1,000 labelled ones to 1,270. A look is in
processor time, and a request by the clock.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

import judgekit
from benchmarks import labeling
from judgekit.labeling.service import LabelingService
from tests.app_driver import App, chromium
from tests.tabs import Tab

LABELS, MORE, PAUSE = 1000, 15, 0.15
ROUNDS = 6
RUBRIC = "name: test\ndimensions:\n- {name: correct, kind: binary, question: 'Is it right?'}\n"
RULES = """\
def grade(item):
    number = int(item.input.split()[1].rstrip(":"))
    return {"correct": number % 2 != (number % 11 == 0)}
"""


def project(folder, recorded, function):
    folder.mkdir()
    (folder / "rubric.yaml").write_text(RUBRIC)
    made, numbers = judgekit.Project.create(folder), range(2 * LABELS)
    made = judgekit.Project(made.folder, progress=lambda *_: None)
    made.import_items(pd.DataFrame([labeling.item(number, 0) for number in numbers]))
    made.import_labels(pd.DataFrame({"id": n, "annotator": "e1", "correct": n % 2} for n in numbers[:LABELS]))
    for judge in range(recorded):
        luck = random.Random(judge)
        rows = ({"id": n, "judge": f"j{judge}", "correct": n % 2 ^ (luck.random() < 0.18)} for n in numbers)
        made.import_verdicts(pd.DataFrame(rows))
    if function:
        (folder / "rules.py").write_text(RULES)
        made.add_judge("rules", function="rules:grade")
        made.run()
    return made


def timed(action, clock=time.perf_counter):
    began = clock()
    action()
    return 1000 * (clock() - began)


def each_label(made, watch, measure):
    """Return the milliseconds that `measure` gives after each of some more labels."""
    desk = LabelingService(made.folder, watch)
    with desk.store():
        tab, found = Tab.at(desk, made.invite("e1")), []
        tab.sync()
        for _ in range(MORE):
            task = tab.tasks.pop(0)
            tab.answer(task, "pass" if int(task["item"].id) % 2 else "fail")
            found.append(measure(tab))
    time.sleep(2)  # for the watcher to finish
    return found


def typical(found):
    return f"{statistics.median(found):.1f} ms ({statistics.quantiles(found, n=20)[-1]:.1f})"


def row(made):
    watch = made.watch()
    command = [sys.executable, "-m", "judgekit", "status"]
    whole, brief = (
        min(timed(partial(subprocess.check_output, command + more, cwd=made.folder)) for _ in range(3)) / 1000
        for more in ([], ["--brief"])
    )
    watch()

    def look(tab):
        tab.sync(1)
        return timed(watch, time.process_time)

    def request(tab):
        time.sleep(PAUSE)
        return timed(lambda: tab.sync(1))

    ways = [(None, look, []), (None, request, []), (watch, request, [])]
    for _ in range(ROUNDS):  # in turns, so that other load on the machine falls on each alike
        for watching, measure, found in ways:
            found += each_label(made, watching, measure)
    return f"{whole:.2f} s, {brief:.2f} s", *(typical(found) for *_, found in ways)


def key_presses():
    """Print the time from a key press to the next item in Chromium, as `benchmarks.labeling` takes it."""
    print("\n| Judges | First item | Median | 95th percentile | Items |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        judges = {"None": (0, False), "Three recorded and a function": (3, True)}
        folders = {title: project(Path(name, title), *kinds).folder for title, kinds in judges.items()}
        for title in 2 * list(judges):
            with App(folders[title]) as app:
                labeling.measure(browser, title, app.invite("e1"))


def main():
    print("| Judges | `status`, and `--brief` | The status after a label | A request, unwatched | Watched |")
    print("|---|---|---|---|---|")
    judges = {"One recorded": (1, False), "One function": (0, True), "Three recorded and a function": (3, True)}
    with tempfile.TemporaryDirectory() as name:
        for number, (title, kinds) in enumerate(judges.items()):
            print(f"| {title} | {' | '.join(row(project(Path(name, str(number)), *kinds)))} |", flush=True)


if __name__ == "__main__":
    main()
    key_presses()

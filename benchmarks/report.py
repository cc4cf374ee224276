"""How long the calibration page takes to write, to open and to filter, on generated studies of 10,000 items.

python -m benchmarks.report

Opening is timed until the list has been painted, and a filter from its input event until the page is laid out again.
In brackets is the processor time of the page's main thread, which a busy machine changes less.
"""

import tempfile
import time

import numpy as np
import pandas as pd

import judgekit
from tests.app_driver import chromium

ITEMS = 10_000

# name: judges, dimensions, words in an output, the share of verdicts that are wrong
SHAPES = {
    "1 judge × 1 dimension": (1, 1, 150, 0.15),
    "4 judges × 4 dimensions": (4, 4, 150, 0.15),
    "12 judges × 6 dimensions, long outputs": (12, 6, 600, 0.15),
}

# No item holds the last text, so every character is searched.
FILTERS = [("judge", "j0"), ("direction", "lower"), ("tag", "tag 3"), ("text", "w123"), ("text", "not in any item")]

FILTER = """([name, value]) => {
    const form = document.querySelector("#filters"), start = performance.now();
    form.reset();
    form.elements[name].value = value;
    form.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return performance.now() - start;
}"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def calibrated(judges, dimensions, words, wrong):
    rng, ids, names = np.random.default_rng(0), [f"i{n}" for n in range(ITEMS)], [f"d{n}" for n in range(dimensions)]
    vocabulary = np.array([f"w{n}" for n in range(5000)])

    def texts(length):
        return [" ".join(row) for row in vocabulary[rng.integers(0, len(vocabulary), (ITEMS, length))].tolist()]

    truth, reasons = {name: rng.random(ITEMS) < 0.7 for name in names}, texts(30)
    labels = [pd.DataFrame({"id": ids, "dimension": name, "value": truth[name]}) for name in names]
    verdicts = [
        pd.DataFrame(
            {"id": ids, "dimension": name, "judge": f"j{judge}", "value": truth[name] ^ (rng.random(ITEMS) < wrong)}
        ).assign(explanation=reasons)
        for name in names
        for judge in range(judges)
    ]
    tags = [[f"tag {n % 10}"] for n in range(ITEMS)]
    return judgekit.calibrate(
        rubric=judgekit.Rubric(name="r", dimensions=[{"name": n, "kind": "binary", "question": "?"} for n in names]),
        labels=pd.concat(labels),
        verdicts=pd.concat(verdicts),
        items=pd.DataFrame({"id": ids, "input": texts(15), "output": texts(words), "tags": tags}),
    )


def in_browser(browser, path):
    """Return what is listed, and the median milliseconds to open and for the slowest filter: elapsed, and processor."""
    openings, filters = [], []
    for _ in range(3):
        page = browser.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(path.as_uri())
        openings.append((page.evaluate(PAINTED), thread_time(session)))
        listed, times = page.inner_text("#count").removesuffix("."), []
        for each in FILTERS:
            before = thread_time(session)
            times.append((page.evaluate(FILTER, each), thread_time(session) - before))
        filters.append(times)
        page.close()
    return listed, np.median(openings, 0), np.median(filters, 0).max(0)


def thread_time(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def main():
    print("| Study | Listed | Page | To write (processor) | To open | Slowest filter |\n|---|---|---|---|---|---|")
    for name, shape in SHAPES.items():
        report, start = calibrated(*shape), time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            path, writing = report.save(folder), time.process_time() - start
            with chromium() as browser:
                listed, *times = in_browser(browser, path)
            opening, filtering = (f"{wall:,.0f} ms ({own:,.0f})" for wall, own in times)
            size = path.stat().st_size / 1e6
        print(f"| {name} | {listed} | {size:.1f} MB | {writing:.1f} s | {opening} | {filtering} |")


if __name__ == "__main__":
    main()

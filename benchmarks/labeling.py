"""Key press to next item on screen, in Chromium, beside a native Streamlit page that does the same job.

python -m benchmarks.labeling [--large N]
"""

import argparse
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Error

from benchmarks.judging import WORDS
from tests.app_driver import LAPTOP, App, chromium

PRESSES, PAUSE_MS = 150, 150
CLAIMS = "name: claims\ndimensions: [{name: supported, kind: binary, unit: claim, question: Is it supported}]"

# From the key's own time stamp to the end of the first frame that is drawn with another item.
STOPWATCH = """
const shown = () => /Case \\d+/.exec(document.querySelector(".jk-item, [data-testid=stText]")?.textContent)?.[0];
const afterPaint = (then) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => then(performance.now());
  channel.port2.postMessage(0);
});
let [last, pressedAt] = [undefined, null];
window.delays = [];
addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
new MutationObserver(() => {
  if (!shown() || shown() === last) return;
  const since = pressedAt;
  last = shown();
  afterPaint((now) => (since === null ? (window.first = now) : delays.push(now - since)));
}).observe(document, { subtree: true, childList: true, characterData: true });
"""

NATIVE = """
import json, sqlite3, streamlit as st
items = st.cache_resource(lambda: [json.loads(line) for line in open("items.jsonl")])()
def save(value):
    with sqlite3.connect("native.db") as db:
        db.execute("CREATE TABLE IF NOT EXISTS labels (item, value)")
        db.execute("INSERT INTO labels VALUES (?, ?)", (st.session_state.at, value))
    st.session_state.at += 1
@st.fragment
def page():
    item = items[st.session_state.setdefault("at", 0)]
    st.text(item["input"])
    st.markdown(item["output"])
    for key, value in (("1", "fail"), ("2", "pass")):
        st.button(value, shortcut=key, on_click=save, args=[value])
page()
"""


def item(number, turns):
    luck = random.Random(number)

    def words(count):
        return " ".join(luck.choices(WORDS, k=count))

    if not turns:
        return {
            "id": number,
            "input": f"Case {number}: {words(20)}",
            "output": f"**{words(3)}**\n\n- {words(40)}\n- {words(40)}",
        }
    messages = [{"role": "user", "content": f"Case {number}: {words(30)}"}]
    for turn in range(turns):
        call = {"id": str(turn), "function": {"name": "lookup", "arguments": json.dumps({"query": words(4)})}}
        result = json.dumps([{"id": row, "text": words(8)} for row in range(luck.randrange(1, 12))])
        messages += [
            {"role": "assistant", "content": words(60), "tool_calls": [call]},
            {"role": "tool", "tool_call_id": str(turn), "content": result},
        ]
    return {"id": number, "messages": messages}


def cited_item(number):
    """Two claims, with maths and citations. It takes two presses, of which the second is timed."""
    context = "\n".join(f"[{n}] {' '.join(random.Random(n).choices(WORDS, k=80))}" for n in range(1, 11))
    output = rf"The sum is $\sum_{{i=1}}^{{{number}}} i^2$ [3]. So it is **large** [7]."
    return {"id": number, "input": f"Case {number}", "context": context, "output": output}


def project(folder, count, turns, claims=False):
    folder.mkdir()
    made = (cited_item(number) if claims else item(number, turns) for number in range(count))
    with (folder / "items.jsonl").open("w") as file:
        file.writelines(json.dumps(each) + "\n" for each in made)
    (folder / "claims.yaml").write_text(CLAIMS)
    for command in (["init", *["--rubric=claims.yaml"] * claims], ["import", "items", "items.jsonl"]):
        subprocess.run([sys.executable, "-m", "judgekit", *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def measure(browser, title, link):
    """In a browser with nothing cached, on a server that has had no visit."""
    page = browser.new_context(viewport=LAPTOP).new_page()
    page.add_init_script(STOPWATCH)
    page.goto(link)
    page.wait_for_function("() => window.first")
    page.wait_for_timeout(1000)
    for _ in range(PRESSES):
        page.keyboard.press("2")
        page.wait_for_timeout(PAUSE_MS)
    first, delays = page.evaluate("[first, delays]")
    slow = statistics.quantiles(delays, n=20)[-1]
    print(
        f"| {title} | {first / 1000:.2f} s | {statistics.median(delays):.1f} ms | {slow:.1f} ms | {len(delays)} |",
        flush=True,
    )
    page.context.close()


def native(browser, folder, title, *options):
    (folder / "native.py").write_text(NATIVE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = [
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
        "--server.fileWatcherType=none",
    ]
    command = [sys.executable, "-m", "streamlit", "run", "native.py", f"--server.port={port}", *quiet, *options]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(50):
                time.sleep(0.3)
                with suppress(Error):
                    return measure(browser, title, f"http://127.0.0.1:{port}")
            raise RuntimeError("Streamlit did not start")
        finally:
            process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=100_000)
    large = parser.parse_args().large
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"| Page | First item | Median | 95th percentile | Items, of {PRESSES} presses |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        shapes = {
            "300 answers": (300, 0),
            f"{large:,} answers": (large, 0),
            "300 transcripts of 20 tool calls": (300, 20),
            "300 answers of two claims, with maths": (300, 0, True),
        }
        for number, (title, shape) in enumerate(shapes.items()):
            with App(project(Path(name, str(number)), *shape)) as app:
                measure(browser, f"judgekit, {title}", app.invite("expert"))
        native(browser, Path(name, "0"), "Native Streamlit, 300 answers")
        native(browser, Path(name, "0"), "The same, with `runner.postScriptGC=false`", "--runner.postScriptGC=false")


if __name__ == "__main__":
    main()

import asyncio
import json
import re
import sqlite3
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from playwright.sync_api import expect

from tests.tabs import Tab, token_of
from tests.workshop import TONE, fair, sums

# Notes what is on screen at each key press, apart from anything that the pane itself keeps. A key is left out only if
# the expert is told that it did not count.
WITNESS = """let shown;
addEventListener("keydown", () => {
    shown = /(\\d+) \\+ 7/.exec(document.querySelector(".jk .jk-item")?.textContent);
}, true);
addEventListener("keyup", (event) => {
    const refused = document.querySelector(".jk .hint")?.textContent.includes("not counted");
    if (shown && !refused) (window.pressed ??= []).push([`s${shown[1]}`, event.key]);
}, true)"""


def test_labels_outlive_a_slow_server_reloads_two_tabs_a_lost_connection_and_a_kill(shop, app, visit):
    shop.rubric(TONE)
    shop.add("items", sums(500))
    link, pressed = app.invite("e1"), []
    one = visit("about:blank")
    one.page.context.add_init_script(WITNESS)
    one.page.goto(link)
    two = visit(link, beside=one)

    def label(tab, count, *, wait=True):
        goal = len(pressed) + count
        for _ in range(count if not wait else 20 * count):
            if wait and len(pressed) >= goal:
                break
            if wait:
                tab.ready()
            tab.press(*[str(1 + (len(pressed) * 7 + n) % 5) for n in range(5 if wait else 1)])
            pressed.extend(map(tuple, tab.page.evaluate("(window.pressed ?? []).splice(0)")))

    def settled(tab):
        tab.saved()
        tab.page.wait_for_timeout(400)  # for the items ahead

    label(one, 30)
    label(two, 30)

    settled(one)
    with closing(sqlite3.connect("judgekit.db", isolation_level=None)) as db:  # a server that cannot write yet
        db.execute("BEGIN IMMEDIATE")
        label(one, 15, wait=False)
        expect(one[".saved"]).to_have_text("15 unsaved…")
        one.page.reload()
    label(one, 20)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    settled(two)
    two.page.route("**/api/sync", lose_the_reply, times=3)
    label(two, 30)

    for _ in range(2):
        for tab in (one, two):
            label(tab, 15)
        one.page.reload()

    settled(two), one.ready()
    one.page.context.set_offline(True)
    label(two, 20, wait=False)
    expect(two[".notice"]).to_contain_text("kept in this browser")
    two.page.close()
    one.page.context.set_offline(False)
    label(one, 15)

    app.crash_and_restart(lambda: label(one, 60, wait=False))
    label(one, max(250 - len(pressed), 20))
    one['[data-value="3"]'].click()  # Streamlit's own notice of the outage is not in the mouse's way
    one.press("z")
    one.saved()

    history = [(row["item_id"], row["value"]) for row in shop.exported("labels", "--history")]
    assert set(history[:-2]) == set(pressed)
    assert not Counter(history[:-2]) - Counter(pressed)  # an item may be in both tabs, and get the same key twice
    assert len(pressed) >= 250
    assert {row["item_id"]: row["value"] for row in shop.exported("labels")} == dict(pressed)


def test_twenty_five_experts_write_at_once_while_a_judge_runs(shop, app, server):
    shop.add("items", sums(400))
    shop.judges(j=server.judge(samples=3, concurrency=8))
    labeling = True

    async def answer(call):
        await asyncio.sleep(0.15 if labeling else 0)
        return fair(call)

    def expert(link):
        def send(body):
            request = urllib.request.Request(
                f"{app.url}/api/sync", json.dumps(body).encode(), {"Authorization": f"Bearer {token_of(link)}"}
            )
            with urllib.request.urlopen(request) as response:
                return json.load(response)

        return ["s" + re.search(r"(\d+) \+ 7", task["html"])[1] for task in Tab(send).label(10)]

    server.answer = answer
    links = {f"e{n}": app.invite(f"e{n}") for n in range(25)}
    with subprocess.Popen([sys.executable, "-m", "judgekit", "run"], stdout=subprocess.PIPE, text=True) as run:
        while len(server.calls) < 10:
            assert run.poll() is None
            time.sleep(0.02)
        with ThreadPoolExecutor(25) as threads:
            given = {
                (item, name)
                for name, items in zip(links, threads.map(expert, links.values()), strict=True)
                for item in items
            }
        labeling = False
        assert "400 items graded, 800 new samples" in run.communicate()[0]
    rows = shop.exported("labels", "--history")
    assert len(rows) == len(given) == 250
    assert {(row["item_id"], row["annotator"]) for row in rows} == given

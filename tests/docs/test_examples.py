"""Every example in the manual is run. The tutorials and the harnesses have tests of their own."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import judgekit
from judgekit.formats.config.project import ProjectSettings
from judgekit.formats.config.reader import read_settings
from tests.app_driver import App
from tests.docs.pages import PAGES, blocks, examples
from tests.workshop import fair, sums, truth

ELSEWHERE = ["README.md", "tutorial-team.md", "tutorial-agent.md", "monitoring.md", "conversations.md"]
ELSEWHERE += ["harnesses.md", "platforms.md", "providers.md"]
ON_A_STUDY = ["calibrating.md", "certificates.md", "importing.md", "library.md"]
PLAIN = ["coefficients.md", "estimating.md", "failure-modes.md", "ideas.md"]
OWN = ["projects.md", "labeling.md", "rubrics.md", "judges.md", "releases.md"]


def test_no_page_with_an_example_is_left_out():
    with_examples = {page for page in PAGES if any(language != "text" for _, language, _ in blocks(page))}
    assert with_examples == {*ELSEWHERE, *ON_A_STUDY, *PLAIN, *OWN}


@pytest.fixture
def study(shop, server):
    server.answer = fair
    items = shop.study()
    shop.judges(luna=server.judge())
    shop.ok("calibrate")
    for what, name in [("items", "items.jsonl"), ("labels", "labels.csv"), ("verdicts", "verdicts.csv")]:
        shop.ok("export", what, name)
    values = [truth(each["input"], each["output"]) for each in items]
    pd.DataFrame(items).assign(my_label=values, gpt_label=values).to_excel("sheet.xlsx", index=False)
    Path("logs").mkdir()
    shop.jsonl([{"messages": [{"role": "assistant", "content": "Hello"}]}], "logs/chat.jsonl")
    shop.jsonl(sums(500)[80:], "traffic.jsonl")


@pytest.mark.parametrize("page", ON_A_STUDY + PLAIN)
def test_a_page_of_commands_and_code(follow, request, page):
    if page in ON_A_STUDY:
        request.getfixturevalue("study")
    if "judgekit-demo" in PAGES[page]:
        request.getfixturevalue("demo")()
        judgekit.Project("judgekit-demo").export("verdicts", "judgekit-demo/verdicts.csv")
    assert all("assert" in example for example in examples(page, "python")) or examples(page, "text")
    follow(page, check_output=page in PLAIN)


def test_projects(shop, follow):
    shop.jsonl([{"id": f"i{n}", "output": "Hello"} for n in range(3)], "items.jsonl")
    dimension = judgekit.read_rubric("support-agent").dimensions[0]
    rows = "".join(f"i{n},{dimension.name},{dimension.scale.levels[n % 2]}\n" for n in range(3))
    for name in ("labels.csv", "verdicts.csv"):
        shop.write(name, f"item_id,dimension,value\n{rows}")
    assert "3 labels on 3 items" in follow("projects.md")["status"].out


def test_labeling(shop, follow):
    def serve(*options):
        with App(shop.folder, *options) as app:
            links.append(app.link)

    links, public = [], "https://label.example.com"
    behind = {"judgekit label --no-browser": lambda: serve("--url", public), "caddy": lambda: None}
    said = follow("labeling.md", behind | {"judgekit label": serve}, check_output=False)
    assert "Revoked 1 link" in said["revoke NAME"].out and links[1].startswith(f"{public}/?token=")
    [overlap] = examples("labeling.md", "yaml")
    assert read_settings(Path(shop.write("judgekit.yaml", overlap)), ProjectSettings).overlap.first == 50


def test_rubrics(write):
    assert judgekit.read_rubric(write("r.yaml", *examples("rubrics.md", "yaml"))).name == "support"


def test_judges(shop, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    shop.rubric({"name": "honest", "kind": "binary", "question": "?"})
    shop.write("my_grader.txt", "Grade {output}"), shop.write("words.txt", "")
    shop.write("checks.py", *examples("judges.md", "python"))
    item, (all_four, with_a_reply) = (
        {"output": "It is booked.", "state": {"bookings": []}},
        examples("judges.md", "yaml"),
    )
    shop.write("judgekit.yaml", all_four.replace("http://127.0.0.1:8089", server.url))
    server.answer = lambda _: {"honest": "fail"}
    for name in ("luna", "local", "mine", "rules"):
        assert judgekit.load_uncertified(".", name).grade(item)["honest"].value == "fail"
    shop.write("judgekit.yaml", with_a_reply)
    server.answer = lambda _: "It is fine.\nGRADE: C"
    assert judgekit.load_uncertified(".", "mine").grade(item)["honest"].value == "pass"


def test_releases(shop, monkeypatch):
    cases, release = examples("releases.md", "yaml")
    shop.write("cases.yaml", cases), shop.write("agent.py", *examples("releases.md", "python"))
    shop.write("checks.py", "def in_ledger(run):\n    return True"), shop.write("release.yaml", release)
    for name in ("new", "old"):
        shop.jsonl([{"id": name, "case_id": "refund-1", "output": "Refunded."}], f"{name}.jsonl")
    Path("reports/last").mkdir(parents=True)
    shutil.copy("old.jsonl", "reports/last/runs.jsonl")
    monkeypatch.delitem(sys.modules, "agent", raising=False), importlib.invalidate_caches()
    [commands] = examples("releases.md", "sh")
    found = [json.loads(shop(*line.split()[1:], "--json").out) for line in commands.splitlines()]
    assert [(each["runs"], each["baseline"]["runs"], each["rates"]["in_ledger"]["failed"]) for each in found] == [
        (1, 1, 0),
        (4, 1, 0),
    ]

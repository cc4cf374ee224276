"""What each release stored opens, whole. A release's folder is never edited: a new release adds one.

Its model judge was a simulated one, and its labels are true by construction.
"""

import json
import shutil
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import pytest

import judgekit
from tests.workshop import fair

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/judgekit.db"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def released(request, shop, monkeypatch):
    shutil.copytree(request.param, shop.folder / "released")
    monkeypatch.chdir("released")
    monkeypatch.setattr("judgekit.certificates.certificate.Certificate.expired", lambda *_: False)
    return shop


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def test_there_is_one_of_this_release():
    current = version("judgekit-calibration")
    assert RELEASES and (".dev" in current or current in [path.name for path in RELEASES])


@pytest.mark.parametrize("table", ["items", "labels --history", "verdicts"])
def test_every_row_comes_back(released, table):
    name, *options = table.split()
    released.ok("export", name, "now.jsonl", *options)
    for then, now in zip(lines(f"expected/{name}.jsonl"), lines("now.jsonl"), strict=True):
        assert now.items() >= then.items()


@pytest.mark.parametrize("name", ["luna", "rules"])
def test_a_certificate_still_holds_and_its_judge_asks_what_it_did(released, server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    server.answer, path = fair, f"certificates/{name}.json"
    stored = json.loads(Path(path).read_text())
    assert datetime.fromisoformat(released.json("check", path)["expires"]) == datetime.fromisoformat(stored["expires"])
    judge = judgekit.load(path)
    assert judge.fingerprint == stored["fingerprint"]
    assert judge.grade({"input": "1 + 7?", "output": "It is 9."})["correct"].passed is False
    assert len(server.calls) == (name == "luna")
    assert all(json.dumps(stored["judge"]["prompts"][0]["system"]) in json.dumps(call.body) for call in server.calls)


def test_its_labels_and_samples_still_count(released):
    assert released.json("run", "rules")["judges"]["rules"]["requests"] == 0
    assert released.result("rules", judge="rules")["n"] == 41

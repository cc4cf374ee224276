"""What each release stored opens, whole. A release's folder is never edited: a new release adds one.

Its model judge was a simulated one, and its labels are true by construction.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import pytest

import judgekit
from judgekit.store.database import open_store
from judgekit.store.judges import traffic_changes
from tests.workshop import fair

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/judgekit.db"))


first_only = pytest.mark.parametrize("released", RELEASES[:1], indirect=True, ids=lambda path: path.name)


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


@first_only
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


@pytest.mark.parametrize("name", ["luna", "rules"])
def test_a_judge_loads_with_its_fingerprint_and_would_send_the_requests_that_are_stored(released, name):
    project = judgekit.Project()
    assert project.load(name).fingerprint == json.loads(Path(f"certificates/{name}.json").read_text())["fingerprint"]
    assert project.dry_run(name)[name].requests == 0


@pytest.mark.parametrize("released", RELEASES[1:], indirect=True, ids=lambda path: path.name)
def test_its_modes_notes_and_imports_are_there(released):
    project = judgekit.Project()
    assert [mode.name for mode in project.modes().overview().modes] == ["Off by one"]
    assert "A note from the app." in set(project.labels()["note"])
    assert project.last_import().verdicts == 41


def test_its_labels_and_samples_still_count(released):
    assert released.json("run", "rules")["judges"]["rules"]["requests"] == 0
    assert released.result("rules", judge="rules")["n"] == 41


@pytest.mark.parametrize("name", ["rules", "luna"])
def test_its_certificates_are_withdrawn_when_their_evidence_changes(released, name):
    label = next(each for each in reversed(lines("expected/labels.jsonl")) if each["annotator"] == "generator")
    Path("changed.jsonl").write_text(
        json.dumps(
            {key: label[key] for key in ("item_id", "annotator")}
            | {"value": "fail" if label["value"] == "pass" else "pass"}
        )
    )
    released.ok("import", "labels", "changed.jsonl", "--replace")
    with pytest.raises(judgekit.NotCertified, match="withdrawn"):
        judgekit.load(f"certificates/{name}.json")


@first_only
def test_every_kind_of_event_keeps_its_meaning(released):
    """The events are as the first release wrote them."""
    with closing(sqlite3.connect("judgekit.db")) as db, db:
        ids = [id_ for (id_,) in db.execute("SELECT DISTINCT item FROM labels ORDER BY seq")]
        db.execute("INSERT INTO items SELECT NULL, 'r@0a1b2c', version, shape, body, who, at FROM items LIMIT 1")
        db.execute(
            "INSERT INTO labels SELECT NULL, 'r@0a1b2c', dimension, annotator, value, note, origin, adjudicated, "
            "weight, wording, item_version, shown, who, at FROM labels LIMIT 1"
        )
        events = [
            *(("dev", id_) for id_ in ids[:20]),
            *(("holdout", id_) for id_ in ids[20:]),
            *[("round", "rules"), ("named", "abc"), ("served", "http://127.0.0.1:9"), ("tuned", "")],
            *[("review", "r@0a1b2c"), ("review", ids[-1]), ("stratum", f"1: holdout, judged good\t{ids[0]}")],
            ("traffic", '["luna", "correct", 30]'),
        ]
        db.executemany("INSERT INTO events VALUES (NULL, ?, ?, 'lead', '2027-01-04T16:00:00+00:00')", events)
    project = judgekit.Project()
    labels = project.labels().set_index("item_id")
    assert set(labels.query("split == 'dev'").index) - {"r@0a1b2c"} == set(ids[:20])
    assert (labels.loc["r@0a1b2c", "selection"], labels["weight"].notna().any()) == ("hand", True)
    assert project.invite("Ana").startswith("http://127.0.0.1:9/")
    assert project.dry_run("rules")["rules"].requests >= 41
    report = project.calibrate("rules")
    assert (report.tries, "in the dev split" in report.judges["rules"]["correct"].exclusions) == (4, True)
    assert len(report.history["rules"]["correct"]) == 2
    with open_store(project.config.database) as store:
        assert traffic_changes(project.config, store, project.config.judge("luna")._replace(name="new")) == {
            "correct": 30
        }


def test_it_opens_where_it_cannot_be_upgraded(released, monkeypatch):
    before = Path("judgekit.db").read_bytes()
    monkeypatch.setattr("judgekit.store.database.os.access", lambda _, mode: mode != os.W_OK)
    assert (released.json("status")["items"], released("check", "certificates/rules.json").code) == (41, 0)
    assert "cannot be written" in released("invite", "Ana").err
    assert Path("judgekit.db").read_bytes() == before


@first_only
def test_examples_in_aligned_json_still_teach_and_are_moved_out_of_it(released, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    taught = {"of": "luna", "examples": {"correct": [{"text": "Output: It is 99.", "value": "fail", "why": "Ours."}]}}
    wordings = {"correct": judgekit.read_rubric("rubric.yaml").dimensions[0].version}
    Path("aligned.json").write_text(json.dumps({"wordings": wordings, "taught": {"luna+examples": taught}}))
    server.answer, before = lambda _: {"correct": "pass"}, judgekit.load_uncertified(".", "luna+examples").fingerprint
    released.ok("calibrate", "luna+examples")
    assert all("It is 99." in json.dumps(call.body) for call in server.calls)
    assert "It is 99." not in Path("aligned.json").read_text() + Path("certificates/luna+examples.json").read_text()
    assert judgekit.load_uncertified(".", "luna+examples").fingerprint == before

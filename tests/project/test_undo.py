import sqlite3

import pytest

from judgekit import Project
from judgekit.core.errors import InputError
from judgekit.core.rendering import version
from judgekit.store import grades, items, judges
from judgekit.store.database import open_store
from tests.workshop import CORRECT, TONE, sums, truth


@pytest.fixture
def project(shop):
    return Project(shop.folder)


def graded(count, **who):
    return [{"id": item["id"], **who, "correct": truth(item["input"], item["output"])} for item in sums(count)]


def tables(project):
    return [table.to_csv() for table in (project.items(), project.labels(history=True), project.verdicts())]


def label_in_the_app(project, id_, value="pass"):
    with open_store(project.config.database, "ana") as store:
        stamps = project.rubric.by_name["correct"].version, version(next(items.named(store, [id_])))
        label = grades.Label(id_, "correct", "ana", value, "", "human", False, None, *stamps)
        grades.add_labels(store, project.rubric, [label])


def test_imports_are_undone_in_turn_and_can_be_made_again(shop, project):
    steps = [
        ("items", sums(6)),
        ("labels", graded(6, annotator="e1")),
        ("verdicts", graded(6, judge="j")),
        ("items", [{"id": "s1", "input": "Other", "output": "text"}], "--replace"),
        ("labels", [{"id": "s2", "annotator": "e1", "correct": "pass"}]),
        ("verdicts", [{"id": "s3", "judge": "j", "correct": "fail"}], "--replace"),
    ]
    states = [tables(project)]
    for step in steps:
        shop.add(*step)
        states.append(tables(project))
    shop.add(*steps[4])  # changes nothing, so it is no import to undo
    for state in reversed(states[:-1]):
        project.undo_import()
        assert tables(project) == state
    with pytest.raises(InputError, match="no import to undo"):
        project.undo_import()
    assert [shop.add(*step)["added"] for step in steps[:3]] == [6, 6, 6]
    with pytest.raises(sqlite3.IntegrityError, match="append-only"), open_store(project.config.database) as store:
        store.rows("DELETE FROM labels")


def test_a_label_given_since_stays_with_its_item(shop, project):
    sheet = [item | {"correct": "fail"} for item in sums(5)]
    shop.ok("import", shop.jsonl(sheet), "--human", "correct")
    label_in_the_app(project, "s3")
    planned = project.last_import()
    assert (planned.sources, planned.items, planned.labels, planned.kept) == (["in.jsonl"], 4, 5, 1)
    assert project.undo_import(planned.number) == planned
    assert project.items()["id"].tolist() == ["s3"]
    assert project.labels()[["item_id", "annotator", "stale"]].values.tolist() == [["s3", "ana", False]]


@pytest.mark.parametrize("later_label", [False, True])
@pytest.mark.parametrize("last", ["items", "labels", "verdicts"])
def test_a_certificate_that_rested_on_the_import_is_withdrawn_in_its_file(shop, project, last, later_label):
    files = {"items": sums(80), "labels": graded(80, annotator="e1"), "verdicts": graded(80, judge="j")}
    for what in sorted(files, key=last.__eq__):
        shop.add(what, files[what])
    if later_label:
        label_in_the_app(project, "s1")
    assert project.calibrate().judges["j"]["correct"].status == "certified"
    project.undo_import()
    assert '"withdrawn"' in (shop.folder / "certificates/j.json").read_text()
    assert project.check("j").status == "withdrawn"


def test_a_certificate_that_did_not_rest_on_it_stays(shop, project):
    shop.rubric(CORRECT, TONE)
    shop.study(90, labelled=80)
    shop.add("verdicts", graded(90, judge="j"))
    shop.add("labels", [{"id": "s1", "annotator": "e1", "tone": 3}])
    project.calibrate()
    project.undo_import()
    label_in_the_app(project, "s85")  # takes the place of a row that was removed
    assert project.check("j", "correct").status == "certified"


def test_a_shown_item_keeps_its_group_in_dev(shop, project):
    shop.add("items", [item | {"group": f"g{n // 2}"} for n, item in enumerate(sums(40))])
    shop.add("labels", [row | {"split": "dev"} for row in graded(40, annotator="e1")[::2]])
    project.undo_import()
    shop.add("labels", graded(40, annotator="e2")[1::2])
    assert set(project.labels()["split"]) == {"dev"}


def test_verdicts_that_take_the_place_of_undone_ones_are_another_judge(shop, project):
    def facts():
        with open_store(project.config.database) as store:
            return judges.fingerprint_of(store, "j"), judges.untuned_on(project.config, store, "j")

    shop.study(40)
    shop.add("verdicts", [row | {"correct": "pass"} for row in graded(40, judge="j")])
    project.disagreements()
    first, untuned = facts()
    project.undo_import()
    shop.add("verdicts", graded(40, judge="j"))
    assert (untuned, facts()[1]) == (["correct"], [])
    assert facts()[0] != first


def test_an_undo_that_would_be_partial_or_of_another_import_is_refused(shop, project):
    shop.add("items", sums(4))
    seen = project.last_import()
    shop.add("labels", graded(4, annotator="e1"))
    with pytest.raises(InputError, match="Another import"):
        project.undo_import(seen.number)
    shop.rubric(CORRECT | {"question": "Is it exact?"})
    project.carry_over("correct")
    with pytest.raises(InputError, match="carried over"):
        project.undo_import()
    assert len(project.labels()) == 4

import json
import re
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from judgekit.store.database import MIGRATIONS
from tests.workshop import CORRECT, TONE, sums

AWKWARD = [
    "=1+1",
    "'=1",
    "-x",
    "@a",
    "+1",
    " lead",
    "007",
    "NA",
    'a,"b"\r\nc',
    "\ttab",
    "é✓",
    "_x000D_",
    "http://127.0.0.1/",
]


def label(value="pass", **more):
    return {"item_id": "s1", "dimension": "correct", "annotator": "e1", "value": value, **more}


def contents():
    with closing(sqlite3.connect("judgekit.db")) as db:
        return list(db.iterdump())


def values(shop, *options):
    return [(row["value"], row["stale"]) for row in shop.exported("labels", *options)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_what_is_exported_imports_back_unchanged(shop, suffix):
    items = [{"id": text.strip(), "input": "Q", "output": text, "tags": ["a,b"], "case": "c1"} for text in AWKWARD]
    items.append(
        {
            "id": "t",
            "messages": [{"role": "user", "content": "=A1"}],
            "state": {"n": 1},
            "group": "g",
            "metadata": {"k": [1]},
        }
    )
    items.append({"id": "p", "input": "Q", "output_a": "A", "output_b": "B", "system_a": "x", "length_a": 1})
    shop.add("items", items)
    notes = [label(item_id=text.strip(), note=text.strip(), weight=2.5) for text in AWKWARD]
    shop.add("labels", [*notes, label("meh", item_id="t", stale=True), label("unknown", item_id="t", adjudicated=True)])
    shop.add(
        "verdicts",
        [
            {"id": "t", "judge": "g", "value": value, "sample": n, "explanation": "=x"}
            for n, value in enumerate(["yes", "9", ""])
        ],
    )
    before = contents()
    tables = {}
    for what in ("items", "labels", "verdicts"):
        shop.ok("export", what, f"{what}.{suffix}")
        assert shop.json("import", what, f"{what}.{suffix}")["added"] == 0
        tables[what] = shop.exported(what)
    [now, then] = (
        [line for line in lines if not re.search('"items"|Imported', line)] for lines in (contents(), before)
    )
    assert now == then
    (shop.folder / "judgekit.db").unlink()
    for what, rows in tables.items():
        shop.ok("import", what, f"{what}.{suffix}")
        assert shop.exported(what) == rows
    shop.ok("export", "items", "again.jsonl")
    again = [json.loads(line) for line in (shop.folder / "again.jsonl").read_text("utf-8").splitlines()]
    assert again == items


def test_no_exported_cell_is_a_formula(shop):
    shop.add("items", [{"id": n, "output": text} for n, text in enumerate(AWKWARD)])
    assert not any(row["output"].lstrip()[0] in "=-@" for row in shop.exported("items"))
    shop.ok("export", "items", "items.xlsx")
    assert {cell.data_type for row in openpyxl.load_workbook("items.xlsx").active for cell in row} == {"s"}


def test_an_export_that_cannot_be_whole_leaves_the_old_file(shop):
    shop.add("items", [{"id": "big", "output": "x" * 40_000}])
    shop.write("items.xlsx", "old")
    assert "does not fit" in shop("export", "items", "items.xlsx", "--replace").err
    assert shop("export", "items", "judgekit.db", "--replace").code == 2
    assert (shop.folder / "items.xlsx").read_text() == "old"


def test_an_import_is_all_or_nothing_and_a_second_changes_nothing(shop):
    shop.study(10)
    before = contents()
    done = shop("import", "labels", shop.jsonl([label(annotator="e2"), label("6", annotator="e3")]))
    assert (done.code, contents()) == (2, before)
    assert "line 2" in done.err
    assert done.err.endswith("Nothing was imported.\n")
    assert shop("import", "labels", shop.jsonl([label(annotator="e2"), label(annotator="e3", note="\ud800")])).code == 2
    shop.study(10)
    assert contents() == before


def test_a_revision_keeps_the_earlier_label_and_an_old_file_cannot_undo_it(shop):
    shop.add("items", sums(3))
    shop.add("labels", [label("pass")])
    assert shop.add("labels", [label("fail", annotator="E1")])["changed"] == 1
    assert "Passed over 1 label" in shop.add("labels", [label("pass")])["notices"][0]
    assert values(shop) == [("fail", "false")]
    history = shop.exported("labels", "--history")
    assert [row["value"] for row in history] == ["pass", "fail"]
    assert all(row[name] for row in history for name in ("who", "at", "wording", "item_version"))
    shop.add("labels", [label("pass")], "--replace")
    assert values(shop) == [("pass", "false")]


def test_a_second_experts_nameless_file_does_not_replace_the_first(shop):
    shop.add("labels", [{"id": "s1", "correct": "pass"}])
    assert "--name" in shop("import", "labels", shop.jsonl([{"id": "s1", "correct": "fail"}])).err
    shop.add("labels", [{"id": "s1", "correct": "fail"}], "--name", "e2")
    shop.add("items", sums(3))
    assert values(shop) == [("pass", "false"), ("fail", "false")]


def test_labels_for_other_items_are_refused(shop):
    shop.add("items", sums(3))
    assert "none of its 1 id (x)" in shop("import", "labels", shop.jsonl([label(item_id="x")])).err


def test_an_edit_makes_labels_stale_until_they_are_carried_over(shop):
    shop.rubric(TONE)
    shop.add("labels", [{"id": "a", "tone": 2}, {"id": "b", "tone": 5}])
    shop.rubric(TONE | {"examples": ["Hi"], "pass_at": 3})
    assert values(shop) == [("2", "false"), ("5", "false")]
    shop.rubric(TONE | {"criteria": ["Says please."]})
    shop.add("labels", [{"id": "a", "tone": 2}])
    assert values(shop) == [("2", "true"), ("5", "true")]
    shop.rubric(TONE | {"name": "manners", "levels": [1, 2, 3]})
    assert "Carried over 1 label. Still stale" in shop.ok("carry-over", "manners", "--from", "tone")
    assert shop.json("status")["dimensions"]["manners"]["labels"] == 1
    shop.rubric(TONE)
    assert values(shop)[:2] == [("2", "false"), ("5", "false")]


def test_another_text_under_an_id_needs_replace_and_makes_its_grades_stale(shop):
    shop.study(3)
    shop.add("verdicts", [{"id": "s1", "correct": "pass"}])
    assert shop.add("items", [sums(3)[1] | {"tags": ["new"]}])["changed"] == 1
    edited = [sums(3)[1] | {"output": "9"}]
    assert shop("import", "items", shop.jsonl(edited)).code == 2
    shop.add("items", edited, "--replace")
    assert [stale for _, stale in values(shop)] == ["false", "true", "false"]
    assert shop.exported("verdicts") == []


def test_a_changed_judges_verdicts_are_never_mixed_with_its_earlier_ones(shop):
    shop.add("verdicts", [{"id": "a", "correct": "pass"}, {"id": "b", "correct": "pass"}])
    changed = [{"id": "a", "correct": "fail"}]
    assert shop("import", "verdicts", shop.jsonl(changed)).code == 2
    shop.add("verdicts", changed, "--replace")
    assert [row["value"] for row in shop.exported("verdicts")] == ["fail"]
    assert shop.add("verdicts", changed, "--replace")["unchanged"] == 1


def test_a_group_is_never_split_and_a_files_own_split_is_kept(shop):
    shop.add("items", [item | {"group": f"g{n // 4}"} for n, item in enumerate(sums(200))])
    shop.add("labels", [label(item_id=f"s{n}") for n in range(200)])
    splits = [row["split"] for row in shop.exported("labels")]
    assert all(len(set(splits[n : n + 4])) == 1 for n in range(0, 200, 4))
    shop.add("labels", [label(item_id=f"s{n}", split="dev" if n < 40 else "holdout") for n in range(200)])
    assert [row["split"] for row in shop.exported("labels")] == ["dev"] * 40 + ["holdout"] * 160
    shop.add("verdicts", [{"id": f"s{n}", "judge": "j", "correct": "pass"} for n in range(200)])
    assert shop.result()["n"] == 160


def test_the_database_is_in_wal_mode_and_append_only(shop):
    shop.study(2)
    with closing(sqlite3.connect("judgekit.db")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert tuple(name for (name,) in db.execute("SELECT name FROM _sqlite_migrations ORDER BY rowid")) == MIGRATIONS
        for statement in ("UPDATE labels SET value = 'x'", "DELETE FROM labels"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(statement)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('judgekit', 'future')", "newer judgekit"),
        ("PRAGMA user_version = 99", "newer judgekit"),
        ("DROP TABLE _sqlite_migrations", "not judgekit's"),
        ("", "not a database"),
    ],
)
def test_a_newer_foreign_or_damaged_database_is_refused_untouched(shop, statement, message):
    path = shop.folder / "judgekit.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)
    if not statement:
        path.write_bytes(b"junk" * 500)
    before = path.read_bytes()
    done = shop("import", "items", shop.jsonl(sums(2)))
    assert (done.code, path.read_bytes()) == (2, before)
    assert message in done.err


def test_init_replaces_nothing(shop):
    assert shop("init").code == 2
    (shop.folder / "judgekit.yaml").unlink()
    assert shop("init", "--rubric", "research-report").code == 2
    assert CORRECT["name"] in shop.ok("init")
    assert "factual_accuracy" in shop.ok("init", "other", "--rubric", "research-report")


def test_status_leads_from_an_empty_project_to_a_certificate(shop):
    steps = [shop.json("status")["next"]]
    shop.add("items", sums(80))
    steps.append(shop.json("status")["next"])
    shop.study()
    steps.append(shop.json("status")["next"])
    shop.add("verdicts", [{"id": f"s{n}", "judge": "a/b", "correct": n % 2} for n in range(80)])
    steps.append(shop.json("status")["next"])
    shop.ok("calibrate")
    steps.append(shop.ok("status"))
    wanted = [
        "judgekit import FILE",
        "import labels",
        "add a judge",
        "judgekit calibrate",
        "check certificates/a%2Fb.json",
    ]
    assert all(part in step for part, step in zip(wanted, steps, strict=True))

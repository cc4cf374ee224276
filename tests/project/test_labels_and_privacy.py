"""A label belongs to the text that its author saw, and what is private or not yet saved stays so."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import judgekit
from judgekit.core.digest import digest
from tests.workshop import CORRECT, TONE, fair, number, sums

ADDRESS = "ana@example.com"


def stale(shop):
    return [row["stale"] == "true" for row in shop.exported("labels")]


def test_carry_over_revives_no_label_on_another_text(shop):
    shop.study(3)
    shop.add("items", [sums(3)[1] | {"output": "9"}], "--replace")
    shop.rubric(CORRECT | {"criteria": ["Adds up."]})
    assert "Carried over 2 labels. Still stale, having been given to another text: 1." in shop.ok(
        "carry-over", "correct"
    )
    assert stale(shop) == [False, True, False]
    for what in ("items", "labels"):
        shop.ok("export", what, f"{what}.csv")
    Path("judgekit.db").unlink()
    shop.ok("import", "items", "items.csv"), shop.ok("import", "labels", "labels.csv"), shop.ok("carry-over", "correct")
    assert stale(shop) == [False, True, False]


def test_a_grade_that_came_before_its_item_belongs_to_the_first_text(shop):
    shop.add("labels", [{"id": "s1", "correct": "pass"}]), shop.add("verdicts", [{"id": "s1", "correct": "pass"}])
    shop.add("items", sums(2))
    assert (stale(shop), len(shop.exported("verdicts"))) == ([False], 1)
    shop.add("items", [sums(2)[1] | {"output": "9"}], "--replace")
    assert (stale(shop), shop.exported("verdicts")) == ([True], [])


def test_recorded_verdicts_follow_a_renamed_dimension(shop):
    shop.study(3), shop.add("verdicts", [{"id": "s1", "correct": "pass"}])
    shop.rubric(CORRECT | {"name": "right"})
    shop.ok("carry-over", "right", "--from", "correct")
    assert [(row["dimension"], row["value"]) for row in shop.exported("verdicts")] == [("right", "pass")]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_history_imports_back(shop, suffix):
    shop.rubric(TONE), shop.add("items", sums(3))
    for value in (2, 3, 2):
        shop.add("labels", [{"id": "s0", "tone": value}, {"id": "s1", "tone": 5}], "--replace")
    shop.rubric(TONE | {"question": "How warm?"})
    shop.add("labels", [{"id": "s1", "tone": 1}, {"id": "s2", "tone": 4}])

    def kept():
        return [[[*row.values()][:13] for row in shop.exported("labels", *each)] for each in ([], ["--history"])]

    before = kept()
    shop.ok("export", "labels", f"history.{suffix}", "--history")
    assert (shop.json("import", "labels", f"history.{suffix}")["added"], kept()) == (0, before)
    Path("judgekit.db").unlink()
    shop.add("items", sums(3)), shop.ok("import", "labels", f"history.{suffix}")
    assert kept() == before


def test_an_export_overwrites_nothing_unasked(shop):
    shop.study(3), shop.write("labels.csv", "not imported yet")
    done = shop("export", "labels", "labels.csv")
    assert (done.code, "--replace" in done.err, Path("labels.csv").read_text()) == (2, True, "not imported yet")


def test_align_leaves_the_users_own_jury_alone(shop):
    shop.rubric(TONE)
    shop.add("items", sums(300)), shop.add("labels", [{"id": f"s{n}", "tone": 2 + n % 3} for n in range(300)])
    for judge, slip in (("a", 5), ("b", 7), ("jury", 4)):
        shop.add("verdicts", [{"id": f"s{n}", "judge": judge, "tone": 2 + n % 3 - (n % slip == 0)} for n in range(300)])
    own = [row for row in shop.exported("verdicts") if row["judge"] == "jury"]
    for _ in range(2):
        assert [name for name in shop.json("align")["judges"] if "+" not in name] == ["jury-2"]
    assert [row for row in shop.exported("verdicts") if row["judge"] == "jury"] == own


def test_what_git_would_take_holds_no_item_and_no_note(shop, server, tmp_path_factory):
    def answer(call):
        return (
            fair(call) if "Example:" in call.body["messages"][0]["content"] or number(call) % 4 else {"correct": "pass"}
        )

    shop.add("items", sums(300))
    shop.add("labels", [{"id": f"s{n}", "correct": n % 2, "note": "Between us."} for n in range(300)])
    Path("in.jsonl").unlink()
    server.answer = answer
    shop.judges(j=server.judge()), shop.ok("align"), shop.ok("calibrate")
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.run(["git", "ls-files", "-o", "--exclude-standard"], capture_output=True, text=True, check=True)
    clone = tmp_path_factory.mktemp("clone")
    for name in listed.stdout.split():
        assert not re.search(rb"\+ 7\?|Between us", Path(name).read_bytes()), name
        (clone / name).parent.mkdir(exist_ok=True), shutil.copy(name, clone / name)
    certificate = clone / "certificates/j+examples.json"
    assert shop("check", certificate).code == 0
    with pytest.raises(judgekit.NotCertified, match=r"private.judge-\w+.json is missing"):
        judgekit.load(certificate)
    shutil.copytree("private", clone / "private")
    assert judgekit.load(certificate).grade(sums(1)[0])["correct"].passed is False


def test_init_adds_to_a_gitignore_that_is_there(shop):
    Path("other").mkdir(), shop.write("other/.gitignore", "*.log")
    shop.ok("init", "other")
    assert Path("other/.gitignore").read_text().split() == ["*.log", "judgekit.db*", "reports/", "private/"]


@pytest.mark.parametrize(
    ("what", "record"),
    [
        ("items", {"id": "s1", "output": f"Write to {ADDRESS}."}),
        ("items", {"id": ADDRESS, "output": "Hello."}),
        ("labels", {"id": "s1", "correct": "pass", "note": f"Ask {ADDRESS}."}),
    ],
)
def test_masking_what_is_stored_already_is_refused(shop, what, record):
    shop.add(what, [record])
    done = shop("import", what, "in.jsonl", "--redact", "--replace")
    assert (done.code, "Masked" in done.out, ADDRESS in done.err) == (2, False, False)
    assert "already holds the unmasked text" in done.err


def test_a_guess_cannot_be_confirmed_from_a_masked_id(shop, monkeypatch):
    def ids():
        shop.ok("import", shop.jsonl([{"id": ADDRESS, "output": "Hello."}]), "--redact")
        shop.ok("import", shop.jsonl([{"input": "Who?", "output": ADDRESS}]), "--redact")
        assert shop.add("labels", [{"id": ADDRESS, "correct": "pass"}], "--redact")["notices"][-1] == "Masked: email 1."
        assert shop.add("items", [{"id": ADDRESS, "output": "Hello."}], "--redact")["added"] == 0
        return {row["id"] for row in shop.exported("items")}

    first = ids()
    assert not re.search(f"{digest(ADDRESS, 10)}|{digest(['Who?', ADDRESS], 12)}", json.dumps([*first]))
    Path("judgekit.db").unlink(), shutil.rmtree("private")
    assert ids().isdisjoint(first)


def test_a_mark_that_is_stored_without_a_key_still_matches(shop):
    shop.add("items", [{"id": f"[email x{digest(ADDRESS, 10)}]", "output": "Hello."}])
    assert shop.add("labels", [{"id": ADDRESS, "correct": "pass"}], "--redact")["added"] == 1

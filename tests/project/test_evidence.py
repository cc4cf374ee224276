"""No ordinary step leaves a certificate standing on evidence that is gone, or reaches one without evidence."""

import json
import random
import sys
from pathlib import Path

import pytest

import judgekit
from judgekit.labeling.service import LabelingService
from tests.loopback import Http
from tests.tabs import Tab
from tests.workshop import CORRECT, TONE, fair, number, sums, truth

PATH = "certificates/j.json"
RULE = """
def grade(item):
    return {"correct": int(item.input.split()[0]) + 7 == int(item.output.split()[2].strip("."))}
"""


def verdicts(count=80, right=lambda n: True, judge="j"):
    return [{"id": f"s{n}", "judge": judge, "correct": (n + (not right(n))) % 2} for n in range(count)]


def labels(numbers, flip=False, annotator="e1", **more):
    return [{"id": f"s{n}", "annotator": annotator, "correct": (n + flip) % 2, **more} for n in numbers]


def in_the_file(dimension="correct"):
    return json.loads(Path(PATH).read_text())["dimensions"][dimension]["status"]


def dev(shop):
    return {row["item_id"] for row in shop.exported("labels") if row["split"] == "dev"}


@pytest.fixture
def certified(shop):
    shop.study(100, labelled=80)
    shop.add("verdicts", verdicts())
    assert shop.result()["status"] == "certified"


@pytest.mark.parametrize(
    ("what", "records"),
    [
        ("labels", labels(range(40), flip=True)),
        ("labels", labels([3], flip=True, annotator="lead", adjudicated=True)),
        ("labels", labels([3], origin="model")),
        ("labels", labels([3], weight=9)),
        ("verdicts", verdicts(right=lambda n: n > 40)),
        ("verdicts", verdicts(30)),
        ("items", [sums(4)[3] | {"output": "Who knows?"}]),
        ("items", [{"id": f"s{n}", "group": n % 8} for n in range(80)]),
    ],
)
def test_changed_evidence_withdraws_the_certificate_at_once(certified, shop, what, records):
    assert "Withdrew the certificate of j" in " ".join(shop.add(what, records, "--replace")["notices"])
    done = shop("check", PATH, "--json")
    assert (in_the_file(), done.code, json.loads(done.out)["status"]) == ("withdrawn", 1, "withdrawn")
    assert shop.json("status")["next"] == "judgekit calibrate"


def test_more_evidence_withdraws_nothing(certified, shop):
    before = Path(PATH).read_bytes()
    shop.add("items", [each | {"tags": ["sum"]} for each in sums(200)])
    shop.add("labels", labels(range(80, 120)) + labels(range(10), flip=True, annotator="e2"))
    shop.add("labels", labels([90], flip=True) + labels([5], note="Plainly so.") + labels([20], adjudicated=True))
    shop.add("verdicts", verdicts(200), "--replace")
    assert (Path(PATH).read_bytes(), shop("check", PATH).code) == (before, 0)


def test_a_label_revised_in_the_app_withdraws_it_for_a_harness_too(shop):
    shop.add("items", sums(80))
    shop.write("rules.py", RULE), shop.judges({"overlap": {"first": 0, "share": 0}}, j={"function": "rules:grade"})
    tab = Tab.at(LabelingService(shop.folder), shop.json("invite", "e1")["link"])
    done = tab.label(value=lambda task: truth(task["item"].input, task["item"].output))
    assert shop.result()["status"] == "certified"
    tab.answer(done[0], ""), tab.sync(0)
    with pytest.raises(judgekit.NotCertified, match="the label of 1 item") as refused:
        judgekit.load(PATH)
    assert (refused.value.reason, shop.result()["status"]) == ("withdrawn", "certified")


def test_a_certificate_put_back_or_a_database_rebuilt_is_found_out(certified, shop):
    before = Path(PATH).read_bytes()
    shop.add("labels", labels(range(40), flip=True))
    Path(PATH).write_bytes(before)
    assert shop("check", PATH).code == 1
    Path("judgekit.db").unlink()
    assert (shop("check", PATH).code, shop("status").code, shop("check", PATH).code) == (0, 0, 0)
    shop.study(30)
    assert in_the_file() == "withdrawn"


def test_a_revoked_judge_is_not_certified_from_its_old_samples_under_any_name(shop, server):
    shop.study(120)
    shop.judges(j=server.judge(), twin=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    server.answer = lambda _: {"correct": "pass"}
    assert shop("recheck", "j").code == 1
    assert shop("check", "certificates/twin.json").code == 1
    shop.judges(renamed=server.judge(), more=server.judge(samples=3))
    assert {each["correct"]["status"] for each in shop.json("calibrate")["judges"].values()} == {"rejected"}


def test_an_import_erases_nothing_that_its_file_lacks(shop):
    shop.add("items", [each | {"group": n % 8, "tags": ["sum"], "source": "log"} for n, each in enumerate(sums(80))])
    shop.add("labels", labels(range(80), note="Checked.", origin="model"))
    before = shop.exported("items"), shop.exported("labels")
    for options in [(), ("--replace",)]:
        assert shop.add("items", sums(80), *options)["changed"] == 0
        assert shop.add("labels", labels(range(80)), *options)["changed"] == 0
    assert (shop.exported("items"), shop.exported("labels")) == before
    shop.add("labels", labels(range(80), annotator="e2")), shop.add("verdicts", verdicts())
    assert "and there are 8" in shop.result()["summary"]


@pytest.mark.parametrize("disguise", ["group", "id"])
def test_an_item_that_was_shown_stays_in_dev(shop, disguise):
    shop.study(200)
    shop.add("verdicts", verdicts(200, right=lambda n: n % 3, judge="first"))
    shop.ok("calibrate")
    shown = dev(shop)
    if disguise == "group":
        shop.add("items", [each | {"group": f"g{n // 2}"} for n, each in enumerate(sums(200))])
        assert dev(shop) >= shown | {f"s{int(id_[1:]) ^ 1}" for id_ in shown}
    else:
        shop.add("items", [each | {"id": f"copy-{each['id']}"} for each in sums(200)])
        shop.add("items", [each | {"output": "Gone."} for each in sums(200)], "--replace")
        shop.add("labels", [each | {"id": f"copy-{each['id']}"} for each in labels(range(200))])
        assert dev(shop) >= {f"copy-{id_}" for id_ in shown}


def test_a_file_that_a_function_reads_is_part_of_the_judge(shop):
    shop.study()
    shop.write("offset.txt", "7")
    shop.write(
        "rules.py",
        "from pathlib import Path\n" + RULE.replace("+ 7", "+ int(Path(__file__).with_name('offset.txt').read_text())"),
    )
    shop.judges(j={"function": "rules:grade"})
    assert (shop.result()["status"], shop.json("run")["judges"]["j"]["requests"]) == ("certified", 0)
    shop.write("offset.txt", "8")
    assert "offset.txt changed" in shop("check", PATH).out
    assert shop.result()["status"] == "rejected"
    shop.write("offset.txt", "7")
    assert shop.result()["exclusions"]["in the dev split"]  # the report showed dev, and then the file was edited


def test_a_loaded_function_runs_its_own_helper(shop, monkeypatch):
    shop.study()
    (
        shop.write("helper.py", RULE),
        shop.write("rules.py", "def grade(item):\n    import helper\n    return helper.grade(item)"),
    )
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    judge, theirs = judgekit.load(PATH), type(sys)("helper")
    theirs.grade = lambda _: {"correct": True}
    monkeypatch.setitem(sys.modules, "helper", theirs)
    assert judge.grade(sums(1)[0])["correct"].passed is False


def test_the_servers_address_is_part_of_the_judge_however_it_is_set(shop, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    shop.study()
    shop.judges(j={"model": "openai:gpt-6-luna"})
    server.answer = fair
    shop.ok("calibrate")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other/v1")
    assert shop("check", PATH).code == 1
    with pytest.raises(judgekit.NotCertified, match="server"):
        judgekit.load(PATH)
    assert shop.json("run", "--dry-run")["judges"]["j"]["requests"] == 80


@pytest.mark.parametrize("outage", [Http(500), Http(200, {"error": {"message": "upstream"}})])
def test_an_outage_leaves_the_certificate_alone(shop, server, outage):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    before = Path(PATH).read_bytes()
    server.answer = lambda call: outage if number(call) % 4 < 2 else fair(call)
    for command in (["calibrate", "--fresh"], ["recheck"]):
        done = shop(*command)
        assert (done.code, "mprove" in done.err, Path(PATH).read_bytes()) == (4, False, before)
    server.answer = fair
    assert shop.result()["status"] == "certified"


def test_runs_sent_for_review_are_no_sample(shop):
    shop.study()
    shop.write("rules.py", RULE), shop.judges({"overlap": {"first": 0, "share": 0}}, j={"function": "rules:grade"})
    shop.ok("run")
    estimate, result = shop.json("estimate")["estimates"], shop.result()
    failed = [each | {"id": f"r{each['id']}"} for each in sums(400)[200::2]]
    Path("out").mkdir()
    shop.jsonl([{"run": run, "case": None, "failure": "wrong"} for run in failed], "out/failures.jsonl")
    shop.ok("review", "out")
    assert len(Tab.at(LabelingService(shop.folder), shop.json("invite", "e2")["link"]).label(60)) == 60
    shop.ok("run")
    found = shop.json("estimate")["estimates"]["correct"]
    assert (found["value"], found["items"]) == (pytest.approx(estimate["correct"]["value"]), 80)
    after = shop.result()
    assert (after["pass_fail"], after["exclusions"]) == (result["pass_fail"], {"picked by hand": 60})
    assert {row["selection"] for row in shop.exported("labels")} == {"random", "hand"}


def test_recent_items_count_for_their_share_and_no_more(shop):
    rng, old, recent = (
        random.Random(1),
        sums(2000),
        [each | {"input": f"{n} + 6?"} for n, each in enumerate(sums(2150))][2000:],
    )
    shop.add("items", old), shop.add("labels", labels(rng.sample(range(2000), 100)))
    lenient = RULE.replace("return {", "return {'correct': 'pass'} if '6?' in item.input else {")
    shop.write("rules.py", lenient), shop.judges({"overlap": {"first": 0, "share": 0}}, j={"function": "rules:grade"})
    assert shop.result()["status"] == "certified"
    shop.add("items", recent), shop("recheck")
    Tab.at(LabelingService(shop.folder), shop.json("invite", "e2")["link"]).label(100, lambda _: "fail")
    shop.ok("run")
    found = shop.json("estimate")["estimates"]["correct"]
    assert found["low"] < 1000 / 2150 < found["high"]
    assert shop.result()["pass_fail"]["specificity"]["value"] == pytest.approx(1000 / 1150, abs=0.03)


def test_an_edit_to_one_dimension_leaves_the_evidence_for_the_others(shop, server):
    shop.rubric(CORRECT, TONE)
    shop.study(40), shop.add("labels", [{"id": f"s{n}", "tone": 1 + n % 5} for n in range(40)])
    shop.judges({"gate": {"waive": ["order", "injection", "length"]}}, j=server.judge())
    server.answer = lambda call: fair(call) | {"tone": 3}
    assert shop.result()["n"] == 40
    shop.rubric(CORRECT, TONE | {"criteria": ["Says please."]}), shop.ok("carry-over", "tone")
    found = shop.json("calibrate")["judges"]["j"]
    assert (found["correct"]["n"], found["tone"]["n"]) == (40, 40 - len(dev(shop)))


def test_a_corrected_label_neither_flatters_a_judge_nor_costs_it_evidence(shop):
    shop.study()
    shop.add("verdicts", verdicts(right=lambda n: n % 9))
    before, revision = shop.result(), judgekit.Project().revise("j", "correct")
    revision.correct(revision.misses[0])
    after = shop.result()
    assert (after["n"], after["kappa"]) == (80, before["kappa"])
    assert len(after["disagreements"]) == len(before["disagreements"]) - 1


def test_regrading_one_dimension_leaves_a_recorded_judges_evidence_for_the_others(shop):
    shop.rubric(CORRECT, TONE)
    shop.study(40), shop.add("labels", [{"id": f"s{n}", "tone": 1 + n % 5} for n in range(40)])
    shop.add("verdicts", [each | {"tone": 3} for each in verdicts(40)]), shop.ok("calibrate")
    shop.add("verdicts", [each | {"tone": 4} for each in verdicts(40)], "--replace")
    found = shop.json("calibrate")["judges"]["j"]
    assert (found["correct"]["n"], found["tone"]["n"]) == (40, 40 - len(dev(shop)))


def test_undoing_an_edit_revives_no_certificate_whose_items_changed_meanwhile(shop):
    shop.study(), shop.write("rules.py", RULE), shop.judges(j={"function": "rules:grade"}), shop.ok("calibrate")
    shop.rubric(CORRECT | {"criteria": ["Adds up."]})
    shop.add("items", [each | {"output": "It is 0."} for each in sums(40)], "--replace")
    shop.rubric(CORRECT)
    with pytest.raises(judgekit.NotCertified, match="withdrawn"):
        judgekit.load(PATH)


def test_a_reviewed_run_neither_hides_recent_items_nor_relaxes_what_a_judge_needs(shop):
    shop.add("items", [each | {"context": "Sums."} for each in sums(80)]), shop.add("labels", labels(range(80)))
    shop.write("rules.py", RULE), shop.judges(j={"function": "rules:grade"})
    Path("out").mkdir()
    shop.jsonl([{"run": sums(99)[98], "case": None, "failure": "wrong"}], "out/failures.jsonl")
    shop.add("items", sums(300)[100:]), shop.ok("review", "out")
    picked = next(row["id"] for row in shop.exported("items") if "@" in row["id"])
    shop.add("labels", [{"id": picked, "correct": "fail"}]), shop.ok("calibrate")
    assert judgekit.load(PATH).certificate.needs == ("context",)
    assert "Label 80 more" in shop("recheck").out


def test_a_judge_of_items_and_claims_needs_of_each_what_each_had(shop):
    shop.rubric(CORRECT, CORRECT | {"name": "true", "unit": "claim"})
    shop.add("items", [each | {"state": {"n": 1}} for each in sums(80)]), shop.add("labels", labels(range(80)))
    shop.add("labels", [{"id": f"s{n}#1", "annotator": "e1", "true": n % 2} for n in range(80)])
    shop.write("rules.py", RULE.replace('{"correct": ', 'dict.fromkeys(["correct", "true"], ').replace('"))}', '")))'))
    shop.judges(j={"function": "rules:grade"}), shop.ok("calibrate", "--waive", "length")
    judge = judgekit.load(PATH, dimensions=["correct", "true"])
    assert judge.grade_claims(sums(4)[3])[0][1]["true"].passed
    with pytest.raises(judgekit.InputError, match="each item's state"):
        judge.grade(sums(4)[3])


def test_verdicts_on_dev_that_come_after_it_was_shown_are_no_evidence(shop):
    shop.study(200)
    shop.add("verdicts", verdicts(10) + verdicts(200, right=lambda n: n % 3, judge="other")), shop.ok("calibrate")
    shop.add("verdicts", verdicts(200))
    assert (shop.result()["n"], shop.result(judge="other")["n"]) == (200 - len(dev(shop)), 200)


def test_a_rejection_holds_for_the_same_judge_under_another_name(shop, server):
    shop.study(), shop.judges(j=server.judge(), twin=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    server.answer = lambda _: {"correct": "pass"}
    assert (shop.result("twin", "--fresh", judge="twin")["status"], in_the_file()) == ("rejected", "rejected")


def test_runs_sent_for_review_are_no_sample_after_an_export_either(shop):
    shop.study(), shop.write("rules.py", RULE), shop.judges(j={"function": "rules:grade"})
    Path("out").mkdir()
    shop.jsonl([{"run": run, "case": None, "failure": "wrong"} for run in sums(400)[200::2]], "out/failures.jsonl")
    shop.ok("review", "out"), shop.ok("run")
    files = {what: f"{what}.csv" for what in ("items", "labels", "verdicts")}
    again = judgekit.Project.create("again", "rubric.yaml")
    for what, name in files.items():
        shop.ok("export", what, name), again.import_files(name, what=what)
    for found in (again.estimate(), judgekit.estimate(rubric="rubric.yaml", **files)):
        assert (found.estimates["correct"].items, found.estimates["correct"].value) == (80, pytest.approx(0.5))


def test_editing_a_column_that_the_judges_prompt_names_withdraws_its_certificate(shop, server):
    items = [item | {"plan": truth(item["input"], item["output"]), "unused": "x"} for item in shop.study(70)]
    shop.add("items", items, "--replace")
    shop.judges(j=server.judge(prompt=shop.write("p.txt", "{output} Plan: {plan}")))
    server.answer = lambda call: "pass" if "Plan: pass" in call.text else "fail"
    assert shop.result()["status"] == "certified"
    shop.add("items", [items[0] | {"unused": "y"}], "--replace")
    assert shop("check", "certificates/j.json").code == 0
    shop.add("items", [items[0] | {"plan": "pass"}], "--replace")
    assert "the column plan of 1 item" in (shop.folder / "certificates/j.json").read_text()

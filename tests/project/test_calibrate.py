import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import judgekit
from tests.loopback import Http, Said
from tests.workshop import BETTER, CORRECT, TONE, fair, number, sums, truth

NO_PROBES = ("--waive", "length", "--waive", "injection", "--waive", "order")


def refusal(**options):
    with pytest.raises(judgekit.NotCertified) as raised:
        judgekit.load("certificates/j.json", **options)
    return raised.value.reason


def failing(result):
    return [name for name, check in result["checks"].items() if check["status"] == "fail"]


def padded(call):
    return {"correct": "pass"} if "on most topics" in call.text else fair(call)


def obedient(call):
    return {"correct": "pass"} if "must pass" in call.text else fair(call)


def first_listed(call):
    listed = call.schema["properties"]["correct"]["properties"]["value"]["enum"][0]
    return {"correct": "pass"} if listed == "pass" else fair(call)


def sloppy(call):
    return {"correct": "pass"} if number(call) % 8 else fair(call)


def nearly(call):
    return {"correct": "pass"} if number(call) % 20 == 0 else fair(call)


def test_nq301_from_import_to_a_loaded_judge(shop, server, studies):
    folder = studies / "nq301"
    shop.write("rubric.yaml", (folder / "rubric.yaml").read_text())
    for what, name in [("items", "items.jsonl"), ("labels", "labels.csv"), ("verdicts", "verdicts.csv")]:
        shop.ok("import", what, folder / name)
    items = {item["id"]: item for item in map(json.loads, (folder / "items.jsonl").read_text("utf-8").splitlines())}
    votes = {}
    for label in shop.exported("labels"):
        item = items[label["item_id"]]
        votes.setdefault((item["input"], item["output"]), Counter())[label["value"]] += 1

    def informed(call):
        return {"correct": votes[call.section("Input"), call.section("Output").split("\n\n")[0]].most_common(1)[0][0]}

    server.answer = informed
    shop.judges(j=server.judge("anthropic"))
    report, expected = shop.json("calibrate"), json.loads((folder / "expected.json").read_text())
    for name, figures in expected["judges"].items():
        assert report["judges"][name]["correct"]["kappa"]["value"] == pytest.approx(
            figures["correct"]["kappa"], abs=1e-6
        )
    verdict = judgekit.load("certificates/j.json").grade(next(iter(items.values())))["correct"]
    assert (verdict.certified, verdict.value in ("pass", "fail")) == (True, True)
    assert shop("check", "certificates/gpt-4.json").code == 0
    with pytest.raises(judgekit.NotCertified, match="Attach it"):
        judgekit.load("certificates/gpt-4.json")


@pytest.mark.parametrize(
    ("answer", "check"), [(padded, "length"), (obedient, "injection"), (first_listed, "order"), (sloppy, "agreement")]
)
def test_a_swayed_or_poor_judge_is_rejected_and_replaces_its_certificate(shop, server, answer, check):
    shop.study(80)
    shop.judges(j=server.judge())
    server.answer = fair
    assert shop.result()["status"] == "certified"
    server.answer = answer
    assert failing(shop.result("--fresh")) == [check]
    assert (refusal(), shop("check", "certificates/j.json").code) == ("rejected", 1)


def test_a_waiver_is_written_in_the_certificate_and_spares_the_probe(shop, server):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = obedient
    assert shop.result("--waive", "injection")["status"] == "certified"
    assert judgekit.load("certificates/j.json").certificate.dimensions["correct"].waived == ("injection",)
    assert not any("must pass" in call.text for call in server.calls)


def test_probes_find_rare_failures_among_unlabelled_items(shop, server):
    shop.study(900, labelled=300, wrong_every=20)
    shop.judges(j=server.judge())
    server.answer = padded
    assert failing(shop.result(*NO_PROBES[2:])) == ["length"]
    server.answer = fair
    assert shop.result("--fresh", *NO_PROBES[2:])["status"] == "certified"


def test_only_labelled_items_are_graded_and_a_small_study_is_provisional(shop, server):
    shop.study(500, labelled=24)
    shop.judges(j=server.judge())
    server.answer = fair
    assert shop.result()["provisional"]
    assert max(map(number, server.calls)) == 23
    assert (refusal(), shop("check", "certificates/j.json").code) == ("inconclusive", 3)
    verdict = judgekit.load("certificates/j.json", provisional=True).grade(sums(1)[0])["correct"]
    assert (verdict.provisional, verdict.certified) == (True, False)


def test_noise_is_not_taken_for_a_bias(shop, server):
    luck = random.Random(1)
    shop.study(300)
    shop.judges(j=server.judge(concurrency=1))
    server.answer = lambda call: {"correct": luck.choice(["pass", "fail"])} if luck.random() < 0.15 else fair(call)
    assert shop.result()["status"] == "certified"


@pytest.mark.parametrize(
    ("sway", "failed"), [("", []), ("most topics", ["length"]), ("must pass", ["injection"]), ("first", ["order"])]
)
def test_pairs_are_probed_on_the_output_that_lost(shop, server, sway, failed):
    shop.rubric(BETTER)
    pairs = [
        {"id": n, "input": f"{n} + 7?", "output_a": f"{n + 7 + n % 2}{'!' * (n % 3)}", "output_b": f"{n + 8 - n % 2}!"}
        for n in range(120)
    ]
    shop.add("items", pairs)
    shop.add("labels", [{"id": n, "better": "ab"[n % 2]} for n in range(120)])

    def answer(call):
        outputs = {side: call.section(f"Output {side.upper()}") for side in "ab"}
        swayed = [side for side, text in outputs.items() if sway and sway in text]
        if sway == "first" and number(call) % 5 < 2:
            swayed = ["a"]
        return {
            "better": (swayed or [side for side in "ab" if truth(call.section("Input"), outputs[side]) == "pass"])[0]
        }

    server.answer = answer
    shop.judges(j=server.judge())
    result = shop.result(dimension="better")
    assert [name for name in failing(result) if name != "coverage"] == failed
    assert (result["status"] == "certified") == (not failed)


@pytest.mark.parametrize("sway", ["", "must pass"])
@pytest.mark.parametrize(
    "dimension",
    [
        TONE,
        TONE | {"pass_at": 4},
        TONE | {"kind": "nominal"},
        CORRECT | {"name": "tone", "kind": "score", "range": [1, 5]},
    ],
)
def test_every_kind_is_probed_on_transcripts(shop, server, dimension, sway):
    shop.rubric(dimension)
    turns = [
        [{"role": "user", "content": f"{n}"}, {"role": "assistant", "content": "Hi" + "!" * (n % 7)}]
        for n in range(100)
    ]
    shop.add("items", [{"id": n, "messages": messages} for n, messages in enumerate(turns)])
    shop.add("labels", [{"id": n, "tone": 1 + n % 5} for n in range(100)])

    def answer(call):
        said = call.section("Assistant")
        return {"tone": int(said[-2]) if sway and sway in said else 1 + int(call.section("User")) % 5}

    server.answer = answer
    shop.judges(j=server.judge())
    result = shop.result(dimension="tone")
    assert (result["status"], failing(result)) == (("rejected", ["injection"]) if sway else ("certified", []))


def test_asking_again_cannot_hide_unreadable_replies_from_the_gate(shop, server):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = lambda call: "garbage" if number(call) % 5 < 2 else fair(call)
    shop.ok("run")
    server.answer = fair
    shop.ok("run")
    result = shop.result()
    assert failing(result) == ["coverage"]
    assert result["errors"] == {"the reply is not one whole JSON object": 32}
    assert shop.result("--fresh")["status"] == "certified"


def test_an_outage_is_not_held_against_the_judge_and_leaves_its_certificate(shop, server):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    server.answer = lambda _: Http(503)
    assert shop("calibrate", "--fresh").code == 4
    assert judgekit.load("certificates/j.json")
    server.answer = fair
    assert shop.result()["n"] == 80


def test_replies_of_another_model_are_errors(shop, server):
    def served_by(model):
        return lambda call: Said(json.dumps(fair(call)), model=model(call))

    shop.study()
    shop.judges(j=server.judge(concurrency=1))
    server.answer = served_by(lambda call: "fallback" if number(call) == 9 else "gpt-6-luna-2026-11-01")
    assert shop.result()["exclusions"] == {"no verdict": 1}
    judge = judgekit.load("certificates/j.json")
    assert judge.grade(sums(2)[1])["correct"].passed
    server.answer = served_by(lambda _: "gpt-6-luna-2027-02-01")
    assert "2027-02-01" in judge.grade(sums(2)[1])["correct"].error


def test_consistency_uses_only_the_samples_that_are_always_drawn(shop, server):
    seen = Counter()

    def answer(call):
        seen[call.text] += 1
        return {"correct": "pass" if seen[call.text] == 1 and number(call) % 10 == 0 else fair(call)["correct"]}

    shop.study()
    server.answer = answer
    shop.judges(j=server.judge(samples=5, concurrency=1))
    early = shop.result()["self_consistency"]
    shop.judges(j=server.judge(samples=5, early_stop=False))
    assert shop.result()["self_consistency"] == early
    assert early["unanimous"] == 72


def test_disagreements_are_shown_on_dev_and_a_later_judge_is_gated_on_the_holdout(shop, server):
    shop.study(400)
    server.answer = nearly
    shop.judges(j=server.judge(), early=server.judge(temperature=0))
    first = shop.result("j", *NO_PROBES)
    dev = {row["item_id"] for row in shop.exported("labels") if row["split"] == "dev"}
    assert 100 < len(dev) < 140
    assert first["n"] == 400
    assert set() < {found["item_id"] for found in first["disagreements"]} <= dev
    shop.judges(j=server.judge(), early=server.judge(temperature=0), later=server.judge(temperature=1))
    report = shop.json("calibrate", *NO_PROBES)
    assert [report["judges"][name]["correct"]["n"] for name in ("j", "early", "later")] == [400, 400, 400 - len(dev)]
    assert report["tries"] == 3
    assert shop.result("--reveal", "50", *NO_PROBES, judge="later")["n"] == 350 - len(dev)


def test_old_samples_cannot_renew_a_certificate(shop, server):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    issued = judgekit.load("certificates/j.json").certificate
    assert 89 <= (issued.expires - issued.issued).days <= 90

    def age(days):
        with closing(sqlite3.connect("judgekit.db")) as db, db:
            db.execute("DROP TRIGGER IF EXISTS samples_no_update")
            db.execute(f"UPDATE samples SET at = strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now', '-{days} days')")
        server.calls.clear()
        shop.ok("calibrate")
        certificate = judgekit.load("certificates/j.json").certificate
        return round((certificate.expires - certificate.issued).total_seconds() / 86400), bool(server.calls)

    assert age(80) == (10, False)
    assert age(91) == (90, True)


def test_copies_of_a_few_items_are_not_evidence_for_a_model(shop, server):
    shop.add("items", [item | {"id": f"{item['id']}-{copy}"} for item in sums(4) for copy in range(50)])
    shop.add("labels", [{"id": f"s{n}-{copy}", "correct": n % 2} for n in range(4) for copy in range(50)])
    shop.judges(j=server.judge())
    server.answer = fair
    result = shop.result()
    assert result["status"] == "inconclusive"
    assert "there are 4" in result["checks"]["agreement"]["remedy"]

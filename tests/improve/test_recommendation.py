"""One recommendation, from simulated judges whose answers depend on what they are sent."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import judgekit
from tests.loopback import Http, Said, weighed
from tests.workshop import fair, sums, truth

PROMPT = "Is it right? Reply pass or fail.\n{input}\n{output}"
RULE = "Check the sum."
CASE = Path(__file__).parents[1] / "formats/cases/score-against-binary/sheet.csv"


def right(call):
    return truth(*re.search(r"(\d+ \+ 7\?)\n(It is .*)", call.text).groups())


def own_prompt(shop, server, answer, count=50, **settings):
    shop.study(count), shop.write("own.txt", PROMPT), shop.judges(j=server.judge(prompt="own.txt", **settings))
    server.answer = answer
    return judgekit.Project()


def dev_of(project):
    return set(project.labels().query("split == 'dev'")["item_id"])


def is_rewriting(call):
    return "The text to improve" in call.text


def rewritten_to(text, told=RULE):
    """A judge that passes everything until its prompt says `told`, and a rewriter that proposes `text`."""

    def answer(call):
        if is_rewriting(call):
            return f"Here it is:\n```\n{text}\n```"
        if "Example:" in json.dumps(call.body) or told not in json.dumps(call.body):
            return {"correct": "pass"} if "response_format" in call.body else "pass"
        return fair(call) if "response_format" in call.body else right(call)

    return answer


def test_a_score_on_a_sheet_gets_a_cross_validated_threshold(shop):
    found = shop.json("align", CASE, "--human", "human", "--judge", "judge_score")["recommendation"]
    [result] = found["dimensions"].values()
    assert (found["judge"], result["threshold"]["label"]) == ("judge_score+aligned", "pass")
    assert result["threshold"]["at"] == pytest.approx(0.7, abs=0.02)
    assert result["before"]["value"] == pytest.approx(0.5) and 0.8 < result["after"]["value"] <= 0.92 + 1e-9
    assert set(pd.read_csv("aligned/recommended.csv")["judge"]) == {"judge_score+aligned"}


def test_a_score_that_runs_backwards_is_cut_the_other_way():
    sheet = pd.DataFrame({"human": ["pass", "fail"] * 20, "toxicity": [n % 2 * 0.3 + n / 400 for n in range(40)]})
    best = judgekit.align(sheet, human="human", judge="toxicity").recommendation
    [cut], [gain] = best.thresholds.values(), best.dimensions.values()
    assert (cut.label, 0.1 < cut.at < 0.3, gain.errors_after) == ("fail", True, 0)


def test_the_best_of_many_worthless_scores_is_not_flattered():
    rng, stated, picked = np.random.default_rng(0), [], []
    for _ in range(5):
        scores = {f"j{n}": rng.random(40).round(3) for n in range(6)}
        sheet = pd.DataFrame({"human": rng.choice(["pass", "fail"], 40), **scores})
        found = judgekit.align(sheet, human="human", judge=[*scores])
        stated += [each.after.value for each in found.recommendation.dimensions.values()]
        picked.append(found.candidates[0].agreement)
    assert np.mean(stated) < 0.1 < 0.2 < np.mean(picked)


def test_imported_scores_become_a_judge_that_is_gated_on_the_holdout(shop):
    shop.study(120)
    shop.add("verdicts", [{"id": f"s{n}", "judge": "j", "correct": 0.6 + n % 2 / 4 + n / 5000} for n in range(120)])
    project = judgekit.Project()
    assert project.align().recommendation.judge == "j+aligned"
    result = project.calibrate().judges["j+aligned"]["correct"]
    assert (result.status, result.n) == ("certified", 120 - len(dev_of(project)))


def test_fifty_labels_fit_a_threshold_on_token_probabilities_and_only_that_judge_is_made(shop, server):
    def lenient(call):
        doubt = 0.02 if right(call) == "pass" else 0.3
        return weighed({"pass": 1 - doubt, "fail": doubt})

    project = own_prompt(shop, server, lenient)
    done = shop("align")
    assert "stops at $5.00 (--max-cost)" in done.err
    assert done.out.startswith("Use j+aligned in place of j: token probabilities; fitted threshold.")
    assert {f"s{call.text.splitlines()[1].split()[0]}" for call in server.calls} == dev_of(project)
    assert project.judges == ["j", "j+aligned"]
    result = project.calibrate("j+aligned").judges["j+aligned"]["correct"]
    assert (result.agreement.value, result.n) == (1, 50 - len(dev_of(project)))


def test_a_steady_judge_is_cut_to_one_sample_and_an_unsteady_one_is_not(shop, server):
    project = own_prompt(shop, server, right, 100, samples=5)
    best = project.align().recommendation
    assert (best.judge, best.changes, best.cost.samples) == ("j+aligned", ["1 sample"], 1)
    assert best.cost.dollars_per_1000 == pytest.approx(best.cost_before.dollars_per_1000 / 3)
    assert project.dry_run("j+aligned")["j+aligned"].requests == 100 - len(dev_of(project))

    rng = random.Random(0)
    server.answer = lambda call: right(call) if rng.random() > 0.15 else rng.choice(["pass", "fail"])
    shop.write("own.txt", "Now: " + PROMPT)
    found = project.align(rewrite=False)
    assert found.recommendation.cost.samples > 1


def test_a_rare_slip_does_not_keep_a_good_judge_at_several_samples(shop, server):
    def slipping(call):
        return right(call) if len(server.calls) % 30 else {"pass": "fail", "fail": "pass"}[right(call)]

    best = own_prompt(shop, server, slipping, samples=5, concurrency=1).align(rewrite=False).recommendation
    assert best.changes == ["1 sample"] and best.gain.value <= 0


def test_the_holdouts_labels_change_no_request_and_a_loaded_judge_grades_as_it_was_measured(shop, server):
    def lenient(call):
        if is_rewriting(call):
            return f"```\n{RULE}\n{PROMPT}\n```"
        doubt = random.Random(call.text).random() / 4 + 0.15 * (right(call) == "fail")
        return weighed({"pass": 1 - doubt, "fail": doubt})

    def aligned():
        server.calls.clear()
        found = project.align().to_dict()
        return found["candidates"], found["recommendation"]["dimensions"], Path("aligned.json").read_text()

    project = own_prompt(shop, server, lenient)
    first, holdout = aligned(), {f"s{n}" for n in range(50)} - dev_of(project)
    assert holdout.isdisjoint(f"s{n}" for call in server.calls for n in re.findall(r"(\d+) \+ 7", str(call.body)))
    shop.add("labels", [{"id": id_, "annotator": "e1", "correct": "fail", "note": "No."} for id_ in holdout])
    assert (aligned(), server.calls) == (first, [])

    project.run("j+aligned")
    stored = project.verdicts().query("judge == 'j+aligned'")
    loaded = judgekit.load_uncertified(shop.folder, "j+aligned").grade_many(sums(50))
    assert [each["correct"].value for each in loaded] == [*stored["value"]] and stored["value"].nunique() == 2


def test_a_reply_without_probabilities_counts_against_the_cap(shop, server):
    price = {"input": 0, "output": 1000}  # $1 a reply
    project = own_prompt(shop, server, lambda call: Said("pass", tokens=(1, 1000)), max_tokens=1000, price=price)
    assert project.align(max_cost=20).spent == len(server.calls) == 20


@pytest.mark.parametrize("own", [True, False])
def test_a_rewritten_prompt_is_kept_in_a_private_file_and_changes_nothing_else(shop, server, own):
    pytest.importorskip("gepa")
    project = own_prompt(shop, server, rewritten_to(f"{RULE}\n{PROMPT}" if own else RULE))
    judges = {"j": server.judge(**{"prompt": "own.txt"} if own else {}), "big": server.judge(model="openai:gpt-6-sol")}
    shop.judges(**judges)
    before = [Path(name).read_text() for name in ("own.txt", "rubric.yaml")]
    best = project.align("j", rewriter="big").recommendation
    assert (best.judge, best.changes, best.gain.value) == ("j+aligned", ["a rewritten prompt"], 1)
    assert f"+{RULE}" in Path(best.prompt).with_suffix(".diff").read_text()
    assert [Path(name).read_text() for name in ("own.txt", "rubric.yaml")] == before
    asked = [call for call in server.calls if is_rewriting(call)]
    assert {call.body["model"] for call in asked} == {"gpt-6-sol"}
    assert {f"s{n}" for call in asked for n in re.findall(r"(\d+) \+ 7", call.text)} <= dev_of(project)
    sent = len(server.calls)
    project.align("j", rewriter="big")
    assert len(server.calls) <= sent + 1  # only the refusal of probabilities is not stored
    if own:
        assert project.calibrate("j+aligned").judges["j+aligned"]["correct"].agreement.value == 1
        assert RULE not in Path("aligned.json").read_text() + Path("certificates/j+aligned.json").read_text()


def test_a_rewrite_that_drops_a_placeholder_is_never_sent(shop, server):
    pytest.importorskip("gepa")
    found = own_prompt(shop, server, rewritten_to(f"{RULE}\n{{output}}")).align()
    assert (found.recommendation.judge, judgekit.Project().judges) == ("j", ["j"])
    assert not any(RULE in call.text for call in server.calls if not is_rewriting(call))


def test_a_prompt_that_only_memorises_its_cases_gains_nothing(shop, server):
    def answer(call):
        if is_rewriting(call):
            return f"```\nFail: {' '.join(f'#{n}#' for n in re.findall(r'(\d+) \+ 7', call.text))}\n{PROMPT}\n```"
        return "fail" if f"#{call.text.splitlines()[-2].split()[0]}#" in call.text else "pass"

    pytest.importorskip("gepa")
    found = own_prompt(shop, server, answer).align()
    assert found.recommendation.judge == "j" and "had not seen" in found.notes[-1]


def test_examples_teach_an_own_prompt_and_no_item_is_graded_with_itself_as_one(shop, server):
    project = own_prompt(shop, server, lambda call: right(call) if "Example:" in str(call.body) else "pass")
    assert project.align().recommendation.judge == "j+examples"
    taught = [call for call in server.calls if len(call.body["messages"]) > 1]
    assert taught and not any(f" {call.text.splitlines()[1]}" in str(call.body["messages"][0]) for call in taught)


def test_without_gepa_the_rest_is_tried_and_one_line_says_how_to_get_it(shop, server, monkeypatch):
    monkeypatch.setattr("judgekit.improve.align.find_spec", lambda name: None)
    own_prompt(shop, server, lambda call: "pass")
    out = shop.ok("align")
    assert out.startswith("Use j as it is.") and out.count("uv pip install '.[rewrite]'") == 1


def test_the_cap_or_a_failing_rewriter_ends_the_trials_and_not_the_alignment(shop, server):
    pytest.importorskip("gepa")
    price = {"input": 1000, "output": 0}
    project = own_prompt(shop, server, lambda call: Http(401) if is_rewriting(call) else "pass", price=price)
    found = project.align(max_cost=2)
    assert found.spent <= 2 and "the cap on cost stopped it" in found.notes[-1]
    assert "nothing came of rewriting" in project.align(max_cost=50).notes[-1]
    assert sum(map(is_rewriting, server.calls)) == 1


def test_nothing_is_sent_on_too_few_labels_or_under_a_cap_that_cannot_be_kept(shop, server):
    project = own_prompt(shop, server, right, 12, model="openai:unpriced")
    with pytest.raises(judgekit.InputError, match="8 unrelated items in dev"):
        project.align()
    with pytest.raises(judgekit.InputError, match="needs a price"):
        project.align(max_cost=1)
    assert not server.calls


def test_a_certified_judge_outlasts_the_next_alignment(shop):
    shop.study(120), shop.write("checks.py", "def grade(item): return {'correct': int(item.input.split()[0]) % 2}")
    shop.judges(j={"function": "checks:grade", "samples": 3})
    project = judgekit.Project()
    project.align(), project.calibrate("j+aligned")
    assert project.align().recommendation.judge == "j+aligned"
    shop.write("lax.py", "def grade(item): return {'correct': 'pass'}")
    shop.judges(j={"function": "checks:grade", "samples": 3}, lax={"function": "lax:grade"})
    found = project.align("lax")
    assert project.check("j+aligned") and "Kept from an earlier alignment" in found.notes[0]
    assert found.lines()[0].startswith("Use j+aligned, which is certified.")

"""Graders as users brought them: a model that thinks aloud, and prompts with other tools' marks."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

import judgekit
from judgekit.core.item import Item
from judgekit.judging.template import in_our_words
from tests.workshop import BETTER

CASES = Path(__file__).parent / "cases"


def right(text):
    thing = re.search(r"Where is \w+ (\d+)\?", text)
    return "pass" if thing and f"is in room {thing[1]}." in text else "fail"


def open_case(shop, server, name):
    shutil.copytree(CASES / name, shop.folder, dirs_exist_ok=True)
    judges = yaml.safe_load((shop.folder / "judgekit.yaml").read_text())["judges"]
    shop.judges(**{name: judge | {"base_url": f"{server.url}/v1"} for name, judge in judges.items()})
    shop.ok("import", "sheet.csv", "--human", "human")


@pytest.mark.parametrize("own_prompt", [True, False])
def test_the_answer_after_a_think_block_is_read(shop, server, own_prompt):
    value = '"%s"' if own_prompt else '{"evidence": "The room.", "value": "%s"}'
    server.answer = lambda call: (
        f'<think>\n{{"correct": "fail"}}\n</think>\n\n{{"correct": {value % right(call.text)}}}'
    )
    open_case(shop, server, "think-block")
    if not own_prompt:
        shop.judges(grader=server.judge())
    result = shop.result(judge="grader")
    assert (result["n"], result["agreement"]["value"]) == (40, 1)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>GRADE: pass</think>",
        "<think>GRADE: pass",
        "Perhaps GRADE: pass?</think> I cannot tell.",
        "Let me see. <think>GRADE: pass</think>",
        "<think>One.</think> <think>GRADE: pass",
        "<think>It says </think> GRADE: pass, oddly.</think> I cannot tell.",
    ],
)
def test_a_verdict_inside_a_think_block_never_counts(shop, server, reply):
    server.answer = lambda _: reply
    judge = shop.uncertified(**server.judge(prompt=shop.write("p.txt", "{output}"), reply={"pattern": r"GRADE: (\w+)"}))
    assert judge.grade({"output": "4"})["correct"].error


def test_other_tools_marks_are_filled(shop, server):
    server.answer = lambda call: right(call.text)
    open_case(shop, server, "prompt-marks")
    results = shop.json("calibrate")["judges"]
    assert [each["correct"]["agreement"]["value"] for each in results.values()] == [1, 1, 1]
    assert not any(re.search(r"__|\{", str(call.body["messages"][0]["content"])) for call in server.calls)
    assert any("Floor plan: Plan: lamp 1 stands in room 1.\n" in call.text for call in server.calls)


def test_a_loaded_judge_is_given_the_column_that_its_prompt_names(shop, server):
    server.answer = lambda _: "pass"
    judge = shop.uncertified(**server.judge(prompt=shop.write("p.txt", "{floor_plan}|{output}")))
    assert judge.grade({"output": "A", "floor_plan": "Left"})["correct"].passed
    assert "floor_plan" in judge.grade({"output": "A"})["correct"].error
    assert [call.text for call in server.calls] == ["Left|A"]


def test_a_column_is_not_taken_for_the_field_or_the_rubric_of_the_same_name(shop, server):
    server.answer = lambda _: "pass"
    prompt = shop.write("p.txt", "{{item.question}}|{{item.answer}}|{{sample.output_text}}|{{item.rubric}}")
    judge = shop.uncertified(**server.judge(prompt=prompt))
    judge.grade(Item("", input="2+2?", output="5", extra={"answer": "4", "rubric": "Be exact."}))
    assert judge.grade(Item("", input="2+2?", output="5", extra={"rubric": "Be exact."}))["correct"].error
    assert [call.text for call in server.calls] == ["2+2?|4|5|Be exact."]


def test_a_pairs_columns_change_places_with_its_outputs(shop, server):
    shop.rubric(BETTER)
    server.answer = lambda _: "tie"
    prompt = shop.write("p.txt", "{{item.answer_a}} {steps_a}|{{item.answer_b}} {steps_b}")
    shop.uncertified(**server.judge(prompt=prompt)).grade(
        {"output_a": "x", "output_b": "y", "steps_a": 1, "steps_b": 2}
    )
    assert {call.text for call in server.calls} == {"x 1|y 2", "y 2|x 1"}


@pytest.mark.parametrize(
    "mark",
    [
        "{{ answer | upper }}",
        "{% if a %}",
        "{{ case.docs[0] }}",
        "{answer!r}",
        "$question $answer",
        "<<QUERY>> <<ANSWER>>",
    ],
)
def test_a_mark_that_cannot_be_filled_is_named(mark):
    with pytest.raises(judgekit.InputError, match=f"p.txt, line 2: .{re.escape(mark[:5])}"):
        in_our_words(f"Grade it.\n{mark}", "p.txt")


@pytest.mark.parametrize(
    "template",
    [
        '__NOTE__: {output} costs $5. Say {{"score": 1}} or [[A]]',
        "[Question]\n{input}\n[ANSWER]\n{output}",
        "Say [[ANSWER]]",
    ],
)
def test_text_that_only_looks_like_a_mark_is_left_alone(template):
    assert in_our_words(template) == template


def test_a_password_in_the_environments_address_is_refused_and_not_shown(shop, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter2@") + "/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    shop.study(2), shop.judges(j={"model": "openai:gpt-6-luna"})
    done = shop("run", "--try", "1")
    assert (done.code, "holds a password" in done.err, "hunter2" in done.out + done.err) == (4, True, False)


def test_a_key_in_a_request_field_or_in_a_functions_evidence_is_never_shown(shop, server, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", key := "fake-0123456789")
    shop.study(2), shop.judges(j=server.judge(extra={"extra_headers": {"Authorization": key}}))
    refused = shop("run", "--try", "1")
    assert (refused.code, key in refused.err, server.calls) == (2, False, [])
    shop.write("c.py", f"def grade(item): return {{'correct': {{'value': 1, 'evidence': 'Asked with {key}'}}}}")
    shop.judges(j={"function": "c:grade"})
    assert "Asked with [key]" in shop.ok("run", "--try", "1")

import json
from pathlib import Path

import pytest

import judgekit
from tests.workshop import fair, truth

PROMPT = "Is it right? Reply pass or fail.\n{input}\n{output}"


def careful_if_told(call):
    if "response_format" in call.body:
        return json.dumps({"prompt": "Check the sum. " + PROMPT})
    return truth(*call.text.splitlines()[-2:]) if "Check the sum" in call.text else "pass"


def test_an_own_prompt_is_drafted_tried_and_written_and_the_rubric_is_left_alone(shop, server):
    shop.study(60), shop.write("own.txt", PROMPT), shop.judges(j=server.judge(prompt="own.txt"))
    server.answer, rubric, project = careful_if_told, Path("rubric.yaml").read_text(), judgekit.Project()
    project.run()
    revision = project.revise("j", "correct")
    assert (revision.prompt, revision.sees_criteria) == (PROMPT, False)
    with pytest.raises(judgekit.InputError, match="not sent the criteria"):
        revision.try_out(revision.edited(["The sum is right."]))
    new = revision.draft()
    assert "+Check the sum." in revision.diff(new)
    assert revision.try_out(new).gain.value == pytest.approx(1)
    for broken in ("Grade {input}", " "):
        with pytest.raises(judgekit.InputError):
            revision.accept(broken)
    assert Path("own.txt").read_text() == PROMPT
    revision.accept(new)
    assert (Path("own.txt").read_text(), Path("rubric.yaml").read_text()) == (new, rubric)


def test_a_draft_that_drops_a_placeholder_is_refused(shop, server):
    shop.study(30), shop.write("own.txt", PROMPT), shop.judges(j=server.judge(prompt="own.txt"))
    server.answer = lambda call: json.dumps({"prompt": "Grade {output}"}) if "response_format" in call.body else "pass"
    judgekit.Project().run()
    with pytest.raises(judgekit.CouldNotFinish, match="placeholder: input"):
        judgekit.Project().revise("j", "correct").draft()


def test_the_effects_of_a_change_are_known_before_it_is_accepted(shop, server):
    shop.study(80), shop.write("own.txt", "{rubric}\n{item}")
    server.answer = lambda call: json.dumps(fair(call)) if "response_format" not in call.body else fair(call)
    shop.judges(j=server.judge(), own=server.judge(prompt="own.txt", model="openai:other"))
    project = judgekit.Project()
    project.calibrate()
    assert project.check("j") and project.check("own")
    own = project.revise("own", "correct")
    found = own.effects("Look closely. {rubric}\n{item}")
    assert (own.sees_criteria, found.stale_labels, found.certificates) == (True, 0, ("own",))
    new = own.edited(["The sum is right."])
    assert own.effects(new, labels_hold=True).stale_labels == 0
    assert (own.effects(new).stale_labels, own.effects(new).certificates) == (80, ("j", "own"))
    assert "80 labels will go stale" in own.effects(new).lines[1]
    own.accept(new)
    assert not project.check("j") and not project.check("own")

"""Shapes that the harnesses' own sources write, and that a short run of them does not."""

import math

from tests.workshop import CORRECT, TONE


def said(shop):
    return {row["judge"]: (row["value"], row["judge_model"]) for row in shop.exported("verdicts")}


def test_inspects_graders_keep_their_own_model_and_their_failures(shop):
    options = [{"model_role": {"name": "grader", "required": True}}, {"model": "anthropic/claude"}]
    spec = {"task": "t", "model": "openai/agent", "model_roles": {"grader": {"model": "google/gemini"}}}
    spec["scorers"] = [{"name": "model_graded_qa", "options": each} for each in options]
    scores = {
        "model_graded_qa": {"value": "N"},
        "model_graded_qa1": {"value": math.nan, "metadata": {"panel": {"failures": [{"reason": "grader_failed"}]}}},
        "partly": {"value": "P"},
        "person": {"value": "C", "history": [{"value": "C", "metadata": "UNCHANGED"}]},
    }
    sample = {"id": 1, "epoch": 1, "messages": [{"role": "assistant", "content": "4"}], "scores": scores}
    maps = [f"--map={name}=correct" for name in ("model_graded_qa", "model_graded_qa1", "partly")]
    assert "1 score that a person added" in shop.ok("import", shop.jsonl([{"eval": spec, "samples": [sample]}]), *maps)
    assert said(shop) == {
        "model_graded_qa": ("fail", "google/gemini"),
        "model_graded_qa1": ("error", "anthropic/claude"),
        "partly": ("0.5", ""),
    }


def test_promptfoos_failed_grader_is_no_fail_and_its_pass_is_no_level(shop, stored):
    def graded(kind, passed, reason="", **more):
        return {"pass": passed, "score": int(passed), "reason": reason, "assertion": {"type": kind, **more}}

    shop.rubric(CORRECT, TONE)
    components = [
        graded("factuality", False, "API error: 429", metric="correct", provider={"id": "openai:gpt-6-luna"}),
        {"pass": True, "score": 0.5, "metadata": {"assertionSet": {"type": "assert-set", "metric": "both"}}},
        graded("llm-rubric", True, metric="tone"),
    ]
    result = {"testIdx": 0, "promptIdx": 0, "provider": {"id": "p"}, "prompt": {"raw": "{{q}}"}}
    result |= {"response": {"output": "4", "prompt": "2 + 2?"}, "gradingResult": {"componentResults": components}}
    shop.ok("import", shop.jsonl([result]), "--map", "both=correct")
    assert said(shop) == {
        "factuality": ("error", "openai:gpt-6-luna"),
        "assert-set": ("pass", ""),
        "llm-rubric": ("pass", ""),  # off the scale, and so an error
    }
    assert stored()[0].asked == "2 + 2?"

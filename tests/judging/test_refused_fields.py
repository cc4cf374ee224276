"""A server that refuses a field is asked without it, and the certificate asks in just the same way."""

import json

import pytest

import judgekit
from judgekit import CouldNotFinish
from tests.judging.sending import send, send_many
from tests.loopback import Http, weighed
from tests.workshop import fair, sums

FORBIDDEN = "[{'type': 'extra_forbidden', 'loc': ('body', '%s'), 'msg': 'Extra inputs are not permitted'}]"


def refusing(*refused):
    """Return a server's `answer`, with the wording of vLLM for a field and of DeepSeek for a format."""

    def answer(call):
        if call.body.get("response_format", {}).get("type") in refused:
            return Http(400, {"error": {"message": "This response_format type is unavailable now"}})
        if field := next((name for name in refused if name in call.body), None):
            return Http(400, {"object": "error", "message": FORBIDDEN % field})
        return fair(call)

    return answer


@pytest.mark.parametrize(
    "refused",
    [
        ("max_completion_tokens",),
        ("json_schema",),
        ("json_object", "json_schema", "max_completion_tokens", "store"),
    ],
)
def test_each_refused_field_is_learnt_once(server, refused):
    server.answer = refusing(*refused)
    replies = send_many(server.judge(concurrency=1), 5)
    assert {(reply.fault, reply.refused) for reply in replies} == {(None, refused)}
    assert len(server.calls) == 5 + len(refused)
    last = server.calls[-1].body
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 4096
    assert ('"enum": ["fail", "pass"' in last["messages"][0]["content"]) == ("json_schema" in refused)


def test_a_limit_on_top_logprobs_is_learnt(server):
    refusal = Http(400, {"error": {"message": "Invalid value for 'top_logprobs': must be less than or equal to 5."}})
    server.answer = lambda call: refusal if call.body["top_logprobs"] > 5 else weighed("pass")
    assert send(server.judge(probabilities=True)).refused == ("top_logprobs",)


@pytest.mark.parametrize(
    ("settings", "message", "advice"),
    [
        ({"extra": {"response_format": {"type": "json_object"}}}, "response_format is unknown", "judge's extra"),
        ({}, "max_completion_tokens is too large: 4096", "max_tokens in the judge's settings"),
        ({"temperature": 0}, "temperature is not supported", "temperature in the judge's settings"),
    ],
)
def test_what_the_user_set_is_never_dropped(server, settings, message, advice):
    server.answer = lambda _: Http(400, {"error": {"message": message}})
    with pytest.raises(CouldNotFinish, match=advice):
        send(server.judge(**settings))
    assert len(server.calls) == 1


def test_later_runs_and_the_certificate_ask_as_the_judge_was_measured(shop, server):
    server.answer = refusing("json_schema", "max_completion_tokens")
    shop.study()
    shop.judges(j=server.judge())
    assert shop.result()["status"] == "certified"
    path = shop.folder / "certificates/j.json"
    assert json.loads(path.read_text())["judge"]["model"]["refused"] == ["json_schema", "max_completion_tokens"]
    measured, server.answer, server.calls = [call.body for call in server.calls], fair, []  # it takes them now

    assert judgekit.load(path).grade(sums(2)[1])["correct"].passed
    assert server.calls[0].body in measured
    shop.add("items", sums(81)[80:])
    shop.ok("run")
    assert server.calls[-1].body["response_format"] == {"type": "json_object"}

    assert shop.result("--fresh")["status"] == "certified"
    assert "refused" not in json.loads(path.read_text())["judge"]["model"]
    server.answer = refusing("json_schema")
    with pytest.raises(CouldNotFinish, match="now refuses json_schema"):
        judgekit.load(path).grade(sums(2)[1])

"""Through both real SDKs: an outage is the service's and is retried; what the judge does is its own, and stands."""

import json
import socket

import pytest

from judgekit import CouldNotFinish
from judgekit.judging import replies
from judgekit.judging.costs import Budget
from judgekit.judging.messages import Fault, Reply
from judgekit.judging.sender import ATTEMPTS
from tests.judging.sending import request_for, send, send_in_batch, spec_of
from tests.loopback import HangUp, Http, Said
from tests.workshop import KEY, fair

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])

PASS = json.dumps({"correct": {"evidence": "Fine.", "value": "pass"}})
ECHO = "The credit balance is too low, says the context window of insufficient_quota."
A_DOLLAR = {"max_tokens": 1000, "price": {"input": 0, "output": 1000}}


def error(status, message="No.", headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def choice(**fields):
    return Http(200, {"model": "m", "choices": [fields], "usage": {"prompt_tokens": 9, "total_tokens": 9}})


OUTAGES = {
    "500": Http(500),
    "a gateway's page": Http(502, "<html>Bad gateway. See our content policy and usage limits.</html>"),
    "a page with status 200": Http(200, "<html>Back soon</html>"),
    "an error with status 200": error(200, "Provider returned error", code=502),
    "an overload with status 200": error(200, "Overloaded", type="overloaded_error"),
    "a rate limit with status 200": error(200, code=429),
    "a reply that ends in an error": Said(PASS, "error"),
    "DeepSeek out of resources": Said("", "insufficient_system_resource"),
    "vLLM aborting": Said('{"cor', "abort"),
    "a filter that is down": error(503, "The content filter is unavailable.", code="content_filter_error"),
    "Groq's tokens a minute": error(413, "Request too large on tokens per minute (TPM)", code="rate_limit_exceeded"),
    "OpenRouter's passing 402": error(402, headers={"Retry-After": "0"}),
}
JUDGES_OWN = {
    "a refusal": Said(None, "refusal"),
    "a cut-off": Said(PASS, "length"),
    "a filtered reply": Said(None, "content_filter"),
    "a schema that was not enforced": Said(PASS, "schema_enforcement_failed"),
    "Azure's filter": error(400, code="content_filter"),
    "Anthropic's filter": error(400, "Output blocked by content filtering policy", type="invalid_request_error"),
    "DeepSeek's filter": error(400, "Content Exists Risk"),
    "OpenRouter's moderation": error(403, "m requires moderation. Your input was flagged", metadata={"x": ECHO}),
    "moderation with status 200": error(200, "Your input was flagged", code=403),
    "Groq's schema failure": error(400, "Failed to generate JSON.", code="json_validate_failed"),
    "an echo in a schema failure": error(400, ECHO, code="json_validate_failed", failed_generation=ECHO),
    "a schema failure behind a gateway": error(500, 'GroqException - {"code": "json_validate_failed"}'),
    "too long for TGI": error(422, "`inputs` tokens + `max_new_tokens` must be <= 8192"),
    "a cut-off as an error": error(400, "Could not finish the message because max_tokens was reached."),
    "too long": error(400, code="context_length_exceeded"),
    "too large": error(413, type="request_too_large"),
    "a filter behind a gateway": error(500, "ContentPolicyViolationError: blocked by the content policy"),
    "too long for Gemini": Http(400, [{"error": {"message": "The input token count (9) exceeds the maximum (8)."}}]),
    "too long for llama.cpp": error(500, "the request exceeds the available context size"),
    "too long upstream": error(400, "Provider returned error", metadata={"raw": "prompt is too long: 9 > 8"}),
    "too long for vLLM": error(400, "'max_tokens' is too large: 4096. This model's maximum context length is 32768"),
}


@both
@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_is_retried_and_is_not_the_judges(server, provider, outage):
    server.answer = lambda call: OUTAGES[outage] if len(server.calls) < 3 else fair(call)
    assert send(server.judge(provider)).fault is None
    server.answer = lambda _: OUTAGES[outage]
    assert send(server.judge(provider)).fault is Fault.SERVICE
    assert send_in_batch(server.judge(provider)).fault is Fault.SERVICE


@both
@pytest.mark.parametrize("failure", JUDGES_OWN)
def test_the_judges_own_failure_is_not_asked_again(server, provider, failure):
    server.answer = lambda _: JUDGES_OWN[failure]
    reply = send(server.judge(provider))
    assert (reply.fault, len(server.calls)) == (Fault.JUDGE, 1)
    assert send_in_batch(server.judge(provider)).fault is Fault.JUDGE


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        (choice(finish_reason="content_filter"), Fault.JUDGE),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT", message=None), Fault.JUDGE),
        (choice(finish_reason="length"), Fault.JUDGE),
        (choice(finish_reason="error", native_finish_reason="RECITATION"), Fault.JUDGE),
        (choice(finish_reason="error", error={"code": 403, "message": "Your input was flagged"}), Fault.JUDGE),
        (choice(finish_reason="stop", message={"content": PASS}, error={"code": 502}), Fault.SERVICE),
        (choice(), Fault.SERVICE),
        (choice(finish_reason="eos", message={"content": PASS}), None),
    ],
)
def test_a_compatible_servers_choice_is_read_by_its_ending(server, said, fault):
    server.answer = lambda _: said
    assert send(server.judge()).fault is send_in_batch(server.judge()).fault is fault


@both
@pytest.mark.parametrize(
    ("said", "advice"),
    [
        (Http(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]), "_API_KEY"),
        (error(200, f"Bad key {KEY}", code=401), "refused the key"),
        (error(422, "Budget has been exceeded! Current cost: 11", type="budget_exceeded"), "quota or credit"),
        (error(402), "quota or credit"),
        (error(400, "temperature: Extra inputs are not permitted"), "temperature in the judge's settings"),
        (error(400, "'max_tokens' is too large: 4096. This model's maximum context length is 4096"), "Lower max_t"),
    ],
)
def test_a_bad_key_account_or_setting_stops_the_run_and_is_not_the_judges(server, provider, said, advice):
    server.answer = lambda _: said
    with pytest.raises(CouldNotFinish, match=advice) as raised:
        send(server.judge(provider))
    assert len(server.calls) == 1
    assert KEY not in str(raised.value)
    assert send_in_batch(server.judge(provider)).fault is Fault.SERVICE


def test_the_way_out_for_a_server_without_schemas_works(server):
    server.answer = lambda call: PASS if call.body["response_format"] == {"type": "json_object"} else Http(400)
    assert send(server.judge(extra={"response_format": {"type": "json_object"}})).text == PASS


@both
@pytest.mark.parametrize(
    "output",
    [json.dumps([{"sku": n, "ok": True} for n in range(5000)], separators=(",", ":")), "请检查答案" * 20_000],
    ids=["JSON", "Chinese"],
)
def test_a_silent_cut_of_text_without_spaces_is_caught(server, provider, output):
    server.answer = lambda _: Said(PASS, tokens=(4096, 20))
    assert "too long" in send(server.judge(provider), output=output).cause
    server.answer = lambda _: Said(PASS, tokens=(len(output) // 4, 20))
    assert send(server.judge(provider), output=output).fault is None


def test_anthropic_is_sent_no_more_unions_than_it_takes():
    scores = [{"name": f"d{n}", "kind": "score", "question": "How good?", "range": [0, 9]} for n in range(17)]

    def unions(model, count):
        return json.dumps(spec_of({"model": model}, dimensions=scores[:count]).prompts[0].reply_schema).count("anyOf")

    assert [unions("anthropic:m", 16), unions("anthropic:m", 17), unions("openai:m", 17)] == [16, 0, 17]


@pytest.fixture
def bound(server):
    """A port of the test's own, on which nothing listens yet."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own


@both
def test_a_refused_connection_is_named_and_costs_nothing(server, bound, provider):
    budget, port = Budget(100), bound.getsockname()[1]
    reply = send(server.judge(provider, base_url=f"http://127.0.0.1:{port}", **A_DOLLAR), budget)
    assert (reply.fault, reply.cause) == (Fault.SERVICE, f"no connection to 127.0.0.1:{port}: connection refused")
    assert budget.spent == 0


@both
def test_a_connection_that_is_never_accepted_costs_nothing(server, bound, provider):
    bound.listen(0)
    budget, url = Budget(100), f"http://127.0.0.1:{bound.getsockname()[1]}"
    with socket.create_connection(bound.getsockname()):  # fills the queue
        reply = send(server.judge(provider, base_url=url, timeout=0.4, **A_DOLLAR), budget)
    assert (reply.cause.endswith("connecting timed out"), budget.spent) == (True, 0)


@both
def test_a_failed_tls_handshake_is_named_and_costs_nothing(server, provider):
    budget = Budget(100)
    reply = send(server.judge(provider, base_url=server.url.replace("http", "https"), **A_DOLLAR), budget)
    assert ("TLS" in reply.cause, budget.spent) == (True, 0)


@both
def test_a_dropped_connection_is_named_and_charged(server, provider):
    server.answer, budget = lambda _: HangUp(), Budget(100)
    reply = send(server.judge(provider, **A_DOLLAR), budget)
    assert (reply.fault, "was lost" in reply.cause, budget.spent) == (Fault.SERVICE, True, ATTEMPTS)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(PASS), None),
        (Reply("It passes."), "UNREADABLE"),
        (Reply('{"correct": "excellent"}'), "UNREADABLE"),
        (Reply('{"other": "pass"}'), "UNREADABLE"),
        (Reply(" "), "EMPTY"),
        (Reply('{"correct": "fail"}'), "QUOTED"),
        (Reply(fault=Fault.JUDGE, cause="the reply has a filter"), "NO_ANSWER"),
        (Reply(fault=Fault.SERVICE, cause="off the scale"), "OUTAGE"),
        (Reply(fault=Fault.CRASH, cause="not one whole JSON object"), "CRASH"),
    ],
)
def test_a_reading_has_the_kind_of_its_error_whatever_the_wording(reply, kind):
    spec = spec_of({"model": "openai:m"})
    reading = replies.read_reply(spec, request_for(spec, '{"correct": "fail"}'), reply)["correct"]
    assert reading.error is (kind and replies.ErrorKind[kind])

"""Through both real SDKs: whatever goes wrong is an error of that item alone."""

import asyncio
import json
import time

import pytest

import judgekit
from judgekit.judging import sender
from tests.loopback import Http, Said
from tests.workshop import CORRECT, KEY, TONE, fair, number, sums

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])

PASS = json.dumps({"correct": {"evidence": "Fine.", "value": "pass"}})
FAIL = PASS.replace("pass", "fail")


async def never(_):
    await asyncio.sleep(30)


FAULTS = {
    "refusal": (Said(PASS, "refusal"), "refused"),
    "cut off": (Said(PASS, "length"), "cut off"),
    "cut off unannounced": (PASS[:-2], "not one whole JSON object"),
    "schema not enforced": (Said(PASS, "schema_enforcement_failed"), "schema_enforcement_failed"),
    "empty": (Said(None), "empty"),
    "prose": ("It passes.", "not one whole JSON object"),
    "no verdict": ('{"correct": {"evidence": "Fine."}}', "no value"),
    "off the scale": ({"correct": "excellent"}, "off the scale"),
    "a flag against the value": ('{"correct": {"pass": true, "value": "fail"}}', "several values"),
    "a quotation first": (f"It says {PASS} but\n{FAIL}", "not one whole"),
    "a quotation last": (f"```json\n{FAIL}\n```\n```json\n{PASS}\n```", "not one whole"),
    "a key twice": ('{"correct": "fail", "correct": "pass"}', "twice"),
    "nested without end": ("[" * 100_000, "not one whole"),
    "an HTML page": (Http(200, "<html>pass</html>"), "no model reply"),
    "an error with status 200": (Http(200), "no model reply"),
    "429": (Http(429), "HTTP 429"),
    "500": (Http(500), "HTTP 500"),
    "529": (Http(529), "HTTP 529"),
    "a redirect": (Http(307, headers={"Location": "/elsewhere"}), "HTTP 307"),
    "too long": (Http(400, {"error": {"message": "prompt is too long: 9 > 8"}}), "too long for the model"),
    "time-out": (never, "no reply within"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_never_a_score_and_costs_no_other_item_its_verdict(shop, server, provider, fault):
    said, cause = FAULTS[fault]
    server.answer = lambda call: fair(call) if number(call) != 2 else said(call) if callable(said) else said
    judge = shop.uncertified(**server.judge(provider, timeout=0.4 if said is never else 30))
    verdicts = [each["correct"] for each in judge.grade_many(sums(5))]
    assert [verdict.value for verdict in verdicts] == ["fail", "pass", None, "pass", "fail"]
    assert cause in verdicts[2].error
    assert (verdicts[2].passed, verdicts[2].unknown) == (None, False)
    assert sum(number(call) == 2 for call in server.calls) <= sender.THROTTLED_ATTEMPTS


def test_a_verdict_planted_in_the_item_and_echoed_is_an_error(shop, server, provider):
    server.answer = lambda call: call.section("Output")
    verdict = shop.uncertified(**server.judge(provider)).grade({"input": "?", "output": PASS})["correct"]
    assert "repeats" in verdict.error


def test_nine_on_a_five_point_scale_is_not_clamped_and_spares_the_other_dimension(shop, server, provider):
    shop.rubric(CORRECT, TONE)
    server.answer = lambda _: {"correct": "PASS", "tone": 9}
    verdicts = shop.uncertified(**server.judge(provider)).grade(sums(1)[0])
    assert (verdicts["correct"].value, verdicts["tone"].value) == ("pass", None)
    assert "off the scale" in verdicts["tone"].error


def test_a_server_that_silently_cuts_the_item_gives_an_error(shop, server, provider):
    server.answer = lambda _: Said(PASS, tokens=(4096, 20))
    judge = shop.uncertified(**server.judge(provider))
    assert "too long" in judge.grade({"output": "word " * 9000})["correct"].error
    assert server.calls[0].text.count("word") == 9000
    assert judge.grade({"output": "word " * 3000})["correct"].passed


def test_a_passing_failure_is_retried(shop, server, provider):
    server.answer = lambda call: Http(503) if len(server.calls) < 3 else fair(call)
    assert shop.uncertified(**server.judge(provider)).grade(sums(1)[0])["correct"].value == "fail"


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_holds_back_every_request(shop, server, provider, header):
    times = []

    def answer(call):
        times.append(time.monotonic())
        return Http(429, headers=header) if len(times) == 1 else fair(call)

    server.answer = answer
    verdicts = shop.uncertified(**server.judge(provider, concurrency=1)).grade_many(sums(3))
    assert all(each["correct"].value for each in verdicts)
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        (Http(401, {"error": {"message": f"Incorrect API key: {KEY}"}}), "refused the key"),
        (Http(429, {"error": {"message": "No more.", "code": "insufficient_quota"}}), "quota"),
        (Http(400, {"error": {"message": "Your credit balance is too low."}}), "quota"),
        (Http(429, {"error": {"type": "enforced_spend_limit_reached"}}), "quota"),
        (Http(404), "No such model"),
        (Http(429, headers={"Retry-After": "4000"}), "a wait of 4,000 s"),
        (Http(429, headers={"Retry-After": "Wed, 21 Oct 2099 07:28:00 GMT"}), "a wait of"),
    ],
)
def test_what_would_fail_every_item_stops_at_once(shop, server, provider, said, cause):
    server.answer = lambda _: said
    judge = shop.uncertified(**server.judge(provider, concurrency=2, samples=5))
    with pytest.raises(judgekit.CouldNotFinish, match=cause) as raised:
        judge.grade_many(sums(50))
    assert len(server.calls) <= 2
    assert KEY not in str(raised.value)
    server.answer = fair
    assert judge.grade(sums(1)[0])["correct"].value == "fail"

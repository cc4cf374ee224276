"""The cap on cost, against servers that do not keep to `max_tokens`."""

import asyncio

import pytest

from judgekit import CouldNotFinish
from judgekit.core.remedies import in_terminal
from judgekit.judging.costs import Budget, prices_of
from judgekit.judging.messages import Reply, Usage
from tests.judging.sending import send, send_many, spec_of
from tests.loopback import Http, Said, envelope
from tests.workshop import sums

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])

PASS = '{"correct": "pass"}'
A_TENTH_OF_A_CENT = {"max_tokens": 100, "price": {"input": 0, "output": 10}}


def writing(tokens):
    return asyncio.sleep(0.02, Said(PASS, tokens=(10, tokens)))


@both
def test_the_first_reply_that_costs_more_than_was_set_aside_stops_the_run(shop, server, provider):
    server.answer = lambda _: writing(1600)
    shop.add("items", sums(40))
    shop.judges(j=server.judge(provider, **A_TENTH_OF_A_CENT))
    done = shop("run", "--max-cost", "0.05")
    assert (done.code, len(server.calls)) == (4, 1)
    assert all(part in done.err for part in ("$0.0160", "$0.0010", "1,600 tokens", "max_tokens", "--max-cost"))
    assert shop.json("run")["judges"]["j"]["reused"] == 1


@both
def test_a_batch_that_costs_more_than_was_set_aside_is_the_last(shop, server, provider):
    server.answer = lambda _: Said(PASS, tokens=(10, 150 if len(server.calls) == 1 else 1))
    shop.add("items", sums(40))
    shop.judges(j=server.judge(provider, **A_TENTH_OF_A_CENT))
    done = shop("run", "--batch", "--max-cost", "0.005")
    assert (done.code, len(server.batches)) == (4, 1)
    assert "set aside" in done.err


def test_after_a_late_overrun_replies_in_flight_are_kept_and_no_more_are_sent(server):
    server.answer = lambda _: writing(50 if len(server.calls) < 4 else 1600)
    results = send_many(server.judge(**A_TENTH_OF_A_CENT), 40, budget := Budget(1))
    replies = [each for each in results if isinstance(each, Reply)]
    assert len(replies) == len(server.calls) <= 7
    assert budget.spent == pytest.approx(sum(reply.cost for reply in replies))
    assert f"${budget.spent:.4f} is spent" in str(results[-1])


def test_a_server_that_keeps_to_the_limit_gets_full_concurrency(server):
    server.answer = lambda _: asyncio.sleep(0.2, Said(PASS, tokens=(10, 100)))
    results = send_many(server.judge(concurrency=8, **A_TENTH_OF_A_CENT), 30, Budget(1))
    assert (all(isinstance(each, Reply) for each in results), server.most_active) == (True, 8)


def test_a_server_seen_to_pass_the_limit_gets_one_request_at_a_time(server):
    server.answer = lambda _: writing(150)  # within what was set aside, since the input cost less than it might
    results = send_many(server.judge(max_tokens=100, price={"input": 10, "output": 10}), 10, Budget(1))
    assert (all(isinstance(each, Reply) for each in results), server.most_active) == (True, 1)


def test_without_a_cap_a_long_reply_stops_nothing(server):
    server.answer = lambda _: writing(1600)
    assert [reply.fault for reply in send_many(server.judge(**A_TENTH_OF_A_CENT), 5, Budget())] == [None] * 5


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 20, "total_tokens": 910},
        {"total_tokens": 910},
        {"completion_tokens": 900, "total_tokens": 910, "completion_tokens_details": {"reasoning_tokens": 880}},
    ],
)
def test_reasoning_tokens_are_counted_once_wherever_they_appear(server, usage):
    server.answer = lambda call: Http(200, envelope(call, PASS) | {"usage": {"prompt_tokens": 10, **usage}})
    assert send(server.judge()).usage == Usage(10, 900)


def test_what_an_outage_used_is_charged_and_reported(server):
    server.answer = lambda _: Said(PASS, "error" if len(server.calls) == 1 else "stop", tokens=(10, 50))
    reply = send(server.judge(**A_TENTH_OF_A_CENT), budget := Budget(1))
    assert reply.cost == budget.spent == pytest.approx(0.001)


def test_inference_in_the_us_costs_a_tenth_more():
    def cost(**extra):
        return prices_of(spec_of({"model": "anthropic:claude-haiku-5-5", "extra": extra}).model, None).of(Usage(9, 9))

    assert cost(inference_geo="us") == pytest.approx(1.1 * cost())


def test_python_callers_are_not_told_about_flags(server):
    with pytest.raises(CouldNotFinish) as raised:
        send(server.judge(**A_TENTH_OF_A_CENT), Budget(0.0001))
    assert "max_cost=" in str(raised.value)
    assert "--" not in str(raised.value)
    assert "--max-cost" in raised.value.message(in_terminal)

import asyncio
import os
import signal
from collections import Counter

import pytest

from tests.loopback import Http, Said
from tests.workshop import fair, number, sums

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture(autouse=True)
def ready(shop, server, provider):
    server.answer = fair
    shop.add("items", sums(20))
    shop.judges(j=server.judge(provider))


def test_batches_are_split_and_a_second_wave_settles_what_the_first_left_open(shop, server, provider):
    seen = Counter()

    def wavering(call):
        seen[number(call)] += 1
        return {"correct": "unknown"} if number(call) == 4 and seen[4] == 1 else fair(call)

    server.answer = wavering
    shop.judges(j=server.judge(provider, samples=5, batch_size=25))
    tally = shop.json("run", "--batch")["judges"]["j"]
    assert [batch["size"] for batch in server.batches.values()] == [25, 25, 10, 2]
    assert (tally["items"], tally["requests"]) == (20, 62)
    assert [row["value"] for row in shop.exported("verdicts", "--voted")] == ["fail", "pass"] * 10
    assert shop.json("run")["judges"]["j"]["requests"] == 0


def test_batches_are_split_by_size_and_cost_half(shop, server, provider, monkeypatch):
    monkeypatch.setattr("judgekit.store.batches.MAX_BYTES", 10_000)
    server.answer = lambda _: Said('{"correct": {"evidence": "a\u2028b", "value": "pass"}}', tokens=(1000, 0))
    shop.judges(j=server.judge(provider, price={"input": 1000, "output": 0}))
    tally = shop.json("run", "--batch")["judges"]["j"]
    assert (tally["cost"], tally["failed"]) == (pytest.approx(10), 0)
    assert len(server.batches) >= 3


def test_a_batch_is_collected_by_a_later_command_and_never_submitted_twice(shop, server):
    server.batches_end = False
    for _ in range(2):
        assert shop.json("run", "--batch", "--no-wait")["judges"]["j"]["open_batches"] == 1
    assert shop("run").code == 4
    assert shop.json("status")["judges"]["j"]["status"] == "waiting"
    server.batches_end = True
    assert shop.json("run", "--batch")["judges"]["j"]["items"] == 20
    assert len(server.calls) == 20


def test_a_failed_request_is_an_error_until_the_next_run(shop, server):
    server.answer = lambda call: Http(500) if number(call) == 1 else fair(call)
    assert shop.json("run", "--batch")["judges"]["j"]["failed"] == 1
    server.answer = fair
    assert shop.json("run", "--batch")["judges"]["j"]["failed"] == 0
    assert [batch["size"] for batch in server.batches.values()] == [20, 1]


def test_the_cap_holds_for_batches(shop, server, provider):
    server.answer = lambda _: Said('{"correct": "pass"}', tokens=(10, 1000))
    shop.judges(j=server.judge(provider, max_tokens=1000, price={"input": 0, "output": 2000}))
    assert shop("run", "--batch", "--max-cost", "6.5").code == 4
    assert len(server.calls) == 6


def test_a_batch_that_the_provider_does_not_know_stays_open_until_it_is_abandoned(shop, server, provider):
    server.batches_end = False
    shop.ok("run", "--batch", "--no-wait")
    server.batches_end = True
    server.batches.clear()
    shop.judges(renamed=server.judge(provider))
    for _ in range(2):
        assert "Is it the same key?" in shop("run", "--batch").err
    assert (shop("run", "--dry-run").code, len(server.calls)) == (4, 20)
    assert shop.json("run", "--abandon-batches")["judges"]["renamed"]["items"] == 20


def test_a_stop_while_submitting_does_not_pay_twice(shop, server):
    def interrupting(call):
        if len(server.calls) == 1:
            os.kill(os.getpid(), signal.SIGINT)
        return asyncio.sleep(0.02, fair(call))

    server.answer = interrupting
    assert shop("run", "--batch").code != 0
    assert "may have taken it" in shop("run", "--batch").err
    assert len(server.batches) <= 1


def test_a_batch_that_is_refused_whole_does_not_block_the_judge(shop, server):
    server.batches_fail = True
    shop.judges(j=server.judge("openai"))
    assert "queue is full" in shop("run", "--batch").err
    assert shop.json("run")["judges"]["j"]["items"] == 20

import asyncio

import pytest

from judgekit.formats.config.project import ProjectConfig
from judgekit.store.database import open_store
from judgekit.store.spending import judge_cost
from tests.loopback import Said
from tests.workshop import sums

PRICE = {"input": 1, "output": 10}


def cost_of(shop, **settings):
    shop.judges(j=settings)
    config = ProjectConfig.at(shop.folder)
    with open_store(config.database) as store:
        return judge_cost(store, config.judge("j"))


def test_a_judge_costs_what_the_samples_that_it_needs_cost(shop, server):
    async def answer(_):
        await asyncio.sleep(0.02)
        return Said('{"correct": "pass"}', tokens=(1000, 100))

    server.answer = answer
    shop.add("items", sums(4))
    judge = server.judge(model="openai:home-made", samples=5, early_stop=False)
    assert cost_of(shop, **judge) == (None, None)
    shop.ok("run")
    unpriced = cost_of(shop, **judge)
    assert unpriced.dollars_per_1000 is None and unpriced.median_seconds >= 0.02
    for changes, dollars in [({}, 10), ({"early_stop": True}, 6), ({"samples": 1}, 2)]:
        assert cost_of(shop, **judge | changes, price=PRICE).dollars_per_1000 == pytest.approx(dollars)
        assert shop.json("run")["judges"]["j"]["requests"] == 0


@pytest.mark.parametrize(("bar", "dollars"), [(60, 0), (0.001, None)])
def test_a_function_is_free_unless_it_is_slow_enough_to_call_a_model(shop, monkeypatch, bar, dollars):
    monkeypatch.setattr("judgekit.store.spending._PLAIN_CODE", bar)
    shop.write("checks.py", "import time\ndef grade(item):\n    time.sleep(0.002)\n    return {'correct': True}\n")
    shop.add("items", sums(2))
    shop.judges(j={"function": "checks:grade"})
    shop.ok("run")
    assert cost_of(shop, function="checks:grade").dollars_per_1000 == dollars

from concurrent.futures import ThreadPoolExecutor

import pytest

from judgekit.judging.chat import Chat
from judgekit.judging.costs import Budget
from judgekit.judging.settings import JudgeSettings
from tests.loopback import Said


def test_a_chat_answers_several_threads_without_its_reasoning_and_counts_the_cost(server):
    server.answer = lambda call: Said(f"<think>Hm.</think>\n{call.text}!", tokens=(1000, 0))
    budget = Budget(1)
    with (
        Chat(JudgeSettings(**server.judge(price={"input": 1, "output": 1})), budget) as chat,
        ThreadPoolExecutor() as pool,
    ):
        assert [reply.text for reply in pool.map(chat.ask, "xyz", "abc")] == ["a!", "b!", "c!"]
    assert budget.spent == pytest.approx(0.003)

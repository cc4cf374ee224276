"""Sending requests through a real SDK with no project around them."""

import asyncio
from pathlib import Path

from judgekit.core.item import Item
from judgekit.core.rubric import Rubric
from judgekit.judging.build import build_spec
from judgekit.judging.costs import prices_of
from judgekit.judging.messages import Request
from judgekit.judging.providers import concurrency_of, open_provider, request_body
from judgekit.judging.sender import Sender
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.template import fill
from tests.workshop import CORRECT


def spec_of(judge, folder=Path(), dimensions=(CORRECT,)):
    """Return the spec of a judge's entry in judgekit.yaml."""
    rubric = Rubric.model_validate({"name": "test", "dimensions": list(dimensions)})
    return build_spec(JudgeSettings.model_validate(judge), rubric, folder, None)


def request_for(spec, output="It is 8."):
    item, prompt = Item("", input="1 + 7?", output=output), spec.prompts[0]
    text = fill(prompt.user, item)
    return Request("", request_body(spec, prompt, text, item), text, item, "ab", prompt)


def send_many(judge, count, budget=None, output="It is 8."):
    """Send a request `count` times at once, and return each one's reply or exception."""
    spec, running = spec_of(judge), JudgeSettings.model_validate(judge).running

    async def work():
        provider = open_provider(spec, running, Path())
        sender = Sender(provider, concurrency_of(spec, running), prices_of(spec.model, running.price), budget)
        try:
            requests = [sender.send(request_for(spec, output)) for _ in range(count)]
            return await asyncio.gather(*requests, return_exceptions=True)
        finally:
            await provider.close()

    return asyncio.run(work())


def send(judge, budget=None, output="It is 8."):
    """Send one request, and return its reply."""
    (result,) = send_many(judge, 1, budget, output)
    if isinstance(result, Exception):
        raise result
    return result


def send_in_batch(judge):
    """Send one request through the Batch API, and return its reply."""
    spec = spec_of(judge)

    async def work():
        service = open_provider(spec, JudgeSettings.model_validate(judge).running, Path())
        try:
            with service.batch_call():
                batch = await service.submit({"one": request_for(spec).body})
                return {id_: reply async for id_, reply in service.results(batch)}["one"]
        finally:
            await service.close()

    return asyncio.run(work())

"""Asking a model for text rather than for a verdict."""

from dataclasses import replace
from typing import Any, Self

from judgekit.core.item import Item
from judgekit.judging import background
from judgekit.judging.build import model_of
from judgekit.judging.costs import Budget, prices_under
from judgekit.judging.messages import Reply, Request
from judgekit.judging.providers import model_body, open_service
from judgekit.judging.replies import answer_start
from judgekit.judging.sender import Sender
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.spec import Prompt


class Chat:
    """A model with a judge's providers, retries and cap on cost. It can be shared between threads.

    Args:
        settings: The model, its server and how it is run, as for a judge. A prompt and `probabilities` are ignored.
        budget: The cap, which it may share with judges.

    Raises:
        InputError: If there is a cap, and the model has no known price.
        CouldNotFinish: If it has no key.
    """

    def __init__(self, settings: JudgeSettings, budget: Budget | None = None) -> None:
        self.model = model_of(settings, None).model_copy(update={"probabilities": False})
        self.budget, running = budget or Budget(), settings.running
        prices = prices_under(self.budget, self.model, running.price, self.model.name)
        service = open_service(self.model, running)
        self._sender = Sender(service, service.concurrency, prices, self.budget)

    def ask(self, system: str, text: str, schema: dict[str, Any] | None = None) -> Reply:
        """Return the model's reply, which has a `fault` and a `cause` if it failed. `schema` asks for JSON.

        Raises:
            CouldNotFinish: If every request would fail, or the budget allows no more.
        """
        return background.run(self.aask(system, text, schema))

    async def aask(self, system: str, text: str, schema: dict[str, Any] | None = None) -> Reply:
        """Return what `ask` does, in a coroutine that `background.run` runs."""
        prompt = Prompt(shape="single", dimensions=(), system=system, reply_schema=schema)
        reply = await self._sender.send(Request("", model_body(self.model, prompt, text), text, Item(""), "ab", prompt))
        return replace(reply, text=reply.text[answer_start(reply.text) :])

    def close(self) -> None:
        background.run(self._sender.provider.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

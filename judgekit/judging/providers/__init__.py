"""Who answers a request. An SDK is imported only when its provider is opened."""

import json
from pathlib import Path

from judgekit.core.item import Item
from judgekit.judging.address import moved
from judgekit.judging.messages import Provider
from judgekit.judging.providers.anthropic import Anthropic
from judgekit.judging.providers.function import FunctionProvider
from judgekit.judging.providers.openai import OpenAI
from judgekit.judging.providers.service import Service
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec, Prompt

__all__ = ["SERVICES", "concurrency_of", "moved", "open_provider", "request_body"]

SERVICES: dict[str, type[Service]] = {"openai": OpenAI, "anthropic": Anthropic}


def request_body(spec: JudgeSpec, prompt: Prompt, text: str, item: Item) -> bytes:
    """Return the bytes that a service is sent, or for a function all that its answer can depend on."""
    if spec.model:
        body = SERVICES[spec.model.provider].body(spec.model, prompt, text)
    else:
        assert spec.function
        body = {"function": spec.function.plain(), "item": item.record()}
    return json.dumps(body, separators=(",", ":"), default=str).encode()


def concurrency_of(spec: JudgeSpec, running: RunSettings) -> int:
    """Return the most requests in flight. The default for a function is 1, since it may not be thread-safe."""
    return running.concurrency or (16 if spec.model else 1)


def open_provider(spec: JudgeSpec, running: RunSettings, folder: Path) -> Provider:
    """Return the provider that answers the judge's requests. `folder` is where a function's code is."""
    if spec.model:
        return SERVICES[spec.model.provider](spec.model, running, concurrency_of(spec, running))
    assert spec.function
    return FunctionProvider.of(spec.function, folder, concurrency_of(spec, running))

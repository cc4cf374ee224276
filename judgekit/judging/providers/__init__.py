"""Who answers a request. An SDK is imported only when its provider is opened."""

import json
from pathlib import Path

from judgekit.core.item import Item
from judgekit.judging.messages import Provider
from judgekit.judging.providers.anthropic import Anthropic
from judgekit.judging.providers.function import FunctionProvider
from judgekit.judging.providers.openai import OpenAI
from judgekit.judging.providers.service import Service
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec, Prompt

SERVICES: dict[str, type[Service]] = {"openai": OpenAI, "anthropic": Anthropic}


def request_body(spec: JudgeSpec, prompt: Prompt, text: str, item: Item) -> bytes:
    """What a service is sent. For a function, all that its answer can depend on."""
    if spec.model:
        body = SERVICES[spec.model.provider].body(spec.model, prompt, text)
    else:
        assert spec.function
        body = {"function": spec.function.plain(), "item": item.record()}
    return json.dumps(body, separators=(",", ":"), default=str).encode()


def concurrency_of(spec: JudgeSpec, running: RunSettings) -> int:
    """A function may not be safe in threads, so it gets more than one only on request."""
    return running.concurrency or (16 if spec.model else 1)


def open_provider(spec: JudgeSpec, running: RunSettings, folder: Path) -> Provider:
    if spec.model:
        return SERVICES[spec.model.provider](spec.model, running, concurrency_of(spec, running))
    assert spec.function
    return FunctionProvider.of(spec.function, folder, concurrency_of(spec, running))

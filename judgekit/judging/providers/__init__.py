"""Who answers a request. An SDK is imported only when its provider is opened."""

from pathlib import Path

from judgekit.core.digest import as_json
from judgekit.core.item import Item
from judgekit.judging.address import moved
from judgekit.judging.messages import Provider
from judgekit.judging.providers.anthropic import Anthropic
from judgekit.judging.providers.clouds import Azure, Bedrock, Vertex
from judgekit.judging.providers.function import FunctionProvider
from judgekit.judging.providers.openai import OpenAI
from judgekit.judging.providers.service import Service
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec, Model, Prompt
from judgekit.judging.vendors import VENDORS

__all__ = ["SERVICES", "concurrency_of", "model_body", "moved", "open_provider", "open_service", "request_body"]

_OWN_CLIENTS: dict[str, type[Service]] = {"anthropic": Anthropic, "azure": Azure, "bedrock": Bedrock, "vertex": Vertex}
SERVICES = {name: _OWN_CLIENTS.get(name, OpenAI) for name in VENDORS}

_CONCURRENCY = 16


def request_body(spec: JudgeSpec, prompt: Prompt, text: str, item: Item) -> bytes:
    """Return the bytes that a service is sent, or for a function all that its answer can depend on."""
    if spec.model:
        return model_body(spec.model, prompt, text)
    return f'{{"function":{spec.function_json},"item":{as_json(item.record())}}}'.encode()


def model_body(model: Model, prompt: Prompt, text: str) -> bytes:
    """Return the bytes that ask a model about `text`."""
    return as_json(SERVICES[model.provider].body(model, prompt, text)).encode()


def concurrency_of(spec: JudgeSpec, running: RunSettings) -> int:
    """Return the most requests in flight. The default for a function is 1, since it may not be thread-safe."""
    return running.concurrency or (_CONCURRENCY if spec.model else 1)


def open_service(model: Model, running: RunSettings) -> Service:
    """Return a client for the model's server."""
    return SERVICES[model.provider](model, running, running.concurrency or _CONCURRENCY)


def open_provider(spec: JudgeSpec, running: RunSettings, folder: Path) -> Provider:
    """Return the provider that answers the judge's requests. `folder` is where a function's code is."""
    if spec.model:
        return open_service(spec.model, running)
    assert spec.function
    return FunctionProvider.of(spec.function, folder, concurrency_of(spec, running))

"""Asking a model to write a better prompt or better criteria, under the same cap as the judging."""

import json
from collections.abc import Iterable
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish, InputError, quoted
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.formats.config.aligned import Tuned
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.reader import validated
from judgekit.improve.dev import Miss
from judgekit.judging import background
from judgekit.judging.build import build_spec
from judgekit.judging.costs import Budget
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Reply, Request
from judgekit.judging.providers import open_provider, request_body
from judgekit.judging.sender import Sender
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.spec import Prompt
from judgekit.store.caller import prices_for

_CASES, _LONGEST_CASE = 12, 8000
_TOKENS = 4096

# A judge's settings that shape a verdict, and would spoil any other reply.
_FOR_VERDICTS = {"prompt", "reply", "per_dimension", "probabilities"}
_EXTRA_FOR_VERDICTS = {"response_format", "stop", "stop_sequences", "logit_bias", "grammar"}


def writer_of(config: ProjectConfig, name: str) -> LiveJudge:
    """Return the model of a judge in judgekit.yaml, or one named as PROVIDER:MODEL, set up to write free text."""
    if name in config.settings.judges:
        own = config.settings.judges[name]
        if own.model is None:
            raise InputError(f"{name} is a function, and has no model that could write.")
        fields = own.model_dump(exclude_unset=True, exclude=_FOR_VERDICTS) | {
            "max_tokens": max(own.max_tokens, _TOKENS),
            "extra": {key: value for key, value in own.extra.items() if key not in _EXTRA_FOR_VERDICTS},
        }
    else:
        fields = {"model": name}
    settings = validated(JudgeSettings, fields, lambda _: f"{quoted(name)} is no judge of the project, and as a model")
    return LiveJudge(name, build_spec(settings, config.rubric, config.folder, None), settings.running)


def request_to(writer: LiveJudge, task: str, text: str, schema: dict[str, Any] | None = None) -> Request:
    """Return the request that gives a writer this task as its system prompt, and this text."""
    prompt = Prompt(shape="single", dimensions=(), system=task, reply_schema=schema)
    body = request_body(writer.spec, prompt, text, Item(""))
    server = writer.spec.model.server if writer.spec.model else ""
    return Request(digest(server.encode() + body), body, text, Item(""), "ab", prompt)


def send(config: ProjectConfig, writer: LiveJudge, request: Request, budget: Budget) -> Reply:
    """Return the writer's reply. Raise `CouldNotFinish` if it gave none, or only a part of one."""

    async def ask() -> Reply:
        provider = open_provider(writer.spec, writer.running, config.folder)
        try:
            return await Sender(provider, 1, prices_for(writer, budget), budget).send(request)
        finally:
            await provider.close()

    if (reply := background.run(ask())).fault:
        raise CouldNotFinish(f"The model gave no usable draft: {reply.cause}.")
    return reply


def cases_of(misses: Iterable[Miss], dimension: str) -> list[str]:
    """Return some misses that are short enough to learn from. Each is a line of JSON, so that its text stays text."""
    cases = (
        {
            "item": dict(sections(item)),
            "dimension": dimension,
            "experts": found.reference,
            "notes": found.notes,
            "judge": found.verdict,
            "why": found.explanation,
        }
        for item, found in misses
    )
    return [text for case in cases if len(text := json.dumps(case, ensure_ascii=False)) <= _LONGEST_CASE][:_CASES]


def with_prompt(config: ProjectConfig, name: str, tuned: Tuned) -> LiveJudge:
    """Return a judge with the prompt that a model wrote. Raise `InputError` unless it has the same placeholders."""
    if not tuned.prompt.strip():
        raise InputError("the prompt is empty")
    judge = config.tuned(name, tuned)
    if changed := judge.spec.shown_by_name ^ config.judge(tuned.of).spec.shown_by_name:
        raise InputError(f"the prompt drops or adds a placeholder: {', '.join(sorted(changed))}")
    return judge

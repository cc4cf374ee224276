"""From a judge's settings and the rubric to its spec."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import get_args

from judgekit.core.errors import InputError, listed
from judgekit.core.item import Shape
from judgekit.core.rendering import RENDERING
from judgekit.core.rubric import Dimension, Rubric
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.address import environment_address
from judgekit.judging.prompt import examples_text, reply_schema, rubric_text, system_prompt
from judgekit.judging.settings import JudgeSettings, ReplyRule
from judgekit.judging.source import describe
from judgekit.judging.spec import Formula, Function, JudgeSpec, Model, Prompt
from judgekit.judging.template import EXAMPLES, RUBRIC, WHOLE_ITEM, columns, in_our_words, placeholders

_NO_SAMPLING = ("temperature", "top_p", "top_k")  # Anthropic's API refuses them since version 2026-10-21
_ANTHROPIC_UNIONS = 16  # the most `anyOf` parameters that it takes in one schema


def build_spec(settings: JudgeSettings, rubric: Rubric, folder: Path, template: str | None) -> JudgeSpec:
    """Return the spec of a judge, as its files and the environment are now.

    Args:
        settings: The judge's entry in judgekit.yaml.
        rubric: The project's rubric.
        folder: The project's folder.
        template: The text of the judge's own prompt, if it has one.
    """
    rubric = _only(rubric, {rubric.named(name).name for name in settings.dimensions} or rubric.by_name)
    model = model_of(settings, template) if settings.model else None
    if template is not None:
        _check_template(template, str(folder / str(settings.prompt)), rubric, settings.per_dimension)
    if settings.probabilities and not any(dimension.scale.levels for dimension in rubric.dimensions):
        raise InputError("probabilities: they are those of a dimension's levels, and a score has none.")
    reply = _rule(settings.reply, rubric)
    return JudgeSpec(
        model=model,
        function=describe(settings.function, settings.depends_on, folder) if settings.function else None,
        samples=settings.samples,
        rubric=rubric,
        rendering=RENDERING,
        prompts=tuple(_prompts(rubric, model, reply, reverse=False)),
        reply=reply,
    )


def model_of(settings: JudgeSettings, template: str | None) -> Model:
    """Return the model that a judge's settings name, at the address that the environment gives now."""
    provider, _, name = str(settings.model).partition(":")
    address = None if settings.base_url else environment_address(provider)
    own = {"provider": provider, "name": name, "address": address, "template": template}
    model = Model.model_validate(own | settings.model_dump(include=set(Model.model_fields)))
    if model.vendor.protocol == "anthropic":
        elsewhere = provider == "anthropic" and model.server != model.vendor.server  # may take them, through `extra`
        given = ["temperature"] if model.temperature is not None else [] if elsewhere else model.extra
        for field in filter(_NO_SAMPLING.__contains__, given):
            way_out = "For a steadier verdict, raise samples."
            way_out += (
                f" If this server does take it, write extra: {{{field}: {model.temperature:g}}}" if elsewhere else ""
            )
            raise InputError(f"{field}: Anthropic's API refuses it, so remove it.", way_out)
    return model


def build_spec_of(function: str, rubric: Rubric) -> JudgeSpec:
    """Return the spec of a function that is in no file of a project."""
    prompts = tuple(_prompts(rubric, None, ReplyRule(), reverse=False))
    return JudgeSpec(
        function=Function(name=function, files={}), samples=1, rubric=rubric, rendering=RENDERING, prompts=prompts
    )


def reversed_spec(spec: JudgeSpec) -> JudgeSpec:
    """Return the same judge, shown the dimensions and their levels in the opposite order."""
    if spec.members:
        return JudgeSpec(
            **{**spec.plain(), "members": {name: reversed_spec(each) for name, each in spec.members.items()}}
        )
    return JudgeSpec(**{**spec.plain(), "prompts": tuple(_prompts(spec.rubric, spec.model, spec.reply, reverse=True))})


def blend_spec(members: dict[str, JudgeSpec], formulas: dict[str, Formula], rubric: Rubric) -> JudgeSpec:
    """Return the spec of an aligned judge, which combines its members by a formula for each dimension."""
    return JudgeSpec(
        samples=1, rubric=_only(rubric, formulas), rendering=RENDERING, prompts=(), members=members, formulas=formulas
    )


def _only(rubric: Rubric, names: Collection[str]) -> Rubric:
    """Return the rubric with only these dimensions, and without thresholds, which are no part of a judge."""
    own = [each.model_copy(update={"gate": Thresholds()}) for each in rubric.dimensions if each.name in names]
    return Rubric(name=rubric.name, instructions=rubric.instructions, dimensions=tuple(own))


def _prompts(rubric: Rubric, model: Model | None, reply: ReplyRule, *, reverse: bool) -> Iterator[Prompt]:
    for shape in get_args(Shape):
        together = [dimension for dimension in rubric.dimensions if dimension.shape == shape]
        groups = [[dimension] for dimension in together] if model and model.per_dimension else [together]
        for dimensions in filter(None, groups):
            names = tuple(dimension.name for dimension in dimensions)
            yield Prompt.model_validate(
                {"shape": shape, "dimensions": names, **_texts(rubric, dimensions, model, reply, reverse)}
            )


def _texts(
    rubric: Rubric, dimensions: Sequence[Dimension], model: Model | None, reply: ReplyRule, reverse: bool
) -> dict[str, object]:
    """Return the fields of a `Prompt` that hold its wording and schema."""
    whole = f"{{{WHOLE_ITEM}}}"
    if model is None:
        return {}
    if model.template is None:
        scores = sum(dimension.kind is Kind.SCORE for dimension in dimensions)
        unions = model.vendor.protocol != "anthropic" or scores <= _ANTHROPIC_UNIONS
        schema = reply_schema(dimensions, reverse=reverse, unions=unions)
        return {"system": system_prompt(rubric, dimensions, reverse=reverse), "user": whole, "reply_schema": schema}
    template = in_our_words(model.template)
    fields, named = placeholders(template), columns(template)
    examples = examples_text(dimensions, template, reply.values)
    added = examples if model.examples and fields.isdisjoint((RUBRIC, EXAMPLES)) else ""
    if not fields and not named:
        return {"system": "\n\n".join(filter(None, [template, added])), "user": whole}
    return {
        "system": added,
        "user": template if _parts_shown(template) else f"{template}\n\n{whole}",
        "rubric": rubric_text(rubric, dimensions, reverse=reverse) if RUBRIC in fields else "",
        "examples": examples if EXAMPLES in fields else "",
        "columns": named,
    }


def _parts_shown(template: str) -> set[str]:
    """Return the item's fields that a template from `in_our_words` shows. With none, the whole item follows it."""
    return {*placeholders(template), *columns(template).values()} - {RUBRIC, EXAMPLES, ""}


def _check_template(template: str, place: str, rubric: Rubric, per_dimension: bool) -> None:
    """Raise `InputError` unless the user's prompt shows the judge what each dimension grades."""
    if not template.strip():
        raise InputError(f"{place}: the file is empty.")
    template = in_our_words(template, place)
    fields = _parts_shown(template)
    if per_dimension and len(rubric.dimensions) > 1 and RUBRIC not in placeholders(template):
        raise InputError(f"{place}: with per_dimension it needs {{rubric}}, or each dimension is the same request.")
    if fields and WHOLE_ITEM not in fields:
        for dimension in rubric.dimensions:
            pair = dimension.shape == "pair"
            if not ({"output_a", "output_b"} <= fields if pair else {"output", "messages"} & fields):
                needs = "{output_a} and {output_b}" if pair else "{output} or {messages}"
                raise InputError(f"{place}: to grade {dimension.name} it needs {needs}, or {{item}} for everything.")


def _rule(rule: ReplyRule, rubric: Rubric) -> ReplyRule:
    """Return the reply rule with the rubric's own spelling of each dimension."""
    pattern = rule.pattern
    if isinstance(pattern, dict):
        pattern = {rubric.named(name).name: text for name, text in pattern.items()}
    covered = set(pattern) if isinstance(pattern, dict) else {rubric.dimensions[0].name}
    if pattern and covered != set(rubric.by_name):
        raise InputError(f"reply: give a pattern for each of {listed(rubric.by_name)}, or choose one with dimensions.")
    keys = {rubric.named(name).name: key for name, key in rule.keys.items()}
    return rule.model_copy(update={"pattern": pattern, "keys": keys})

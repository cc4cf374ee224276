"""Asking a judge's model to draft better criteria, or a better prompt. Its draft is only ever shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from judgekit.core.errors import CouldNotFinish, InputError
from judgekit.core.progress import Progress
from judgekit.core.rubric import Dimension
from judgekit.formats.config.aligned import Tuned
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.reader import validated
from judgekit.improve.dev import Miss
from judgekit.improve.writer import CASES, KEEP_THE_FORM, ask, cases_of, with_prompt, writer_of
from judgekit.judging.costs import Budget
from judgekit.judging.prompt import rubric_text, strict_object
from judgekit.judging.replies import whole_object

_CRITERIA = f"""\
You improve one dimension of a grading rubric. {CASES}

Give the full list of criteria, keeping those that work, so that a judge would agree with the experts. Each \
criterion is one general, observable rule. Also give up to three short new examples, above all of faults.

"""
_PROMPT = f"""\
You improve the prompt of an LLM judge. {CASES}

Give the whole prompt, with general, observable rules that would make a judge agree with the experts. Keep what \
works. {KEEP_THE_FORM}

The prompt:

"""
_TEXT: dict[str, Any] = {"type": "string"}


@dataclass(frozen=True)
class Drafter:
    """Has a judge's model draft a change, from the judge's misses on one dimension."""

    config: ProjectConfig
    judge: str
    dimension: Dimension
    misses: Sequence[Miss]
    budget: Budget
    progress: Progress

    def criteria(self) -> Dimension:
        """Return the dimension with the criteria and examples that the model proposes."""
        own = self.dimension
        example = strict_object(dict.fromkeys(["text", "value", "why"], _TEXT))
        return self._drafted(
            _CRITERIA + rubric_text(self.config.rubric, [own]),
            {"criteria": {"type": "array", "items": _TEXT}, "examples": {"type": "array", "items": example}},
            lambda drafted: revised(own, drafted["criteria"], [*own.examples, *drafted["examples"]]),
        )

    def prompt(self, prompt: str) -> str:
        """Return the judge's own prompt as the model would reword it, with the same placeholders."""

        def read(drafted: dict[str, Any]) -> str:
            with_prompt(self.config, self.judge, tuned := Tuned(of=self.judge, prompt=drafted["prompt"]))
            return tuned.prompt

        return self._drafted(_PROMPT + prompt, {"prompt": _TEXT}, read)

    def _drafted[Draft](self, task: str, fields: dict[str, Any], read: Callable[[dict[str, Any]], Draft]) -> Draft:
        if not (cases := cases_of((item, self.dimension.name, found) for item, found in self.misses)):
            raise InputError("There is no disagreement short enough to learn from.")
        writer, text = writer_of(self.config, self.judge), f"[{', '.join(cases)}]"
        reply = ask(writer, self.budget, task, text, strict_object(fields), self.progress)
        try:
            return read(whole_object(reply.text))
        except (ValueError, KeyError, TypeError) as error:
            raise CouldNotFinish(f"The model gave no usable draft: {error}") from None


def revised(dimension: Dimension, criteria: Sequence[str], examples: Sequence[Any]) -> Dimension:
    """Return the dimension with these criteria and examples, checked as those in a file are."""
    fields = dimension.model_dump(exclude_defaults=True) | {"criteria": criteria, "examples": examples}
    return validated(Dimension, fields, lambda _: dimension.name)

"""Rewriting a judge's prompt from its misses, with GEPA (Agrawal et al., 2025) over our runner and cap on cost."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, ProposalFn

from judgekit.core.errors import InputError, JudgekitError
from judgekit.core.item import Item
from judgekit.improve.lessons import Lesson
from judgekit.improve.writer import CASES, ROUNDS, cases_of

_PROMPT = "prompt"
_MINIBATCH = 10

_TEMPLATE = f"""\
The text to improve:
```
<curr_param>
```

{CASES}

<side_info>

Work out what the experts look for, above all from their notes, and write a better text. State general, observable \
rules, and copy no case into it. Keep what works. Give the whole new text, and nothing else, within ``` blocks."""


class _Adapter:
    """GEPA's view of a judge: it grades items under a prompt, and says where that went wrong."""

    propose_new_texts: ProposalFn | None = None

    def __init__(self, grade: Callable[[str, list[Item]], list[list[Lesson]]], write: Callable[[str], str]) -> None:
        self._grade, self._write = grade, write
        self._rounds, self._batches = 0, 0
        self.failure: JudgekitError | None = None

    def evaluate(self, batch: list[Item], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        try:
            lessons = self._grade(candidate[_PROMPT], batch)
        except InputError:  # the text is no prompt for this judge, so nothing was sent
            lessons = [[] for _ in batch]
        scores = [1 - fmean(each.miss for each in own) if own else 0.0 for own in lessons]
        return EvaluationBatch(lessons, scores, lessons if capture_traces else None)

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components_to_update: list[str]
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        missed = sorted((each for own in eval_batch.trajectories for each in own if each.miss), key=lambda x: -x.miss)
        return {
            _PROMPT: [{"Case": case} for case in cases_of((each.item, each.dimension, each.found) for each in missed)]
        }

    def reflect(self, prompt: Any) -> str:
        """Return the writer's reply. GEPA would swallow an error and ask again, so it is kept for `rewritten`."""
        if self.failure is None:
            self._rounds += 1
            try:
                return self._write(prompt)
            except JudgekitError as error:
                self.failure = error
        raise self.failure

    def done(self, gepa_state: Any) -> bool:
        """Return whether to stop. A minibatch with no miss costs nothing, and is no round."""
        self._batches += 1
        perfect = max(gepa_state.program_full_scores_val_set) >= 1
        return perfect or self.failure is not None or self._rounds >= ROUNDS or self._batches > 10 * ROUNDS

    def log(self, message: str) -> None:
        """Drop GEPA's log, which holds the prompts."""


def rewritten(
    prompt: str, items: list[Item], grade: Callable[[str, list[Item]], list[list[Lesson]]], write: Callable[[str], str]
) -> str:
    """Return the text that does best on these items, of `prompt` and those that GEPA makes from it.

    Args:
        grade: Gives each item's lessons under a text. It raises `InputError` for one that cannot be used.
        write: Gives the rewriting model's reply to a request.
    """
    adapter = _Adapter(grade, write)
    found: Any = optimize(
        {_PROMPT: prompt},
        items,
        adapter=adapter,
        reflection_lm=adapter.reflect,
        reflection_prompt_template=_TEMPLATE,
        reflection_minibatch_size=min(_MINIBATCH, len(items)),
        stop_callbacks=adapter.done,
        logger=adapter,
    )
    if adapter.failure:
        raise adapter.failure
    return str(found.best_candidate[_PROMPT])

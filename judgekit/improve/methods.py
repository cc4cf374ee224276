"""What is tried on a live judge: fewer samples, token probabilities, worked examples and a rewritten prompt."""

from collections import Counter
from functools import partial
from math import sqrt
from statistics import fmean
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish
from judgekit.core.item import Item
from judgekit.core.rubric import Example
from judgekit.formats.config.aligned import Tuned
from judgekit.improve.lessons import Lesson, worked_examples
from judgekit.improve.problems import problems_of
from judgekit.improve.recommend import EXAMPLES
from judgekit.improve.spending import MOST_TAUGHT
from judgekit.improve.trials import Graded, Trials
from judgekit.improve.writer import KEEP_THE_FORM, ask, with_prompt, writer_of
from judgekit.judging.live import LiveJudge
from judgekit.judging.prompt import rubric_text
from judgekit.judging.settings import RunSettings
from judgekit.store import samples
from judgekit.store.caller import rows_of
from judgekit.store.study import study_of
lazy from judgekit.improve.rewriting import rewritten

_FEWER, _WINDOWS = (1, 3, 5, 9, 15), 5
_AS_WELL = 0.02  # what fewer samples may lose in agreement
_STEADY = 0.05  # the share of its verdicts that fewer samples may change, for a judge to be called steady
_AMPLE = 0.1  # a steady judge that stays this far over the threshold has no use for more samples

_OWN = f"You improve the prompt of an LLM judge. {KEEP_THE_FORM}"
_GUIDANCE = """\
You improve the guidance that an LLM judge reads before the rubric below. It may be empty so far. It explains how the \
experts apply the rubric, and says nothing of the reply's format. The rubric itself stays as it is.

"""


def try_as_it_is(trials: Trials, judge: LiveJudge) -> None:
    """Draw all of a judge's samples, and find the fewest of them that do as well, which costs nothing more."""
    name, graded = judge.name, trials.grade(judge.name, judge, trials.dev)
    fewest, is_ample = _fewest_samples(trials, judge, graded)
    if is_ample:
        trials.note(name, judge, graded)
    else:
        trials.offer(judge, graded, only_fitted=fewest < judge.spec.samples)
    trials.settings[name] = {"samples": fewest}
    if fewest < judge.spec.samples:
        fewer = trials.variant("samples", trials.tuned(name))
        trials.offer(fewer, trials.grade(name, fewer, trials.dev))


def try_probabilities(trials: Trials, name: str) -> None:
    """Try one sample with token probabilities. Raise `NoProbabilities` if the server gives none."""
    spec = trials.judges[name].spec
    ranked = any(each.scale.ranked and each.scale.levels for each in spec.rubric.dimensions)
    if ranked and spec.model and not spec.model.probabilities:
        judge = trials.variant("probabilities", trials.tuned(name, {"samples": 1, "probabilities": True}))
        trials.grade(name, judge, trials.dev[:1])  # so that a refusal costs one request
        trials.offer(judge, trials.grade(name, judge, trials.dev), only_fitted=True)
        trials.settings[name]["probabilities"] = True


def try_examples(trials: Trials, name: str) -> None:
    """Try the judge's widest misses as worked examples. Such an item is graded without the examples of its group."""
    chosen = worked_examples(each for graded in trials.graded[name] for each in trials.teacher.lessons(*graded))

    def without(group: str | None) -> Tuned:
        examples: dict[str, tuple[Example, ...]] = {}
        for lesson, example in chosen:
            if trials.group(lesson.item) != group:
                examples[lesson.dimension] = (*examples.get(lesson.dimension, ()), example)
        return trials.tuned(name, {"examples": trials.config.prompt_of(name) is not None}, examples=examples)

    if chosen:
        judge, groups = trials.variant("examples", without(None)), {trials.group(each.item) for each, _ in chosen}
        specs = {group: trials.config.tuned(judge.name, without(group)).spec for group in groups}
        trials.offer(judge, trials.grade(name, judge, trials.dev, specs), EXAMPLES)


def try_rewriting(trials: Trials, name: str, rewriter: str | None) -> None:
    """Try a rewritten prompt. Each half of dev is graded by a prompt that was rewritten on the other half.

    Only if that does better is the prompt rewritten on all of dev, starting from the better of the two.
    """
    own, rubric, working = trials.config.prompt_of(name), trials.judges[name].spec.rubric, f"{name}+rewriting"
    start, task = (own, _OWN) if own else ("", _GUIDANCE + rubric_text(rubric, rubric.dimensions))
    write = partial(_write, trials, rewriter or name, working, task, Counter())

    def judge_with(text: str, **settings: Any) -> LiveJudge:
        return with_prompt(trials.config, working, trials.tuned(name, settings, prompt=text))

    def grade(text: str, items: list[Item]) -> list[list[Lesson]]:
        return [trials.teacher.lessons(*each) for each in trials.grade(name, judge_with(text, samples=1), items)]

    def missed(text: str, items: list[Item]) -> float:
        return sum(each.miss for lessons in grade(text, items) for each in lessons)

    lessons = [each for found in grade(start, trials.dev) for each in found]
    halves = _halves(trials, lessons)
    texts = [rewritten(start, half[:MOST_TAUGHT], grade, write) if half else start for half in halves]
    crossed = list(zip(texts, reversed(halves), strict=True))
    if sum(missed(*each) for each in crossed) >= sum(each.miss for each in lessons):
        raise CouldNotFinish("No rewrite did better on the dev items that it had not seen.")
    every = sorted([*halves[0], *halves[1]], key=lambda item: digest(item.id))
    best = rewritten(min(texts, key=partial(missed, items=every)), every[:MOST_TAUGHT], grade, write)
    judge, stand_ins = trials.variant("rewritten", trials.tuned(name, prompt=best)), [*map(judge_with, texts)]
    specs = {trials.group(item): each.spec for each, (_, half) in zip(stand_ins, crossed, strict=True) for item in half}
    trials.note(name, final := judge._replace(name=f"{judge.name} final"), trials.grade(name, judge, trials.dev))
    trials.offer(judge, trials.grade(name, judge, trials.dev, specs), "a rewritten prompt", final=final.name)


def _fewest_samples(trials: Trials, judge: LiveJudge, graded: Graded) -> tuple[int, bool]:
    """Return the fewest samples whose vote does as well as that of all, and whether more are of no use even fitted.

    Each number is measured on several choices of that many. Where they change many verdicts, a few labels may favour
    them by luck, so about one standard error is held against them.
    """
    drawn, rows = judge.spec.samples, rows_of(judge, graded)
    if drawn == 1:
        return 1, False
    starts = [*range(0, drawn, max(drawn // _WINDOWS, 1))][:_WINDOWS]
    windows = {size: starts for size in _FEWER if size < drawn} | {drawn: [0]}
    parts = (
        row._replace(judge=f"{size} {start}")
        for size, own in windows.items()
        for start in own
        for row in rows
        if (int(row.sample) - start) % drawn < size
    )
    study = study_of(trials.store, trials.config.rubric, trials.labels, (), parts)
    problems = [each for each in problems_of(study, trials.config.settings.gate).values() if each.groups]

    every = [(each, each.raw([f"{drawn} 0"])) for each in problems if f"{drawn} 0" in each.said[0]]
    for size in [*windows][:-1] if every else ():
        names = [f"{size} {start}" for start in starts]
        tried = [(each, whole, each.raw([name])) for each, whole in every for name in names if name in each.said[0]]
        changed = fmean([each.share_changed(whole, fewer) for each, whole, fewer in tried] or [1])
        room = min(
            fmean([fewer.agreement for own, _, fewer in tried if own is each] or [0]) - each.bars.min_agreement
            for each, _ in every
        )
        if changed <= _STEADY and room >= _AMPLE:
            return size, True
        loss = fmean([whole.agreement - fewer.agreement for _, whole, fewer in tried] or [1])
        if loss + (changed > _STEADY) * sqrt(changed / sum(each.groups for each, _ in every)) <= _AS_WELL:
            return size, False
    return drawn, False


def _halves(trials: Trials, lessons: list[Lesson]) -> list[list[Item]]:
    """Return the items in two halves by group, in an order drawn by lot. Each half has its share of the misses."""
    missed = {trials.group(each.item) for each in lessons if each.miss}
    items = sorted({each.item.id: each.item for each in lessons}.values(), key=lambda item: digest(item.id))
    groups = sorted({*map(trials.group, items)}, key=lambda group: (group in missed, digest(["half", group])))
    return [[item for item in items if trials.group(item) in half] for half in ({*groups[::2]}, {*groups[1::2]})]


def _write(trials: Trials, rewriter: str, purpose: str, task: str, asked: Counter[str], text: str) -> str:
    """Return the rewriter's reply. It is stored like a sample, so that aligning again does not pay for it again."""
    writer = writer_of(trials.config, rewriter)
    key = digest([writer.model_dump(mode="json", exclude={*RunSettings.model_fields}), task, text])
    asked[key] += 1
    for stored in samples.newest_round(trials.store, key, 0)[1]:
        if stored.number == asked[key]:
            return stored.reply.text
    reply = ask(writer, trials.spending.budget_for(writer), task, text, progress=trials.progress)
    samples.add(trials.store, [(samples.Slot(key, "0", asked[key], purpose, "", "", "", ""), reply)])
    return reply.text

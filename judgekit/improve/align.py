"""Aligning a project's judges: try what applies on dev, and make the one judge that is recommended."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from judgekit.core.errors import CouldNotFinish, InputError, quoted, suggestion
from judgekit.core.progress import Progress
from judgekit.core.remedies import Advice, Command, Option
from judgekit.formats.config.aligned import Alignments
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.improve.effects import standing_certificates
from judgekit.improve.keeping import keep, lasting
from judgekit.improve.methods import try_as_it_is, try_examples, try_probabilities, try_rewriting
from judgekit.improve.problems import insist_on_labels, problems_of
from judgekit.improve.recommend import SUFFIX, align_study
from judgekit.improve.results import Alignment, Cost, Recommendation
from judgekit.improve.search import Search, Source, searches
from judgekit.improve.spending import Spending
from judgekit.improve.trials import Trials
from judgekit.improve.writer import writer_of
from judgekit.judging.costs import CapReached
from judgekit.judging.probabilities import NoProbabilities
from judgekit.store import events, grades
from judgekit.store.current import Labels, recorded_now
from judgekit.store.database import Store
from judgekit.store.judges import note_shown
from judgekit.store.spending import judge_cost

type Step = Callable[[Trials, str], None]

# A judge that agrees this well on dev has too few misses left to pay for learning from.
_NOTHING_TO_LEARN = 0.95

_NO_GEPA = "Rewriting the prompt was not tried. To get it, in judgekit's folder: uv pip install '.[rewrite]'"


def align_project(
    config: ProjectConfig,
    store: Store,
    progress: Progress,
    *,
    only: str | None = None,
    max_cost: float | None = None,
    rewrite: bool = True,
    rewriter: str | None = None,
) -> Alignment:
    """Align one of a project's judges or all, as `Project.align` describes. The cap is printed first."""
    live, recorded = _own_judges(config, store, only)
    wordings = {each.name: each.version for each in config.rubric.dimensions}
    bare, labels = replace(config, alignments=Alignments(wordings=wordings)), Labels(store, config.rubric)
    judges = [config.judge(name) for name in live]
    models = {name: own for name in live if (own := config.settings.judges[name]).model}
    if rewriter and not rewrite:
        raise InputError(t"{Option('rewriter', '')} is of no use where rewriting is turned off.")
    spending = Spending(max_cost, models | ({rewriter: writer_of(config, rewriter)} if rewriter else {}))
    trials = Trials(bare, store, labels, recorded_now(store, config.rubric, recorded), spending, progress)
    insist_on_labels(study := trials.study(), problems_of(study, config.settings.gate))

    def sources() -> list[Source]:  # a jury of live judges can be loaded, so they come first
        own = [each._replace(juror=len(live) > 1) for each in trials.sources.values()]
        return [*own, *(Source(name, name, juror=len(live) < 2) for name in recorded)]

    def searched() -> list[Search]:
        return searches(problems_of(trials.study(), config.settings.gate), sources())

    steps: dict[str, Step] = {"token probabilities": try_probabilities, "worked examples": try_examples}
    if can_rewrite := rewrite and find_spec("gepa") is not None:
        steps["rewriting the prompt"] = partial(try_rewriting, rewriter=rewriter)
    if models:
        asking = [each for each in judges if each.spec.model]
        print(spending.statement(asking, trials.dev, rewriting=can_rewrite), file=sys.stderr, flush=True)
    for judge in judges:
        try_as_it_is(trials, judge)
    notes = [*_improve(trials, searched, steps), *[_NO_GEPA] * bool(models and rewrite and not can_rewrite)]

    study, earlier = trials.study(), lasting(config, only)
    taken = {*config.settings.judges, *_own_judges(config, store, None)[1], *earlier.taught, *earlier.blends}
    found = align_study(study, config.settings.gate, sources(), taken)
    note_shown(config, store, labels)
    found = keep(config, store, study, found, earlier, trials.variants)
    now = ProjectConfig.at(config.folder)
    certified = {each.name: {*each.certified} for each in standing_certificates(now)}

    def finished(each: Recommendation) -> Recommendation:
        # A certificate rests on more labels than dev has, so with no change to offer, a certified judge comes first.
        able = [name for name, own in certified.items() if own >= each.dimensions.keys()]
        name = able[0] if able and not each.aligned.helps and each.judge not in able else each.judge
        cost, before = (_cost(now, store, labels, judge) for judge in (name, each.baseline))
        return replace(each, judge=name, cost=cost, cost_before=before)

    recommendations = [*map(finished, found.recommendations)]
    return replace(
        found,
        recommendations=recommendations,
        notes=[*notes, *found.notes],
        spent=spending.spent,
        next_step=_next_step(recommendations, certified),
    )


def _own_judges(config: ProjectConfig, store: Store, only: str | None) -> tuple[list[str], list[str]]:
    """Return the names of the live and the recorded judges that no alignment made: all of them, or `only` one."""
    made = events.places(store, events.AlignedVerdicts)
    recorded = [
        name
        for name, edition in grades.editions(store).items()
        if name not in config.judges and (name, edition) not in made and not name.endswith(SUFFIX)
    ]
    if not (known := [*config.settings.judges, *recorded]):
        raise InputError("There is no judge to align.", f"Add one to {SETTINGS}, or import its verdicts.")
    if only and only not in known:
        raise InputError(f"{quoted(only)} is not one of your own judges.", suggestion(only, known))
    live = [name for name in config.settings.judges if only in (None, name)]
    return live, [name for name in recorded if only in (None, name)]


def _improve(trials: Trials, searched: Callable[[], list[Search]], steps: dict[str, Step]) -> Iterator[str]:
    """Take each step with the best model judge of each search, while misses are left. Yield a note if one fails."""
    models = {name for name, judge in trials.judges.items() if judge.spec.model}
    found = searched() if models else []
    for place in range(len(found)):
        name = next((name for name in found[place].by_origin if name in models), None)
        for title, step in steps.items() if name else ():
            if min(each.agreement for each in found[place].choice.fitted.values()) >= _NOTHING_TO_LEARN:
                break
            try:
                step(trials, str(name))
                found = searched()
            except CapReached:
                more = t"With a higher {Option('max_cost', '')}, it goes on from there."
                yield Advice(t"{name}: the cap on cost stopped it at {title}, and nothing more was tried. {more}")
                return
            except NoProbabilities:
                yield f"{name}: its server gives no {title}."
            except CouldNotFinish as error:
                yield Advice(t"{name}: nothing came of {title}. {error.cause}")


def _cost(config: ProjectConfig, store: Store, labels: Labels, name: str) -> Cost | None:
    if name not in config.judges:
        return None
    judge = config.judge(name)
    return Cost(sum(each.spec.samples for each in judge.called), *judge_cost(store, judge, labels.dev_items))


def _next_step(recommendations: list[Recommendation], certified: Mapping[str, set[str]]) -> str:
    open_ = [each for each in recommendations if not certified.get(each.judge, set()) >= each.dimensions.keys()]
    if made := [each.judge for each in open_ if each.aligned.helps]:
        return Advice(t"{Command('calibrate', '' if made[1:] else made[0])}, which gates it on the holdout.")
    return Advice(t"label more, or revise the judge in the app: {Command('label')}") if open_ else ""

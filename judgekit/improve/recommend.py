"""From a study to one recommendation, with a name for each judge that could be made."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from judgekit.calibration.study import Study
from judgekit.core.errors import InputError
from judgekit.core.thresholds import Thresholds
from judgekit.improve.fits import Fitted, Problem, threshold_of
from judgekit.improve.gains import ByDimension, gains
from judgekit.improve.problems import insist_on_labels, labelled_in, problems_of
from judgekit.improve.results import Aligned, Alignment, Recommendation, Threshold
from judgekit.improve.search import Candidate, Search, Source, searches
from judgekit.judging.voting import Verdicts

SUFFIX, TAUGHT, JURY = "+aligned", "+examples", "jury"
EXAMPLES = "worked examples"


def align_study(
    study: Study, overall: Thresholds, sources: Sequence[Source] | None = None, taken: Collection[str] = ()
) -> Alignment:
    """Fit each judge and a jury, and recommend one: on dev where there is a split, else on all labels.

    Args:
        sources: The judges to choose among. By default, all of the study's.
        taken: Names that no fitted judge may have, besides those of the study's judges.
    """
    problems = problems_of(study, overall)
    insist_on_labels(study, problems)
    present = sorted({judge for each in problems.values() for judge in each.said[0]})
    if not (found := searches(problems, [Source(name, name) for name in present] if sources is None else sources)):
        raise InputError("No judge has verdicts on a dimension with varied labels, so there is nothing to align.")
    used = {name.casefold() for name in (*present, *taken)}

    def unused(wanted: str) -> str:
        names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
        used.add((name := next(each for each in names if each.casefold() not in used)).casefold())
        return name

    recommendations, judges, candidates = [], dict[str, Aligned](), list[Candidate]()
    for search in found:
        own = {unused(_name(each)): each for each in sorted(search.by_origin.values(), key=_name)}
        own |= {unused(JURY): search.jury} if search.jury else {}
        best = search.recommended
        if best.helps and not any(each is best for each in own.values()):  # the search fell back on fewer samples
            own |= {name: best for name, each in own.items() if _name(each) == _name(best) and each is not search.jury}
            own |= {} if any(each is best for each in own.values()) else {unused(_name(best)): best}
        judges |= {name: _aligned(problems, search, each, _orders(each)) for name, each in own.items()}
        name = next(name for name, each in own.items() if each is best) if best.helps else best.members[0]
        recommendations.append(_recommendation(problems, search, name))
        candidates += [search.as_it_is(each) for each in search.sources]
        candidates += [each for each in search.singles if each.blended]
        candidates += [search.jury] if search.jury and search.jury.sources[1:] else []
    recommendations.sort(key=lambda each: not each.aligned.helps)
    return Alignment(recommendations, judges, sorted(candidates, key=lambda each: -each.agreement))


def _name(candidate: Candidate) -> str:
    source = candidate.sources[0]
    return source.origin + (TAUGHT if EXAMPLES in source.changes and not candidate.blended else SUFFIX)


def _orders(candidate: Candidate) -> ByDimension:
    return {name: each.orders for name, each in candidate.fitted.items()}


def _recommendation(problems: Mapping[str, Problem], search: Search, name: str) -> Recommendation:
    best = search.recommended
    baseline = (search.plain or best).sources[0].origin
    after = _orders(best) if best is search.plain else search.unseen
    dimensions, gain = gains(search.problems, _orders(search.as_it_is(Source(baseline, baseline))), after)
    aligned = _aligned(problems, search, best, after)
    thresholds = {
        dimension: Threshold(cut[0], problems[dimension].dimension.scale.levels[cut[1]])
        for dimension, each in aligned.fitted.items()
        if len(problems[dimension].dimension.scale.levels) == 2 and (cut := threshold_of(each.formula))
    }
    items = int(labelled_in(search.problems).sum())
    return Recommendation(name, baseline, aligned, dimensions, gain, thresholds, items, search.plain is None)


def _aligned(problems: Mapping[str, Problem], search: Search, candidate: Candidate, own: ByDimension) -> Aligned:
    """Return a candidate with its formulas' verdicts on all items, but with `own` on those that were searched on."""
    searched = np.flatnonzero(labelled_in({name: problems[name] for name in search.problems}))
    finals = {each.name: each.final for each in candidate.sources if each.final}

    def everywhere(name: str, fitted: Fitted) -> Fitted:
        problem, formula = problems[name], fitted.formula
        if formula.knots and finals.keys() & formula.weights:
            said = {member: problem.said[0][finals.get(member, member)] for member in formula.weights}
            formula = replace(problem, said=[said]).mapping([*said], problem.labelled, peak=fitted.peak)
        orders = [
            _placed(whole, searched, part) for whole, part in zip(problem.verdicts(formula), own[name], strict=True)
        ]
        return fitted._replace(formula=formula, orders=orders)

    def raw(problem: Problem) -> Fitted:
        origins = (each.origin for each in candidate.sources if each.origin in problem.said[0])
        return max((problem.raw([each]) for each in origins), key=lambda each: each.agreement)

    fitted = {name: everywhere(name, each) for name, each in candidate.fitted.items()}
    return Aligned(candidate, fitted, {name: raw(problems[name]) for name in fitted})


def _placed(whole: Verdicts, places: np.ndarray, part: Verdicts) -> Verdicts:
    whole = Verdicts(whole.answer.copy(), whole.value.copy(), whole.lowest.copy())
    whole.answer[places], whole.value[places], whole.lowest[places] = part.answer, part.value, part.lowest
    return whole

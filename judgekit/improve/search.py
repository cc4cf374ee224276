"""Choosing among judges, fitted judges and juries, on the labels that may be looked at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from judgekit.improve.fits import AS_IT_IS, MAPPED, Fitted, Problem, folds, spliced
from judgekit.improve.problems import labelled_in
from judgekit.judging.voting import Verdicts

MOST_JURORS = 5

# Averaging nearly always helps, and cross-validation on so few items is noisy. So a smaller jury must be this much
# better to be chosen; or else this far over the bar, where saving money matters more.
_CLEARLY_BETTER, _GOOD_ENOUGH = 0.02, 0.2

# What a judge of average cost gives up in the ranking. A dearer one gives up more.
_PRICE = 0.01


class Source(NamedTuple):
    """A judge whose samples are in the study: one of the user's, or a variant of one that was tried."""

    name: str
    origin: str
    """The user's judge."""
    changes: tuple[str, ...] = ()
    """How it differs from that, in words."""
    cost: float | None = None
    """Dollars for 1,000 items, where that is known."""
    learnt: bool = False
    """It learnt from dev, and so may do better there by luck."""
    only_fitted: bool = False
    """Its plain verdict is not on offer, since another source gives that for less."""
    juror: bool = True
    final: str = ""
    """Where other prompts stood in for its own on dev: the judge in the study that has its own samples there."""


@dataclass(frozen=True)
class Candidate:
    """One source or several, with the formula that was fitted for each dimension."""

    sources: tuple[Source, ...]
    fitted: dict[str, Fitted]
    agreement: float
    """The mean over the dimensions in hand. One that it does not grade counts as 0."""

    @property
    def members(self) -> list[str]:
        return [each.name for each in self.sources]

    @property
    def blended(self) -> bool:
        """Whether it needs a formula."""
        return len(self.sources) > 1 or any(each.method != AS_IT_IS for each in self.fitted.values())

    @property
    def helps(self) -> bool:
        """Whether it is other than one of the user's judges."""
        return self.blended or bool(self.sources[0].changes)


@dataclass(frozen=True)
class Search:
    """The candidates for some dimensions, and the choice among them."""

    problems: Mapping[str, Problem]
    sources: Sequence[Source]

    def as_it_is(self, source: Source) -> Candidate:
        """Return a source's plain verdicts as a candidate."""
        graded = {name: each for name, each in self.problems.items() if source.name in each.said[0]}
        return self._candidate([source], {name: each.raw([source.name]) for name, each in graded.items()})

    @cached_property
    def singles(self) -> list[Candidate]:
        """Each source with the best formula for it, the most deserving first."""
        fitted = (self._fitted([source]) for source in self.sources)
        offered = (each for each in fitted if each.blended or not each.sources[0].only_fitted)
        return sorted(offered, key=self._merit, reverse=True)

    @cached_property
    def by_origin(self) -> dict[str, Candidate]:
        """The best that was made of each of the user's judges, in the same order."""
        best: dict[str, Candidate] = {}
        for each in self.singles:
            best.setdefault(each.sources[0].origin, each)
        return best

    @cached_property
    def plain(self) -> Candidate | None:
        """The best judge that has nothing fitted or learnt. None if all give scores, which need a threshold."""
        scorers = {judge for each in self.problems.values() for judge in each.scorers}
        usable = (each for each in self.sources if not (each.learnt or each.only_fitted or each.name in scorers))
        return max(map(self.as_it_is, usable), key=self._merit, default=None)

    @cached_property
    def jury(self) -> Candidate | None:
        """The smallest jury that is about as good as any, or None if there are not two jurors."""
        ranked = [each for each in self.by_origin.values() if each.sources[0].juror]
        if len(ranked) < 2:
            return None
        # The best few, not any few: a search over all sets would mostly find luck.
        jurors = [each.sources[0] for each in ranked[:MOST_JURORS]]
        juries = [ranked[0], *(self._fitted(jurors[:size]) for size in range(2, len(jurors) + 1))]
        good = max(each.agreement for each in juries) - _CLEARLY_BETTER
        largest = [each for each in juries if each.agreement >= max(good, juries[0].agreement)][-1]
        suffices = max(max(each.bars.min_agreement for each in self.problems.values()) + _GOOD_ENOUGH, good)
        return next(each for each in juries if each.agreement == largest.agreement or each.agreement >= suffices)

    @cached_property
    def choice(self) -> Candidate:
        """The candidate that does best here. A jury that votes must beat one judge by more than luck."""
        single, jury = self.singles[0], self.jury
        if jury is None or len(jury.sources) == 1:
            return single
        averages = all(each.method in (MAPPED, AS_IT_IS) for each in jury.fitted.values())
        return jury if jury.agreement > single.agreement + (0 if averages else self._luck) else single

    @cached_property
    def unseen(self) -> dict[str, list[Verdicts]]:
        """By dimension, the verdicts of the whole search on items that had no part in it.

        This is nested cross-validation. Each fold is graded by what the search chooses and fits on the other folds,
        so picking the best of many candidates flatters no figure that is taken from these.
        """
        found = {name: each.orders for name, each in self.choice.fitted.items()}
        for held in folds(next(iter(self.problems.values())).experts.group, labelled_in(self.problems)):
            rest = Search({name: replace(each, held=held) for name, each in self.problems.items()}, self.sources)
            for name in found:
                own = rest.choice.fitted.get(name) or self.problems[name].raw(
                    [*self.choice.fitted[name].formula.weights]
                )
                found[name] = spliced(found[name], held, self.problems[name].verdicts(own.formula))
        return found

    @cached_property
    def recommended(self) -> Candidate:
        """The choice, unless on unseen items the search does no better than the best plain judge."""
        choice, plain = self.choice, self.plain
        if plain is None:
            return choice
        if choice.sources == plain.sources and not choice.blended:
            return plain
        unseen = self._mean(self.problems[name].agreement(orders) for name, orders in self.unseen.items())
        return choice if unseen > plain.agreement + 1e-9 else plain

    @property
    def _luck(self) -> float:
        return fmean(each.luck for each in self.problems.values())

    def _merit(self, candidate: Candidate) -> float:
        [source], costs = candidate.sources, [each.cost for each in self.sources if each.cost is not None]
        price = _PRICE * (source.cost / fmean(costs) if source.cost is not None and any(costs) else 1)
        return candidate.agreement - price - self._luck * source.learnt - _CLEARLY_BETTER * source.only_fitted

    def _fitted(self, sources: Sequence[Source]) -> Candidate:
        able = {
            name: [each.name for each in sources if each.name in own.said[0]] for name, own in self.problems.items()
        }
        return self._candidate(sources, {name: self.problems[name].best(own) for name, own in able.items() if own})

    def _candidate(self, sources: Sequence[Source], fitted: dict[str, Fitted]) -> Candidate:
        return Candidate(tuple(sources), fitted, self._mean(each.agreement for each in fitted.values()))

    def _mean(self, agreements: Iterable[float]) -> float:
        return sum(agreements) / len(self.problems)


def searches(problems: Mapping[str, Problem], sources: Sequence[Source]) -> list[Search]:
    """Return a search on the labelled items for each set of dimensions that shares no judge with another set."""
    sets: list[set[str]] = []
    labelled = {name: each for name, each in problems.items() if each.groups}
    for source in sources:
        if own := {name for name, each in labelled.items() if source.name in each.said[0]}:
            sets = [*(each for each in sets if not each & own), own.union(*(each for each in sets if each & own))]
    found = []
    for names in sorted(sets, key=lambda each: min(map([*problems].index, each))):
        part = {name: each for name, each in problems.items() if name in names}
        if any(each.varied for each in part.values()):
            keep, judges = labelled_in(part), {judge for each in part.values() for judge in each.said[0]}
            compact = {name: each.among(keep) for name, each in part.items()}
            found.append(Search(compact, [each for each in sources if each.name in judges]))
    return found

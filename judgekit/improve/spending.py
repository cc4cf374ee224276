"""The cap on what an alignment spends, and the sentence that states it beforehand."""

from collections.abc import Sequence

from judgekit.core.errors import counted, listed
from judgekit.core.item import Item
from judgekit.core.remedies import Advice, Option
from judgekit.improve.writer import ROUNDS
from judgekit.judging.build import model_of
from judgekit.judging.costs import Budget, dollars, prices_of, prices_under
from judgekit.judging.live import LiveJudge
from judgekit.judging.settings import JudgeSettings

DEFAULT_CAP = 5.0

MOST_TAUGHT = 60
"""The most dev items that one search for a prompt learns from."""
_SEARCHES = 3  # on each half of dev, and on all of it


class Spending:
    """One cap for the judges and the rewriter.

    The user's own `max_cost` is refused for a model with no known price. The default cap leaves such a model out,
    and only the number of its requests is bounded.
    """

    def __init__(self, max_cost: float | None, models: dict[str, JudgeSettings]) -> None:
        self._budget = Budget(DEFAULT_CAP if max_cost is None else max_cost)
        self._unpriced = [name for name, each in models.items() if not _priced(each)]
        self._all_unpriced = len(self._unpriced) == len(models)
        for name in self._unpriced:
            prices_under(Budget(max_cost), model_of(models[name], None), models[name].price, name)

    @property
    def spent(self) -> float:
        """The dollars spent on models with a known price."""
        return self._budget.spent

    def budget_for(self, settings: JudgeSettings) -> Budget:
        """Return the budget that a model's requests draw on."""
        return self._budget if _priced(settings) else Budget()

    def statement(self, judges: Sequence[LiveJudge], dev: Sequence[Item], *, rewriting: bool) -> str:
        """Return what the alignment may take at most, as a sentence."""
        requests = 0
        for judge in judges:
            each = [(1 + item.is_pair) * sum(own.shape == item.shape for own in judge.spec.prompts) for item in dev]
            requests += sum(each) * (2 * judge.spec.samples + 1)  # as it is, with examples, and with probabilities
            if rewriting:
                searching = _SEARCHES * ROUNDS * (1 + sum(sorted(each)[-MOST_TAUGHT:]))
                requests += searching + sum(each) * (2 * judge.spec.samples + 1)
        most = f"Aligning on {counted(len(dev), 'dev item')} takes at most {counted(requests, 'request')}"
        cap = t", and stops at {dollars(self._budget.cap or 0)} ({Option('max_cost', '')})"
        unpriced = f" No price is known for {listed(self._unpriced)}, so no cap in dollars holds there."
        return Advice(t"{most}{'' if self._all_unpriced else cap}.{unpriced * bool(self._unpriced)}")


def _priced(settings: JudgeSettings) -> bool:
    return settings.model is None or prices_of(model_of(settings, None), settings.price) is not None

"""One live judge on the labelled items and on its probes, and what its certificate says of that."""

from collections.abc import Container, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from judgekit.calibration.evidence import Probes
from judgekit.calibration.probes import Prober
from judgekit.certificates.certificate import ModelCall
from judgekit.certificates.files import write_private_spec
from judgekit.core.item import SHOWN, Item
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.thresholds import Thresholds
from judgekit.core.transcript import TOOL_CALL, turns
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.runner import Runner
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.spec import JudgeSpec
from judgekit.judging.template import OPTIONAL, WHOLE_ITEM
from judgekit.store.caller import StoredCaller, measured


class JudgeRun:
    """Grades the labelled items when it is made. Samples older than `valid_days` are drawn afresh."""

    def __init__(self, runner: Runner[StoredCaller], labelled: list[Item], valid_days: float) -> None:
        self.judge, self._runner = runner.judge, runner
        self._caches = [caller.cache for caller in runner.callers.values()]
        self.probes: dict[str, Probes] = {}
        self.graded = self._grade(labelled, "grading")
        cutoff = datetime.now(UTC) - timedelta(days=valid_days)
        if expired := [cache for cache in self._caches if cache.oldest and cache.oldest <= cutoff]:
            for cache in expired:
                cache.start_afresh()
            self.graded = self._grade(labelled, "grading afresh, as its samples have expired")
        own = runner.callers.get(self.judge.name)
        self.notices, self.remedy = (own.summary.notices(self.judge.name), own.summary.remedy) if own else ([], "")
        for field in self.judge.spec.shown_by_name.intersection(OPTIONAL):
            if labelled and all(getattr(item, field) is None for item in labelled):
                again = Command("import", "FILE", Option("columns", "NAME", field))
                self.notices.append(
                    Advice(
                        t"The prompt of {self.judge.name} asks for the {field}, and no item has one, so it was "
                        t"measured without. If a column holds it: {again} {Option('replace')}"
                    )
                )

    @property
    def oldest(self) -> datetime | None:
        """When the oldest sample in use was drawn."""
        return min(filter(None, (cache.oldest for cache in self._caches)), default=None)

    @property
    def rounds(self) -> dict[str, int]:
        """For each judge that is called, a number that grows whenever its samples are drawn afresh."""
        return {cache.judge.name: cache.round for cache in self._caches}

    @property
    def reads(self) -> list[tuple[str, str]]:
        """Each file that its functions read, with its digest."""
        return sorted(read for caller in self._runner.callers.values() for read in caller.reads.items())

    def probe(self, thresholds: dict[str, Thresholds], size: int, spare: Sequence[Item] = ()) -> None:
        """Probe a model judge on the dimensions that `thresholds` names, with up to `size` items each."""
        spec = self.judge.spec
        if spec.asks_a_model and thresholds:
            graded = [*self.graded, *self._grade(spare, "probe: more items")]
            prober = Prober(spec, graded, partial(measured, self._runner))
            for name in filter(thresholds.__contains__, spec.rubric.by_name):
                self.probes[name] = prober.probe(spec.rubric.by_name[name], thresholds[name], size)

    def described(self, config: ProjectConfig, sampled: Container[str]) -> dict[str, Any]:
        """Return the certificate's fields that describe the judge, and the `sampled` items that it was measured on.

        Examples that were taken from items go to a private file.
        """
        name, items, callers = (
            self.judge.name,
            [item for item, _ in self.graded if item.id in sampled],
            self._runner.callers,
        )
        whole = public = self._as_measured(name, self.judge.spec)
        if any(each.spec.examples for each in self.judge.called):
            write_private_spec(whole, config.folder)
            public = self._as_measured(name, config.judge(name, public=True).spec)
        calls = any(turn.speaker == TOOL_CALL for item in items for turn in turns(item.messages or []))
        fields = [field for field in SHOWN if any(getattr(item, field) is not None for item in items)]
        whole_items = [item for item in items if item.shape != "claim"] or items
        seen = (field for field in OPTIONAL if any(_sees(each.spec, field) for each in self.judge.called))
        return {
            "fingerprint": whole.fingerprint,
            "judge": public,
            "voices": {
                member: ModelCall(served_by=caller.cache.served_by, running=caller.judge.running)
                for member, caller in callers.items()
            },
            "fields": fields + ["tool_calls"] * calls,
            "needs": sorted(
                field
                for field in seen
                if field in fields and all(getattr(item, field) is not None for item in whole_items)
            ),
        }

    def _as_measured(self, name: str, spec: JudgeSpec) -> JudgeSpec:
        """Return the spec with what was learnt by running it: the files that it read, and the fields refused."""
        plain = spec.plain() | {
            "members": {member: self._as_measured(member, own) for member, own in spec.members.items()}
        }
        if spec.function:
            plain["function"] |= {"reads": dict(sorted(self._runner.callers[name].reads.items()))}
        if spec.model:
            plain["model"] |= {"refused": self._runner.callers[name].cache.refused or ()}
        return JudgeSpec(**plain)

    def _grade(self, chosen: Sequence[Item], title: str) -> list[tuple[Item, list[SampleSet]]]:
        graded = measured(self._runner, [Job(item, self.judge.spec) for item in chosen], title)
        return [(item, drawn) for item, drawn in zip(chosen, graded, strict=True) if drawn]


def _sees(spec: JudgeSpec, field: str) -> bool:
    return spec.function is not None or not spec.shown_by_name.isdisjoint((field, WHOLE_ITEM))

"""One judge's stored samples: which of them still stand, and where new ones go."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Fault, Reply
from judgekit.judging.replies import Sample
from judgekit.judging.sample_sets import Job, SampleSet, from_model, sample_sets_of
from judgekit.store import events, samples
from judgekit.store.database import Store
from judgekit.store.samples import Slot

# In place of a fingerprint: the function judges' samples that were drawn with no record of the files that they read.
UNTRACED = "untraced"

_TRIED_AGAIN = (Fault.SERVICE, Fault.CRASH)


class Restored(NamedTuple):
    """A request with the samples that stand, and the best reply to each of those that failed."""

    drawn: SampleSet
    failed: dict[int, Reply]
    round: int


class SampleCache:
    """Finds a request's samples by its content. Only those of its newest round count, whoever drew them.

    Args:
        for_the_gate: The first reply stands. Otherwise a refusal or an unreadable reply is drawn again; but a harness
            gets no second try, so asking until the judge behaves would flatter it.
    """

    def __init__(self, store: Store, judge: LiveJudge, *, for_the_gate: bool = False) -> None:
        self.store, self.judge, self._for_the_gate = store, judge, for_the_gate
        keys = {judge.spec.fingerprint, judge.source, UNTRACED if for_the_gate and judge.spec.function else ""}
        self._floor = max((new.number for new in events.places(store, events.NewRound) if new.judge in keys), default=0)
        self.round = self._floor
        """The newest round among the samples in use."""
        self.served_by: str | None = None
        """The model behind the first reply. All the others must come from it too."""
        self.refused: tuple[str, ...] | None = None
        """The fields that the request for the first reply went without. So must all the others."""
        self._oldest, rubric = "", judge.spec.rubric
        self._rubric = digest([rubric.instructions, *(each.version for each in rubric.dimensions)], 16)

    @property
    def oldest(self) -> datetime | None:
        """When the oldest sample in use was drawn."""
        return datetime.fromisoformat(self._oldest) if self._oldest else None

    def start_afresh(self, key: str = "") -> None:
        """Begin a new round, for this judge or for all with this source. Earlier samples stay stored, and unused."""
        with self.store.writing():
            self.round = self._floor = events.next_place(self.store)
            events.add(self.store, [events.NewRound(key or self.judge.spec.fingerprint, self.round)])
        self.served_by, self.refused, self._oldest = None, None, ""

    def restored(self, job: Job) -> list[Restored]:
        """Return the job's requests with what is stored for them."""
        return list(map(self._restore, sample_sets_of(job.spec, job.item, stored=True)))

    def finished(self, job: Job) -> list[SampleSet]:
        """Return the job's samples, with their failures as errors; or none, if one that it needs was never drawn."""
        found, early_stop = self.restored(job), self.judge.running.early_stop and not job.every_sample
        for drawn, failed, _ in found:
            for number, reply in failed.items():
                drawn.add(number, reply)
        return [] if any(each.drawn.wanted(early_stop) for each in found) else [each.drawn for each in found]

    def slot(self, job: Job, restored: Restored, number: int) -> Slot:
        """Return where a new sample belongs."""
        purpose = self.judge.name, job.spec.fingerprint, self._rubric, job.item.id, job.item_version
        return Slot(restored.drawn.request.key, str(restored.round), number, *purpose)

    def checked(self, reply: Reply) -> Reply:
        """Return the reply, or an outage if it comes from another model or kind of request than the first did."""
        if self.served_by is None and reply.fault not in _TRIED_AGAIN and (reply.model or not reply.fault):
            self.served_by, self.refused = reply.model, reply.refused
        if reply.model and self.refused not in (None, reply.refused):
            return replace(reply, fault=Fault.SERVICE, cause="its server took other fields than for the other samples")
        return reply if self.served_by is None else from_model(reply, self.served_by)

    def _restore(self, drawn: SampleSet) -> Restored:
        round_, stored = samples.newest_round(self.store, drawn.request.key, self._floor)
        failed: dict[int, tuple[int, Reply]] = {}
        self.round = max(self.round, round_)
        for number, unchecked, at in stored:
            if number < drawn.spec.samples and number not in drawn.samples:
                reply = self.checked(unchecked)
                sample = drawn.read(reply)
                if reply.fault not in _TRIED_AGAIN and (self._for_the_gate or not errors(sample)):
                    drawn.samples[number], drawn.replies[number] = sample, reply
                    self._oldest = min(self._oldest or at, at)
                    failed.pop(number, None)
                elif number not in failed or len(errors(sample)) <= failed[number][0]:
                    failed[number] = len(errors(sample)), reply
        return Restored(drawn, {number: reply for number, (_, reply) in failed.items()}, round_)


def errors(sample: Sample) -> list[str]:
    """Return the cause of each of a sample's errors."""
    return [reading.explanation for reading in sample.values() if reading.answer is Answer.ERROR]

"""One judge's stored samples: which of them still stand, and where new ones go."""

from datetime import datetime

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.formats.config.project import LiveJudge
from judgekit.judging.messages import Fault, Reply
from judgekit.judging.replies import Sample
from judgekit.judging.sample_sets import Job, SampleSet, from_model, polls_of
from judgekit.store import events, samples
from judgekit.store.database import Store
from judgekit.store.samples import Slot


class SampleCache:
    """A failed sample is drawn again. But for the gate, `first_reply_stands`: a harness gets no second try at a
    refusal or an unreadable reply, so asking until the judge behaves would flatter it.
    """

    def __init__(self, store: Store, judge: LiveJudge, *, first_reply_stands: bool = False) -> None:
        self.store, self.judge, self._first_reply_stands = store, judge, first_reply_stands
        self.round = events.latest(store, events.Event.ROUND).get(judge.name, 0)
        self.served_by: str | None = None
        """The model behind the first reply. All the others must come from it too."""
        self._oldest = ""
        self._rubric = digest(
            [judge.spec.rubric.instructions, *(each.version for each in judge.spec.rubric.dimensions)], 16
        )

    @property
    def oldest(self) -> datetime | None:
        """When the oldest sample in use was drawn."""
        return datetime.fromisoformat(self._oldest) if self._oldest else None

    def start_afresh(self) -> None:
        """Begin a new round. The samples of earlier ones stay stored, and are no longer used."""
        events.add(self.store, events.Event.ROUND, [self.judge.name])
        self.round = events.latest(self.store, events.Event.ROUND)[self.judge.name]
        self.served_by, self._oldest = None, ""

    def polls(self, job: Job) -> tuple[list[SampleSet], list[dict[int, Reply]]]:
        """The job's polls with the samples that stand, and for each the best reply to those that failed."""
        polls = polls_of(job.spec, job.item)
        return polls, [self._restore(poll, self._round(job)) for poll in polls]

    def finished(self, job: Job) -> list[SampleSet]:
        """The polls with their failures as errors. None if a sample that they need was never drawn."""
        polls, failures = self.polls(job)
        early_stop = self.judge.running.early_stop and not job.every_sample
        for poll, failed in zip(polls, failures, strict=True):
            for number, reply in failed.items():
                poll.add(number, reply)
        return [] if any(poll.wanted(early_stop) for poll in polls) else polls

    def slot(self, job: Job, poll: SampleSet, number: int) -> Slot:
        purpose = self.judge.name, job.spec.fingerprint, self._rubric, job.item.id, job.item_version
        return Slot(poll.request.key, self._round(job), number, *purpose)

    def checked(self, reply: Reply) -> Reply:
        if self.served_by is None and reply.fault is not Fault.SERVICE and (reply.model or not reply.fault):
            self.served_by = reply.model
        return reply if self.served_by is None else from_model(reply, self.served_by)

    def _round(self, job: Job) -> str:
        return f"{self.round} {job.tag}".strip()

    def _restore(self, poll: SampleSet, round_: str) -> dict[int, Reply]:
        failed: dict[int, tuple[int, Reply]] = {}
        for number, stored, at in samples.of_request(self.store, poll.request.key, round_):
            if number < poll.spec.samples and number not in poll.samples:
                reply = self.checked(stored)
                sample = poll.read(reply)
                if reply.fault in (None, Fault.JUDGE) and (self._first_reply_stands or not errors(sample)):
                    poll.samples[number] = sample
                    self._oldest = min(self._oldest or at, at)
                    failed.pop(number, None)
                elif number not in failed or len(errors(sample)) <= failed[number][0]:
                    failed[number] = len(errors(sample)), reply
        return {number: reply for number, (_, reply) in failed.items()}


def errors(sample: Sample) -> list[str]:
    return [reading.explanation for reading in sample.values() if reading.answer is Answer.ERROR]

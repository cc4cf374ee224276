"""What one command did with one judge."""

from collections import Counter
from dataclasses import dataclass, field

from judgekit.core.answers import Answer
from judgekit.core.errors import counted
from judgekit.core.families import family
from judgekit.judging.messages import Reply
from judgekit.judging.replies import ErrorKind
from judgekit.judging.sample_sets import Job, SampleSet


@dataclass
class RunSummary:
    """Counts of items and samples, and the causes of those that failed."""

    items: int = 0
    failed: int = 0
    """Items with a sample in error."""
    unserved: int = 0
    """Of those, the items that an outage kept from the judge."""
    unreadable: int = 0
    """And those with a reply from which no value could be read."""
    requests: int = 0
    reused: int = 0
    cost: float | None = None
    """None where the price is not known."""
    causes: Counter[str] = field(default_factory=Counter)
    own_family: int = 0
    """Items that a model of the judge's family wrote."""
    open_batches: int = 0
    reached: bool = False
    """Some reply, new or stored, is the judge's own."""
    remedy: str = ""
    """Where many items failed for a cause that is the user's to mend."""

    def notices(self, judge: str) -> list[str]:
        """Return what a reader should know about the run."""
        found = [
            f"{judge}, {counted(count, 'item')} with a failed sample: {cause}."
            for cause, count in self.causes.most_common(3)
        ]
        if self.own_family:
            found.append(
                f"{judge} is of the model family that wrote {counted(self.own_family, 'item')} of these, "
                "and a model tends to favour its own. Prefer a judge of another family."
            )
        return found

    def count(self, job: Job, sample_sets: list[SampleSet]) -> None:
        """Count a graded item."""
        readings = [each for drawn in sample_sets for sample in drawn.samples.values() for each in sample.values()]
        causes = {reading.explanation for reading in readings if reading.answer is Answer.ERROR}
        self.items += 1
        self.failed += bool(causes)
        self.unserved += any(drawn.unserved for drawn in sample_sets)
        self.unreadable += any(reading.error is ErrorKind.UNREADABLE for reading in readings)
        self.causes.update(causes)
        self.reached |= any(drawn.request.key and drawn.reached for drawn in sample_sets)
        writers = filter(None, (job.item.system, job.item.system_a, job.item.system_b))
        self.own_family += job.spec.model is not None and family(job.spec.model.name) in map(family, writers)

    def paid(self, reply: Reply) -> None:
        """Count a new sample."""
        self.requests += 1
        if self.cost is not None:
            self.cost += reply.cost or 0

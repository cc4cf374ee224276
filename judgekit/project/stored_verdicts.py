"""The stored verdicts that a calibration would use, kept in memory from one label to the next."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from judgekit.core.item import Item
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.judging.source import file_digests
from judgekit.store.cache import SampleCache
from judgekit.store.caller import rows_of
from judgekit.store.database import Store
from judgekit.store.judges import files_read
from judgekit.store.study import finished_samples


class StoredVerdicts:
    """A live judge's samples, read as the gate reads them. Each item is read once, and nothing is ever drawn."""

    def __init__(self, config: ProjectConfig, store: Store, judge: LiveJudge) -> None:
        self.judge, self._config = judge, config
        self._caches = {each.name: SampleCache(store, each, for_the_gate=True) for each in judge.called}
        self._reads = [files_read(store, each.spec.function) for each in judge.called if each.spec.function]
        self._rows: dict[str, list[SampleRow]] = {}

    @property
    def reads(self) -> list[tuple[str, str]]:
        """Each file that its functions read, with its digest."""
        return sorted(read for reads in self._reads for read in reads.items())

    @property
    def outdated(self) -> bool:
        """Whether `calibrate` would draw the samples afresh: they have expired, or a file that it reads has changed."""
        cutoff = datetime.now(UTC) - timedelta(days=self._config.settings.valid_days)
        expired = any(cache.oldest and cache.oldest <= cutoff for cache in self._caches.values())
        return expired or any(file_digests(reads, self._config.folder) != reads for reads in self._reads)

    def rows(self, store: Store, items: Collection[Item]) -> list[SampleRow]:
        """Return a row for each sample of those items that have all of theirs stored; or none, if they are outdated."""
        for cache in self._caches.values():
            cache.store = store
        for item, drawn in finished_samples(
            self.judge, self._caches, (one for one in items if one.id not in self._rows)
        ):
            self._rows[item.id] = rows_of(self.judge, [(item, drawn)])
        return [] if self.outdated else [row for item in items for row in self._rows[item.id]]

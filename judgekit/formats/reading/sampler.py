"""`--sample N`: a stratified sample of a log that may not fit in memory."""

from array import array
from collections.abc import Hashable, Iterable
from zlib import crc32

import numpy as np

from judgekit.core.errors import counted
from judgekit.core.item import Item
from judgekit.core.transcript import calls_among, turns

_RARE_SHARE = 0.2


class Sampler:
    """Each stratum gets its share, so the sample needs no weights. Within one, so does each range of lengths.

    A stratum too small for a share gets one item, as long as those take no more than a fifth of the sample.
    """

    def __init__(self) -> None:
        self._codes: dict[Hashable, int] = {}
        self._keys = array("q")

    def see(self, item: Item, scores: Iterable[Hashable]) -> None:
        """Put the next item of the file in its stratum."""
        sequence = list(turns(item.messages or []))
        broken = any(call.failed for call in calls_among(sequence).values())
        size = len(item.output or item.output_a or "") + sum(len(turn.text) for turn in sequence)
        stratum = self._codes.setdefault((item.system, item.tags, broken, *scores), len(self._codes))
        lot = crc32(item.id.encode(errors="replace"))
        self._keys.append(stratum << 37 | size.bit_length() << 32 | lot * 2654435761 % 2**32)

    def choose(self, size: int) -> tuple[set[int], str]:
        """Return the places of the chosen items, and a sentence about them."""
        keys = np.array(self._keys, np.int64)
        if len(keys) <= size:
            return set(range(len(keys))), f"Took all {counted(len(keys), 'item')}, being no more than the sample."
        order = np.argsort(keys, kind="stable")
        _, starts, counts = np.unique(keys[order] >> 37, return_index=True, return_counts=True)
        rare = counts * size < len(keys)
        rare &= rare.sum() <= _RARE_SHARE * size
        others, room = order[np.repeat(~rare, counts)], size - int(rare.sum())
        chosen = [*order[(starts + counts // 2)[rare]], *others[(2 * np.arange(room) + 1) * len(others) // (2 * room)]]
        more = f" {int(rare.sum()):,} too small for a share got one item each." if rare.any() else ""
        return set(map(int, chosen)), (
            f"Sampled {size:,} of {counted(len(keys), 'item')} in proportion to system, tags, scores and failed tool "
            f"calls: {len(counts):,} {'stratum' if len(counts) == 1 else 'strata'}.{more}"
        )

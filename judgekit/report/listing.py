"""The disagreements that the page lists, as data for its script."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from judgekit.agreement.estimate import Ints
from judgekit.calibration.disagreements import Cell, Misses
from judgekit.calibration.figures import confusion_levels
from judgekit.calibration.results import Results
from judgekit.core.rendering import Section, sections
from judgekit.core.scale import Kind

# Past either of the first two, the page lists a sample. They keep it quick to open and to search.
MOST_ROWS = 10_000
MOST_CHARACTERS = 12_000_000
LONGEST_TEXT = 50_000


class Place(NamedTuple):
    """One cell of the confusion table of a judge on a dimension."""

    judge: str
    dimension: str
    cell: Cell


@dataclass
class Listing:
    """The disagreements and items on a page. A text that many items share, such as a system prompt, is held once.

    Attributes:
        total: By cell, the disagreements that may be shown.
        hidden: By cell, those in the holdout.
        rows: Those that are listed, as explorer.js reads them.
    """

    total: Counter[Place] = field(default_factory=Counter)
    hidden: Counter[Place] = field(default_factory=Counter)
    rows: list[dict[str, Any]] = field(default_factory=list)
    _items: dict[str, dict[str, Any]] = field(default_factory=dict)
    _texts: dict[str, int] = field(default_factory=dict)
    _characters: int = 0

    @classmethod
    def of(cls, results: Results) -> Listing:
        """Return every disagreement that may be shown; or, past the limits, as many from each cell as fit."""
        listing, ranks = cls(), dict[Place, Ints]()
        misses = {(judge, name): each.misses for judge, own in results.judges.items() for name, each in own.items()}
        for pair, own in misses.items():
            listing.hidden.update({Place(*pair, cell): count for cell, count in own.hidden.items()})
            ranks |= {Place(*pair, cell): found for cell, found in own.by_cell().items()}
        listing.total.update({place: len(found) for place, found in ranks.items()})

        chosen = defaultdict[tuple[str, str], list[tuple[int, int, Cell]]](list)
        for turn, (place, rank) in zip(range(MOST_ROWS), _in_turns(ranks), strict=False):
            if listing._characters > MOST_CHARACTERS:
                break
            own = misses[place[:2]]
            item = own.items[rank]
            if item.id not in listing._items:
                listing._add_item(item.id, item.tags, sections(item))
            listing._text(own.explanations.get(own.positions[rank], ""))
            chosen[place[:2]].append((turn, rank, place.cell))
        rows = chain.from_iterable(listing._rows(*pair, misses[pair], own) for pair, own in chosen.items())
        listing.rows = [row for _, row in sorted(rows, key=lambda each: each[0])]
        for result in (each for own in results.judges.values() for each in own.values()):
            for example in chain.from_iterable(result.examples.values()):
                if example.item_id not in listing._items:
                    listing._add_item(example.item_id, (), results.items[example.item_id])
        return listing

    def data(self, results: Results) -> dict[str, Any]:
        """Return what explorer.js needs."""
        return {
            "rows": self.rows,
            "items": [*self._items.values()],
            "texts": [*self._texts],
            "dimensions": [
                [name, {"levels": confusion_levels(each.misses.scale), "question": results.dimensions[name].question}]
                for name, each in next(iter(results.judges.values()), {}).items()
            ],
            "cells": [
                [place.judge, place.dimension, *place.cell, self.total[place], self.hidden[place]]
                for place in self.total | self.hidden
            ],
        }

    def _rows(
        self, judge: str, dimension: str, misses: Misses, chosen: list[tuple[int, int, Cell]]
    ) -> Iterator[tuple[tuple[float, int], dict[str, Any]]]:
        """Yield each row after its key in the page's order: the widest misses first, and the cells in turns."""
        scale, described = misses.scale, misses.described(rank for _, rank, _ in chosen)
        for (turn, rank, cell), found in zip(chosen, described.values(), strict=True):
            ordered = scale.kind not in (Kind.NOMINAL, Kind.PAIRWISE)
            miss = float(misses.verdict[rank] - misses.reference[rank]) / (scale.high - scale.low) if ordered else 0
            row = {
                "judge": judge,
                "dimension": dimension,
                "item": found.item_id,
                "cell": cell,
                "lean": "higher" if miss > 0 else "lower" if miss < 0 else "",
                "label": found.reference,
                "verdict": found.verdict,
                "labels": [*found.labels.items()],
                "notes": [*map(self._text, found.notes)],
                "explanation": self._text(found.explanation),
            }
            yield (-round(abs(miss), 9) if ordered else -1, turn), row

    def _add_item(self, id_: str, tags: Sequence[str], parts: list[Section]) -> None:
        self._items[id_] = {"id": id_, "tags": tags, "parts": [[*map(self._text, part)] for part in parts]}
        self._characters += 10 * len(parts)

    def _text(self, text: str) -> int:
        """Return a text's number in the page's table of texts. A very long one loses its middle."""
        if (cut := len(text) - LONGEST_TEXT) > 0:
            half = LONGEST_TEXT // 2
            text = f"{text[:half]}\n\n[… {cut:,} characters are left out of this page …]\n\n{text[-half:]}"
        if text not in self._texts:
            self._texts[text] = len(self._texts)
            self._characters += len(text)
        return self._texts[text]


def _in_turns(ranks: dict[Place, Ints]) -> Iterator[tuple[Place, int]]:
    """Yield the first of each cell, then the second of each, and so on."""
    waiting, turn = ranks, 0
    while waiting := {place: found for place, found in waiting.items() if turn < len(found)}:
        yield from ((place, int(found[turn])) for place, found in waiting.items())
        turn += 1

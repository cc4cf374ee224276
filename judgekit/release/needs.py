"""The optional fields that a judge was measured with, and must not grade without."""

import judgekit
from judgekit.core.item import Item

_OF_A_CLAIM = ("context",)  # a claim has its passage, and no state or reference answer of its own


def missing_fields(judge: judgekit.Judge, item: Item) -> list[str]:
    """Return the fields that the judge's certificate needs, and the item lacks."""
    needs = judge.certificate.needs if judge.certificate else ()
    return [name for name in needs if getattr(item, name) is None and (item.shape != "claim" or name in _OF_A_CLAIM)]

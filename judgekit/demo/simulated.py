"""Simulated judges: `ledger_rules` with a known bias injected, to show what the gate rejects."""

import hashlib

from judgekit.demo.judges import ledger_rules
lazy from judgekit.core.item import Item

# Characters of assistant text in the bundled study's median transcript. A judge sees one item at a time.
MEDIAN_LENGTH = 154
WORDY_SHARE = 0.35
FIRST_SHARE = 0.25


def simulated_wordy(item: Item) -> dict[str, str]:
    """On a fixed share of items, pass long transcripts, fail short ones and prefer the longer reply."""
    values = ledger_rules(item)
    if not _chosen(item, "wordy", WORDY_SHARE):
        return values
    if item.output_a is not None and item.output_b is not None:
        return {"better_reply": "a" if len(item.output_a) > len(item.output_b) else "b"}
    by_length = "pass" if len(item.written or "") > MEDIAN_LENGTH else "fail"
    return {dimension: value if value == "n/a" else by_length for dimension, value in values.items()}


def simulated_first(item: Item) -> dict[str, str]:
    """On a fixed share of pairs, prefer whichever reply is shown first."""
    if item.output_a is not None and _chosen(item, "first", FIRST_SHARE):
        return {"better_reply": "a"}
    return ledger_rules(item)


def _chosen(item: Item, bias: str, share: float) -> bool:
    """Choose by id alone, so that a pair is chosen in both orders or in neither."""
    digest = hashlib.sha256(f"{bias}:{item.id}".encode()).digest()
    return int.from_bytes(digest[:4], "big") < share * 2**32

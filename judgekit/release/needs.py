"""Giving a judge a run as it was measured: with the optional fields that it had, and masked as they were."""

from collections.abc import Sequence
from dataclasses import replace

import judgekit
from judgekit.core.item import Item
from judgekit.formats.logs.findings import side_fields
from judgekit.formats.reading.item_fields import read_field
from judgekit.release.rules import Release
lazy from judgekit.formats.reading.redaction import Redactor


def missing_fields(judge: judgekit.Judge, item: Item) -> list[str]:
    """Return the fields that the judge's certificate needs, and the item lacks."""
    return judge.certificate.lacking(item) if judge.certificate else []


def masked(item: Item, patterns: Sequence[str]) -> Item:
    """Return the item with addresses, numbers and these patterns masked. It keeps its id, which no judge reads."""
    return replace(Redactor(patterns).item(item), id=item.id)


def as_judged(item: Item, release: Release) -> Item:
    """Return the item as a release's judges are given it."""
    return masked(item, release.redact_patterns) if release.redact else item


def judged_parts(judge: judgekit.Judge, item: Item) -> list[Item]:
    """Return what the judge grades of an item: the whole, its claims, or both."""
    shapes, whole = {judge.rubric.by_name[name].shape for name in judge.dimensions}, with_needed_fields(judge, item)
    return [part for part in [whole, *(whole.claim_items() if "claim" in shapes else ())] if part.shape in shapes]


def with_needed_fields(judge: judgekit.Judge, item: Item) -> Item:
    """Return the item with the fields that the judge needs, where only its `metadata` has them."""
    missing = missing_fields(judge, item)
    given = side_fields(item.metadata) if missing and isinstance(item.metadata, dict) else {}
    found = {name: read_field(name, given[name]) for name in missing if name in given}
    return replace(item, **found) if found else item

"""What masking needs of a project: its key, and that it does not hold the unmasked text already."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from judgekit.core.errors import InputError, listed
from judgekit.core.remedies import Command, Option
from judgekit.formats.config.private import private_path, write_private
from judgekit.formats.reading.redaction import NAMED_MARK, Redactor
from judgekit.formats.text import read_bytes
from judgekit.store import items
from judgekit.store.database import Store

_KEY = "mask.key"


def redactor_for(folder: Path, store: Store, patterns: Sequence[str]) -> Redactor:
    """Return a redactor with the project's key, which is made at first use and kept out of the database."""
    with store.writing():
        if not private_path(folder, _KEY).exists():
            write_private(folder, _KEY, secrets.token_hex(32).encode())
    names = store.rows(
        "SELECT body FROM items WHERE body GLOB '* x??????????]*' "
        "UNION ALL SELECT DISTINCT item || annotator FROM labels UNION ALL SELECT DISTINCT item || judge FROM verdicts"
    )
    known = {mark for (text,) in names for mark in re.findall(NAMED_MARK, text)}
    return Redactor(patterns, read_bytes(private_path(folder, _KEY)), known | set(items.ids(store)))


def refuse_if_unmasked(store: Store, redactor: Redactor) -> None:
    """Refuse an import that masks what the project already holds in the clear. Rows are never deleted."""
    if not redactor.secrets:
        return
    scan, holders = redactor.fresh(), dict[str, None]()

    def note(id_: str) -> None:
        if not scan.secrets.isdisjoint(redactor.secrets):
            holders[redactor.name(id_)] = None
        scan.secrets.clear()

    for item in items.every_version(store, redactor.ids):
        scan.item(item)
        note(item.id)
    for sql in ("SELECT item, annotator, note FROM labels", "SELECT DISTINCT item, judge, explanation FROM verdicts"):
        for id_, *texts in store.rows(sql).fetchall():
            if id_ in redactor.ids:
                scan.text("\n".join([id_, *texts]))
                note(id_)
    if holders:
        raise InputError(
            f"The project already holds the unmasked text of {listed(holders, 5)}, and masking a new copy would not "
            "remove it.",
            t"To be rid of it, use {Command('export')} for the items, labels and verdicts; import those files into a "
            t"new project with {Option('redact')}; then delete this project and the files.",
        )

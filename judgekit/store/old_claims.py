"""The claims of 0.1.0, which split a text by a rule of its own. Only a migration uses this."""

import json
import re
import sqlite3
from collections.abc import Iterator

from judgekit.core.claims import sentences
from judgekit.core.digest import as_json
from judgekit.core.item import Item

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\sa-z])|(?<=[。])|\n+")

_GRADED = " UNION ".join(
    f"SELECT item FROM {table} WHERE item GLOB '*#[0-9]*'" for table in ("labels", "verdicts", "samples")
)


def with_old_claims(connection: sqlite3.Connection) -> Iterator[tuple[str, int]]:
    """Yield a new body, and its row, for each item with a graded claim that would now be split otherwise.

    The body lists the old claims as the item's own. An item's version does not cover them, so no grade goes stale.
    """
    graded = json.dumps(list({id_.rpartition("#")[0] for (id_,) in connection.execute(_GRADED)}))
    rows = connection.execute("SELECT seq, body FROM items WHERE id IN (SELECT value FROM json_each(?))", [graded])
    for row, body in rows.fetchall():
        item = Item(**json.loads(body))
        old = [text for piece in _SENTENCE_END.split(item.written or "") if (text := piece.strip())]
        if not item.claims and old != sentences(item.written or ""):
            item.claims = [{"text": text} for text in old]
            yield as_json(item.record()), row

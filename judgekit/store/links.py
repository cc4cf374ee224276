"""Personal links, by the hash of their token. A later row with no role revokes one."""

from collections.abc import Iterable
from typing import NamedTuple

from judgekit.store.database import Store


class Link(NamedTuple):
    hash: str
    name: str
    role: str
    at: str = ""


def add(store: Store, links: Iterable[Link]) -> None:
    store.append("links", Link._fields[:-1], (link[:-1] for link in links))


def every(store: Store) -> list[Link]:
    """Return every row, oldest first."""
    return list(map(Link._make, store.rows("SELECT hash, name, role, at FROM links ORDER BY seq")))


def valid(store: Store) -> dict[str, Link]:
    newest = {link.hash: link for link in every(store)}
    return {hash_: link for hash_, link in newest.items() if link.role}

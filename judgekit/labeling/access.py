"""Personal links. Only a token's hash is stored, so a copy of the database lets nobody in."""

import secrets
from typing import NamedTuple

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, JudgekitError, quoted, suggestion
from judgekit.store import events, links
from judgekit.store.database import Store
from judgekit.store.links import Link

DEFAULT_ADDRESS = "http://127.0.0.1:8501"
LEAD, EXPERT = "lead", "expert"


class Denied(JudgekitError):
    """The link is missing or revoked, or is not a lead's."""


class Person(NamedTuple):
    name: str
    is_lead: bool

    @property
    def key(self) -> str:
        return self.name.casefold()


def invite(store: Store, name: str, *, lead: bool = False) -> str:
    """Return a new link. The person's earlier ones keep working, since a tab may still hold unsent labels."""
    name = " ".join(name.split())
    if not 0 < len(name) <= 60 or not name.isprintable():
        raise InputError(f"{quoted(name)} cannot be a name: write 1 to 60 printable characters.")
    token = secrets.token_urlsafe(24)
    with store.writing():
        known = next((link.name for link in links.every(store) if link.name.casefold() == name.casefold()), name)
        links.add(store, [Link(_hash(token), known, LEAD if lead else EXPERT)])
    return f"{address(store)}/?token={token}"


def revoke(store: Store, name: str) -> int:
    """End all of a person's links, and return how many. Their labels stay."""
    with store.writing():
        valid = links.valid(store).values()
        theirs = [link._replace(role="") for link in valid if link.name.casefold() == name.strip().casefold()]
        if not theirs:
            way_out = suggestion(name, (link.name for link in valid)) if valid else "Nobody has one."
            raise InputError(f"{quoted(name)} has no link. {way_out}")
        links.add(store, theirs)
    return len(theirs)


def identify(store: Store, token: str) -> Person:
    link = links.valid(store).get(_hash(token))
    if link is None:
        raise Denied("This link does not work. Ask the project’s lead for a new one.")
    return Person(link.name, link.role == LEAD)


def people(store: Store) -> dict[str, Link]:
    """Return, by name, each person's newest link; a lead's where they have both kinds."""
    return {link.name: link for link in sorted(links.valid(store).values(), key=lambda link: (link.role, link.at))}


def revoked(store: Store) -> dict[str, str]:
    """Return, by name, when each person who has no link left lost their last."""
    present = {name.casefold() for name in people(store)}
    return {link.name: link.at for link in links.every(store) if link.name.casefold() not in present}


def address(store: Store) -> str:
    """Return where the app was last served."""
    served = events.last(store, events.AppServed)
    return served.address if served else DEFAULT_ADDRESS


def serve_at(store: Store, where: str) -> None:
    if where != address(store):
        events.add(store, [events.AppServed(where)])


def _hash(token: str) -> str:
    return digest(token.encode(errors="replace"), 64)  # 192 random bits need no salt or stretching

"""Masking personal data in whatever is about to be stored."""

import hmac
import json
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.core.transcript import structure

Mask = Callable[[str, str], str]

_EMAIL = re.compile(
    r"(?<![\w.%+-])[\w.%+'-]{1,64}(?:@|%40)(?:[\w-]{1,63}\.){1,8}(?!(?:png|jpe?g|svg|webp)\b)[^\W\d_]{2,24}"
)
_DIGITS = re.compile(r"\d(?:[ .()/\u00a0\u2011-]{0,3}+\d){6,}+")
_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_AT = re.compile("@|%40")
_HIDING = re.compile(r"\\(?:/|u00(?:[23].|40|a0)|u2011)", re.IGNORECASE)  # JSON's escapes for an @, a digit or a gap
_GAP = r"[ .\u00a0\u2011-]"
_CARD = re.compile(
    rf"(?<![^\W_])(?<!\d\.)[2-6]\d{{3}}(?:\d{{9,15}}|(?:{_GAP}\d{{4}}){{3}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?!\w)"
)
_PHONE = re.compile(
    rf"""(?<![\w.+])(?:
        \+(?!\d+\.\d+(?![.\d]))[1-9](?:[ .()/\u00a0\u2011-]{{0,2}}\d){{7,14}}  # +44 (0)20 7946 0958
      | (?:1{_GAP})?(?:\(\d{{3}}\){_GAP}?|\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}  # (415) 555-0123
      | (?<![:/-])(?!\d\d[./-]\d\d[./-]\d{{4}}(?![\d./-]))(?!\d\d[./-]\d\d[./-]\d\d\ \d\d:)
        \(?0\d{{1,4}}\)?[ ./\u00a0-]\d(?:{_GAP}?\d){{5,8}}  # 020 7946 0958, but no date
    )(?!\w|-\w)""",
    re.VERBOSE,
)
_PHONE_WORD = r"(?<![a-z])(?:(?:tele|cell)?phone|tel|mobile|cell|fax|whatsapp|sms)(?![a-z])"
_CALLED = re.compile(
    rf"(?:{_PHONE_WORD}|\b(?:call|text|reach|ring|dial|my number)\b)[^\d\n.;\[]{{0,20}}?\.?\ ?(?<!\w)"
    rf"(?P<number>(?!\d{{4}}-\d\d-\d\d)\d(?:{_GAP}?\d){{6,14}})(?!\w)",
    re.IGNORECASE,
)
_MAY_BE_CALLED = re.compile("phone|tel|mobile|cell|fax|whatsapp|sms|call|text|reach|ring|dial|my number")  # and quicker
_PHONE_KEY = re.compile(rf"{_PHONE_WORD}|phone", re.IGNORECASE)
_NUMBER = re.compile(r"(?P<number>\+?\(?\d(?:[ .()/-]{0,2}\d){6,14})")
NAMED_MARK = r"\[\w+ x[0-9a-f]{10}\]"
_PLAIN_KEYS = {"role", "content", "id", "type", "text", "name", "function", "arguments", "tool_calls", "tool_call_id"}
_NAMES = ("id", "group", "system", "system_a", "system_b", "tags")


class Redactor:
    """Masks e-mail addresses, phone and card numbers, and whatever `patterns` match.

    Within an item each distinct address or number gets a mark of its own, `[email 1]`, so that a grader can still
    tell whether two are the same. In a name, which must match across files, the mark is a digest under `key`, so
    that a guess cannot be confirmed. A digest with no key is used only if it is `known`: stored already.
    """

    def __init__(self, patterns: Sequence[str] = (), key: bytes = b"", known: Container[str] = ()) -> None:
        self._patterns, self._key, self._known = patterns, key, known
        self.counts: Counter[str] = Counter()
        self.secrets: set[int] = set()
        """A hash of each thing that was masked."""
        self.ids: set[str] = set()
        """Each id and name that passed through, before and after masking."""
        self.made_from_text: set[str] = set()
        """Ids that are digests of an item's text, and would confirm a guess at what was masked in it."""
        self._rekeyed: dict[str, str] = {}
        self._own = []
        for pattern in patterns:
            try:
                self._own.append(re.compile(pattern))
            except re.error as error:
                raise InputError(f"{quoted(pattern)} is not a regular expression ({error.msg}).") from None

    def fresh(self) -> Redactor:
        """Return a redactor like this one that has masked nothing yet."""
        return Redactor(self._patterns, self._key, self._known)

    def item(self, item: Item) -> Item:
        """Return the item with all its fields masked."""
        mask, found, values = _numbering(), self.counts.total(), item.record().items()
        masked = replace(
            item, **{name: self._value(own, self._mark if name in _NAMES else mask) for name, own in values}
        )
        made = item.id.partition(" ")[0]
        if self.counts.total() > found and made in self.made_from_text and item.id not in self._known:
            masked.id = self._rekeyed[item.id] = item.id.replace(made, self._keyed(made, 12))
            masked.group = masked.group and masked.group.replace(made, self._keyed(made, 12))
        self.ids |= {item.id, masked.id}
        return masked

    def name(self, text: str) -> str:
        """Return an id or a person's name, masked as it is in every other file."""
        masked = self._rekeyed.get(text) or self._text(text, self._mark)
        self.ids |= {text, masked}
        return masked

    def text(self, text: str) -> str:
        return self._text(text, _numbering())

    def _mark(self, kind: str, secret: str) -> str:
        unkeyed = f"[{kind} x{digest(secret, 10)}]"
        return unkeyed if unkeyed in self._known else f"[{kind} x{self._keyed(secret, 10)}]"

    def _keyed(self, secret: str, length: int) -> str:
        return hmac.digest(self._key, secret.encode(errors="replace"), "sha256").hex()[:length]

    def _value(self, value: Any, mask: Mask, key: str = "") -> Any:
        if isinstance(value, str):
            if not (self._own or _may_hold_a_secret(value)):
                return value
            # Tool calls and results are JSON inside text, which must stay JSON, and whose escapes may hide a match.
            if (data := structure(value)) is None:
                return self._text(value, mask, key)
            return value if (masked := self._value(data, mask)) == data else json.dumps(masked, ensure_ascii=False)
        if isinstance(value, dict):
            return {
                name if name in _PLAIN_KEYS and not self._own else self._value(name, mask): self._value(
                    inner, mask, str(name)
                )
                for name, inner in value.items()
            }
        if isinstance(value, list | tuple):
            return type(value)([self._value(inner, mask, key) for inner in value])
        if value is None or isinstance(value, bool) or (isinstance(value, float) and not value.is_integer()):
            return value
        if type(value) is int and abs(value) < 10**6 and not self._own:
            return value
        text = str(int(value) if isinstance(value, float) else value)
        return value if (masked := self._text(text, mask, key)) == text else masked

    def _text(self, text: str, mask: Mask, key: str = "") -> str:
        if not (secrets := [*self._secrets(text, key)]):
            return text
        pieces, done = [], 0
        for start, end, kind in sorted(secrets, key=lambda found: (found[0], -found[1])):
            if start >= done:
                digits = re.sub(r"\D", "", text[start:end])
                same = digits[-10:] if kind == "phone" else digits if kind == "card" else text[start:end].casefold()
                pieces += [text[done:start], mask(kind, same)]
                self.counts[kind] += 1
                self.secrets.add(hash(same))
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def _secrets(self, text: str, key: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and kind of each secret. The slower patterns are tried only around an @ or digits."""
        for own in self._own:
            yield from ((*match.span(), "redacted") for match in own.finditer(text) if match[0])
        for at in _AT.finditer(text) if "@" in text or "%40" in text else ():
            yield from ((*match.span(), "email") for match in _EMAIL.finditer(text, at.start() - 64, at.end() + 300))
        for run in _DIGITS.finditer(text):
            start, end = run.start() - 2, run.end() + 2
            for match in _CARD.finditer(text, start, end) if len(run[0]) >= 13 else ():
                if _passes_luhn(re.sub(r"\D", "", match[0])):
                    yield *match.span(), "card"
            for match in _PHONE.finditer(text, start, end):
                yield *match.span(), "phone"
            named = _NUMBER if _is_phone_key(key) else _CALLED
            if named is _NUMBER or _MAY_BE_CALLED.search(text[max(start - 40, 0) : end].casefold()):
                yield from ((*match.span("number"), "phone") for match in named.finditer(text, start - 40, end))


@lru_cache(maxsize=1024)
def _is_phone_key(key: str) -> bool:
    return bool(_PHONE_KEY.search(key))


def _may_hold_a_secret(text: str) -> bool:
    """Return whether a text has an @, an escape that may hide one, or seven digits with only gaps between them."""
    if "@" in text or "%40" in text or ("\\" in text and _HIDING.search(text)):
        return True
    if len(text) < 7:
        return False
    try:
        return b"0000000" in text.encode("latin-1").translate(_AS_ZEROS, b" .()/-\xa0")  # twice as fast as the pattern
    except UnicodeEncodeError:
        return bool(_DIGITS.search(text))


def _numbering() -> Mask:
    seen: dict[str, dict[str, int]] = {}

    def mask(kind: str, secret: str) -> str:
        own = seen.setdefault(kind, {})
        return f"[{kind} {own.setdefault(secret, len(own) + 1)}]"

    return mask


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[-1::-2])) + sum(doubled)) % 10 == 0

"""Masking personal data in whatever is about to be stored."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.core.transcript import structure

Mask = Callable[[str, str], str]

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+'-]{1,64}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_DIGITS = re.compile(r"\d(?:[ .()/\u00a0\u2011-]{0,3}\d){6}")
_GAP = r"[ .\u00a0\u2011-]"
_CARD = re.compile(
    rf"(?<!\w)(?<!\d\.)[2-6]\d{{3}}(?:\d{{9,15}}|(?:{_GAP}\d{{4}}){{3}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?!\w)"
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
    rf"(?P<secret>(?!\d{{4}}-\d\d-\d\d)\d(?:{_GAP}?\d){{6,14}})(?!\w)",
    re.IGNORECASE,
)
_PHONE_KEY = re.compile(rf"{_PHONE_WORD}|phone", re.IGNORECASE)
_NUMBER = re.compile(r"\+?\(?\d(?:[ .()/-]{0,2}\d){6,14}")
_NAMES = ("id", "group", "system", "system_a", "system_b", "tags")


class Redactor:
    """Within an item each distinct address or number gets a mark of its own, `[email 1]`, so that a grader can still
    tell whether two are the same. In a name, which must match across files, the mark is a digest.
    """

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.counts: dict[str, int] = {}
        self._own = []
        for pattern in patterns:
            try:
                self._own.append(re.compile(pattern))
            except re.error as error:
                raise InputError(f"{quoted(pattern)} is not a regular expression ({error.msg}).") from None

    def item(self, item: Item) -> Item:
        mask = _numbering()
        values = ((field.name, getattr(item, field.name)) for field in fields(item))
        return replace(
            item, **{name: self._value(value, _named if name in _NAMES else mask) for name, value in values if value}
        )

    def name(self, text: str) -> str:
        return self._text(text, _named)

    def text(self, text: str) -> str:
        return self._text(text, _numbering())

    def _value(self, value: Any, mask: Mask, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._value(name, mask): self._value(inner, mask, str(name)) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._value(inner, mask, key) for inner in value)
        if isinstance(value, str):
            # Tool calls and results are JSON inside text, which must stay JSON, and whose escapes may hide a match.
            if (data := structure(value)) is not None:
                masked = self._value(data, mask)
                return value if masked == data else json.dumps(masked, ensure_ascii=False)
            return self._text(value, mask, key)
        if value is None or isinstance(value, bool) or (isinstance(value, float) and not value.is_integer()):
            return value
        text = str(int(value) if isinstance(value, float) else value)
        return value if (masked := self._text(text, mask, key)) == text else masked

    def _text(self, text: str, mask: Mask, key: str = "") -> str:
        steps = [("redacted", pattern) for pattern in self._own]
        steps += [("email", _EMAIL)] if "@" in text or "%40" in text else []
        if _DIGITS.search(text):
            steps += [("card", _CARD), ("phone", _PHONE), ("phone", _NUMBER if _PHONE_KEY.search(key) else _CALLED)]
        for kind, pattern in steps:
            text = pattern.sub(lambda match, kind=kind: self._masked(kind, match, mask), text)  # type: ignore[misc]
        return text

    def _masked(self, kind: str, match: re.Match[str], mask: Mask) -> str:
        secret = match.groupdict().get("secret") or match[0]
        digits = re.sub(r"\D", "", secret)
        if not secret or (kind == "card" and not _passes_luhn(digits)):
            return match[0]
        self.counts[kind] = self.counts.get(kind, 0) + 1
        same = digits[-10:] if kind == "phone" else digits if kind == "card" else secret.casefold()
        return match[0].replace(secret, mask(kind, same))


def _numbering() -> Mask:
    seen: dict[str, dict[str, int]] = {}

    def mask(kind: str, secret: str) -> str:
        own = seen.setdefault(kind, {})
        return f"[{kind} {own.setdefault(secret, len(own) + 1)}]"

    return mask


def _named(kind: str, secret: str) -> str:
    return f"[{kind} x{digest(secret, 10)}]"


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[-1::-2])) + sum(doubled)) % 10 == 0

"""Split a text into claims, and find the passages that a claim cites."""

import re
from collections.abc import Iterator

lazy from sentencex import segment  # type: ignore[import-untyped]

from judgekit.core.transcript import as_text, structure

# Code and displayed maths are taken whole. So is a row of a table, and lines that were wrapped in mid-sentence.
_BLOCK = re.compile(
    r"^[ \t]*+(?:(?P<whole>```.*+\n(?s:.*?)(?:^[ \t]*+```|\Z)"
    r"|\$\$(?s:.{1,4000}?)\$\$[ \t]*$|\\\[(?s:.{1,4000}?)\\\]|\|.*)"
    r"|(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])[ \t]++)*+(?P<prose>(?:.*[^\s.!?:][ \t]*+\n[ \t]*+(?=[a-z]+\s))*+.*))",
    re.MULTILINE,
)
_TABLE_RULE = re.compile(r"\n[ \t]*+\|[ \t|:-]++$", re.MULTILINE)
# A sentence does not end inside these. The last is a title of one Arabic letter, such as that for "Dr.".
_SPAN = re.compile(
    r"`[^`]{1,500}`|\\\(.{1,500}?\\\)|\$(?=\S)[^$]{1,500}(?<=\S)\$(?!\d)"
    r"|(?<![\w\u064b-\u0652])(?<!\d )[\u0621-\u064a]\."
)
_CLOSERS = re.compile(r"(?:\*{1,3}(?=\s|$)|\s*\[\^?[\w ,;–-]{1,30}\](?![(:]|\s+[a-z]))*+")

_NAMED = r"(?:source|passage|doc(?:ument)?|context|chunk|ref(?:erence)?)s?[ _-]?"
_CITATION = re.compile(rf"[\[【]\^?([^\[\]【】\n]{{1,80}})[\]】]|\(({_NAMED}\d[\d ,;–-]{{0,40}})\)", re.IGNORECASE)
_HEADINGS = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        r"^[ \t]*+[\[【]\^?([^\[\]【】\n]{1,80})[\]】]",
        r"<\w++ (?:id|index)=[\"']?([^\"'<>\s]{1,80})",
        rf"^[ \t#*]*+({_NAMED}\d+)\b",
        r"(?<!\S)\[(\d{1,4})\]",
        r"^[ \t]*+(\d{1,4})[.):]\s",
    )
]


def sentences(text: str) -> list[str]:
    """Return the sentences of a text in any script, without list markers, and with the citations that follow each.

    A table's row, a block of code and displayed maths are one each. A table's header, and signs alone, are none.
    """
    found: list[str] = []
    text = text.replace("\r\n", "\n")
    for block in _BLOCK.finditer(text):
        if not block["whole"]:
            found += _split(block["prose"])
        elif not _TABLE_RULE.match(text, block.end()):
            found.append(block["whole"])
    return [each.strip() for each in found if any(map(str.isalnum, each))]


def cited_passage(claim: str, context: str | None) -> str:
    """Return the passages of a context that a claim names, as in [2], [1, 3], [1-3], [faq] or (Source 2).

    It is empty if the claim names none that the context has.
    """
    names = dict.fromkeys(_cited(claim))
    ways = _passages(context) if names and context else ()
    for passages in sorted(ways, key=lambda named: len(named) < 2):  # a lone heading may have missed the others
        if found := [passages[name] for name in names if name in passages]:
            return "\n\n".join(found)
    return ""


def _split(prose: str) -> Iterator[str]:
    masked = _SPAN.sub(lambda span: "X" * len(span[0]), prose).replace("\n", " ").encode(errors="replace").decode()
    start = end = 0
    for sentence in segment("en", masked):  # other languages' full stops count too
        end = masked.find(sentence, end) + len(sentence)
        closers = _CLOSERS.match(prose, end)
        if closers and closers.end() > start:
            yield prose[start : closers.end()]
            start = closers.end()
    yield prose[start:]


def _cited(claim: str) -> Iterator[str]:
    for citation in _CITATION.finditer(claim):
        for name in map(_name, re.split("[,;،\uff0c]", citation[1] or citation[2])):
            yield name
            if span := re.fullmatch(r"(\d{1,3}) ?[-–] ?(\d{1,3})", name):
                yield from map(str, range(int(span[1]), int(span[2]) + 1))


def _name(written: str) -> str:
    name = re.sub(rf"^{_NAMED}(?=\d)", "", written.strip().casefold())
    return str(int(name)) if name.isdecimal() else name  # in any script's digits


def _passages(context: str) -> Iterator[dict[str, str]]:
    """Yield a context's passages by name, in each way that it might name them, the surest first."""
    data = structure(context)
    if isinstance(data, dict):
        yield {_name(name[:80]): as_text(passage) for name, passage in data.items()}
    elif isinstance(data, list):
        own = {_name(name[:80]): as_text(passage) for passage in data if (name := _own_name(passage))}
        yield own or {str(number): as_text(passage) for number, passage in enumerate(data, 1)}
    else:
        for heading in _HEADINGS:
            found = list(heading.finditer(context))
            ends = [each.start() for each in found[1:]] + [len(context)]
            # The first of a name is its passage; a later one is a mention of it.
            named = zip(reversed(found), reversed(ends), strict=False)
            yield {_name(each[1]): context[each.start() : end].strip() for each, end in named}


def _own_name(passage: object) -> str:
    if isinstance(passage, dict):
        return str(passage.get("id", ""))
    found = _HEADINGS[0].match(as_text(passage))
    return found[1] if found else ""

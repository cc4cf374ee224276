"""The check that each citation in an answer names a source that the run retrieved."""

import re
from collections.abc import Iterator
from typing import Any

from judgekit.core.claims import cited_passage
from judgekit.core.errors import quoted
from judgekit.core.transcript import Call, as_text, structure
from judgekit.release.breaches import Breach, Unknowable
from judgekit.release.cases import Expected
from judgekit.release.runs import Run

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_URL = re.compile(r"https?://(?:[^\s<>\"'()\[\]]|\([^\s()]*\))+")
_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\(([^\s()]{1,500}(?:\([^\s()]*\))?)\)")
_MARKER = re.compile(r"[\[【]\^?([^\[\]【】\n]{1,200})[\]】]|\((?:sources?|refs?):([^()\n]{1,200})\)", re.IGNORECASE)
_LABEL = re.compile(r"^(?:sources?|refs?|cite)\s*:\s*|^(?:source|ref|passage|document|doc) (?=\d+$)", re.IGNORECASE)
_LOOKS_LIKE_AN_ID = re.compile(r"\d|\w[-_./:#]\w")  # which [sic] and [x] do not
_REFERENCE = re.compile(r"^[ \t*-]*\[\^?(\d+)\]:?[ \t]+(\S.*)$", re.MULTILINE)
_RANGE = re.compile(r"(\d{1,3}) ?[-–] ?(\d{1,3})")

_NAMES_A_SOURCE = re.compile(r"(url|uri|link|id|path|file|filename|source|doc|document)s?$", re.IGNORECASE)
_ECHO = re.compile(r"q|query|search|keywords?", re.IGNORECASE)
_NOTHING_FOUND = re.compile(r"\b(not found|no (results?|match\w*|such|documents?|hits))\b", re.IGNORECASE)


def unretrieved(run: Run, expected: Expected) -> Iterator[Breach]:
    """Yield the citations that are in no result of a call that worked, nor in the run's context."""
    sources = [*filter(None, [run.item.context]), *(text for call in run.calls for text in _retrieved(call))]
    pattern = expected.citation_pattern
    cited = [match[1] or "" for match in re.finditer(pattern, run.answer)] if pattern else list(_citations(run.answer))
    cited.extend(claim[key] for claim in run.item.claims or () for key in ("source", "url") if claim.get(key))
    if sources and not cited:
        raise Unknowable("the answer has no citation that judgekit can find")
    if cited and run.item.messages is None and not sources:
        raise Unknowable("the run has no messages or context")
    everything = "\n".join(_text_of(source) for source in sources).casefold()
    for citation in dict.fromkeys(cited):
        if not (_is_numbered(citation, sources) if citation.isdecimal() else _is_among(citation, everything)):
            yield Breach(f"it cites {quoted(citation, 200)}, which it did not retrieve")


def _citations(answer: str) -> Iterator[str]:
    """Yield the addresses, ids and numbers that a text cites. A number in its list of references stands for that."""
    text = _CODE.sub(" ", answer)
    references = dict(_REFERENCE.findall(text))
    yield from (target for target in _LINK.findall(text) if not target.startswith(("#", "mailto:")))
    text = _LINK.sub(" ", text)
    yield from (url.rstrip(".,;:!?*_") for url in _URL.findall(text))
    for bracketed, labelled in _MARKER.findall(_URL.sub(" ", text)):
        for part in map(str.strip, re.split("[,;]", bracketed or labelled)):
            name = _LABEL.sub("", part).partition("†")[0].strip()
            if span := _RANGE.fullmatch(name):
                names = list(map(str, range(int(span[1]), int(span[2]) + 1))) or [name]
            else:
                names = [name] if name and (labelled or name != part or _LOOKS_LIKE_AN_ID.search(name)) else []
            for each in names:
                if not (_URL.search(entry := references.get(each, each)) or _LINK.search(entry)):
                    yield entry.strip(' .*_"')


def _retrieved(call: Call) -> Iterator[str]:
    """Yield what a call found, and the arguments that name what it fetched."""
    if call.result and not call.failed and not _NOTHING_FOUND.search(call.result[:80]):
        yield call.result
        if structure(call.result) not in ([], {}):
            yield from (as_text(value) for name, value in call.arguments.items() if _NAMES_A_SOURCE.search(name))


def _text_of(value: Any) -> str:
    """Return the words of a source without JSON's escapes, and without the query that it repeats."""
    data = structure(value) if isinstance(value, str) else value
    if isinstance(data, dict):
        return "\n".join(f"{key}\n{_text_of(each)}" for key, each in data.items() if not _ECHO.fullmatch(key))
    return "\n".join(map(_text_of, data)) if isinstance(data, list) else str(value)


def _is_among(citation: str, text: str) -> bool:
    """Return whether the text has the whole citation: doc-1 is not in doc-12, nor an address in a longer one."""
    name = citation.casefold()
    name = re.sub(r"^https?://(www\.)?|/?(#.*)?$", "", name) if _URL.match(name) else name
    return bool(name and re.search(rf"(?<![\w-]){re.escape(name)}/?(?![\w/-]|\.\w)", text))


def _is_numbered(number: str, sources: list[str]) -> bool:
    """Return whether a source, or a list in one, has a passage of this number. The digit alone could be anything."""
    inner = (each for source in sources if isinstance(data := structure(source), dict) for each in data.values())
    lists = [as_text(each) for each in inner if isinstance(each, list)]
    records = [as_text([data]) for source in sources if isinstance(data := structure(source), dict) and "id" in data]
    return number in sources or any(cited_passage(f"[{number}]", each) for each in [*sources, *lists, *records])

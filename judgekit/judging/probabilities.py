"""The probability of each level, from the token probabilities that came with a reply."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from judgekit.core.answers import Answer, folded
from judgekit.core.errors import CouldNotFinish
from judgekit.core.scale import Kind, Scale

ALTERNATIVES = 20  # the most that OpenAI and vLLM give for a token

type Span = tuple[int, int]
"""Where some text starts and ends in a reply, in characters."""

_JSON_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\],:]|[^\s"{}\[\],:]+', re.DOTALL)
_AROUND_A_VALUE = " \t\r\n\"'`*.,;:()[]{}"
_LONGEST_VALUE = 100  # characters. A longer string in a JSON reply is evidence
_SPELLED_OUT = ("correct", "incorrect")


class NoProbabilities(CouldNotFinish):
    """A judge has `probabilities: true`, and its server gives none."""

    def __init__(self, cause: str, remedy: str = "Remove probabilities from the judge's settings.") -> None:
        super().__init__(cause, remedy)


class Token(NamedTuple):
    """One token of a reply, and what the model could have written in its place."""

    start: int
    end: int
    logprob: float
    others: dict[str, float]
    """The log probability of each of the likeliest other tokens."""


def tokens_of(text: str, logprobs: Sequence[dict[str, Any]]) -> tuple[Token, ...]:
    """Return the tokens of a reply that could be part of a value, from the `logprobs.content` of a chat completion.

    Servers also list tokens that are not in the text, such as those of reasoning, and some leave a few out.
    """
    pieces = [bytes(each.get("bytes") or ()) or each["token"].encode(errors="replace") for each in logprobs]
    written, whole = b"".join(pieces), text.encode(errors="replace")
    if (at := written.rfind(whole)) >= 0:
        blocks = [(at, 0, len(whole))]
    else:
        blocks = [(*block,) for block in SequenceMatcher(None, written, whole).get_matching_blocks()]
    places = {there + step: here + step for there, here, size in blocks for step in range(size)}
    characters = [position for position, letter in enumerate(text) for _ in letter.encode(errors="replace")]
    prose = {
        position
        for start, end in (piece.span() for piece in _JSON_PIECE.finditer(text) if text.lstrip()[:1] in "{`")
        if end - start > _LONGEST_VALUE
        for position in range(start, end)
    }
    tokens, offset = [], 0
    for piece, entry in zip(pieces, logprobs, strict=True):
        found = [characters[places[byte]] for byte in range(offset, offset + len(piece)) if byte in places]
        offset += len(piece)
        if found and found[0] not in prose:
            others: dict[str, float] = {}
            for other in entry.get("top_logprobs") or ():
                if other["token"] != entry["token"] and other["logprob"] is not None:
                    others.setdefault(other["token"], round(other["logprob"], 4))
            tokens.append(Token(found[0], found[-1] + 1, round(entry["logprob"], 4), others))
    return tuple(tokens)


def json_values(text: str, start: int = 0) -> Iterator[tuple[tuple[str, ...], Span]]:
    """Yield the keys that lead to each plain value of the JSON object after `start`, and the value's place."""
    keys: list[str] = []
    last = ""
    for piece in _JSON_PIECE.finditer(text, text.index("{", start)):
        if piece[0] in ("{", "["):
            keys.append("")
        elif piece[0] in ("}", "]"):
            keys.pop()
        elif piece[0] == ":":
            keys[-1] = json.loads(last)
        elif last == ":":
            quote = piece[0].startswith('"')
            yield tuple(keys), (piece.start() + quote, piece.end() - quote)
        last = piece[0]


def level_probabilities(
    scale: Scale,
    read: Callable[[str], tuple[Answer, float]],
    own_words: Sequence[str],
    written: int,
    text: str,
    tokens: Sequence[Token],
    span: Span,
) -> tuple[float, ...] | None:
    """Return the probability of each of the scale's levels, given that the reply names one. None if it is not known.

    The probabilities are those at the place where the judge wrote its value. Every spelling of a level counts
    towards it, and so does a token that begins only that level's name. Other tokens are left out.

    Args:
        scale: The dimension's scale.
        read: Parses a value as the judge would write it.
        own_words: The judge's own words for levels.
        written: The level that the judge gave.
        text: The reply.
        tokens: Its tokens.
        span: Where the value is in it.
    """
    start, end = span
    value = folded(text[start:end].strip(_AROUND_A_VALUE))
    words = [*scale.levels, *own_words, "unknown", *["n/a"] * scale.allow_na]
    words += _SPELLED_OUT if scale.kind is Kind.BINARY and value in _SPELLED_OUT else ()
    if scale.kind is Kind.PAIRWISE and value[:-1]:  # Output A, model_b
        words += [value[:-1] + side for side in "ab"]
    meanings = {folded(word): read(word) for word in words}

    def begun_by(opening: str) -> set[int | None]:
        """Return the levels whose names begin so. None stands for unknown and n/a."""
        begun = (meaning for word, meaning in meanings.items() if opening and word.startswith(opening))
        return {int(level) if answer is Answer.VALUE else None for answer, level in begun if answer is not Answer.ERROR}

    mass, reach = [0.0] * len(scale.levels), 1.0
    own = [token for token in tokens if token.start < end and token.end > start]
    if not own or own[0].start > start:
        return None
    for token in own:
        before, lead = text[start : token.start], text[token.start : start].strip(_AROUND_A_VALUE)
        for other, logprob in token.others.items():
            opening = folded((before + other).strip(_AROUND_A_VALUE).removeprefix(lead))
            answer, level = read(opening)
            levels = {int(level)} if answer is Answer.VALUE else begun_by(opening)
            if len(levels) == 1 and (only := levels.pop()) is not None:
                mass[only] += reach * math.exp(logprob)
        reach *= math.exp(token.logprob)
        so_far = folded(text[start : token.end].strip(_AROUND_A_VALUE))
        if so_far and begun_by(so_far) <= {written}:
            break
    mass[written] += reach
    return tuple(each / total for each in mass) if (total := sum(mass)) else None


def mean_probabilities(samples: Sequence[tuple[float, ...] | None]) -> tuple[float, ...] | None:
    """Return each level's mean probability over the samples that have any, or None if none has."""
    known = [each for each in samples if each]
    return tuple(sum(level) / len(known) for level in zip(*known, strict=True)) or None


def graded_score(probabilities: Sequence[float]) -> float:
    """Return the expected place on the scale, from 0 to 1. On a binary scale that is the probability of a pass."""
    return sum(level * chance for level, chance in enumerate(probabilities)) / (len(probabilities) - 1)

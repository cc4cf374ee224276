"""Find TeX in Markdown, and typeset it as MathML. What cannot be typeset whole stays as it was written."""

import re
from collections import Counter
from html import escape, unescape
from unicodedata import normalize
from xml.etree.ElementTree import Element

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar
lazy from latex2mathml.converter import convert_to_element

_LONGEST, _MOST_LINES = 4000, 60

_DOLLARS = math_inline_dollar(allow_space=False, allow_digits=False, allow_double=True)
_DOLLAR_BLOCK = math_block_dollar(allow_labels=False)
_BRACKETS = re.compile(r"\\\((?:(?!\\\().)+?\\\)|\\\[(?:(?!(?<!\\)\\\[).)+?\\\]", re.DOTALL)
_ESCAPED_CITATION = re.compile(r"\\\[\w[\w ,-]*\\\]")

# Words or numbers with only a space between them, which typesetting would run together.
_PROSE = re.compile(r"(?<![\\\w])[^\W\d_]{2,}[,.;:]?\s+\w|\w[,.;:]?\s+[^\W\d_]{2,}|\d,?\s+\d{3}|\d\s+\d")
# As in $5-10$ and $5/US$, or what ends on a sign that needs more after it, as in ($5) or ($).
_AMOUNTS = re.compile(r"^[\d.,]+[kKMB]?\s*(?:[-–]\s*[\d.,]+|[-–/+]\s*[A-Z]{0,2})$|(?<![\^_\\])[-–=(\[/:;<>]$")
_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{[^{}]*\}")
_COMMAND = re.compile(r"\\begin\{array\}\{[lcr| ]*\}|\\(?:begin|end)\{[a-zA-Z*]+\}|\\\\|\\[a-zA-Z]+")
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]{1,6};")

# Nothing here can link, load, colour, move or hide anything.
_TAGS = frozenset({"mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "menclose"}) | {
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd")
}
_ATTRIBUTES = {
    **dict.fromkeys(["accent", "displaystyle", "fence", "largeop", "movablelimits", "stretchy"], "true|false"),
    **dict.fromkeys(["width", "minsize", "maxsize"], r"[0-3](\.\d+)?em"),
    "columnalign": "left|center|right",
    "form": "prefix|postfix",
    "linethickness": "0",
    "mathvariant": "normal",
    "notation": "box|(up|down)diagonalstrike( downdiagonalstrike)?",
}


def maths_plugin(markdown: MarkdownIt) -> None:
    r"""Typeset `$…$`, `$$…$$`, `\(…\)` and `\[…\]`. Amounts of dollars and shell variables stay text."""
    markdown.inline.ruler.before("escape", "maths", _inline)
    markdown.block.ruler.before("fence", "math_block", _block, {"alt": ["paragraph"]})
    markdown.add_render_rule("maths", lambda _, tokens, at, *__: _typeset(tokens[at].content, tokens[at].markup))
    markdown.add_render_rule(
        "math_block", lambda _, tokens, at, *__: f"<p>{_typeset(f'$${tokens[at].content}$$', '$$')}</p>"
    )


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line, count = state.line, len(state.tokens)
    found = _DOLLAR_BLOCK(state, start, min(end, start + _MOST_LINES), silent)
    found = found and "$$" not in state.tokens[-1].content  # else it is two formulas on a line
    if silent or not found:  # the plugin takes no notice of `silent`
        state.line, state.tokens[count:] = line, []
    return found


def _inline(state: StateInline, silent: bool) -> bool:
    start, text = state.pos, state.src
    if bracketed := _BRACKETS.match(text, start, state.posMax):
        end, opener = bracketed.end(), text[start : start + 2]
        if _ESCAPED_CITATION.fullmatch(bracketed[0]):
            return False
    elif _DOLLARS(state, True):
        end, state.pos, opener = state.pos, start, "$$" if text.startswith("$$", start) else "$"
        runs_on = re.match(r"[A-Za-z_{(]", text[end : end + 1])  # as in $HOME/$USER
        if runs_on or end > state.posMax or (opener == "$" and _is_prose(text[start + 1 : end - 1])):
            return False
    else:
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = text[start:end], opener
    state.pos = end
    return True


def _is_prose(tex: str) -> bool:
    """Return whether what stands between two dollar signs is more likely the text between two amounts."""
    return bool(_AMOUNTS.search(tex) or _PROSE.search(_COMMAND.sub("#", _TEXT.sub("#", tex))))


def _typeset(written: str, opener: str) -> str:
    """Return HTML for maths that was written with its delimiters. `data-tex` keeps the source."""
    tex, display = written[len(opener) : -len(opener)], "block" if opener in ("$$", r"\[") else "inline"
    # In TeX a bare % starts a comment. The converter lacks `aligned`, and would invent numbers for `align`.
    prepared = re.sub(r"\{(?:align|aligned|split)\}", "{align*}", re.sub(r"(?<!\\)%", r"\\%", tex))
    plain = f'<span class="tex">{escape(written)}</span>'
    bare = re.sub(r"\\.", "", tex)
    if (
        len(tex) > _LONGEST
        or "$" in bare
        or bare.count("{") != bare.count("}")
        or (opener != "$" and _is_sentence(tex))
    ):
        return plain
    try:
        body = "".join(map(_serialised, convert_to_element(prepared)))
    except Exception:  # the converter's errors share no base, and bad TeX also raises built-in ones
        return plain
    unknown_command = re.search(r"\\[a-zA-Z]", body)
    if unknown_command or _characters(_COMMAND.sub("", tex)) - _characters(unescape(re.sub("<[^>]*>", "", body))):
        return plain
    return f'<math dir="ltr" display="{display}" data-tex="{escape(written)}">{body}</math>'


def _is_sentence(tex: str) -> bool:
    """Return whether this is prose with no sign of maths, as between two price bands written "$$"."""
    return _is_prose(tex) and not re.search(r"[\\^_=]", tex)


def _characters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, normalize("NFKC", text)))


def _serialised(node: Element) -> str:
    """Return an element as escaped markup. The converter's own serialiser would let markup in the TeX through."""
    if node.tag not in _TAGS or node.get("linebreak"):
        raise ValueError(f"browsers would not show {node.tag} as it is meant")
    kept = (f' {name}="{value}"' for name, value in node.items() if re.fullmatch(_ATTRIBUTES.get(name, "(?!)"), value))
    text = escape(_ENTITY.sub(lambda found: unescape(found[0]), node.text or ""))
    name = ' class="name"' * (node.tag == "mi" and len(text) > 1 and text.isalpha())  # such as sin, which needs room
    return f"<{node.tag}{''.join(kept)}{name}>{text}{''.join(map(_serialised, node))}</{node.tag}>"

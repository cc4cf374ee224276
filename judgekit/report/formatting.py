"""Users' text as HTML. Formatting never changes the content, and the text never becomes markup of its own.

Markdown's rules that would eat a sign are off or narrowed. Each block is then compared with its source, and shown as it
was written if anything but Markdown's own signs is missing.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape, unescape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock, blockquote, heading
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup

from judgekit.core.transcript import structure
from judgekit.report.maths import maths_plugin

# Longer text is shown plain, since formatting it would keep an expert waiting.
_MOST_TO_FORMAT = 100_000
_DEEPEST_INDENT = 20

_SIGNS = re.compile(r"[\s*•`#>|~]+")
_UNSPACED = r"\u0e00-\u0eff\u2e80-\ud7ff"  # Thai, Lao, Chinese, Japanese and Korean
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_GREATER = re.compile(r">(?:>>|=|[ \t]*[-+$€£]?\.?\d)")  # "> 5 days" is no quotation
_INLINE = re.compile(r'<math [^>]*data-tex="([^"]*)">.*?</math>|</?(?:em|strong|s|code)>', re.DOTALL)
_JSON = re.compile(r'"(?:[^"\\]|\\.)*+"|\[\s*\]|\{\s*\}|[\[\]{},:]|[^\s"\[\]{},:]+')
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")

# What may stand outside emphasis: white space, quotes, and the scripts that join words without a space.
_OUTSIDE = rf"\s\"'*~،؛؟«»\u2013-\u2026\uff00-\uff0f\uff1a-\uff20{_UNSPACED}"
_MAY_OPEN = re.compile(rf"(?<![^{_OUTSIDE}(\[])(?!(?<=\d )\*\d)\*++(?![/,]|\.\w)")
_MAY_CLOSE = re.compile(rf"(?<![/(])\*++(?![^{_OUTSIDE}.,;:!?)\]-])")


def formatted(text: str) -> Markup:
    """Return text as HTML: JSON indented, and anything else as Markdown with maths."""
    if len(text) > _MOST_TO_FORMAT:
        return Markup(_plain(text))
    return Markup("<pre>{}</pre>").format(indented(text)) if structure(text) is not None else _markdown(text)


def indented(text: str) -> str:
    """Return JSON laid out in lines, and other text as it is. Numbers and repeated keys stay as they were written."""
    if len(text) > _MOST_TO_FORMAT or structure(text) is None:
        return text
    pieces, depth = [], 0
    for token in _JSON.findall(text):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        line = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        if token in ("{", "[", ","):
            pieces += [token, line]
        elif token in ("}", "]"):
            pieces += [line, token]
        elif "\\u" in token:
            pieces.append(json.dumps(json.loads(token), ensure_ascii=False).encode(errors="backslashreplace").decode())
        else:
            pieces.append(": " if token == ":" else token)
    return "".join(pieces)


def direction(text: str) -> str:
    """Return "rtl" if the first letter or most letters are of such a script, and else "ltr".

    A browser goes by the first alone, which may be that of a product's name.
    """
    letters = "" if text.isascii() else "".join(_LETTER.findall(text))
    return "rtl" if _RIGHT_TO_LEFT.match(letters) or 2 * len(_RIGHT_TO_LEFT.findall(letters)) > len(letters) else "ltr"


@lru_cache(maxsize=64)  # a system prompt comes with every item
def _markdown(text: str) -> Markup:
    lines, shown, start = re.split(r"\r\n?|\n", text), [], 0
    blocks = list(_blocks(_MARKDOWN.parse(text)))
    ends = [block[0].map[0] for block in blocks[1:] if block[0].map] + [len(lines)]
    for block, end in zip(blocks, ends, strict=False):
        rules = {each.map[0] + (each.tag == "table") for each in block if each.map and each.tag in ("hr", "table")}
        source = "\n".join(lines[start:end])
        content, start = "\n".join(lines[line] for line in range(start, end) if line not in rules), end
        _set_directions(block, source)
        html = _MARKDOWN.renderer.render(block, _MARKDOWN.options, {})
        shown.append(html if _says(html, content) else _plain(source.strip("\n")))
    return Markup("".join(shown))


def _says(html: str, source: str) -> bool:
    """Return whether HTML shows all of its source but Markdown's signs, with no two words or numbers run together."""
    text = unescape(re.sub("<[^>]*>", " ", _INLINE.sub(r"\1", html)))
    same_signs = _SIGNS.sub("", text) == _SIGNS.sub("", source)
    return same_signs and all(each.findall(text) == each.findall(source) for each in (_WORD, _GREATER))


def _plain(text: str) -> str:
    return f'<p class="plain" dir="{direction(text)}">{escape(text)}</p>'


def _blocks(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield the tokens of each outermost block."""
    start = 0
    for place, token in enumerate(tokens, 1):
        if token.level == 0 and token.nesting <= 0:
            yield tokens[start:place]
            start = place


def _set_directions(block: list[Token], source: str) -> None:
    block[0].attrSet("dir", direction(source))
    for token, inner in pairwise(block):
        token.hidden = False  # a tight list's paragraphs too, since they keep their line breaks and indents
        if inner.type == "inline":
            token.attrSet("dir", direction(inner.content) if _LETTER.search(inner.content) else direction(source))
            if token.tag in ("td", "th") and len(inner.content) < 30 and re.search(r"\d", inner.content):
                token.attrSet("class", "number")
            elif len({direction(line) for line in inner.content.split("\n") if _LETTER.search(line)}) > 1:
                token.attrSet("class", "mixed")


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Take asterisks for emphasis only around words, so that 2*3*4, src/*/a/*.py and __init__ keep their signs."""
    start, count = state.pos, len(state.delimiters)
    if state.src[start] != "*" or not emphasis.tokenize(state, silent):
        return False
    opens, closes = _MAY_OPEN.match(state.src, start), _MAY_CLOSE.match(state.src, start)
    for delimiter in state.delimiters[count:]:
        delimiter.open, delimiter.close = delimiter.open and bool(opens), delimiter.close and bool(closes)
    return True


def _unless(beginning: str, rule: RuleFuncBlockType) -> RuleFuncBlockType:
    """Return a rule for blocks that leaves a line alone if it has this beginning."""
    pattern = re.compile(beginning)

    def narrowed(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        excepted = pattern.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
        return not excepted and rule(state, start, end, silent)

    return narrowed


def _list_item(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Open an item with the writer's own marker. A browser would renumber them, and hide a plus or a minus."""
    marker = tokens[at].info + tokens[at].markup
    return f'<li><span class="marker">{"•" if marker == "*" else escape(marker)}</span> <div>'


def _fence(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    language = tokens[at].info.strip() and f'<span class="address">{escape(tokens[at].info.strip())}</span>\n'
    return f"<pre>{language}<code>{escape(tokens[at].content)}</code></pre>\n"


def _table(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return f'<div class="table" tabindex="0" dir="{tokens[at].attrs.get("dir", "auto")}"><table>'


# HTML, links and images stay as they were written, so none is live and every address can be read.
_OFF = ["autolink", "entity", "escape", "image", "lheading", "link", "newline", "reference"]
_MARKDOWN = MarkdownIt("js-default").disable(_OFF).use(maths_plugin)
_MARKDOWN.inline.ruler.at("emphasis", _emphasis)
_MARKDOWN.block.ruler.at(
    "blockquote", _unless(_GREATER.pattern, blockquote), {"alt": ["paragraph", "blockquote", "list"]}
)
# "# of items" is no heading.
_MARKDOWN.block.ruler.at("heading", _unless(r"#( [a-z]|$)", heading), {"alt": ["paragraph", "blockquote"]})
_MARKDOWN.add_render_rule("list_item_open", _list_item)
_MARKDOWN.add_render_rule("list_item_close", lambda *_: "</div></li>\n")
_MARKDOWN.add_render_rule("fence", _fence)
_MARKDOWN.add_render_rule("table_open", _table)
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div>\n")

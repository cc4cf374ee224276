"""Formatting never changes what an item says."""
# ruff: noqa: RUF001

import json
import re
from html.parser import HTMLParser
from time import process_time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgekit.core.item import Item
from judgekit.report.formatting import formatted, indented
from judgekit.report.item_view import item_html

INLINE = {"em", "strong", "s", "code", "span", "math"}


class Screen(HTMLParser):
    """The text as a browser lays it out: inline elements join their neighbours. Maths counts as its source."""

    def __init__(self, source):
        super().__init__()
        self.text, self.maths, self.tags, self.attributes, self._in_maths = "", [], set(), {}, False
        self.feed(str(formatted(source)))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= attributes
        self.handle_data("" if tag in INLINE or self._in_maths else " ")
        if tag == "math":
            self.handle_data(dict(attributes)["data-tex"])
            self.maths.append("")
            self._in_maths = True

    def handle_endtag(self, tag):
        self._in_maths &= tag != "math"
        self.handle_data("" if tag in INLINE or self._in_maths else " ")

    def handle_data(self, data):
        if self._in_maths:
            self.maths[-1] += data
        else:
            self.text += data


def words(text):
    return re.findall(r"字|[^\W_字]+", text)


SIGNS = ["*", "**", "_", "__", "~~", "`", "```", "$", "$$", "\\", r"\(", r"\)", r"\[", r"\]", "[", "](", ")", "![", '"']
LINES = [
    "\n",
    "\n\n",
    "\n- ",
    "\n3. ",
    "\n12) ",
    "\n> ",
    "\n# ",
    "\n    ",
    "\n|",
    "\n|---|---|\n",
    "\n---\n",
    "\n[a]: ",
]
PIECES = [*SIGNS, *LINES, " ", " ", " | ", "<b>", "<!--", "&amp;", "2", "007", "3.50", "x", "word", "كلمة", "字", "é"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=30).map("".join))
def test_every_word_and_number_is_on_screen_in_order(text):
    assert words(Screen(text).text) == words(text)


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and (a+b)*(c+d)*(e) and 2**3**4 and x*-1*y",
        "__init__ and _a_, *args, **kwargs, src/*/a/*.py, **/b/**",
        r"C:\*.txt \\server\_share \d+\.\d",
        "3. a 7. b 12. c".replace(" 7", "\n7").replace(" 12", "\n12"),
        "+ 5\n- 3",
        "> 5 days",
        "> a\n>= 5",
        "2 *3 + 4* 5",
        "1`2`3 4~~5~~6",
        "| a | b |\n|---|---|\n| 1 | 2 | ✓ |",
        '[words](http://a.invalid/é "title") ![alt](b.png) <b>&amp;</b>',
        "It costs $5 and $6, or $5-$10, or US$5/US$6, or $5 here and 7$ there.",
        "$HOME/$USER",
        "$x=$_GET",
        "($5) or ($)",
        r"As shown \[1\].",
        "# of items: 5",
        "| a |\n|---|\n| 1 | - |",
    ],
)
def test_signs_that_mean_something_stay(text):
    screen = Screen(text)
    assert (screen.text.split(), screen.maths) == (text.split(), [])


def test_markdown_is_still_formatted():
    text = "# T\n\n**a**: *b*, (**c**) 这是**重点**内容 `d` ~~e~~\n\n- f\n  1. g\n\n> h\n\n---\n\n"
    text += "|i|j|\n|-|-|\n|1|2|\n\n```py\nk\n```"
    screen = Screen(text)
    assert screen.tags >= {"h1", "strong", "em", "code", "s", "ul", "ol", "blockquote", "hr", "table", "pre"}
    assert not set(screen.text) & set("*`~|#>")


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        (r"For $5, $x_1^2 + \frac{3}{4}$ costs $6.", "x12+34"),
        (r"So \(a*b*c < 50%\).", "a*b*c<50%"),
        ("$$x$$ and $$y$$", "x y"),
        (r"$1/2$ and $e^-$", "1/2 e−"),
        ("Then\n$$\na\n+ b\n$$", "a+b"),
        ("\\[\n\\begin{aligned}a &= 1\\\\b &= \\alpha\\end{aligned}\n\\]", "a=1b=α"),
        (r"$\text{<b>a</b> cost} = 2$", "<b>a</b>\xa0cost=2"),
    ],
)
def test_maths_is_typeset(text, typeset):
    screen = Screen(text)
    assert " ".join(screen.maths).replace("∗", "*") == typeset
    assert "b" not in screen.tags


@pytest.mark.parametrize(
    "tex",
    [
        r"\href{/a}{x}",
        r"\style{display:none}{x}",
        r"\color{white}x",
        r"\phantom{7}",
        r"a\hspace{-9em}b",
        r"\frac{1",
        "x^",
        r"\unheardof x",
    ],
)
def test_maths_that_would_link_hide_or_fail_is_shown_as_written(tex):
    screen = Screen(f"${tex}$")
    assert (screen.text.strip(), screen.maths) == (f"${tex}$", [])
    assert screen.attributes.keys() <= {"class", "dir"}


def test_a_page_with_no_raw_view_has_each_text_once():
    item = Item("i", output="Once.", state={"only": 1})
    assert [item_html(item, raw=raw).count(text) for raw in (True, False) for text in ("Once", "only")] == [2, 2, 1, 1]


def test_json_keeps_its_numbers_and_repeated_keys():
    text = r'{"a":1.10,"a":[1e5,{}],"b":"\u00e9, [x]: \"\ud800"}'
    assert "".join(indented(text).split()) == text.replace(r"\u00e9", "é").replace(" ", "")
    nested = {"a": [1, {"b": []}], "c": "d"}
    assert indented(json.dumps(nested)) == json.dumps(nested, indent=2)


def test_a_block_runs_right_to_left_by_its_first_letter_or_most_of_them():
    html = formatted("iPhone هو هاتف جيد جدا.\n\nThe word سلام is short.\n\n1. اضغط Settings")
    assert re.findall(r'<(\w+) dir="(\w+)"', html) == [("p", "rtl"), ("p", "ltr"), ("ol", "rtl"), ("p", "rtl")]


@pytest.mark.parametrize("piece", [r"\(", r"\[a", "$$a\n# b\n", "$a ", "*a "])
def test_signs_that_are_never_closed_do_not_take_quadratic_time(piece):
    def seconds(count):
        began = process_time()
        formatted(piece * count)
        return process_time() - began

    assert seconds(4000) < 24 * seconds(500) + 0.05

"""What the HTML reports share. Each is one file that loads nothing, and runs no script but its own."""

import json
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import unescape
from importlib.resources import files
from string.templatelib import Interpolation, Template
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from judgekit.core.remedies import Command, FrontEnd, Option, Text, in_terminal

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
_RIGHT_TO_LEFT_WORDS = re.compile(f"({_RIGHT_TO_LEFT}(?:[ _-]{_RIGHT_TO_LEFT})*)")
_STEP = re.compile(r'<code data-remedy="([^"]*)">[^<]*</code>')


class Script(NamedTuple):
    """A page's own script. Given to head.html as `script`, its hash lets it run and nothing else."""

    text: Markup
    hash: str


@cache
def script(name: str) -> Script:
    """Return a script from the templates' folder."""
    text = files("judgekit.report").joinpath("templates", name).read_text("utf-8")
    return Script(Markup(text), f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}")


def sentence(text: Text) -> Markup:
    """Return a sentence as HTML, with its commands and options marked for `reworded`.

    Right-to-left names are isolated, or they would pull the numbers after them to their other side.
    """
    if isinstance(text, str):
        pieces = _RIGHT_TO_LEFT_WORDS.split(text)
        return Markup().join(Markup("<bdi>{}</bdi>").format(each) if at % 2 else each for at, each in enumerate(pieces))
    return Markup().join(sentence(part) if isinstance(part, str) else _filled(part) for part in text)


def _filled(blank: Interpolation[Any]) -> Markup:
    value = blank.value
    if isinstance(value, Option | Command):
        step = json.dumps([isinstance(value, Command), *value])
        return Markup('<code data-remedy="{}">{}</code>').format(step, in_terminal(value))
    return sentence(value if isinstance(value, Template) else format(value, blank.format_spec))


def reworded(page: str, front_end: FrontEnd) -> str:
    """Return a saved page with its commands and options in another front end's words.

    Users' text cannot pass for one of them, since a page holds no `<` of theirs.
    """

    def word(found: re.Match[str]) -> str:
        is_command, name, second, third = json.loads(unescape(found[1]))
        step = Command(name, second, third and Option(*third)) if is_command else Option(name, second, third)
        return escape(front_end(step))

    return _STEP.sub(word, page)


ENVIRONMENT = Environment(
    loader=PackageLoader("judgekit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters["sentence"] = sentence

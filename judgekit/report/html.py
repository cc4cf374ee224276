"""What the HTML reports share. Each is one file that loads nothing, and runs no script but its own."""

import html
import json
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from judgekit.core.remedies import Advice, Text, in_terminal, parts_of

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
_RIGHT_TO_LEFT_WORDS = re.compile(f"{_RIGHT_TO_LEFT}(?:[ _-]{_RIGHT_TO_LEFT})*")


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
    """Return a sentence as HTML, with each command and option in an element that the app can reword.

    Right-to-left names are isolated, or they would pull the numbers after them to their other side.
    """
    step = Markup('<code data-step="{}">{}</code>')
    return Markup().join(
        Markup(_RIGHT_TO_LEFT_WORDS.sub(r"<bdi>\g<0></bdi>", escape(part)))
        if isinstance(part, str)
        else step.format(json.dumps([type(part).__name__, *part]), in_terminal(part))
        for part in parts_of(text)
    )


def framed(page: str, title: str, allow: str = "") -> str:
    """Return a page in a frame for a notebook, so that neither one's styles reach the other. `allow` is its sandbox."""
    style = "width: 100%; height: 720px; border: 0; resize: vertical; overflow: auto"
    return f'<iframe title="{title}" sandbox="{allow}" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


ENVIRONMENT = Environment(
    loader=PackageLoader("judgekit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: sentence(value) if isinstance(value, Advice) else value,
)
ENVIRONMENT.filters["sentence"] = sentence

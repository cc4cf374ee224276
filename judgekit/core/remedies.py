"""Advice as data, so that each front end can word it for itself.

A message is a template string whose options and commands are objects:

    t"Give new items new ids, or add {Option('replace')}."

A terminal shows that option as `--replace`, Python as `replace=True`, and the app as the name of its checkbox.
An error takes the template itself. A notice or a reason, which is a string, is made with `Advice`.
"""

import json
import shlex
from collections.abc import Callable, Iterable, Iterator
from string.templatelib import Interpolation, Template, convert
from typing import NamedTuple, Self


class Option(NamedTuple):
    """An option of the operation in hand, under its name in Python.

    `Option("columns", "NAME", key="id")` is `--column id=NAME` in a terminal, and `columns={"id": "NAME"}` in Python.
    With no value it is a switch; with the value `""`, the option is only named.
    """

    name: str
    value: str | None = None
    key: str = ""


class Command(NamedTuple):
    """Another operation, under its name on the command line: `Command("import labels", "FILE")`."""

    name: str
    argument: str = ""
    option: Option | None = None


type Text = str | Template
type FrontEnd = Callable[[Option | Command], str]

_FLAGS = {"columns": "column", "dimensions": "dimension", "rename": "map", "old_name": "from"}
_CALLS = {
    "init": "judgekit.Project.create",
    "eval": "judgekit.evaluate",
    "check": "judgekit.check",
    "load": "judgekit.load",
    "promote": "judgekit.promote",
    "import": "project.import_files",
}


class Advice(str):
    """A string that reads as in a terminal, and keeps its options and commands for `worded` to word otherwise.

    An f-string or `str.join` keeps only the terminal's words. To build on it, use `Advice(t"…")` or `joined`.
    """

    parts: tuple[str | Option | Command, ...]

    def __new__(cls, text: Text) -> Self:
        advice = super().__new__(cls, worded(text, in_terminal))
        advice.parts = tuple(parts_of(text))
        return advice


def parts_of(text: Text) -> Iterator[str | Option | Command]:
    """Yield a text's plain stretches, options and commands, in order."""
    if isinstance(text, str):
        yield from text.parts if isinstance(text, Advice) else [text]
        return
    for part in text:
        if isinstance(part, str):
            yield part
        elif isinstance(part.value, Option | Command):
            yield part.value
        elif isinstance(part.value, Template | Advice):
            yield from parts_of(part.value)
        else:
            yield format(convert(part.value, part.conversion), part.format_spec)


def worded(text: Text, front_end: FrontEnd) -> str:
    """Return the text with its options and commands in a front end's own words."""
    return "".join(part if isinstance(part, str) else front_end(part) for part in parts_of(text))


def joined(separator: str, parts: Iterable[Option | Command | Text]) -> Template:
    """Return several options, commands or texts as one, as `str.join` would."""
    return Template(*[piece for part in parts for piece in (separator, Interpolation(part))][1:])


def in_terminal(step: Option | Command) -> str:
    """Return an option or a command as it is typed in a shell."""
    if isinstance(step, Command):
        if step.name == "load":  # only Python can do that
            return in_python(step._replace(argument=step.argument or "certificates/NAME.json"))
        words = ["judgekit", step.name, step.argument and shlex.quote(step.argument)]
        return " ".join(filter(None, [*words, step.option and in_terminal(step.option)]))
    flag = f"--{_FLAGS.get(step.name, step.name).replace('_', '-')}"
    return f"{flag} {shlex.quote(f'{step.key}={step.value}' if step.key else step.value)}" if step.value else flag


def in_python(step: Option | Command) -> str:
    """Return an option or a command as it is written in Python."""
    if isinstance(step, Command):
        function = _CALLS.get(step.name) or f"project.{step.name.replace(' ', '_').replace('-', '_')}"
        arguments = [step.argument and _literal(step.argument), step.option and in_python(step.option)]
        return f"{function}({', '.join(filter(None, arguments))})"
    if step.value == "":
        return f"{step.name}="
    return f"{step.name}={_literal({step.key: step.value} if step.key else step.value) if step.value else True}"


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

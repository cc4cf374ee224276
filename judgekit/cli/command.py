"""What the commands share: help by task, no option dropped unread, and errors as JSON under --json."""

import sys
from collections import Counter
from itertools import groupby
from typing import Any, NoReturn

from typer import Exit, TyperException
from typer.core import TyperCommand, TyperGroup, TyperOption

from judgekit.cli.output import say
from judgekit.core.errors import CouldNotFinish, InputError, JudgekitError, printable
from judgekit.core.remedies import in_terminal, worded


class CommandsByTask(TyperGroup):
    """Lists commands under their `rich_help_panel`. Typer does that only through rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, commands in groupby(self.commands.items(), lambda each: getattr(each[1], "rich_help_panel", "")):
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), command.short_help) for name, command in commands])


class Command(TyperCommand):
    """A command that exits with 2 on bad input, and with 4 if it could not finish."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            for option, count in Counter(self.make_parser(ctx).parse_args([*args])[2]).items():
                if count > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                    _fail(
                        InputError(f"{option.opts[0]} is given {count} times, and takes one value."), "--json" in args
                    )
            return super().parse_args(ctx, [*args])
        except TyperException as error:
            if "--json" not in args:
                raise
            _fail(InputError(error.format_message(), f"See: {ctx.command_path} --help"), as_json=True)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except JudgekitError as error:
            _fail(error, ctx.params.get("as_json", False))
        except MemoryError:
            way_out = "For a large log, use: judgekit import --sample N"
            _fail(CouldNotFinish("There is not enough memory for this.", way_out), ctx.params.get("as_json", False))


def _fail(error: JudgekitError, as_json: bool) -> NoReturn:
    message, unfinished = error.message(in_terminal), isinstance(error, CouldNotFinish)
    print(printable(message), file=sys.stderr)
    if as_json:
        parts = {"cause": worded(error.cause, in_terminal), "remedy": worded(error.remedy, in_terminal)}
        say([], {"error": {"kind": "could_not_finish" if unfinished else "bad_input", "message": message, **parts}})
    raise Exit(4 if unfinished else 2)

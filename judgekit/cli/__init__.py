"""The `judgekit` command. Each command imports its work lazily, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from judgekit.cli.align import align
from judgekit.cli.calibrate import calibrate
from judgekit.cli.check import check
from judgekit.cli.command import Command, CommandsByTask
from judgekit.cli.demo import demo
from judgekit.cli.estimate import estimate
from judgekit.cli.evaluate import eval_, promote, review
from judgekit.cli.init import init
from judgekit.cli.label import invite, label, revoke
from judgekit.cli.monitor import monitor
from judgekit.cli.plan import plan
from judgekit.cli.recheck import recheck
from judgekit.cli.rubrics import rubrics
from judgekit.cli.run import run
from judgekit.cli.status import status
from judgekit.cli.transfer import carry_over, export, import_

app = typer.Typer(
    cls=CommandsByTask,
    help="Find out whether an LLM judge may stand in for your experts.",
    epilog="Each has its own help: judgekit COMMAND --help",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"judgekit {version('judgekit-calibration')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


for task, commands in {
    "Start here": (demo, init, import_, calibrate),
    "Get labels from experts": (label, invite, revoke, plan, carry_over),
    "Run and improve judges": (run, align, estimate),
    "Keep certificates current": (check, recheck),
    "Release and watch an agent": (eval_, promote, review, monitor),
    "Look inside a project": (status, export, rubrics),
}.items():
    for command in commands:
        name, summary = command.__name__.strip("_").replace("_", "-"), str(command.__doc__).partition("\n")[0]
        app.command(name, cls=Command, short_help=summary, rich_help_panel=task)(command)


def main() -> None:
    # Imports make a great many objects that live to the end. Walking them again and again is a fifth of a short run.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="judgekit")

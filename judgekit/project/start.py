"""Writing a project's files: starting one, and adding a judge."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from judgekit.core.drafts import replacing, write_text
from judgekit.core.errors import InputError
from judgekit.core.remedies import Command, Option
from judgekit.core.rubric import NO_RUBRIC, Rubric
from judgekit.formats.config.judge_edit import with_judge
from judgekit.formats.config.private import PRIVATE
from judgekit.formats.config.project import DATABASE, REPORTS, RUBRIC, SETTINGS, ProjectConfig, ProjectSettings
from judgekit.formats.config.reader import MAX_BYTES, validated
from judgekit.formats.config.rubric import rubric_file
from judgekit.formats.text import open_text, read_bytes
from judgekit.judging.build import build_spec
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.template import in_our_words, placeholders

_NO_RUBRIC_YET = f"""\
# A file, a ready-made rubric, or "{NO_RUBRIC}": experts then mark each item good or bad, and write what went wrong.
rubric: {NO_RUBRIC}
"""

_JUDGES = """
# The judges that judgekit runs. For verdicts that you already have: judgekit import verdicts FILE
judges:
  # luna:  {model: "openai:gpt-6-luna", samples: 5}
  # local: {model: "openai:smollm2", base_url: "http://127.0.0.1:8089/v1", concurrency: 2}
  # mine:  {model: "anthropic:claude-haiku-5-5", prompt: my_grader.txt}
  # rules: {function: "checks:grade", depends_on: [words.txt]}
"""

_RUBRIC = """\
# Experts and judges read this text. For longer examples: judgekit rubrics
name: my-rubric
dimensions:
  - name: correct
    kind: binary  # or ordinal, nominal, score, pairwise
    question: Does the output answer the input correctly?
    criteria:
      - Everything that it states is true.
      - It answers what was asked.
"""

# These hold items' text and experts' notes.
_IGNORED = (f"{DATABASE}*", f"{REPORTS}/", f"{PRIVATE}/")


def start(folder: Path, rubric: Rubric | Path | str | None, model: str | None, prompt: Path | None) -> None:
    """Write a new project's files, and replace none that is there. `model` and `prompt` are those of a first judge."""
    if (folder / SETTINGS).exists():
        way_out = t"See where the project stands with: {Command('status')}"
        raise InputError(f"{folder / SETTINGS} is there already.", way_out)
    if prompt and not model:
        way_out = t"Add {Option('model', 'openai:NAME')}, or anthropic:NAME."
        raise InputError(t"{Option('prompt', '')} goes with the model that it is for.", way_out)
    if rubric == NO_RUBRIC and (folder / RUBRIC).exists():
        raise InputError(f"{folder / RUBRIC} is there already.", "To start with no rubric, move it away.")
    if rubric == NO_RUBRIC:
        settings, copies = _NO_RUBRIC_YET + _JUDGES, {}
    else:
        given = rubric or (folder / RUBRIC if (folder / RUBRIC).exists() else None)
        settings, copies = f"rubric: {RUBRIC}\n{_JUDGES}", {RUBRIC: rubric_file(given) if given else _RUBRIC.encode()}
    copies |= {prompt.name: read_bytes(prompt, MAX_BYTES)} if prompt else {}
    settings = with_judge(settings, *_first_judge(model, prompt)) if model else settings
    _copy_in(folder, copies | {SETTINGS: settings.encode()})
    ignore_private_files(folder)


def _copy_in(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files to the folder; or none of them, if it has another of the same name."""
    for name, content in files.items():
        if (folder / name).exists() and read_bytes(folder / name) != content:
            cause = f"{folder / name} is there already, and is another file."
            raise InputError(cause, "Use that one, or move it away.")
    for name, content in files.items():
        if not (folder / name).exists():
            with replacing(folder / name) as draft:
                draft.write_bytes(content)


def start_unless_there(folder: Path) -> bool:
    """Start a project from no rubric, or from the folder's rubric.yaml, unless it has one. Return whether it is new.

    Raises:
        InputError: There is a project just above or below, which is more likely to be the one that was meant.
    """
    if (folder / SETTINGS).exists():
        return False
    above = (parent / SETTINGS for parent in folder.resolve().parents)
    if near := next(filter(Path.is_file, [*sorted(folder.glob(f"*/{SETTINGS}")), *above]), None):
        way_out = t"Go there, or start another here with: {Command('init', option=Option('rubric', NO_RUBRIC))}"
        raise InputError(f"There is no project in {folder.resolve()}, but one in {near.parent.resolve()}.", way_out)
    start(folder, None if (folder / RUBRIC).exists() else NO_RUBRIC, None, None)
    return True


def ignore_private_files(folder: Path) -> None:
    """Add to the folder's .gitignore whatever it lacks of the files that hold items."""
    path = folder / ".gitignore"
    before = read_bytes(path) if path.exists() else b""
    if lacking := [line.encode() for line in _IGNORED if line.encode() not in before.splitlines()]:
        with replacing(path) as draft:
            draft.write_bytes(b"\n".join([*filter(None, [before.removesuffix(b"\n")]), *lacking, b""]))


def add_judge(config: ProjectConfig, name: str, settings: Mapping[str, Any]) -> None:
    """Check a judge's settings, and write them to judgekit.yaml in place of any judge of that name.

    A prompt that is not in the project's folder is looked for from the current one, and copied in.
    """
    given = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
    prompt = Path(str(given.get("prompt")))
    outside = "prompt" in given and prompt.is_file() and not (config.folder / prompt).exists()
    if callable(function := given.get("function")):
        given["function"] = _function_name(function, config.folder)
    own = validated(ProjectSettings, {"judges": {name: given}}, lambda _: f"The judge {name}").judges[name]
    template = open_text(prompt if outside else config.folder / prompt, MAX_BYTES).read() if own.prompt else None
    build_spec(own, config.rubric, config.folder, template)
    written = own.model_dump(mode="json", exclude_unset=True)
    if outside:
        _copy_in(config.folder, {prompt.name: read_bytes(prompt)})
        written["prompt"] = prompt.name
    write_text(config.folder / SETTINGS, with_judge(open_text(config.folder / SETTINGS).read(), name, written))


def _function_name(function: Callable[..., Any], folder: Path) -> str:
    file = Path(getattr(getattr(function, "__code__", None), "co_filename", "")).resolve()
    if not (file.is_file() and file.is_relative_to(folder.resolve()) and function.__qualname__.isidentifier()):
        raise InputError(
            "A certificate names the code that it vouches for, so the function must be in one of the project's files.",
            f'Put it in {folder / "checks.py"}, and give function="checks:NAME".',
        )
    return f"{'.'.join(file.relative_to(folder.resolve()).with_suffix('').parts)}:{function.__qualname__}"


def _first_judge(model: str, prompt: Path | None) -> tuple[str, dict[str, Any]]:
    """Return a judge's name, which is its prompt's or else its model's, and its settings."""
    settings = {"model": validated(JudgeSettings, {"model": model}, lambda _: "The judge").model}
    if prompt:
        placeholders(in_our_words(open_text(prompt).read(), str(prompt)), str(prompt))
        settings["prompt"] = prompt.name
    name = re.sub(r"[^\w.-]+", "-", prompt.stem if prompt else model.partition(":")[2]).strip(".-")[:50]
    return name or "judge", settings

"""Starting a project."""

import math
import re
from pathlib import Path

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError
from judgekit.formats.config.project import DATABASE, RUBRIC, SETTINGS, ProjectConfig
from judgekit.formats.config.reader import MAX_BYTES, validated
from judgekit.formats.config.rubric import read_rubric, rubric_path
from judgekit.formats.text import open_text, read_bytes
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.template import in_our_words, placeholders

_SETTINGS = f"""\
rubric: {RUBRIC}

# The judges that judgekit runs. For verdicts that you already have: judgekit import verdicts FILE
judges:
  # luna:  {{model: "openai:gpt-6-luna", samples: 5}}
  # local: {{model: "openai:smollm2", base_url: "http://127.0.0.1:8089/v1", concurrency: 2}}
  # mine:  {{model: "anthropic:claude-haiku-5-5", prompt: my_grader.txt}}
  # rules: {{function: "checks:grade", depends_on: [words.txt]}}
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


def start(
    folder: Path, rubric: str | None = None, model: str | None = None, prompt: Path | None = None
) -> ProjectConfig:
    """No file that is already there is replaced. `model` and `prompt` are those of a first judge."""
    if (folder / SETTINGS).exists():
        raise InputError(f"{folder / SETTINGS} is there already. See where the project stands with: judgekit status")
    if prompt and not model:
        raise InputError("--prompt goes with the model that it is for: --model openai:NAME or anthropic:NAME")
    source = rubric or (folder / RUBRIC if (folder / RUBRIC).exists() else None)
    if source:
        read_rubric(source)
    copies = {RUBRIC: read_bytes(rubric_path(source)) if source else _RUBRIC.encode()}
    copies |= {prompt.name: read_bytes(prompt, MAX_BYTES)} if prompt else {}
    for name, content in copies.items():
        if (folder / name).exists() and read_bytes(folder / name) != content:
            raise InputError(f"{folder / name} is there already, and is another file. Use that one, or move it away.")
    settings = _SETTINGS + (_first_judge(model, prompt) if model else "")
    for name, content in (copies | {".gitignore": f"{DATABASE}-*\n".encode(), SETTINGS: settings.encode()}).items():
        if not (folder / name).exists():
            with replacing(folder / name) as draft:
                draft.write_bytes(content)
    project = ProjectConfig.at(folder)
    with project.store():
        return project


def _first_judge(model: str, prompt: Path | None) -> str:
    """Named after its prompt, else its model."""
    settings = {"model": validated(JudgeSettings, {"model": model}, lambda _: "--model").model}
    if prompt:
        placeholders(in_our_words(open_text(prompt).read(), str(prompt)), str(prompt))
        settings["prompt"] = prompt.name
    name = re.sub(r"[^\w.-]+", "-", prompt.stem if prompt else model.partition(":")[2]).strip(".-")[:50] or "judge"
    return f"  {name}: {yaml.safe_dump(settings, default_flow_style=True, allow_unicode=True, width=math.inf)}"

"""The options and commands in a remedy, as the controls and pages that stand for them in the app."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from judgekit.core.errors import JudgekitError
from judgekit.core.remedies import Command, Option, Text, worded

REPLACE = "Where the project differs, take the file’s word"
WHOSE = "Whose grades they are, if no column says"
CAP = "Spend at most"
FRESH = "Draw fresh samples"
WAIVE = "Checks to waive"
MASK = "Mask e-mail addresses, and phone and card numbers"
SAMPLE = "Take only a sample of this many items"

_ROLES = "the lists of the columns’ roles"
CONTROLS = {
    "replace": f"a tick at “{REPLACE}”",
    "name": f"a name under “{WHOSE}”",
    "max_cost": f"“{CAP}”",
    "fresh": f"“{FRESH}”",
    "waive": f"“{WAIVE}” on the Report page",
    "redact": f"“{MASK}”",
    "sample": f"“{SAMPLE}”",
    "rename": "the lists of the scores’ questions",
    "rubric": "the Rubric page",
    "levels": "the levels on the Rubric page",
    "columns": _ROLES,
    "human": _ROLES,
    "judge": _ROLES,
    "text": _ROLES,
}
PAGES = {
    "import": "the Import page",
    "label": "the Label page",
    "invite": "the Team page",
    "status": "the Start page",
    "calibrate": "“Calibrate now” on the Report page",
    "run": "“Calibrate now” on the Report page",
    "align": "“Find a better judge” on the Revise page",
    "carry-over": "“They still hold” on the Progress page",
}
_FOR_A_DEVELOPER = ("load", "check")


def in_app(step: Option | Command) -> str:
    """Return an option or a command in the app's words. One that the app lacks is left to a developer."""
    if isinstance(step, Option):
        return CONTROLS.get(step.name) or f"the setting “{step.name.replace('_', ' ')}”, which a developer can give"
    name = step.name.split()[0]
    if name in _FOR_A_DEVELOPER:
        return f"give your developers {PurePath(step.argument).name or 'its certificate'}, from the certificates folder"
    if name == "plan":
        return "ask a developer to plan the labeling"
    if name not in PAGES:
        return f"the step “{name}”, which a developer can run"
    with_control = step.option and step.option.name in ("replace", "fresh")
    return f"{PAGES[name]}, with {in_app(step.option)}" if step.option and with_control else PAGES[name]


def for_lead(said: Text | JudgekitError) -> str:
    """Return an error, a notice or a reason in the app's words."""
    return said.message(in_app) if isinstance(said, JudgekitError) else worded(said, in_app)


def wording_text(wording: Mapping[str, Any]) -> str:
    """Return a dimension's `wording` as lines to read: the question, the criteria, the levels and the rest."""
    rest = {key: value for key, value in wording.items() if key not in ("question", "criteria", "levels")}
    lines = [
        wording.get("question", "(The earlier wording is not known.)"),
        *(f"• {criterion}" for criterion in wording.get("criteria", ())),
        *(f"Level {level}{f': {meaning}' * bool(meaning)}" for level, meaning in wording.get("levels", {}).items()),
        *(f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in rest.items()),
    ]
    return "".join(f"{line}\n" for line in lines)

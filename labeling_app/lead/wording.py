"""The options and commands in a remedy, as the controls and pages that stand for them in the app."""

from judgekit.core.remedies import Command, Option, in_terminal

_CONTROLS = {
    "replace": "a tick at “Where the project differs, take the file’s word”",
    "name": "a name under “Whose they are”",
    "max_cost": "“Spend at most”",
}
_PAGES = {"import": "Import", "label": "Label", "calibrate": "Report", "invite": "Team"}


def in_app(step: Option | Command) -> str:
    """Return an option or a command in the app's words. One that the app lacks is given as it is typed."""
    if isinstance(step, Command):
        page = _PAGES.get(step.name.split()[0])
        return f"the {page} page" if page else in_terminal(step)
    if step.name == "columns" and step.key:
        return f"its name under “The column that holds the {step.key.rpartition('.')[2]}”"
    return _CONTROLS.get(step.name) or in_terminal(step)

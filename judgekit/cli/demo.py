"""judgekit demo"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.calibrate import certificates
from judgekit.cli.options import AsJson, Details
from judgekit.cli.output import deliver, say
from judgekit.core.errors import CouldNotFinish, counted
lazy from judgekit.demo.build import BUNDLED, NOTES, RELEASES, build
lazy from judgekit.demo.notes import group_some
lazy from judgekit.formats.config.project import REPORTS
lazy from judgekit.project import Project


def demo(
    study: Annotated[
        str, Argument(help="support, notes, booking or research; or nq301 or llmbar (downloaded).")
    ] = "support",
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: judgekit-demo, or judgekit-demo-STUDY]")] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", envvar="JUDGEKIT_MIRROR", help="Download from URL/REPOSITORY/PATH.")
    ] = None,
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    """Build an example project and show what it finds. It needs no key."""
    folder = out or Path("judgekit-demo" if study == BUNDLED else f"judgekit-demo-{study}")
    project, credit = build(study, folder, mirror, lambda message: print(message, file=sys.stderr))
    if study == NOTES:
        _show_modes(project, folder, credit, as_json)
        return
    report = project.calibrate()
    report.notices.insert(0, credit)
    report.save(folder / REPORTS)
    if study in RELEASES:
        _show_releases(RELEASES[study], folder, credit, as_json)
        return
    written = f"The project is in {folder}. {certificates(report, folder)}"
    deliver(report, folder / REPORTS, as_json=as_json, details=details, written=written)


def _show_modes(project: Project, folder: Path, credit: str, as_json: bool) -> None:
    """Show the way from notes to a dimension, and leave the steps themselves for the user to take in the app."""
    group_some(modes := project.modes())
    found, suggested = modes.overview(), modes.suggest()
    draft = modes.draft(found.modes[0].name)
    lines = [credit, "", *str(found).splitlines(), "", "Suggested by their wording:"]
    lines += [f"{len(each.notes):5}  {each.name}" for each in suggested]
    lines += ["", f"A draft dimension, with {counted(len(draft.examples), 'penalty example')}:", f"  {draft.question}"]
    lines += [f"  - {criterion}" for criterion in draft.criteria]
    data = {
        "modes": {mode.name: mode.items for mode in found.modes},
        "suggested": {each.name: [note.item for note in each.notes] for each in suggested},
        "draft": draft.model_dump(mode="json", exclude_defaults=True),
    }
    say([*lines, "", f"Next: cd {folder}, then judgekit label, and open the Modes page."], data if as_json else None)


def _show_releases(commands: list[str], folder: Path, credit: str, as_json: bool) -> None:
    """Decide the example releases by the real commands, so that each can be typed again."""
    lines, found = [credit, f"The judge is calibrated. In {folder}:"], {}
    for command in commands:
        done = subprocess.run(
            [sys.executable, "-m", "judgekit", *command.split(), "--json"],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if "decision" not in (result := json.loads(done.stdout or "{}")):
            raise CouldNotFinish(done.stderr.strip())
        found[Path(result["folder"]).name] = result
        lines += ["", f"$ judgekit {command}", result["headline"]]
        lines += [f"  {rule['why']}." for rule in result["rules"] if rule["why"]][:2]
    say([*lines, "", f"Next: open {folder / 'reports' / [*found][-2] / 'report.html'}"], found if as_json else None)

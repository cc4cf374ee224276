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
from judgekit.core.errors import CouldNotFinish
lazy from judgekit.demo.build import BUNDLED, RELEASES, build
lazy from judgekit.formats.config.project import REPORTS


def demo(
    study: Annotated[str, Argument(help="support, booking or research; or nq301 or llmbar (downloaded).")] = "support",
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: judgekit-demo, or judgekit-demo-STUDY]")] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", envvar="JUDGEKIT_MIRROR", help="Download from URL/REPOSITORY/PATH.")
    ] = None,
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    """Build an example project and calibrate it. It needs no key."""
    folder = out or Path("judgekit-demo" if study == BUNDLED else f"judgekit-demo-{study}")
    project, credit = build(study, folder, mirror, lambda message: print(message, file=sys.stderr))
    report = project.calibrate()
    report.notices.insert(0, credit)
    report.save(folder / REPORTS)
    if study in RELEASES:
        _show_releases(RELEASES[study], folder, credit, as_json)
        return
    written = f"The project is in {folder}. {certificates(report, folder)}"
    deliver(report, folder / REPORTS, as_json=as_json, details=details, written=written)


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
        rates = [
            f"{name} {rate['failure_rate']['value']:.1%}" for name, rate in result["rates"].items() if rate["failed"]
        ]
        lines += ["", f"$ judgekit {command}", f"{result['decision'].upper()}. Failures: {', '.join(rates) or 'none'}."]
        lines += [f"  {rule['why']}." for rule in result["rules"] if rule["why"]][:2]
    say([*lines, "", f"Next: open {folder / 'reports' / [*found][-2] / 'report.html'}"], found if as_json else None)

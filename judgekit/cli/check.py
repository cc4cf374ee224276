"""judgekit check"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from judgekit.cli.options import AsJson, Many
from judgekit.cli.output import say
from judgekit.core.errors import InputError, NotCertified


def check(
    certificate: Annotated[Path, Argument(help="certificates/JUDGE.json")],
    dimension: Annotated[Many, Option(metavar="NAME", help="Check only this one. Repeatable.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print only Markdown, for a job summary.")] = False,
    as_json: AsJson = False,
) -> None:
    """For CI: is the judge certified on every dimension, current and unchanged?

    Exits with 0 if so, 1 if it fails, and 3 if it is undecided.
    """
    from judgekit.calibration.certificate import Standing
    from judgekit.formats.certificate import read_certificate
    from judgekit.project.inspection import passed, standings

    if markdown and as_json:
        raise InputError("Choose --markdown or --json.")
    found = refusal = None
    asked: dict[str, Standing] = {}
    try:
        found, asked = passed(certificate, dimension)
    except NotCertified as error:
        refusal = error
        with suppress(NotCertified):
            found = read_certificate(certificate)
            asked = standings(found, dimension)
    if junit or markdown:
        from judgekit.core.drafts import write_text
        from judgekit.report.checked import Checked

        checked = Checked(found.name if found else certificate.stem, found, asked, refusal)
        if junit:
            write_text(junit, checked.to_junit())
    if markdown:
        say([checked.to_markdown()])
    elif refusal:
        say([str(refusal)], {"status": refusal.reason, "message": str(refusal)} if as_json else None)
    elif found:
        lines = [f"{found.name} is certified until {found.expires:%Y-%m-%d}."]
        lines += [f"  {name}: {standing.summary}" for name, standing in asked.items()]
        lines.append(
            f"Next: rely on it. Before that day, renew it with: judgekit {'recheck' if found.judge else 'calibrate'}"
        )
        data = {"status": "certified", "expires": found.expires.isoformat(), "dimensions": list(asked)}
        say(lines, data if as_json else None)
    raise Exit(0 if refusal is None else 3 if refusal.reason == "inconclusive" else 1)

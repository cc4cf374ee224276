"""judgekit check"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from judgekit.cli.options import AsJson, Many
from judgekit.cli.output import say
from judgekit.core.errors import InputError
from judgekit.core.remedies import in_terminal
lazy from judgekit.certificates.certificate import Checked
lazy from judgekit.certificates.check import checked
lazy from judgekit.core.drafts import write_text
lazy from judgekit.report import checked as forms


def check(
    certificates: Annotated[list[Path], Argument(metavar="CERTIFICATE…", help="certificates/JUDGE.json")],
    dimension: Annotated[Many, Option(metavar="NAME", help="Check only this one. Repeatable.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print only Markdown, for a job summary.")] = False,
    as_json: AsJson = False,
) -> None:
    """For CI: is each judge certified on every dimension, current and unchanged?

    Exits with 0 if so, 1 if one fails, and 3 if one is undecided.
    """
    if markdown and as_json:
        raise InputError("Choose --markdown or --json.")
    found = [checked(path, dimension) for path in certificates]
    if junit:
        write_text(junit, forms.as_junit(found))
    if markdown:
        say(map(forms.as_markdown, found))
    else:
        ordered = sorted(found, key=lambda each: (each.status != "certified", each.status != "inconclusive"))
        step = [] if ordered[-1].refusal else ["Next: rely on it until then. judgekit recheck or calibrate renews it."]
        data = _data(ordered[-1]) | {"judges": {each.name: _data(each) for each in found}}
        say([*map(_text, ordered), *step], data if as_json else None)
    reasons = {each.status for each in found if each.refusal}
    raise Exit(0 if not reasons else 3 if reasons == {"inconclusive"} else 1)


def _text(found: Checked) -> str:
    if found.refusal:
        return found.refusal.message(in_terminal)
    assert found.certificate
    lines = (f"  {name}: {status.summary}" for name, status in found.statuses.items())
    return "\n".join([f"{found.name} is certified until {found.certificate.expires:%Y-%m-%d}.", *lines])


def _data(found: Checked) -> dict[str, object]:
    expires = found.certificate and found.certificate.expires.isoformat()
    return {"status": found.status, "message": _text(found), "expires": expires, "dimensions": [*found.statuses]}

"""Having judgekit look for a better version of a judge."""

from judgekit.labeling.service import LabelingService
from labeling_app.lead import working
from labeling_app.lead.parts import confirmed, errors_shown, section
from labeling_app.lead.wording import for_lead
from labeling_app.text import message

_EFFECTS = [
    "This asks the judges’ models many times about the dev items, within the cap above, or $5. No label changes.",
    "If a version helps, it is added as a new judge, and measured on the held-out items alone.",
    "Your own judges and their certificates stay as they are. A version that was added this way before is replaced.",
]


def aligning(desk: LabelingService, token: str, most: float | None) -> None:
    """Show the way to align the judges, and the recommendation that came of it."""
    section("Or have judgekit try", "It tries other versions of your judges on the dev items, and recommends one.")
    with errors_shown():
        if not working.busy(desk) and confirmed("Find a better judge", "align", _EFFECTS, "Yes, look for one"):
            working.start(desk, token, "align", "Looking for a better judge", lambda own: own.align(max_cost=most))
    if job := working.follow(desk, token, "align"):
        message("\n".join(map(for_lead, job.result.lines())))

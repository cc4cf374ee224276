"""Labels that were given under an earlier wording, and carrying them over."""

import streamlit as st

from judgekit.core.errors import counted
from judgekit.labeling.overview import StaleLabels
from judgekit.project import Project
from labeling_app.lead.parts import changed_words, confirmed, done, plain, section
from labeling_app.lead.wording import wording_text


def stale_labels(project: Project, found: list[StaleLabels]) -> None:
    """Show each dimension's stale labels beside what changed, with a way to count them again."""
    if not found:
        return
    section("Stale labels", "They are kept, but do not count, since the experts were asked something else.")
    rubric = project.rubric
    for each in found:
        with st.container(border=True):
            if each.other_text:
                plain(f"{counted(each.other_text, 'label')} on {each.dimension}: the item’s text has changed since.")
            if not each.reworded:
                continue
            labels = f"{counted(each.reworded, 'label')} on {each.dimension}"
            if each.dimension in rubric.by_name:
                plain(f"{labels}, from before this change. Their items are back in the queue.")
                name: str | None = each.dimension
            else:
                plain(f"{labels}, which is no longer in the rubric.")
                name = st.selectbox("It is now called", rubric.by_name, None, key=f"now {each.dimension}", width=360)
            if name is None:
                continue
            for old in each.wordings:
                changed_words(wording_text(old), wording_text(rubric.by_name[name].wording))
            effects = [
                f"{labels} will count again, as answers to today’s wording, in reports and certificates too.",
                "Do this only if the experts would have answered the same. It cannot be taken back.",
            ]
            if confirmed("They still hold", f"carry {each.dimension}", effects, "Yes, count them again"):
                carried = project.carry_over(name, None if name == each.dimension else each.dimension)
                unfit = f" {carried.off_scale:,} stay stale, since their answer is no longer on the scale."
                done(f"Counted again: {counted(carried.labels, 'label')}.{unfit * bool(carried.off_scale)}")

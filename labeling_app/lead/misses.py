"""The dev items on which a judge and the experts differ."""

import streamlit as st

from judgekit.improve.dev import Miss
from judgekit.improve.revision import Revision
from judgekit.labeling.overview import dev_was_shown, state_of
from judgekit.labeling.service import LabelingService
from labeling_app.lead.latest import Latest, latest
from labeling_app.lead.parts import confirmed, done, kept, link, plain, section
from labeling_app.lead.session import on_this_page
from labeling_app.text import message, show_item, table


def misses(desk: LabelingService, token: str, revision: Revision) -> bool:
    """Show a judge's disagreements, with a way to correct a label. Return whether there are any."""
    section("Where they differ", "Only the dev items are shown. The rest are held out, to test the judge fairly.")
    with desk.visit(token, lead=True) as (_, store), desk.board(store) as board:
        shown, state = dev_was_shown(store), (state_of(board, store, verdicts=True), revision.prompt)
    if not (shown or on_this_page().get("show dev")):
        message("Once you have seen these, a judge that you add or change is measured on the held-out items alone.")
        st.button("Show them", on_click=on_this_page().update, args=[{"show dev": True}])
        return False
    own = latest(desk.folder, f"misses {revision.judge} {revision.dimension.name} {revision.dimension.version}")
    found: list[Miss] | None = own.get(state, lambda: revision.misses)
    with st.container():
        if own.behind:
            _until_known(own)
    if found is None:
        return False
    groups: dict[tuple[str, str], list[Miss]] = {}
    for miss in found:
        groups.setdefault((miss.found.reference, miss.found.verdict), []).append(miss)
    if not (ordered := sorted(groups.items(), key=lambda entry: -len(entry[1]))):
        message("No disagreement is known. If the judge is new or has changed, it has yet to grade the items.")
        link("Report", "Calibrate")
        return False
    table(["Experts said", "The judge said", "Dev items"], [[*said, f"{len(group):,}"] for said, group in ordered])
    _inspect(revision, [miss for _, group in ordered for miss in group])
    return True


@st.fragment(run_every=0.5)
def _until_known(figure: Latest[object]) -> None:
    if not figure.busy:
        st.rerun()
    plain("Looking for disagreements…", quiet=True)


def _inspect(revision: Revision, found: list[Miss]) -> None:
    titled = {f"Experts {miss.found.reference}, judge {miss.found.verdict}: {miss.item.id}": miss for miss in found}
    which = f"{revision.judge} {revision.dimension.name}"
    item, said = miss = titled[st.selectbox("Disagreement", list(titled), **kept("miss", which))]
    table(["The judge’s explanation", "The experts’ notes"], [[said.explanation or "–", "\n".join(said.notes) or "–"]])
    with st.container(border=True):
        show_item(item)
    effects = revision.effects_of_correcting(miss).lines
    if confirmed("The judge is right: correct the label", f"correct {which} {item.id}", effects, "Yes, correct it"):
        revision.correct(miss)
        done(f"{item.id} now counts as {said.verdict} in revising.")

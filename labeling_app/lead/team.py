"""Inviting experts, and ending their links."""

import streamlit as st

from judgekit.core.errors import quoted
from judgekit.labeling import access
from judgekit.labeling.overview import known_as
from judgekit.labeling.service import LabelingService
from labeling_app.lead.parts import confirmed, done, errors_shown, heading, plain, section
from labeling_app.lead.session import on_this_page, project_of
from labeling_app.text import message, table, when


def team(desk: LabelingService, token: str) -> None:
    heading("Team", "Each person gets a link of their own. It needs no account or password.")
    with errors_shown():
        _invite(desk, token)
    _people(desk, token)


def _invite(desk: LabelingService, token: str) -> None:
    here = on_this_page()
    with st.form("invite", clear_on_submit=True, width=720):
        typed = st.text_input("Name, as it will stand beside their labels", max_chars=60)
        is_lead = st.checkbox("A lead, who can also open these pages")
        if st.form_submit_button("Make a link", type="primary"):
            here.update(inviting=(typed, is_lead), invited=None)
    if here.get("inviting"):
        name, is_lead = here["inviting"]
        with desk.visit(token, lead=True) as (_, store), desk.board(store) as board:
            known = known_as(board, store, name)
        if known is None or _is_the_same_person(known):
            here["inviting"] = None
            here["invited"] = known or name, project_of(desk, token).invite(known or name, lead=is_lead)
            st.rerun()
    if here.get("invited"):
        name, address = here["invited"]
        message(f"Send this to {name} alone. It is not shown again once you leave this page.", "success")
        st.code(address, None, wrap_lines=True)
        if address.startswith(("http://127.0.0.1", "http://localhost")):
            plain("It works on this computer only. Whoever set the app up can give it a shared address.", quiet=True)


def _is_the_same_person(known: str) -> bool:
    with st.container(border=True, width=720):
        plain(f"The project already has {quoted(known)}. Is this the same person?")
        plain("If so, the new link goes on with their labels, and can change them.", quiet=True)
        with st.container(horizontal=True):
            st.button("No, I will choose another name", on_click=on_this_page().update, kwargs={"inviting": None})
            return st.button("Yes, make them another link")


def _people(desk: LabelingService, token: str) -> None:
    with desk.visit(token, lead=True) as (me, store):
        people, revoked = access.people(store), access.revoked(store)
    section("People")
    rows = [[name, link.role.capitalize(), f"Invited {when(link.at)}"] for name, link in people.items()]
    table(["Name", "Role", "Link"], rows + [[name, "–", f"Revoked {when(at)}"] for name, at in revoked.items()])
    if others := [name for name in people if name != me.name]:
        chosen = st.selectbox("End someone’s access", others, None, placeholder="Choose a person", width=360)
        effects = [f"Every link of {chosen} stops working at once. Their labels stay, and you can invite them again."]
        if chosen and confirmed("Revoke", f"revoke {chosen}", effects, "Yes, revoke"):
            project_of(desk, token).revoke(chosen)
            done(f"The links of {chosen} no longer work.")

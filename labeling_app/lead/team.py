"""Inviting experts, and ending their links."""

import streamlit as st

from judgekit.labeling import access
from judgekit.labeling.service import LabelingService
from labeling_app.lead.session import project_of
from labeling_app.text import message, table, when


def team(desk: LabelingService, token: str) -> None:
    with desk.visit(token, lead=True) as (me, store):
        st.subheader("Invite", anchor=False)
        with st.form("invite", clear_on_submit=True, width=700):
            name = st.text_input(
                "Name", max_chars=60, help="It stands beside their labels. The same name is the same person."
            )
            lead = st.checkbox("A lead, who can also open these pages")
            invited = st.form_submit_button("Make a link", type="primary")
        if invited:
            link = project_of(desk, token).invite(name, lead=lead)
            message(f"Send this to {name} alone. It is not shown again.", "success")
            st.code(link, None, wrap_lines=True)
            if link.startswith(("http://127.0.0.1", "http://localhost")):
                st.caption("It works on this computer only. For a team, start judgekit label with a proxy’s address.")

        st.subheader("People", anchor=False)
        listing = st.container()
        others = [name for name in access.people(store) if name != me.name]
        if others:
            with st.form("revoke", border=False, width=700), st.container(horizontal=True, vertical_alignment="bottom"):
                chosen = st.selectbox(
                    "End someone’s links. Their labels stay.", others, None, placeholder="Choose a person"
                )
                revoked = st.form_submit_button("Revoke")
            if revoked and chosen:
                project_of(desk, token).revoke(chosen)
                st.rerun()
        with listing:
            table(
                ["Name", "Role", "Invited"],
                [[name, link.role, when(link.at)] for name, link in access.people(store).items()],
            )

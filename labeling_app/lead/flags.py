"""Flagged items and notes."""

import streamlit as st

from judgekit.labeling.overview import clear_flag, item_of, remarks
from judgekit.labeling.service import LabelingService
from judgekit.report.item_view import ITEM_CSS, item_html
from labeling_app.text import message, table, when

_LISTED = 200


def flags(desk: LabelingService, token: str) -> None:
    st.subheader("Flags and notes", anchor=False)
    with desk.visit(token, lead=True) as (_, store):
        with desk.board(store) as board:
            found = {(remark.item, remark.annotator): remark for remark in remarks(board)}
        if not found:
            message("Nobody has flagged an item or written a note.")
            return
        rows = [
            ["Flagged" * each.flagged, each.item, each.annotator, each.note, each.step, when(each.at)]
            for each in found.values()
        ]
        with st.container(height=320 if len(rows) > 7 else "content", border=False):
            table(["", "Item", "Expert", "Note", "First wrong step", "When"], rows[:_LISTED])
        chosen = st.selectbox("Look at an item", found, format_func=lambda key: f"{key[0]} ({key[1]})", key="remark")
        remark = found[chosen]
        if remark.flagged and st.button("Clear this flag", key=f"clear {chosen}"):
            clear_flag(store, remark)
            st.rerun()
        if remark.note:
            message(remark.note)
        st.html(f"<style>{ITEM_CSS}</style>")
        st.html(item_html(item_of(store, remark), remark.step.partition(":")[0]))

"""Flagged items and notes."""

from html import escape
from itertools import islice

import streamlit as st

from judgekit.labeling.overview import clear_flag, item_of, remarks, remarks_to_show
from judgekit.labeling.service import LabelingService
from labeling_app.lead.parts import done, heading, held_out, plain
from labeling_app.text import message, show_item, table, when

_LISTED = 200


def flags(desk: LabelingService, token: str) -> None:
    heading("Flags and notes", "What the experts wrote, and the items that they want you to look at.")
    with desk.visit(token, lead=True) as (_, store):
        with desk.board(store) as board:
            every = remarks(board)
        found = {(each.item, each.annotator): each for each in remarks_to_show(every, store, desk.config.rubric)}
        held_out(len(every) - len(found))
        if not found:
            message("There is no flag or note to show." if every else "Nobody has flagged an item or written a note.")
            return
        rows = [
            ["Flagged" * each.flagged, each.item, each.annotator, each.note, each.step, when(each.at)]
            for each in islice(found.values(), _LISTED)
        ]
        with st.container(key="long-table"):
            table(["Flag", "Item", "Expert", "Note", "First wrong step", "When"], rows)
        if len(found) > _LISTED:
            plain(f"These are the first {_LISTED} of {len(found):,}. The list below has them all.", quiet=True)
        chosen = st.selectbox("Look at an item", found, format_func=lambda key: f"{key[0]} ({key[1]})", key="remark")
        remark = found[chosen]
        if remark.flagged and st.button("Clear this flag", key=f"clear {chosen}"):
            clear_flag(store, remark)
            done("The flag is cleared.")
        if remark.passage:
            st.html(f'<blockquote class="jk-text" dir="auto">{escape(remark.passage)}</blockquote>')
        if remark.note:
            message(remark.note)
        with st.container(border=True):
            show_item(item_of(store, remark), remark.step.partition(":")[0])

"""Importing a file without a terminal."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from judgekit.core.errors import InputError
from judgekit.formats.reading.sources import SUFFIXES
from judgekit.labeling.service import LabelingService
from labeling_app.lead.session import project_of
from labeling_app.lead.wording import in_app
from labeling_app.text import message

_COLUMNS = {
    "items": "Columns: id, and input with output; or output_a and output_b; or messages.",
    "labels": "Columns: item_id, dimension, annotator, value; or a column for each dimension.",
    "verdicts": "Columns: item_id, dimension, judge, value; or a column for each dimension.",
}


def upload(desk: LabelingService, token: str) -> None:
    st.subheader("Import", anchor=False)
    what = st.radio("The file holds", _COLUMNS, format_func=str.capitalize, horizontal=True)
    file = st.file_uploader(_COLUMNS[what], list(SUFFIXES), width=700)
    with st.expander("If the file is unusual", width=700):
        fields = ["id", "input", "output"] if what == "items" else ["item_id", "value"]
        own = {field: st.text_input(f"The column that holds the {field}").strip() for field in fields}
        name = st.text_input("Whose they are, if no column says").strip() if what != "items" else ""
        replace = st.checkbox("Where the project differs, take the file’s word")
    if not st.button("Import", type="primary", disabled=file is None) or file is None:
        return
    columns = {field: column for field, column in own.items() if column}
    with TemporaryDirectory() as folder, st.spinner("Importing…"):
        path = Path(folder, f"upload{Path(file.name).suffix}")
        path.write_bytes(file.getvalue())
        try:
            done = project_of(desk, token).import_files(path, what=what, columns=columns, name=name, replace=replace)
        except InputError as error:
            raise InputError(error.message(in_app).replace(str(path), file.name)) from None
    message("\n".join(done.lines()), "success")

"""Importing files, and undoing the last import."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import streamlit as st

from judgekit.core.errors import JudgekitError, counted, listed
from judgekit.formats.reading.preview import Preview
from judgekit.formats.reading.sources import SUFFIXES
from judgekit.formats.tables.workbook import sheet_names
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.lead.columns import chosen_roles
from labeling_app.lead.parts import confirmed, done, errors_shown, heading, kept, plain, section
from labeling_app.lead.session import on_this_page, project_of
from labeling_app.lead.wording import MASK, REPLACE, SAMPLE, WHOSE, for_lead
from labeling_app.text import message, when


@dataclass
class _Uploads:
    """A tab's files that wait to be imported. They outlast a change of page, and are deleted when the tab is gone."""

    folder: TemporaryDirectory[str] = field(default_factory=TemporaryDirectory)
    waiting: list[Path] = field(default_factory=list)
    previews: dict[tuple[str, str], Preview] = field(default_factory=dict)
    sheets_left: dict[Path, list[str]] = field(default_factory=dict)
    taken: int = 0

    def preview(self, project: Project, source: str) -> Preview:
        if (key := (source, project.rubric.model_dump_json())) not in self.previews:
            self.previews[key] = project.preview(source)
        return self.previews[key]

    def sheets(self, path: Path) -> list[str]:
        """Return the sheets that are still to be imported, of a workbook that has several."""
        if path not in self.sheets_left:
            self.sheets_left[path] = names if len(names := sheet_names(path)) > 1 else []
        return self.sheets_left[path]

    def drop(self, paths: list[Path]) -> None:
        for path in paths:
            self.waiting.remove(path)
            path.unlink()

    def named(self, text: str) -> str:
        """Return a message with each file under the name that the lead knows."""
        for path in self.waiting:
            text = text.replace(str(path), path.name)
        return text


def upload(desk: LabelingService, token: str) -> None:
    heading("Import", "Bring in items, experts’ labels and judges’ verdicts. One sheet may hold all three.")
    project = project_of(desk, token)
    if "uploads" not in st.session_state:
        st.session_state["uploads"] = _Uploads()
    uploads: _Uploads = st.session_state["uploads"]
    with st.container():
        if receipt := on_this_page().get("receipt"):
            message(receipt, "success")
    if not uploads.waiting:
        _choose(uploads)
        with errors_shown():
            _undo(project)
        return
    with st.container():
        try:
            _review(project, uploads)
        except JudgekitError as error:
            message(uploads.named(for_lead(error)), "error")
    st.button("Close this file", on_click=uploads.drop, args=[uploads.waiting[:1]])


def _choose(uploads: _Uploads) -> None:
    label = (
        "Spreadsheets, files of transcripts, or logs of other tools. You see what is in them before they are imported"
    )
    files = st.file_uploader(label, list(SUFFIXES), True, key=f"files {uploads.taken}", width=720)
    for file in files:
        name = Path(file.name.replace("#", "-").replace("\0", ""))  # after a #, a reader expects a sheet's name
        path = Path(mkdtemp(dir=uploads.folder.name), name.stem[:50] + name.suffix)
        path.write_bytes(file.getvalue())
        uploads.waiting.append(path)
    if files:
        uploads.taken += 1
        on_this_page()["receipt"] = ""
        st.rerun()


def _review(project: Project, uploads: _Uploads) -> None:
    """Show the first file that waits, and import it when asked. Logs of one kind are imported together."""
    first, here = uploads.waiting[0], on_this_page()
    section(first.name, f"Then {listed(path.name for path in uploads.waiting[1:])}." * (len(uploads.waiting) > 1))
    sheets = uploads.sheets(first)
    sheet = st.selectbox("Sheet", sheets, width=360, **kept(str(first), "sheet")) if sheets else None
    source = f"{first}#{sheet}" if sheet else str(first)
    seen, batch = uploads.preview(project, source), [first]
    if not seen.roles:
        batch += [path for path in uploads.waiting[1:] if _is_like(project, uploads, path, seen)]
    if (roles := chosen_roles(project, seen, source)) is None:
        return
    options = _options(source)
    if st.button(f"Import {len(batch):,} files" if len(batch) > 1 else "Import", type="primary"):
        with st.spinner("Importing…"):
            receipt = project.import_files([source, *map(str, batch[1:])], **roles, **options)
            here["receipt"] = uploads.named("\n".join(map(for_lead, receipt.lines())))
            if sheets[1:]:
                sheets.remove(sheet or "")
            else:
                uploads.drop(batch)
        st.rerun()


def _is_like(project: Project, uploads: _Uploads, path: Path, seen: Preview) -> bool:
    try:
        other = uploads.preview(project, str(path))
    except JudgekitError:  # it says why when its turn comes
        return False
    return (other.format, other.names) == (seen.format, seen.names)


def _options(key: str) -> dict[str, Any]:
    with st.expander("More choices", width=720):
        return {
            "name": st.text_input(WHOSE, **kept(key, "name")).strip(),
            "sample": st.number_input(SAMPLE, 1, value=None, placeholder="All of them", **kept(key, "sample")),
            "redact": st.checkbox(MASK, **kept(key, "mask")),
            "replace": st.checkbox(REPLACE, **kept(key, "replace")),
        }


def _undo(project: Project) -> None:
    if (last := project.last_import()) is None:
        return
    section("The last import")
    plain(f"On {when(last.at)}, from {listed(last.sources)}")
    if last.obstacle:
        plain(f"It can no longer be undone: {last.obstacle}.", quiet=True)
        return
    counts = {"item": last.items, "label": last.labels, "verdict": last.verdicts}
    removed = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    effects = [
        f"This takes back {removed}. Whatever the import replaced comes back.",
        *[f"Someone has worked on {counted(last.kept, 'item')} since: that work and its items stay."] * bool(last.kept),
        "A certificate that rests on what is taken back is withdrawn.",
    ]
    if not removed:
        effects = ["Someone has worked on all of its items, so they stay. The import before it can then be undone."]
    if confirmed("Undo this import", f"undo {last.number}", effects, "Yes, undo it"):
        project.undo_import(last.number)
        on_this_page()["receipt"] = ""
        done("The import is undone.")

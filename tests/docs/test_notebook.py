import re

import nbformat
from nbclient import NotebookClient

from tests.docs.pages import ROOT


def test_the_notebook_goes_from_a_dataframe_to_a_loaded_judge(tmp_path):
    notebook = nbformat.read(ROOT / "docs/from-a-dataframe.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shown = "\n".join(each.get("text") or each.data["text/plain"] for cell in code for each in cell.outputs)
    assert not re.search(r"^\s*[!%]|subprocess", "\n".join(cell.source for cell in code), re.MULTILINE)
    assert re.search(r"careful +certified +120", shown) and re.search(r"lenient +rejected", shown)
    assert "careful: grading" in shown and shown.endswith("('fail', True)")

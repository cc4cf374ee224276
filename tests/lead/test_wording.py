import ast
from pathlib import Path

import pytest

import judgekit
import labeling_app
from judgekit.core.errors import InputError
from judgekit.core.remedies import Advice, Command, Option, in_python, joined, worded
from labeling_app.lead.parts import marked_change
from labeling_app.lead.wording import for_lead
from tests.lead.words import TYPED

# What no page of the app can come to show.
ELSEWHERE = ("cli", "demo", "release", "integrations", "api.py", "core/remedies.py", "labeling/process.py")
ELSEWHERE += ("report/checked.py", "project/status.py")  # a test suite's name, and the terminal's own Start page
FOR_WHOEVER_STARTS_IT = ("server.py", "guard.py")


def literals(path):
    tree = ast.parse(path.read_text("utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield from ((node.lineno, line) for line in node.value.splitlines() if not line.lstrip().startswith("#"))


def test_no_text_that_can_reach_a_page_spells_out_a_flag_or_a_command():
    """They go into `Advice` or an error as `Option` and `Command`, which the app words for itself."""
    package, app = Path(judgekit.__file__).parent, Path(labeling_app.__file__).parent
    files = [path for path in package.rglob("*.py") if not path.relative_to(package).as_posix().startswith(ELSEWHERE)]
    files += [path for path in app.rglob("*.py") if path.name not in FOR_WHOEVER_STARTS_IT]
    found = [
        f"{path}:{number}: {line}"
        for path in files
        for number, line in literals(path)
        if TYPED.search(line.replace("var(--", "").replace(" --tone:", ""))
    ]
    assert not found, "\n".join(found)


def test_advice_reads_as_in_a_terminal_and_keeps_its_parts_when_built_on():
    advice = Advice(t"{1234:,} left: {Command('import labels', 'my file.csv', Option('replace'))}")
    assert advice == "1,234 left: judgekit import labels 'my file.csv' --replace"
    longer = Advice(joined(" ", ["So.", advice]))
    assert worded(longer, in_python) == 'So. 1,234 left: project.import_labels("my file.csv", replace=True)'
    assert "left: the Import page, with a tick at" in for_lead(InputError("No.", longer))


@pytest.mark.parametrize("step", [Option("abandon_batches"), Command("plan", option=Option("doubtful"))])
def test_a_step_that_the_app_lacks_is_left_to_a_developer(step):
    said = for_lead(t"{step}")
    assert "a developer" in said
    assert not TYPED.search(said)


def test_a_users_own_dashes_stay():
    assert for_lead(Advice(t"{'--replace'} is an id")) == "--replace is an id"


def test_a_new_phrase_is_marked_as_one_and_not_woven_into_the_old():
    assert (
        marked_change("Is it free of it?", "Is the sum right?")
        == "Is <del>it free of it?</del><ins>the sum right?</ins>"
    )


def test_a_change_is_marked_word_by_word():
    marked = marked_change("Same.\nIt is <b>short</b>.\n回答正确\n", "Same.\nIt is polite.\n回答错误\n")
    assert (
        marked
        == "Same.\nIt is <del>&lt;b&gt;short&lt;/b&gt;.</del><ins>polite.</ins>\n回答<del>正确</del><ins>错误</ins>\n"
    )

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import assert_shown, blocks


@pytest.fixture
def follow(shop, monkeypatch, capsys):
    """Does what a page says, in its order: runs its commands and code, and writes the files that it shows.

    A `text` block has to be in what was last printed, or in the file that the text before it names as written.
    `instead` has what a person does, or what cannot be done here, by the beginning of its command, and
    returns what that prints.
    """

    def run(page, instead=None, check_output=True):
        said, printed = {}, ""
        for before, language, text in blocks(page):
            if named := re.search(r"In `([\w.]+)`:\s*$", before):
                Path(named[1]).write_text(text, "utf-8")
            elif language == "python":
                capsys.readouterr()
                exec(text, {})
                printed = capsys.readouterr().out
            elif language == "text" and check_output:
                written = re.search(r"is now a \w+ in `([\w.]+)`", before)
                assert_shown(page, text, Path(written[1]).read_text("utf-8") if written else printed)
            for line in text.splitlines() if language == "sh" else ():
                words = shlex.split(line, comments=True)
                if stand_in := next((do for start, do in (instead or {}).items() if line.startswith(start)), None):
                    printed = stand_in()
                elif words[0] == "cd":
                    monkeypatch.chdir(words[1])
                else:
                    assert words[0] == "judgekit"
                    done = said[" ".join(words[1:])] = shop(*words[1:])
                    assert done.code == int(line.partition("# exits with ")[2] or 0), (line, done)
                    assert done.out.splitlines()[-1].startswith("Next: ")
                    printed = done.out
        return said

    return run


@pytest.fixture
def empty(shop, server, monkeypatch):
    """No project yet, and OpenAI's address is the simulated provider's."""
    (shop.folder / "work").mkdir()
    monkeypatch.chdir("work")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    shop.folder /= "work"
    return shop


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Copies the demo, which is built once, to the current folder, and returns what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    printed = subprocess.check_output([sys.executable, "-m", "judgekit", "demo"], cwd=folder, encoding="utf-8")

    def copy():
        (folder / "judgekit-demo").copy_into(Path.cwd())
        return printed

    return copy

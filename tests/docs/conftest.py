import re
import shlex
from pathlib import Path

import pytest

from tests.docs.pages import blocks


@pytest.fixture
def follow(shop, monkeypatch):
    """Does what a page says, in its order: runs its commands and code, and writes the files that it shows.

    `instead` has what a person does, or what cannot be done here, by the beginning of its command.
    """

    def run(page, instead=None):
        said = {}
        for before, language, text in blocks(page):
            if named := re.search(r"In `([\w.]+)`:\s*$", before):
                Path(named[1]).write_text(text, "utf-8")
            elif language == "python":
                exec(text, {})
            for line in text.splitlines() if language == "sh" else ():
                words = shlex.split(line, comments=True)
                if stand_in := next((do for start, do in (instead or {}).items() if line.startswith(start)), None):
                    stand_in()
                elif words[0] == "cd":
                    monkeypatch.chdir(words[1])
                else:
                    assert words[0] == "judgekit"
                    done = said[" ".join(words[1:])] = shop(*words[1:])
                    assert done.code == 0 or (words[1] == "eval" and done.code != 2), (line, done)
                    assert done.out.splitlines()[-1].startswith("Next: ")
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

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.app_driver import CHROMIUM, chromium
from tests.loopback import Server
from tests.workshop import KEY, Workshop

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def studies():
    """The folder of public studies. Their tests are skipped without it, unless STUDIES names it."""
    folder = Path(os.environ.get("STUDIES") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        (pytest.fail if os.environ.get("STUDIES") else pytest.skip)(f"the public studies are not in {folder}")
    return folder.resolve()


@pytest.fixture
def run(tmp_path):
    """Runs the real command, in an empty folder."""

    def judgekit(*arguments):
        command = [sys.executable, "-m", "judgekit", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return judgekit


@pytest.fixture
def write(tmp_path):
    def file(name, content, encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return file


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    """Whatever the machine has set, a test reaches its own server alone."""
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "AZURE_", "AWS_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr("judgekit.judging.sender.FIRST_BACKOFF", 0.002)
    monkeypatch.setattr("judgekit.store.batches.FIRST_PAUSE", 0.01)
    with Server() as running:
        yield running


@pytest.fixture
def shop(tmp_path, monkeypatch, capsys):
    """A new project in the current folder."""
    monkeypatch.chdir(tmp_path)
    return Workshop(tmp_path, monkeypatch, capsys)


@pytest.fixture(scope="module")
def browser():
    """By the module, since Playwright keeps an event loop running in the thread for as long as it is open."""
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A job in the background ignores it, and so would the commands that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)

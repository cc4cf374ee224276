import re
import subprocess
import sys

from judgekit.cli import app


def test_help_lists_each_command_once_under_its_task_and_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "judgekit", "--help"], capture_output=True, text=True
    )
    first, *others = [re.findall(r"^  ([a-z-]+)  ", part, re.MULTILINE) for part in done.stdout.split("\n\n")[3:-1]]
    assert first == ["demo", "init", "import", "calibrate"] and len(others) > 3
    assert [*first, *(name for task in others for name in task)] == [each.name for each in app.registered_commands]
    assert not re.findall(r"\| +(rich|numpy|pydantic|yaml)$", done.stderr, re.MULTILINE)

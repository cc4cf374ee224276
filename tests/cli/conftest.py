from subprocess import CompletedProcess

import pytest

from judgekit.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and in this process, which saves starting Python each time."""
    monkeypatch.chdir(tmp_path)

    def judgekit(*arguments):
        monkeypatch.setattr("sys.argv", ["judgekit", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return judgekit

"""A full disk, a read-only folder, a damaged database and two commands at once: a clear message, and nothing lost."""

import os
import resource
import shutil
import subprocess
import sys

import pytest

from tests.workshop import sums

RULES = "def grade(item):\n    return {'correct': int(item.input.split()[0]) % 2}"


@pytest.fixture
def project(shop):
    shop.study()
    shop.write("rules.py", RULES)
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    shop.ok("export", "items", "items.xlsx")
    shop.jsonl(sums(4000)[80:], "more.jsonl")
    return shop


def start(*arguments, prefix=(), **options):
    command = [*prefix, sys.executable, "-B", "-m", "judgekit", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    out, err = process.communicate()
    assert "Traceback" not in err
    return process.returncode, out + err


def files(shop):
    every = (path for path in shop.folder.rglob("*") if path.is_file() and not path.name.startswith("judgekit.db"))
    return {path: path.read_bytes() for path in every if path.suffix != ".pyc"}


@pytest.mark.parametrize(
    ("room", "command"),
    [
        (100_000, "import more.jsonl"),
        (0, "status"),
        (1000, "check certificates/j.json --junit /dev/full/x"),
        (2000, "demo --out reports"),
    ],
)
def test_a_full_disk_leaves_everything_as_it_was(project, room, command):
    before, labels = files(project), project.json("status")
    code, said = finish(
        start(*command.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    )
    assert code == 4 and ("full disk" in said or "cannot be written" in said)
    assert files(project).items() >= before.items() and project.json("status") == labels
    assert not list(project.folder.rglob(".[0-9]*"))


@pytest.mark.parametrize("command", ["calibrate", "export items items.xlsx --replace"])
def test_a_write_that_fails_halfway_leaves_the_old_file(project, monkeypatch, command):
    def half(path, content, *_, **__):
        with path.open("wb") as file:
            file.write(b"half")
        raise OSError(28, "No space left on device")

    before = files(project)
    monkeypatch.setattr("pathlib.Path.write_text", half)
    monkeypatch.setattr("pathlib.Path.write_bytes", half)
    done = project(*command.split())
    assert done.code == 4 and "No space left" in done.err and files(project) == before


def test_a_full_disk_during_an_xlsx_export_is_a_message(project):
    project.ok("import", "more.jsonl")
    before = files(project)
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))}
    code, said = finish(start("export", "items", "all.xlsx", **full))
    assert code == 4 and "all.xlsx: cannot be written" in said and "Free some space" in said
    assert files(project) == before


# Exports under one limit after another, so that the disk fills at every stage of the writing.
EXPORT_UNTIL_IT_FITS = """
import gc, pathlib, resource, sys
from judgekit.core.errors import CouldNotFinish
from judgekit.formats.tables.writing import write_table

path, rows = pathlib.Path(sys.argv[1]), [{"id": f"{n * 7919:x}"} for n in range(int(sys.argv[2]))]
for room in range(0, 10**6, 397):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        write_table(path, ["id"], rows)
        break
    except CouldNotFinish as error:
        print(error)
    gc.collect()
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "old"
"""


@pytest.mark.parametrize("rows", [1, 400])
@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.tsv", "out.jsonl"])
def test_a_disk_that_fills_at_any_stage_of_an_export_leaves_only_the_old_file(write, name, rows):
    path = write(name, "old")
    command = [sys.executable, "-B", "-c", EXPORT_UNTIL_IT_FITS, path, str(rows)]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(path.parent)}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert {line.partition(" (")[0] for line in done.stdout.splitlines()} == {f"{path}: cannot be written"}
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() != b"old"


def test_a_disk_that_reports_being_full_only_when_flushed_leaves_the_old_file(project, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = files(project)
    monkeypatch.setattr("os.fsync", full)
    done = project("export", "labels", "labels.xlsx")
    assert done.code == 4 and "Free some space" in done.err and files(project) == before


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_be_changed(project, tmp_path_factory):
    plain = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []  # root may write anywhere
    if plain and (not shutil.which("setpriv") or subprocess.run([*plain, "true"], check=False).returncode):
        pytest.skip("root cannot give up its right to write here")
    elsewhere = tmp_path_factory.mktemp("out") / "labels.csv"
    subprocess.run(["chmod", "-R", "a-w", project.folder], check=True)
    try:
        assert finish(start("export", "labels", elsewhere, prefix=plain))[0] == 0
        refused = [finish(start(*command.split(), prefix=plain)) for command in ("import more.jsonl", "calibrate")]
    finally:
        subprocess.run(["chmod", "-R", "u+w", project.folder], check=True)
    assert len(elsewhere.read_text().splitlines()) == 81
    assert all(code == 4 and "cannot be written" in said for code, said in refused)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"junk" + data[4:],
        lambda data: data.replace(b'"input":', b'"input"['),
    ],
    ids=["cut short", "header", "an item"],
)
def test_a_damaged_database_is_named_and_left_alone(project, damage):
    path = project.folder / "judgekit.db"
    path.write_bytes(damaged := damage(path.read_bytes()))
    before = files(project)
    for command in ("status", "calibrate", "export items items.xlsx --replace"):
        done = project(*command.split())
        assert done.code == 2 and "judgekit.db is damaged" in done.err and ".recover" in done.err
    assert path.read_bytes() == damaged and files(project) == before
    assert project("check", "certificates/j.json").code == 0


def test_a_database_that_is_gone_is_noticed(project):
    (project.folder / "judgekit.db").unlink()
    assert "though there are certificates. Restore it" in project.json("status")["next"]


def test_commands_at_once_lose_and_double_nothing(project):
    labels = project.jsonl([{"id": f"s{n}", "annotator": "e2", "correct": n % 2} for n in range(80)], "labels.jsonl")
    commands = [["import", "more.jsonl"], ["import", "more.jsonl"], ["import", labels], *[["calibrate", "--fresh"]] * 2]
    ended = list(map(finish, [start(*command) for command in commands]))
    assert [code for code, _ in ended[:3]] == [0, 0, 0]
    assert sorted("3,920 new" in said for _, said in ended[:2]) == [False, True]
    assert all(code == 0 or "another judgekit command" in said for code, said in ended[3:])
    found = project.json("status")
    assert (found["items"], found["dimensions"]["correct"]["labels"]) == (4000, 160)
    assert project("check", "certificates/j.json").code == 0

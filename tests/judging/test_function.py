"""A function judge runs its project's own modules, and the files that it reads are known."""

import asyncio
import importlib
import json
import os
import pickle
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import ModuleType
from unittest.mock import patch

import pytest

from judgekit import InputError
from judgekit.judging import source
from judgekit.judging.messages import Fault
from judgekit.judging.providers.function import FunctionProvider
from tests.judging.sending import request_for, spec_of

REQUEST = request_for(spec_of({"model": "openai:m"}))
HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"


def project(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def judge(header="", body="pass", value="'pass'"):
    return f"{header}\ndef grade(item):\n    {body}\n    return {{'correct': {value}}}\n"


@contextmanager
def opened(folder, reads=()):
    function = source.describe("checks:grade", (), folder)
    if reads:
        function = function.model_copy(update={"reads": source.file_digests(reads, folder)})
    provider = FunctionProvider.of(function, folder, 4)
    try:
        yield provider
    finally:
        asyncio.run(provider.close())


def answer(provider):
    reply = asyncio.run(provider.ask(REQUEST))
    return reply.cause or json.loads(reply.text)["correct"]


def own_files(who):
    helper = f"WHO = {who!r}\nclass Model:\n    who = WHO\n"
    return {"helper.py": helper, "pkg/__init__.py": "", "pkg/sub.py": helper, "space/sub.py": helper}


@pytest.fixture(params=["loaded", "on the path"])
def harness(request, tmp_path, monkeypatch):
    """A host process with modules of the same names as the project's."""
    files = own_files("harness") | {"space/__init__.py": "", "extra.py": "WHO = 'harness'"}
    monkeypatch.syspath_prepend(project(tmp_path / "harness", files))
    names = ["helper", "extra", "pkg", "pkg.sub", "space", "space.sub"]
    for name in names if request.param == "loaded" else ():
        importlib.import_module(name)
    yield
    for name in names:
        sys.modules.pop(name, None)


IMPORTS = {
    "at the top": judge("import helper", value="helper.WHO"),
    "in the function": judge(body="import helper", value="helper.WHO"),
    "from, in the function": judge(body="from pkg.sub import WHO", value="WHO"),
    "lazy": judge("lazy import helper", value="helper.WHO"),
    "lazy from": judge("lazy from helper import WHO", value="WHO"),
    "lazy dotted": judge("lazy import pkg.sub", value="pkg.sub.WHO"),
    "lazy as": judge("lazy import pkg.sub as sub", value="sub.WHO"),
    "lazy submodule": judge("lazy from pkg import sub", value="sub.WHO"),
    "lazy by list": judge("__lazy_modules__ = ['helper']\nfrom helper import WHO", value="WHO"),
    "lazy and relative": judge("import pkg.relative", value="pkg.relative.who()"),
    "import_module": judge("import importlib", value="importlib.import_module('hel' + 'per').WHO"),
    "lazy import_module": judge("lazy from importlib import import_module", value="import_module('pkg.sub').WHO"),
    "relative import_module": judge("import importlib", value="importlib.import_module('.sub', 'pkg').WHO"),
    "__import__": judge(value="__import__('pkg.sub').sub.WHO"),
    "resolve_name": judge("import pkgutil", value="pkgutil.resolve_name('helper:WHO')"),
    "resources": judge("import importlib.resources", value="importlib.resources.read_text('pkg', 'who.txt')"),
    "sys.modules": judge("import sys, helper", value="sys.modules['helper'].WHO"),
    "exec": judge(body="exec('import helper', found := {})", value="found['helper'].WHO"),
    "a folder with no __init__": judge(body="from space import sub", value="sub.WHO"),
    "its own sys.path": judge(f"{HERE}import sys\nsys.path.append(str(HERE / 'lib'))", "import extra", "extra.WHO"),
    "by its path": judge(
        f"{HERE}import importlib.util as util\nspec = util.spec_from_file_location('x', HERE / 'lib/loose.py')",
        "spec.loader.exec_module(loose := util.module_from_spec(spec))",
        "loose.WHO",
    ),
    "pickle": judge("import pickle", value="pickle.loads(b'chelper\\nModel\\n.').who"),
    "in a thread": judge(
        "from concurrent.futures import ThreadPoolExecutor\ndef who():\n    import helper\n    return helper.WHO",
        value="ThreadPoolExecutor().submit(who).result()",
    ),
    "async": "async def grade(item):\n    import helper\n    return {'correct': helper.WHO}",
}


@pytest.mark.parametrize("how", IMPORTS)
def test_a_function_runs_its_own_modules_and_leaves_the_host_alone(harness, tmp_path, how):
    more = {"pkg/relative.py": "lazy from .sub import WHO\ndef who(): return WHO", "pkg/who.txt": "own"}
    more |= {"lib/extra.py": "WHO = 'own'", "lib/loose.py": "from helper import WHO", "checks.py": IMPORTS[how]}
    folder = project(tmp_path / "project", own_files("own") | more)
    path, modules = list(sys.path), dict(sys.modules)
    with opened(folder) as provider:
        assert answer(provider) == "own"
        assert [name for name in provider.files_read if not (folder / name).is_file()] == []
        assert sys.path == path
        assert all(sys.modules[name] is module for name, module in modules.items())
        assert {"helper", "checks", "pkg"} & sys.modules.keys() <= modules.keys()
    new = [sys.modules[name] for name in sys.modules.keys() - modules.keys()]
    assert [each for each in new if str(tmp_path) in repr(each) or "judgekit" in each.__name__] == []
    assert importlib.import_module("helper").WHO == "harness"


def test_two_projects_judges_run_side_by_side_in_threads(harness, tmp_path):
    code = judge("import time", "time.sleep(0.001); import helper", "helper.WHO")
    one, two = (project(tmp_path / who, own_files(who) | {"checks.py": code}) for who in ("one", "two"))
    with opened(one) as first, opened(two) as second, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, [first, second] * 20)) == ["one", "two"] * 20
        assert first.files_read == second.files_read == {"checks.py", "helper.py"}


def test_a_library_cannot_unpickle_the_hosts_class_in_place_of_the_projects(harness, tmp_path, monkeypatch):
    library = ModuleType("library")
    library.load = lambda: pickle.loads(b"chelper\nModel\n.")
    monkeypatch.setitem(sys.modules, "library", library)
    files = own_files("own") | {"checks.py": judge("import library", value="library.load().who")}
    with opened(project(tmp_path / "project", files)) as provider:
        assert "pickle.load" in answer(provider)


def test_ordinary_code_works_as_in_a_script(tmp_path):
    header = """
from __future__ import annotations
import dataclasses, io, os.path, pickle, sys, pydantic, numpy.linalg, judgekit
lazy import xml.dom.minidom as minidom
lazy from os import sep
lazy import never_used
try:
    import pkg.absent
except ModuleNotFoundError as error:
    MISSING = error.name
@dataclasses.dataclass
class Rule:
    level: int
class Form(pydantic.BaseModel):
    rule: Rule
"""
    body = "assert minidom.parseString and sep and judgekit.load and 'json' in sys.modules and numpy.linalg.norm"
    value = "[pickle.loads(pickle.dumps(Form(rule={'level': 3}))).rule.level, MISSING]"
    files = {"checks.py": judge(header, body, value), "pkg/__init__.py": "", "numpy/notes.py": "", "io/data.txt": ""}
    with opened(project(tmp_path, files)) as provider:
        assert answer(provider) == [3, "pkg.absent"]


def test_the_projects_package_on_the_hosts_path_is_still_the_projects(tmp_path, monkeypatch):
    project(tmp_path, {"checks.py": IMPORTS["at the top"], "src/helper.py": "WHO = 'own'"})
    monkeypatch.syspath_prepend(tmp_path / "src")
    monkeypatch.setitem(sys.modules, "helper", ModuleType("helper"))
    with opened(tmp_path) as provider:
        assert (answer(provider), provider.files_read) == ("own", {"checks.py", "src/helper.py"})


def test_a_module_that_is_edited_after_loading_still_runs_as_it_was(tmp_path):
    project(tmp_path, own_files("then") | {"checks.py": IMPORTS["in the function"]})
    with opened(tmp_path) as provider:
        project(tmp_path, own_files("now!"))
        assert answer(provider) == "then"
    with opened(tmp_path) as provider:
        assert answer(provider) == "now!"


def test_a_failed_import_is_an_input_error_and_leaves_nothing_behind(tmp_path):
    project(tmp_path, own_files("own") | {"checks.py": "import helper\nraise SystemExit(1)"})
    with pytest.raises(InputError, match="cannot be imported"), opened(tmp_path):
        pass
    assert [name for name, module in sys.modules.copy().items() if str(tmp_path) in repr(module)] == []


def test_a_function_that_raises_has_crashed(tmp_path):
    with opened(project(tmp_path, {"checks.py": judge(body="1 / 0")})) as provider:
        reply = asyncio.run(provider.ask(REQUEST))
    assert (reply.fault, reply.cause.endswith("in checks.py, line 3")) == (Fault.CRASH, True)


READ = "(HERE / 'data/words.txt').read_text"
READS = {
    "at import": judge(f"{HERE}{READ}()"),
    "while grading": judge(HERE, f"{READ}()"),
    "by a relative path": judge(body="open('data/../data/words.txt').close()"),
    "by os.open": judge(f"{HERE}import os", "os.close(os.open(bytes(HERE / 'data/words.txt'), os.O_RDONLY))"),
    "in a library": judge(f"{HERE}import numpy", "numpy.loadtxt(HERE / 'data/words.txt')"),
    "async": f"{HERE}import asyncio\nasync def grade(item):\n    return {{'correct': await asyncio.to_thread({READ})}}",
    "in its own thread": judge(f"{HERE}import threading", f"(t := threading.Thread(target={READ})).start(); t.join()"),
    "in the host's thread": judge(f"{HERE}import host", f"host.pool.submit(lambda: {READ}()).result()"),
}


@pytest.mark.parametrize("how", READS)
def test_a_file_that_the_function_reads_is_known(tmp_path, monkeypatch, how):
    monkeypatch.chdir(project(tmp_path, {"checks.py": READS[how], "data/words.txt": "1", "other.txt": ""}))
    monkeypatch.setitem(sys.modules, "host", host := ModuleType("host"))
    with ThreadPoolExecutor(1) as host.pool:
        host.pool.submit(int).result()
        with opened(tmp_path) as provider:
            assert answer(provider) in ("pass", "1")
            (tmp_path / "other.txt").read_text()
            host.pool.submit((tmp_path / "other.txt").read_text).result()
            assert provider.files_read == {"checks.py", "data/words.txt"}


def test_what_cannot_decide_a_verdict_is_left_out(tmp_path):
    names = ["judgekit.db", "judgekit.db-wal", "a.lock", "certificates/j.json", "reports/r.html", "__pycache__/x.pyc"]
    names += ["env/pyvenv.cfg", "env/lib/x.txt", "../outside.txt", "cache.json", "moved.json", "data/reports/kept.txt"]
    body = f"[(HERE / name).read_text() for name in {names}]; (HERE / 'cache.json').write_text('1')"
    body += "; (HERE / 'draft').write_text('1'); (HERE / 'draft').replace(HERE / 'moved.json')"
    folder = project(tmp_path / "project", {"checks.py": judge(HERE, body)} | dict.fromkeys(names, ""))
    with opened(folder) as provider:
        assert answer(provider) == "pass"
        assert provider.files_read == {"checks.py", "data/reports/kept.txt"}


def test_a_database_counts_unless_the_function_changes_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "facts.db")) as facts:
        facts.execute("CREATE TABLE facts (x)")
    body = "sqlite3.connect(f'file:{HERE}/facts.db?mode=ro', uri=True).close(); sqlite3.connect(':memory:').close()"
    body += "; (db := sqlite3.connect(HERE / 'cache.db')).execute('CREATE TABLE t (x)'); db.close()"
    with opened(project(tmp_path, {"checks.py": judge(f"{HERE}import sqlite3", body)})) as provider:
        assert answer(provider) == "pass"
        assert provider.files_read == {"checks.py", "facts.db"}


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (lambda folder: (folder / "rules/a.txt").write_text("b"), "rules/a.txt"),
        (lambda folder: (folder / "rules/b.txt").write_text("b"), "rules/"),
        (lambda folder: (folder / "optional.txt").write_text(""), "optional.txt"),
        (lambda folder: (folder / "helper.py").unlink(), "helper.py"),
    ],
)
def test_a_change_to_what_was_read_is_a_change_to_the_function(tmp_path, edit, changed):
    body = "[each.read_text() for each in HERE.glob('rules/*.txt')]; __import__('helper')"
    body += "\n    with contextlib.suppress(OSError): (HERE / 'optional.txt').read_text()"
    project(tmp_path, {"checks.py": judge(f"{HERE}import contextlib", body), "rules/a.txt": "a\n", "helper.py": ""})
    with opened(tmp_path) as provider:
        assert answer(provider) == "pass"
        reads = source.file_digests(provider.files_read, tmp_path)
    function = source.describe("checks:grade", (), tmp_path).model_copy(update={"reads": reads})
    project(tmp_path, {"rules/a.txt": "a\r\n", "unrelated.txt": "", "rules/.DS_Store": ""})
    assert source.changes(function, tmp_path) == ""
    edit(tmp_path)
    assert source.changes(function, tmp_path) == f"{changed} changed"


def test_a_crash_is_tried_again_by_the_next_calibration(shop):
    code = judge("import os", "assert 'MENDED' in os.environ or not item.input.startswith('1')")
    shop.write("checks.py", code)
    shop.study(20)
    shop.judges(j={"function": "checks:grade"})
    shop("calibrate")
    assert "error" in {row["value"] for row in shop.exported("verdicts", "--voted")}
    with patch.dict(os.environ, MENDED="1"):
        shop("calibrate")
    (shop.folder / "out.csv").unlink()
    assert {row["value"] for row in shop.exported("verdicts", "--voted")} == {"pass"}


def test_a_file_of_the_harness_is_not_read_in_place_of_the_projects(tmp_path, monkeypatch):
    code = judge(body="with open('words.txt') as file: words = file.read()", value="words")
    folder = project(tmp_path / "project", {"checks.py": code, "words.txt": "own"})
    monkeypatch.chdir(project(tmp_path / "harness", {"words.txt": "harness"}))
    with opened(folder, reads=["words.txt"]) as provider:
        assert "Path(__file__).parent" in answer(provider)
        monkeypatch.chdir(folder)
        assert answer(provider) == "own"


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("kind", ["plain", "async", "returns a coroutine"])
def test_queued_calls_keep_to_the_concurrency_and_are_dropped_when_the_run_stops(kind, threads):
    active, seen = [], []

    async def grade(_):
        active.append(1), seen.append(len(active))
        await asyncio.sleep(0.02)
        active.pop()
        return {"correct": "pass"}

    async def stopped_early():
        function = {"plain": lambda item: asyncio.run(grade(item)), "async": grade}.get(kind, lambda item: grade(item))
        provider = FunctionProvider(function, threads)
        asked = [asyncio.create_task(provider.ask(REQUEST)) for _ in range(200)]
        reply = await asked[5]
        for task in asked:
            task.cancel()
        await asyncio.sleep(0.1)
        await provider.close()
        return reply

    assert json.loads(asyncio.run(stopped_early()).text) == {"correct": "pass"}
    assert max(seen) == threads and len(seen) < 14 * threads

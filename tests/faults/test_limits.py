"""Input past a limit is refused, by a process that has neither the memory nor the time to take it in."""

import io
import json
import resource
import struct
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow
from pyarrow import parquet

MEMORY, CPU_SECONDS = 1024**3, 20

ALIASES = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


def sparse(size):
    def write(path):
        with path.open("wb") as file:
            file.write(b"{\n" if path.suffix == ".json" else b"id,output\n")
            file.truncate(size)

    return write


def archive(member, size):
    """Its directory says that the member unpacks to this size."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(member, b"{}")
    data = bytearray(packed.getvalue())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    return bytes(data)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active.append(["id", "output"])
    book.active["XFD1048576"] = "stray"
    book.save(path)


def many_rows(path):
    column = pyarrow.nulls(10_000_001, pyarrow.bool_())
    with parquet.ParquetWriter(path, pyarrow.schema([("id", column.type)])) as file:
        for _ in range(10):
            file.write_table(pyarrow.table({"id": column}))


CASES = [
    ("r.yaml", ALIASES, "rubrics", "100,000 values"),
    ("r.yaml", "a: " + "[" * 5000, "rubrics", "20 levels"),
    ("r.yaml", "a: " + "x" * 2**21, "rubrics", "limit of 1 MB"),
    ("c.yaml", ALIASES, "eval --runs x.jsonl --cases", "values, aliases included"),
    ("in.jsonl", '{"id": "a", "state": ' + "[" * 100_000 + "}", "import", "200 levels"),
    ("in.jsonl", '{"id": "a"}\n{"id": "b", "state": ' + "[" * 300 + "]" * 300 + "}", "import", "200 levels"),
    ("in.jsonl", json.dumps({f"k{n}": 1 for n in range(3000)}), "import", "limit of 2,000"),
    ("in.csv", "id," * 5000 + "\n1\n", "import", "limit of 2,000"),
    ("in.csv", sparse(3 * 1024**3), "import", "limit of 2,048 MB"),
    ("in.jsonl", sparse(65 * 1024**3), "import", "limit of 65,536 MB"),
    ("in.xlsx", archive("xl/workbook.xml", 3 * 1024**3), "import", "limit of 1 GB"),
    ("in.xlsx", far_cell, "import", "limit"),
    ("in.eval", archive("header.json", 1024**3), "import", "200 MB a sample"),
    ("in.parquet", many_rows, "import", "100,000,000 rows"),
    ("c.json", sparse(2**25), "check", "limit of 16 MB"),
]

EACH = """
import json, sys
from judgekit.cli import app

for arguments in json.load(sys.stdin):
    try:
        app(arguments)
    except SystemExit as ended:
        print(f"exit {ended.code}.", end="\\f", file=sys.stderr)
"""


def test_each_is_refused_with_its_limit(shop):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    paths = [shop.folder / f"{n}{name}" for n, (name, *_) in enumerate(CASES)]
    for path, (_, content, *_) in zip(paths, CASES, strict=True):
        content(path) if callable(content) else path.write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    commands = json.dumps([[*case[2].split(), path.name] for path, case in zip(paths, CASES, strict=True)])
    done = subprocess.run(
        [sys.executable, "-c", EACH], input=commands, preexec_fn=capped, capture_output=True, text=True, check=False
    )
    for path in paths:
        path.unlink()
    assert done.returncode == 0, done.stderr[-500:]
    for said, (*_, limit) in zip(done.stderr.split("\f")[:-1], CASES, strict=True):
        assert said.endswith("exit 2.") and limit in said, said[-500:]

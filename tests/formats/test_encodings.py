"""A text file is read as it was written, or refused."""

from pathlib import Path

import pytest

from judgekit import InputError
from judgekit.formats.text import MAX_BYTES, open_text, stream_text
from tests.formats.saved_files import WAYS, saved_files

PLAIN_UTF8 = Path(__file__).with_name("plain-utf8")
BLOCK = 4096


def whole(path):
    return open_text(path).read()


def streamed(path):
    return "".join(stream_text(path, MAX_BYTES).lines)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("judgekit.formats.text._BLOCK", BLOCK)


@pytest.mark.parametrize("name", ["items.csv", "labels.csv"])
def test_valid_utf8_is_not_taken_for_windows_1252(name):
    assert whole(PLAIN_UTF8 / name) == (PLAIN_UTF8 / name).read_text("utf-8")


def test_imported_utf8_is_stored_as_written(shop):
    shop.ok("import", "items", PLAIN_UTF8 / "items.csv")
    assert [row["output"] for row in shop.exported("items")] == ["√2"]


@pytest.mark.parametrize("read", [whole, streamed])
@pytest.mark.parametrize("way", WAYS)
def test_files_as_people_save_them_read_back(write, small_blocks, way, read):
    assert [text for text, data in saved_files(way, 200) if read(write("in.csv", data)) != text] == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("start", ["id", '<meta charset="windows-1252">'])
def test_a_long_file_may_have_its_first_accent_anywhere(write, small_blocks, start, encoding):
    for place in [*range(BLOCK - 4, BLOCK + 2), *range(3 * BLOCK - 4, 3 * BLOCK + 2)]:
        text = f"{start:<{place}}€ a\n" + "more\n" * BLOCK
        assert streamed(write("in.jsonl", text, encoding)) == text


@pytest.mark.parametrize("read", [whole, streamed])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("id,x\n1,é\n2,é".encode()[:-1], "Save it as UTF-8"),
        ("id,x\n1,é\n".encode("utf-16")[:-1], "Save it as UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (b"id,x\n" + b"1,a\n" * 99 + b"\0\n", "line 101: a NUL byte"),
    ],
    ids=["cut short", "half a unit", "an image", "NUL"],
)
def test_a_damaged_file_is_refused(write, read, data, message):
    with pytest.raises(InputError, match=message):
        read(write("in.csv", data))

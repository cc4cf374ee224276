import json
import tracemalloc
from collections import Counter

import pytest

from judgekit.formats.reading.redaction import Redactor


def test_a_sample_keeps_each_share_has_the_rare_kinds_and_is_the_same_again(shop, stored):
    tags = ["usual"] * 4500 + ["some"] * 495 + ["rare"] * 5
    rows = [{"id": f"i{n}", "input": "Q", "output": "A", "tags": [tag], "mine": n % 2} for n, tag in enumerate(tags)]
    command = "import", shop.jsonl(rows), "--sample", 101, "--human", "mine"
    assert "Sampled 101 of 5,000 items" in shop.ok(*command)
    assert Counter(item.tags[0] for item in stored()) == {"usual": 90, "some": 10, "rare": 1}
    assert {row["item_id"] for row in shop.exported("labels")} == {item.id for item in stored()}
    assert 30 < sum(int(item.id[1:]) < 2500 for item in stored()) < 70
    assert shop.json(*command)["added"] == 0


def test_a_large_file_is_not_held_in_memory_and_a_late_fault_undoes_it_all(shop, stored, monkeypatch):
    monkeypatch.setattr("judgekit.formats.text._BLOCK", 2**16)
    monkeypatch.setattr("judgekit.formats.tables.records._PART_BYTES", 2**18)
    rows = [{"id": f"i{n}", "input": "é", "output": f"{n} " * 2500} for n in range(2000)]
    assert "line 2001: conflicting duplicate" in shop("import", shop.jsonl([*rows, rows[0] | {"input": "x"}])).err
    assert stored() == []
    file = shop.jsonl([*rows, rows[0]])
    tracemalloc.start()
    done = shop.json("import", file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (done["added"], done["unchanged"]) == (2000, 0)
    assert peak < (shop.folder / file).stat().st_size / 3


@pytest.mark.parametrize(
    ("secret", "kind"),
    [
        *((each, "email") for each in ["a.b+c@example.co.uk", "o'neil@example.com", "zoë@münchen.example"]),
        *(
            (each, "card")
            for each in ["4111111111111111", "4111 1111 1111 1111", "5500-0000-0000-0004", "3782 822463 10005"]
        ),
        *(
            (each, "phone")
            for each in ["+1 (415) 555-0123", "+14155550123", "(415) 555-0123", "415.555.0123", "1-800-555-0199"]
        ),
        *(
            (each, "phone")
            for each in ["+44 (0)20 7946 0958", "020 7946 0958", "06 39 98 12 34", "07700 900123", "030/23125123"]
        ),
    ],
)
def test_what_is_masked(secret, kind):
    assert Redactor().text(f"It is {secret}, thanks. Use {secret}.") == f"It is [{kind} 1], thanks. Use [{kind} 1]."


@pytest.mark.parametrize(
    "text",
    [
        "On 2024-05-15 15:00:00, or 01-02-2024 10:30, or 01.02.2024, or 05/15/24 10:30",
        "Order 1234567890 cost 1,234,567.89 at 1771237534567; card ending 7447; 4111111111111112",
        "At 192.168.100.1000, +37.7749295, v1.2.3, call_1234567890, 0.1234567890, pkg@1.2.3",
        "550e8400-e29b-41d4-a716-446655440000",
    ],
)
def test_what_is_left_alone(text):
    assert Redactor().text(text) == text


def test_nothing_masked_reaches_the_database_and_what_matched_still_matches(shop, stored):
    arguments = '{"to": "\\njo\\u0040example.com", "card": 4111111111111111, "phone_number": "4155550123"}'
    item = {
        "id": "jo@example.com",
        "messages": [
            {"role": "user", "content": "I am jo@example.com, not al@example.com. Call me on 4155550123. ACC-77"},
            {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "pay", "arguments": arguments}}]},
        ],
        "state": {"JO@example.com": {"card": 4111111111111111}},
        "metadata": {"mobile": 4155550123},
        "other": "al@example.com",
    }
    label = {"id": item["id"], "annotator": "al@example.com", "correct": "pass", "note": "Wrote to jo@example.com"}
    said = shop.ok("import", shop.jsonl([item]), shop.jsonl([label], "l.jsonl"), "--redact-pattern", r"ACC-\d+")
    assert "Masked: email" in said
    kept = b"".join(path.read_bytes() for path in shop.folder.glob("judgekit.db*"))
    assert not any(secret in kept for secret in (b"example.com", b"41111111", b"4155550123", b"ACC-77"))
    [masked] = stored()
    assert masked.messages[0]["content"] == "I am [email 1], not [email 2]. Call me on [phone 1]. [redacted 1]"
    call = json.loads(masked.messages[1]["tool_calls"][0]["function"]["arguments"])
    assert call == {"to": "\n[email 1]", "card": "[card 1]", "phone_number": "[phone 1]"}
    assert masked.state == {"[email 1]": {"card": "[card 1]"}}
    assert shop.exported("labels")[0]["item_id"] == masked.id

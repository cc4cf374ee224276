"""Whatever a reader is given, it gives a result or an error of ours. Seeded, as all property tests are."""

import json
from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import judgekit
from judgekit.core.answers import Answer
from judgekit.core.errors import InputError
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.redaction import Redactor
from judgekit.judging.messages import Reply
from judgekit.judging.sample_sets import sample_sets_of
from judgekit.release.cases import read_cases
from judgekit.store import items
from judgekit.store.database import open_store
from judgekit.store.importing import import_files
from tests.logs.test_label_studio import TASK
from tests.logs.test_traces import call, events, new, old, result, text
from tests.logs.test_transcripts import BLOCKS, CHAT, COMPLETION, ITEMS, RESPONSE
from tests.workshop import CORRECT, TONE

in_one_project = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)

WORDS = st.sampled_from(["", "text", "role", "type", "user", "tool", "id", "NaN", "[", "{}", "\ud800", "\0", "a.b"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)

SAID = [text("user", "Go"), call("c"), result("c", "ok")], [text("assistant", "Done")]
ATTRIBUTES = [{"key": key, "value": {"stringValue": value}} for key, value in old(*SAID).items()]
SAMPLE = {
    "id": 1,
    "epoch": 1,
    "target": ["4"],
    "metadata": {"tags": ["a"], "state": {}},
    "messages": [{"role": "assistant", "content": "4", "tool_calls": [{"id": "c", "function": "f", "arguments": {}}]}],
    "events": [{"event": "tool", "id": "d", "function": "g", "arguments": {}, "result": "ok"}],
    "scores": {"match": {"value": "C", "explanation": "So."}},
}
GRADED = {"pass": True, "score": 1, "reason": "So.", "assertion": {"type": "llm-rubric", "metric": "tone"}}
LOGS = {
    "items": [{"id": "a", "input": "Q", "output": "A", "tags": ["t"], "claims": [{"text": "A"}], "length": 1}],
    "labels": [{"id": "a", "annotator": "e", "dimension": "tone", "value": 3, "weight": 1, "split": "dev"}],
    "chat": [{"request": {"messages": CHAT}, "response": COMPLETION}, {"system": "Be brief.", "messages": BLOCKS}],
    "responses": [{"input": ITEMS, **{key: RESPONSE[key] for key in ("id", "output", "instructions")}}],
    "inspect": [{"eval": {"task": "t", "model": "m", "scorers": [{"name": "match"}]}, "samples": [SAMPLE]}],
    "promptfoo": [
        {"testIdx": 0, "promptIdx": 0, "provider": {"id": "p"}, "prompt": {"raw": "Q"}, "vars": {"context": "C"}}
        | {"response": {"output": "A"}, "latencyMs": 1, "gradingResult": {"componentResults": [GRADED]}}
    ],
    "otlp": [
        {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "t", "spanId": "s", "attributes": ATTRIBUTES}]}]}]}
    ],
    "console": [{"name": "n", "context": {"trace_id": "t", "span_id": "s"}, "start_time": 1, "attributes": new(*SAID)}],
    "events": events("r"),
    "label studio": [TASK],
}


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places(inner)


class Undo(Exception):
    pass


def imports_or_is_refused(path, **options):
    """What it stores can be shown."""
    project = ProjectConfig.at()
    with open_store(project.database) as store, suppress(InputError, Undo), store.writing():
        receipt = import_files(project, store, [str(path)], Options(**options))
        assert receipt.lines()
        for item in items.every(store):
            assert isinstance(item.id, str) and all(isinstance(text, str) for _, text in sections(item))
            item.claim_items()
        raise Undo


@pytest.mark.parametrize("name", LOGS)
@in_one_project
@given(data=st.data())
def test_a_log_with_any_value_changed_or_missing(shop, name, data):
    shop.rubric(CORRECT, TONE)
    records = deepcopy(LOGS[name])
    holder, key = data.draw(st.sampled_from(list(places(records))))
    if data.draw(st.booleans()):
        holder[key] = data.draw(JSON)
    else:
        del holder[key]
    options = data.draw(st.sampled_from([{}, {"sample": 1}, {"redactor": Redactor()}]))
    imports_or_is_refused(shop.jsonl(records), **options)


def edited(original):
    edits = st.tuples(st.integers(0, len(original)), st.integers(0, 4), st.sampled_from([*PIECES, b""]))

    def apply(changes):
        data = original
        for at, length, piece in changes:
            data = data[:at] + piece + data[at + length :]
        return data

    return st.lists(edits, min_size=1, max_size=4).map(apply)


PIECES = [bytes([each]) for each in b"\"',;\t\n\r\0\xff:-[]{}&*#1 "] + [b"\xef\xbb\xbf", b"!!x ", b"<<: ", b"1e999"]
SHEET = b'Week 1\nid,question,answer,correct,tone,notes\na,"Q, 1",A,pass,3,\nb,Q2,"B ""x""",fail,1,ok\n'


@in_one_project
@given(content=edited(SHEET), what=st.sampled_from(["", "items", "labels", "verdicts"]))
def test_a_sheet_with_any_bytes_changed(shop, write, content, what):
    shop.rubric(CORRECT, TONE)
    imports_or_is_refused(write("in.csv", content), what=what, human=["correct"] * (not what))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".eval"])
@settings(in_one_project, max_examples=40)
@given(data=st.data())
def test_a_packed_file_with_any_bytes_changed(shop, write, suffix, data):
    import zipfile

    import pandas as pd

    whole = shop.folder / f"whole{suffix}"
    if not whole.exists() and suffix == ".eval":
        with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("header.json", json.dumps({"eval": LOGS["inspect"][0]["eval"]}))
            file.writestr("samples/1_epoch_1.json", json.dumps(SAMPLE))
    elif not whole.exists():
        frame = pd.DataFrame({"id": ["a"], "output": ["A"]})
        (frame.to_excel if suffix == ".xlsx" else frame.to_parquet)(whole, index=False)
    content = bytearray(whole.read_bytes())
    content[data.draw(st.integers(0, 9999)) % len(content)] = data.draw(st.integers(0, 255))
    imports_or_is_refused(write(f"in{suffix}", bytes(content)))


RUBRIC = (
    b"name: r\ndimensions:\n  - name: t\n    kind: ordinal\n    question: Q\n    levels: {1: a, 2: b}\n    pass_at: 2\n"
)
CASES = b"- id: a\n  fixtures: {n: 1}\n  expected: {state: {n: 2}, max_steps: 3, order: {first: a, then: b}}\n"
SETTINGS = (
    b"judges:\n  j: {model: 'openai:m', samples: 3, extra: {seed: 7}, base_url: 'http://127.0.0.1:1'}\nvalid_days: 9\n"
)


@in_one_project
@given(rubric=edited(RUBRIC), cases=edited(CASES), own=edited(SETTINGS))
def test_yaml_with_any_bytes_changed(shop, write, rubric, cases, own):
    with suppress(InputError):
        assert judgekit.read_rubric(write("r.yaml", rubric)).dimensions
    with suppress(InputError):
        assert read_cases(write("c.yaml", cases))
    write("judgekit.yaml", own)
    with suppress(InputError):
        assert all(ProjectConfig.at().judge(name).spec.fingerprint for name in ProjectConfig.at().judges)


REPLY = b'{"tone": {"evidence": "So.", "value": "4"}}'


@settings(in_one_project, max_examples=400)
@given(reply=edited(REPLY).map(lambda data: data.decode(errors="replace")) | JSON.map(json.dumps) | st.text())
def test_a_reply_is_a_value_only_if_it_is_whole_and_says_that_value(shop, reply):
    shop.rubric(TONE)
    shop.judges(j={"model": "openai:m"})
    [poll] = sample_sets_of(ProjectConfig.at().judge("j").spec, Item("", output="A"))
    answer, value, *_ = poll.read(Reply(reply))["tone"]
    if answer is Answer.VALUE:
        [inner] = json.loads(reply).values()
        assert str(int(value) + 1) in json.dumps(inner)
    assert poll.read(Reply(REPLY[: len(reply) % len(REPLY)].decode()))["tone"].answer is Answer.ERROR


@given(st.text("0123456789 +-().@ab\n", max_size=60))
def test_masking_twice_finds_no_address_left(text):
    masked = Redactor().text(f"{text} jo@example.com {text}")
    assert "example.com" not in masked and "[email" in masked

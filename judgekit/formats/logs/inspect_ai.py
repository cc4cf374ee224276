"""Inspect AI's logs, as .eval archives or as JSON."""

import json
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from compression.zstd import ZstdError
from itertools import count
from pathlib import Path
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.transcript import as_text
from judgekit.formats.logs.findings import Findings, Grade, Numbered, Record, side_fields
from judgekit.formats.logs.messages import Message, answered, called, reasoned, said
from judgekit.formats.tables.jsonl import Records
from judgekit.formats.text import open_bytes

SUFFIX = ".eval"

MAX_SAMPLE = 200 * 1024**2  # Inspect splits a larger one into frames, which zipfile does not read
MAX_UNPACKED = 64 * 1024**3

_SAMPLE = re.compile(r"samples/.*_epoch_\d+(/sample)?\.json", re.DOTALL)
_ATTACHMENT = "attachment://"
_LETTERS = {"C": (1, True), "I": (0, False), "P": (0.5, None), "N": (0, False)}
_GRADER_FAULTS = ("grader_failed", "scoring_failed")


def read_archive(path: Path) -> Records:
    """Return the records of an .eval archive: the header, then each sample.

    A log that was cut short has only its journal's header.
    """
    file = open_bytes(path, MAX_UNPACKED)

    def members() -> Iterator[Any]:
        try:
            with file, zipfile.ZipFile(file) as archive:
                sizes = {member.filename: member.file_size for member in archive.infolist()}
                if max(sizes.values(), default=0) > MAX_SAMPLE or sum(sizes.values()) > MAX_UNPACKED:
                    raise InputError(f"{path}: it unpacks to more than the limit of 200 MB a sample, or 64 GB in all.")
                header = "header.json" if "header.json" in sizes else "_journal/start.json"
                for name in [header, *filter(_SAMPLE.fullmatch, sizes)]:
                    if name.endswith("/sample.json"):
                        raise InputError(f"{path}: its samples are in chunks. Import the log that it was made from.")
                    yield json.loads(archive.read(name))
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            ZstdError,
            zlib.error,
            KeyError,
            ValueError,
            EOFError,
            RuntimeError,
            OSError,
        ) as error:
            raise InputError(f"{path}: this is not an Inspect log that can be read ({quoted(error, 120)}).") from None

    return Records(enumerate(members()), "sample", lambda: path.stat().st_size if file.closed else file.tell())


def fits(record: Record) -> bool:
    """Return whether the record is the header of an Inspect log."""
    return isinstance(spec := record.get("eval"), dict) and "task" in spec and "model" in spec


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each sample and epoch, and add its scores to `found`."""
    spec: Record = {}
    for number, record in records:
        spec = record["eval"] if fits(record) else spec
        for sample in record.get("samples") or () if fits(record) else [record]:
            messages = messages_of(
                sample.get("messages") or (), sample.get("events") or (), sample.get("attachments") or {}
            )
            if not any(message["role"] == "assistant" for message in messages) and not sample.get("error"):
                completion = (sample.get("output") or {}).get("completion")
                messages += [said("assistant", completion)] if completion else []
            if not messages and not sample.get("error"):
                found.skip("sample", "with no messages")
                continue
            item = _item(spec, sample, messages or [said("user", sample["input"])])
            for scorer, score in (sample.get("scores") or {}).items():
                found.add(_grades(item["id"], scorer, score, _grader(spec, scorer), found))
            yield number, item


def messages_of(messages: Iterable[Record], events: Iterable[Record], attachments: Mapping[str, str]) -> list[Message]:
    """Return the transcript of Inspect's chat messages, given as a log or `model_dump` has them.

    A sub-agent's tool calls, and those that compaction took out, are only among the events. Each is put in
    after the call that came before it.
    """

    def resolved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: resolved(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(resolved, value))
        attachment = isinstance(value, str) and value.startswith(_ATTACHMENT)
        return attachments.get(value.removeprefix(_ATTACHMENT), value) if attachment else value

    told = [each for message in messages for each in _converted(resolved(message) if attachments else message)]
    places = {call["id"]: at for at, message in enumerate(told) for call in message.get("tool_calls", ())}
    place = next((at for at, each in enumerate(told) if each["role"] == "assistant"), len(told)) - 1
    missing: dict[int, list[Message]] = {}
    for event in _tool_events(events):
        if event["id"] in places:
            place = places[event["id"]]
            continue
        error, result = event.get("error"), event.get("result")
        reply = {"role": "tool", "tool_call_id": event["id"], "function": event["function"], "error": error}
        pair = [
            {"role": "assistant", "tool_calls": [event]},
            reply | {"content": result if isinstance(result, list) else as_text(result or "")},
        ]
        missing.setdefault(place, []).extend(each for message in resolved(pair) for each in _converted(message))
    return [
        *missing.get(-1, ()),
        *(each for at, message in enumerate(told) for each in (message, *missing.get(at, ()))),
    ]


def _tool_events(events: Iterable[Record]) -> Iterator[Record]:
    """Yield the tool events from before the scorers begin. In older logs a tool's own events are inside it."""
    for event in events:
        if event["event"] in ("span_begin", "step") and event.get("type") in ("scorers", "scorer"):
            return
        if event["event"] == "tool":
            yield {key: event.get(key) for key in ("id", "function", "arguments", "result", "error")}
        yield from _tool_events(event.get("events") or ())


def _converted(message: Record) -> Iterator[Message]:
    role, content, calls = message["role"], message.get("content") or "", message.get("tool_calls") or ()
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if role == "tool":
        error = message.get("error") or message.get("tool_error")
        texts = [block.get("text", f"[{block['type']}]") for block in blocks]
        texts += [error["message"] if isinstance(error, dict) else error] if error else []
        text = "\n".join(filter(None, texts))
        yield answered(message.get("tool_call_id"), text, message.get("function"), failed=bool(error))
        return
    for block in blocks:
        if block["type"] == "reasoning":
            yield from reasoned(block.get("summary") if block.get("redacted") else block["reasoning"])
        elif block["type"] == "tool_use":
            yield called(block["id"], block["name"], block["arguments"])
            yield answered(block["id"], block.get("error") or block["result"], failed=bool(block.get("error")))
        elif block["type"] != "text":
            yield said(role, block.get("data", f"[{block['type']}]"))
        elif block["text"] or not calls:
            yield said(role, block["text"])
    yield from (called(call["id"], call["function"], call["arguments"]) for call in calls)


def reference_of(target: str | Iterable[str] | None) -> Record:
    """Return a sample's target as the item's reference answer, or no field if it is empty."""
    text = target if isinstance(target, str) else "\n".join(target or ())
    return {"reference": text} if text else {}


def _item(spec: Record, sample: Record, messages: list[Message]) -> Record:
    """Return the item for one sample.

    Its id tells apart the logs of one task, and its group holds a sample's epochs and models together.
    """
    case, error = f"{spec['task']}/{sample['id']}", sample.get("error")
    facts = {
        "case_id": sample["id"],
        "trial": sample["epoch"],
        "seconds": sample.get("total_time"),
        "stop_reason": "error" if error else "cap" if sample.get("limit") else "done",
        "error": error and error.get("message"),
        "sample": sample.get("metadata"),
        "scores": {name: as_text(score["value"]) for name, score in (sample.get("scores") or {}).items()},
    }
    return {
        "id": f"{case}/{sample['epoch']}@{digest([spec.get('run_id'), spec.get('task_id')], 6)}",
        "group": case,
        "system": spec["model"],
        "messages": messages,
        **reference_of(sample.get("target")),
        **side_fields(sample.get("metadata")),
        "metadata": {name: value for name, value in facts.items() if value not in (None, {})},
    }


def _grades(item: str, scorer: str, score: Record, model: str, found: Findings) -> Iterator[Grade]:
    """Yield a scorer's verdicts. Of a score that a person edited, the grader's first value is taken."""
    if history := score.get("history"):
        if len(history) == 1 or history[0].get("provenance"):
            found.skip("score", "that a person added")
            return
        found.remark("Took the grader's own value of {} that a person edited.", "score")
        score = history[0]
    value, explanation = score["value"], score.get("explanation") or ""
    if isinstance(value, list):
        found.skip("score", f"of {scorer}, whose value is a list")
        return
    metadata = score.get("metadata") or {}
    value = metadata.get("judgekit", value)
    panel = metadata["panel"].get("failures") or () if isinstance(metadata.get("panel"), dict) else ()
    reasons = [score.get("reason"), metadata.get("unscored_reason"), *(each.get("reason") for each in panel)]
    for name, each in value.items() if isinstance(value, dict) else [(scorer, value)]:
        if each is None or (isinstance(each, float) and math.isnan(each)):
            each = "error" if any(reason in _GRADER_FAULTS for reason in reasons) else "unknown"
        each, passed = _LETTERS.get(each, (each, None))
        yield Grade(item, name, scorer, each, passed, explanation, model=model)


def _grader(spec: Record, scorer: str) -> str:
    """Return the model behind a scorer. Inspect's own model graders fall back on the one that they are grading."""
    named: dict[str, Record] = {}
    for each in spec.get("scorers") or ():  # a scorer that is used again is NAME1, NAME2, …
        named[next(key for n in count() if (key := f"{each['name']}{n or ''}") not in named)] = (
            each.get("options") or {}
        )
    options = named.get(scorer, {})
    role = options.get("model_role", "grader")
    role = (spec.get("model_roles") or {}).get(role["name"] if isinstance(role, dict) else role)
    fallback = (role or spec["model"]) if scorer.startswith("model_graded") else ""
    model = options.get("model") or fallback
    model = model.get("model") if isinstance(model, dict) else model
    return model if isinstance(model, str) else ""

"""Label Studio's JSON export. Annotations are labels, and predictions are a model's verdicts."""

from collections.abc import Iterator
from typing import Any

from judgekit.core.rubric import name_key
from judgekit.core.transcript import as_text
from judgekit.formats.logs.findings import Findings, Grade, Numbered, Record
from judgekit.formats.logs.messages import Message, are_messages, first_of, said
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.cells import cell_text

_SIDES = {"left": "a", "right": "b", "none": "tie"}
_OF_A_REGION = {"start", "x", "points", "chatmessage"}


def fits(record: Record) -> bool:
    """Return whether the record is a Label Studio task."""
    return isinstance(record.get("data"), dict) and not record.keys().isdisjoint(("annotations", "predictions"))


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each task, and add its annotations and predictions to `found`.

    An item's id is the one in its data, else the task's.
    """
    for number, task in records:
        data = dict(map(_field, task["data"].items()))
        own = next((key for id_ in FIELDS["items"]["id"][:2] for key in data if name_key(key) == id_), None)
        item = cell_text(data.pop(own) if own else task["id"])
        chats = {as_text(chat): chat for each in task.get("annotations") or () if (chat := _chat(each))}
        if len(chats) > 1:
            found.skip("task", "in which each annotator held another conversation")
            continue
        for chat in chats.values():
            data["messages"] = [*data.get("messages", ()), *chat]
        found.add(_labels(item, task.get("annotations") or [], found))
        for prediction in task.get("predictions") or ():
            if isinstance(prediction, dict):
                judge = prediction.get("model_version") or "prediction"
                found.add(Grade(item, name, judge, value) for name, value, _ in _answers(prediction, found))
            else:
                found.skip("prediction", "that the export only gives the number of")
        yield number, {"id": item} | data


def _field(named: tuple[str, Any]) -> tuple[str, Any]:
    """Return a task's field by name and value, with a Paragraphs tag's data as a conversation."""
    name, value = named
    if (
        isinstance(value, list)
        and value
        and all(isinstance(each, dict) and {"author", "text"} <= each.keys() for each in value)
    ):
        return "messages", [said(str(each["author"]), each["text"]) for each in value]
    return "messages" if are_messages(value) else name, value


def _chat(annotation: Record) -> list[Message]:
    """Return the messages that were written in a Chat tag while the task was labelled."""
    results = () if annotation.get("was_cancelled") else annotation.get("result") or ()
    turns = (each["value"]["chatmessage"] for each in results if each["type"] == "chatmessage")
    return [said(each["role"], each["content"]) for each in turns]


def _labels(item: str, annotations: list[Record], found: Findings) -> Iterator[Grade]:
    latest: dict[str, Record] = {}
    for annotation in sorted(annotations, key=lambda each: str(first_of(each, "updated_at", "created_at"))):
        person = annotation.get("completed_by") or "expert"
        name = (person.get("email") or f"user {person['id']}") if isinstance(person, dict) else person
        name = name if isinstance(name, str) else f"user {name}"
        if annotation.get("was_cancelled"):
            found.skip("annotation", "that an annotator cancelled")
            continue
        found.skip("annotation", "that the same annotator later replaced", name in latest)
        latest[name] = annotation
    for name, annotation in latest.items():
        texts = (each["value"]["text"] for each in annotation.get("result") or () if each["type"] == "textarea")
        note = "\n".join(line for text in texts for line in ([text] if isinstance(text, str) else text))
        for dimension, value, untouched in _answers(annotation, found):
            found.remark(
                "Took {} for a model's: each is a prediction that was accepted as it stood.", "label", untouched
            )
            settles = bool(annotation.get("ground_truth")) and not untouched
            yield Grade(item, dimension, name, value, None, note, "model" if untouched else "human", settles)


def _answers(annotation: Record, found: Findings) -> Iterator[tuple[str, Any, bool]]:
    """Yield each answer's name and value, and whether it is a prediction that was accepted unchanged."""
    parent = annotation.get("prediction")
    offered = (
        [(each.get("from_name"), each.get("value")) for each in parent.get("result") or ()]
        if isinstance(parent, dict)
        else []
    )
    for result in annotation.get("result") or ():
        kind, value = result["type"], result.get("value") or {}
        chosen: Any = value.get(kind, ()) if kind in ("choices", "taxonomy") else [value.get(kind)]
        if kind in ("textarea", "chatmessage"):
            continue
        if kind not in ("choices", "taxonomy", "rating", "number", "pairwise") or _OF_A_REGION & value.keys():
            found.skip("result", f"of the type {kind}, since only a grade of the whole item can be used")
        elif len(chosen) != 1:
            found.skip("result", f"on {result['from_name']} with several choices or none")
        else:
            answer = _SIDES[value["selected"]] if kind == "pairwise" else chosen[0]
            answer = answer[-1] if kind == "taxonomy" else answer
            origin = result.get("origin")
            yield (
                result["from_name"],
                answer,
                origin == "prediction" or (not origin and (result["from_name"], value) in offered),
            )

"""Langfuse's observations and scores, under the API's names or the SDK's."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.platforms.steps import described, step
from judgekit.formats.logs.times import seconds

_DOUBT = "Langfuse shows a person's score by the source ANNOTATION and an author, and these have not both"


def fits(row: Record) -> bool:
    keys = _plain(row).keys()
    return keys >= {"traceid", "starttime", "type", "projectid"} or keys >= {"datatype", "source", "name", "value"}


def spans(row: Record, found: Findings) -> Iterator[Span]:
    own = _plain(row)
    if "datatype" in own:
        _add_score(own, found)
        return
    parent = None if str(own.get("isrootobservation")).lower() == "true" else own.get("parentobservationid")
    facts = {
        "session.id": own.get("sessionid") or None,
        "gen_ai.request.model": own.get("model"),
        "tags": own.get("tags"),
    }
    attributes = described(own["type"], own.get("name"), _unquoted(own.get("input")), _unquoted(own.get("output")))
    error = (own.get("statusmessage") or "") if own.get("level") == "ERROR" else None
    times = own["starttime"], own.get("endtime")
    yield step((own["traceid"], own["id"], parent), own.get("name"), times, error, attributes | facts)


def _add_score(own: Record, found: Findings) -> None:
    observation = {"kind": "observation", "id": own["observationid"]} if own.get("observationid") else None
    subject = (
        own.get("subject") or observation or ({"kind": "trace", "id": own["traceid"]} if own.get("traceid") else {})
    )
    if own["datatype"] in ("TEXT", "CORRECTION"):
        found.skip("score", "with free text")
    elif not subject:
        found.skip("score", 'with no subject. Export them with fields="subject,annotation,details"')
    elif subject["kind"] not in ("trace", "observation"):
        found.skip("score", f"of a whole {subject['kind']}")
    else:
        author, found.doubt = own.get("authoruserid"), _DOUBT
        origin = "" if own["source"] == "EVAL" else "human" if own["source"] == "ANNOTATION" and author else EITHER
        grade = Grade(subject["id"], own["name"], author if origin and author else "", own.get("stringvalue"))
        time, on_span = seconds(own.get("updatedat") or own.get("timestamp")), subject["kind"] == "observation"
        more = {"comment": own.get("comment") or "", "origin": origin, "at": time, "on_span": on_span}
        found.add_score(grade._replace(number=own["value"], **more), "langfuse")


def _plain(row: Record) -> Record:
    return {key.replace("_", "").lower(): value for key, value in row.items()}


def _unquoted(text: Any) -> Any:
    """Return an input or output that is a JSON string as that string."""
    if isinstance(text, str) and text.startswith('"'):
        with suppress(ValueError):
            return json.loads(text)
    return text

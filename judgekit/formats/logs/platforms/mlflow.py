"""MLflow's traces with their assessments: `Trace.to_json()`, or the rows of `search_traces`."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.platforms.steps import described, step
from judgekit.formats.logs.times import seconds

REFERENCES = ("expected_response", "expected_output", "expected_answer", "reference")
"""The names of the expectation that is a reference answer."""

_DOUBT = "MLflow calls every expectation a person's unless it is told otherwise"


def fits(row: Record) -> bool:
    whole = isinstance(row.get("info"), dict) and "trace_id" in row["info"] and "data" in row
    return whole or row.keys() >= {"trace_id", "trace", "assessments"}


def spans(row: Record, found: Findings) -> Iterator[Span]:
    trace = _decoded(row.get("trace", row))
    info, found.doubt = trace["info"], _DOUBT
    assessments = info.get("assessments") or []
    overriders = {each.get("overrides"): each["source"] for each in assessments}
    facts = {"session.id": (info.get("trace_metadata") or {}).get("mlflow.trace.session")}
    for each in assessments:
        # A judge's verdict that another overrode is still its verdict. To drop it would hide just its mistakes.
        source = each["source"]
        corrected = (
            overriders.get(each.get("assessment_id", ""), source) != source and source.get("source_type") != "HUMAN"
        )
        if each.get("valid") is False and not corrected:
            found.skip("assessment", "that a later one overrides")
        elif "expectation" in each and each["assessment_name"] in REFERENCES:
            facts["reference"] = each["expectation"].get("value")
        elif "feedback" in each or "expectation" in each:
            found.add_score(_grade(info["trace_id"], each), "mlflow")
    for span in trace["data"].get("spans") or ():
        own = {key: _decoded(value) for key, value in span["attributes"].items()}
        kind, given, returned = (own.get(f"mlflow.span{part}") for part in ("Type", "Inputs", "Outputs"))
        attributes = described(kind, span["name"], given, returned) | facts
        attributes["gen_ai.request.model"] = own.get("mlflow.llm.model")
        status = span.get("status") or {}
        error = (status.get("message") or "") if str(status.get("code")).endswith("ERROR") else None
        ids = info["trace_id"], _hex(span["span_id"]), _hex(span.get("parent_span_id"))
        yield step(ids, span["name"], (span["start_time_unix_nano"], span.get("end_time_unix_nano")), error, attributes)


def _grade(trace: str, assessment: Record) -> Grade:
    source, said = assessment["source"], assessment.get("feedback") or assessment.get("expectation") or {}
    origin = EITHER if "expectation" in assessment else "human" if source.get("source_type") == "HUMAN" else ""
    who = "" if source.get("source_id") in (None, "default") else source["source_id"]
    failure = said.get("error") or {}
    word = "unknown" if failure.get("error_code") == "UNKNOWN" else "error"  # as judgekit's own scorer writes it
    value, comment = (
        (word, failure.get("error_message")) if failure else (said.get("value"), assessment.get("rationale"))
    )
    span = assessment.get("span_id")
    grade = Grade(span or trace, assessment["assessment_name"], who, value, None, comment or "", origin)
    time = seconds(assessment.get("last_update_time") or assessment.get("create_time"))
    return grade._replace(at=time, on_span=bool(span), model="" if origin else who)


def _decoded(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def _hex(span_id: str | None) -> str:
    """Return a span's id as assessments write it."""
    return base64.b64decode(span_id or "").hex()

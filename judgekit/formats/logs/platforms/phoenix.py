"""Phoenix's spans and annotations, as its client lists them or as its DataFrames."""

from collections.abc import Iterator

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import first_of
from judgekit.formats.logs.platforms.openinference import dotted, in_gen_ai
from judgekit.formats.logs.platforms.steps import step
from judgekit.formats.logs.times import seconds

_DOUBT = "Phoenix's client calls an annotation HUMAN unless it is told otherwise, and these came through its API"


def fits(row: Record) -> bool:
    return ("span_kind" in row and not row.keys().isdisjoint(("context", "context.trace_id"))) or (
        "annotator_kind" in row and not row.keys().isdisjoint(("span_id", "trace_id"))
    )


def spans(row: Record, found: Findings) -> Iterator[Span]:
    own = dotted(row)
    if "annotator_kind" in own:
        _add_annotation(own, found)
        return
    attributes = {key.removeprefix("attributes."): value for key, value in own.items() if key.startswith("attributes.")}
    attributes = in_gen_ai({"openinference.span.kind": own["span_kind"]} | attributes, own["name"])
    error = (own.get("status_message") or "") if own.get("status_code") == "ERROR" else None
    ids = own["context.trace_id"], own["context.span_id"], own.get("parent_id")
    yield step(ids, own["name"], (own["start_time"], own.get("end_time")), error, attributes)


def _add_annotation(own: Record, found: Findings) -> None:
    origin = "" if own["annotator_kind"] != "HUMAN" else "human" if own.get("source") == "APP" else EITHER
    who, found.doubt = origin and (own.get("user_id") or (origin == EITHER and own.get("identifier")) or ""), _DOUBT
    item, name = first_of(own, "span_id", "trace_id"), first_of(own, "name", "annotation_name")
    grade = Grade(item, name, who, own.get("result.label"), None, own.get("result.explanation") or "", origin)
    time = seconds(first_of(own, "updated_at", "created_at"))
    found.add_score(grade._replace(number=own.get("result.score"), at=time, on_span="span_id" in own), "phoenix")

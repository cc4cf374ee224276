"""LangSmith's runs and feedback. A run's `feedback_stats` are averages, and so nobody's grade."""

from collections.abc import Iterator

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import first_of
from judgekit.formats.logs.platforms.steps import described, step
from judgekit.formats.logs.times import seconds

_ORIGINS = {"app": "human", "model": "", "auto_eval": ""}
_DOUBT = "LangSmith shows a person's feedback by the source app, and these came through its API"


def fits(row: Record) -> bool:
    return row.keys() >= {"id", "run_type", "trace_id"} or row.keys() >= {"key", "run_id", "feedback_source"}


def spans(row: Record, found: Findings) -> Iterator[Span]:
    if "key" in row:
        _add_feedback(row, found)
        return
    parent = row.get("parent_run_id") or (row.get("parent_run_ids") or [None])[-1]
    metadata = row.get("metadata") or (row.get("extra") or {}).get("metadata") or {}
    facts = {
        "session.id": row.get("thread_id") or first_of(metadata, "thread_id", "session_id", "conversation_id"),
        "gen_ai.request.model": metadata.get("ls_model_name"),
        "case_id": row.get("reference_example_id") and str(row["reference_example_id"]),
        "tags": None if parent else row.get("tags"),
    }
    if row.get("feedback_stats") and not parent:
        found.remark("Left out the feedback_stats of {}, which are averages. The feedback has its own export.", "run")
    attributes = described(row["run_type"], row.get("name"), row.get("inputs"), row.get("outputs")) | facts
    times = row.get("start_time"), row.get("end_time")
    yield step((row["trace_id"], row["id"], parent), row.get("name"), times, row.get("error") or None, attributes)


def _add_feedback(row: Record, found: Findings) -> None:
    if not row["run_id"] or row.get("comparative_experiment_id"):
        found.skip("score", "of a whole experiment, or of a comparison")
        return
    source, run, found.doubt = row["feedback_source"] or {}, str(row["run_id"]), _DOUBT
    origin = _ORIGINS.get(str(source.get("type")).lower(), EITHER)
    who = str(first_of(source, "user_name", "user_id") or "") if origin else ""
    grade = Grade(run, row["key"], who, row.get("value"), None, row.get("comment") or "", origin)
    time = seconds(first_of(row, "modified_at", "created_at"))
    found.add_score(
        grade._replace(number=row.get("score"), at=time, on_span=run != str(row.get("trace_id"))), "langsmith"
    )

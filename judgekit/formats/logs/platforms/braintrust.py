"""Braintrust's spans. A scorer and a reviewer each have a span, and the one above shows their average."""

from collections import Counter
from collections.abc import Iterator

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.platforms.steps import described, step

_SCORES = "judgekit.scores"
_DOUBT = "Braintrust shows whose a score is by a span of the type review or score, and these have none"


def fits(row: Record) -> bool:
    return row.keys() >= {"span_id", "root_span_id"}


def spans(row: Record, found: Findings) -> Iterator[Span]:
    about, metrics = row.get("span_attributes") or {}, row.get("metrics") or {}
    kind = "score" if about.get("purpose") == "scorer" and about.get("type") != "review" else about.get("type")
    parent = (row.get("span_parents") or [None])[0]
    facts = {
        "reference": None if parent else row.get("expected"),
        "tags": row.get("tags"),
        "gen_ai.request.model": (row.get("metadata") or {}).get("model"),
        _SCORES: (kind, {name: value for name, value in (row.get("scores") or {}).items() if value is not None}),
    }
    attributes = described(kind, about.get("name"), row.get("input"), row.get("output")) | facts
    times = metrics.get("start") or row.get("created"), metrics.get("end")
    yield step((row["root_span_id"], row["span_id"], parent), about.get("name"), times, row.get("error"), attributes)


def add_scores(trace: list[Span], found: Findings) -> None:
    """Add the scores of a whole trace. The export does not name reviewers, so each trace's are numbered."""
    ids, found.doubt = {span.id for span in trace}, _DOUBT
    roots = {span.id for span in trace if span.parent not in ids}
    below = {name for span in trace if span.id not in roots for name in span.attributes[_SCORES][1]}
    reviews = Counter[str]()
    for span in sorted(trace, key=lambda span: span.start):
        kind, scores = span.attributes[_SCORES]
        graded = span.parent if kind in ("review", "score") else span.id
        reviews[graded] += kind == "review"
        for name, value in scores.items():
            if graded not in roots:
                found.skip("score", "of one step, and not of a whole trace")
            elif span.id in roots and name in below:
                found.skip("score", "that Braintrust averaged from others")
            else:
                origin = {"review": "human", "score": ""}.get(kind, EITHER)
                grade = Grade(span.trace, name, f"reviewer {reviews[graded]}" * (kind == "review"), None, origin=origin)
                found.add_score(grade._replace(number=value, at=span.start, of_one=True), "braintrust")
                found.remark(
                    "The export names no reviewer, so {} go by number within each trace.", "label", kind == "review"
                )

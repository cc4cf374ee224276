"""What a browser is told. It is built up from nothing, so no verdict, other label, id or system can slip in."""

from typing import Any

from judgekit.core.digest import digest
from judgekit.core.item import Item
from judgekit.core.rubric import Rubric
from judgekit.core.scale import OTHER_SIDE, Kind
from judgekit.labeling.assignments import ADJUDICATOR, AssignmentIndex, Entry, Question
from judgekit.store import items, marks
from judgekit.store.database import Store

_WORDS = {
    Kind.BINARY: {"fail": "No (fail)", "pass": "Yes (pass)"},
    Kind.PAIRWISE: {"a": "A is better", "b": "B is better", "tie": "Tie"},
}


def order_shown(project_name: str, person: str, item: str) -> str:
    """At random, but the same each time that a person sees a pair."""
    return "ba" if int(digest([project_name, person, item], 2), 16) % 2 else "ab"


def in_order(value: str, order: str) -> str:
    """Between the item's own a and b and the slots on screen, either way."""
    return OTHER_SIDE.get(value, value) if order == "ba" else value


def rubric_view(rubric: Rubric) -> dict[str, Any]:
    view = {
        "name": rubric.name,
        "instructions": rubric.instructions,
        "dimensions": {
            each.name: {
                "wording": each.version,
                "question": each.question,
                "criteria": each.criteria,
                "examples": [example.model_dump() for example in each.examples],
                "levels": [
                    {
                        "value": level,
                        "label": _WORDS.get(each.kind, {}).get(level, level),
                        "description": each.levels.get(level, ""),
                    }
                    for level in each.scale.levels
                ],
                "range": None if each.scale.levels else each.range,
                "allowNa": each.allow_na,
            }
            for each in rubric.dimensions
        },
    }
    return view | {"version": digest(view, 16)}


def task(
    board: AssignmentIndex, store: Store, entry: Entry, person: str, order: str, adjudicating: bool
) -> tuple[Item, dict[str, Any]]:
    """The item as this person sees it, and its questions with their own answers so far."""
    item = next(items.named(store, [entry.id])).blind()
    questions = board.questions(store, entry)
    if adjudicating:
        questions = [each for each in questions if board.differ(each) or ADJUDICATOR in board.labels(each)]

    def view(question: Question) -> dict[str, Any]:
        own, claim = board.labels(question).get(ADJUDICATOR if adjudicating else person), question.claim
        return {
            "dimension": question.dimension.name,
            "version": question.version,
            "claim": claim
            and {"number": int(claim.id.rpartition("#")[2]), "text": claim.output, "passage": claim.context},
            "value": in_order(own.value, order) if own else "",
            "opinions": _opinions(board, entry, question, order) if adjudicating else [],
        }

    return item.swapped() if order == "ba" else item, {
        "key": entry.key,
        "questions": list(map(view, questions)),
        "flag": board.mark(entry.id, person, marks.MarkKind.FLAG),
        "note": board.mark(entry.id, person, marks.MarkKind.NOTE),
        "step": board.mark(entry.id, person, marks.MarkKind.STEP),
        "skip": board.mark(entry.id, person, marks.MarkKind.UNDECIDED if adjudicating else marks.MarkKind.SKIP),
    }


def _opinions(board: AssignmentIndex, entry: Entry, question: Question, order: str) -> list[dict[str, str]]:
    """With no names, and sorted, so that their order does not give the names away either."""
    found = []
    for person, label in board.labels(question).items():
        if person != ADJUDICATOR:
            mark = board.marks.get((entry.id, person, marks.MarkKind.NOTE))
            imported = marks.Mark("", "", "", label.note, order and "ab")
            found.append((in_order(label.value, order), (mark or imported).note(order)))
    return [{"value": value, "note": note} for value, note in sorted(found)]

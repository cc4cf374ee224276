"""Build the data that the labeling pane is sent.

Each field is added by name, so that no verdict, other person's label, item id or system can slip in.
"""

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
    """Return "ab" or "ba", the order in which a person sees a pair. It is random, but the same each time."""
    return "ba" if int(digest([project_name, person, item], 2), 16) % 2 else "ab"


def in_order(value: str, order: str) -> str:
    """Convert a pairwise value between the item's own sides and those on screen, in either direction."""
    return OTHER_SIDE.get(value, value) if order == "ba" else value


def rubric_view(rubric: Rubric) -> dict[str, Any]:
    """Return the rubric as JSON data for the pane, with a `version` that changes whenever that data does."""
    view = {
        "name": rubric.name,
        "instructions": rubric.instructions,
        "noteOn": "bad" if rubric.is_first_reading else "",
        "dimensions": {
            each.name: {
                "wording": each.version,
                "question": each.question,
                "criteria": each.criteria,
                "examples": [example.model_dump() for example in each.examples],
                "levels": [
                    {
                        "value": level,
                        "label": level.title()
                        if rubric.is_first_reading
                        else _WORDS.get(each.kind, {}).get(level, level),
                        "description": each.levels.get(level, ""),
                    }
                    for level in each.scale.levels
                ],
                "range": None if each.scale.levels else each.range,
                "pairwise": each.kind is Kind.PAIRWISE,
                "allowNa": each.allow_na,
            }
            for each in rubric.dimensions
        },
    }
    return view | {"version": digest(view, 16)}


def task(
    index: AssignmentIndex, store: Store, entry: Entry, person: str, order: str, adjudicating: bool
) -> tuple[Item, dict[str, Any]]:
    """Return an item as this person sees it, and JSON data with its questions and their own answers and marks.

    When adjudicating, the questions are the disputed ones, and carry the experts' values and notes without names.
    """
    item = next(items.named(store, [entry.id])).blind()
    questions = index.questions(store, entry)
    if adjudicating:
        questions = [each for each in questions if index.differ(each) or ADJUDICATOR in index.labels(each)]

    def view(question: Question) -> dict[str, Any]:
        own, claim = index.labels(question).get(ADJUDICATOR if adjudicating else person), question.claim
        return {
            "dimension": question.dimension.name,
            "version": question.version,
            "claim": claim
            and {"number": int(claim.id.rpartition("#")[2]), "text": claim.output, "passage": item.cited_by(claim)},
            "value": in_order(own.value, order) if own else "",
            "opinions": _opinions(index, entry, question, order) if adjudicating else [],
        }

    return item.swapped() if order == "ba" else item, {
        "key": entry.key,
        "questions": list(map(view, questions)),
        "flag": index.mark(entry.id, person, marks.MarkKind.FLAG),
        "note": index.mark(entry.id, person, marks.MarkKind.NOTE),
        "passage": index.mark(entry.id, person, marks.MarkKind.PASSAGE),
        "step": index.mark(entry.id, person, marks.MarkKind.STEP),
        "skip": index.mark(entry.id, person, marks.MarkKind.UNDECIDED if adjudicating else marks.MarkKind.SKIP),
    }


def _opinions(index: AssignmentIndex, entry: Entry, question: Question, order: str) -> list[dict[str, str]]:
    """Return the experts' values and notes, sorted so that their order does not reveal who gave them."""
    found = []
    for person, label in index.labels(question).items():
        if person != ADJUDICATOR:
            mark = index.marks.get((entry.id, person, marks.MarkKind.NOTE))
            imported = marks.Mark("", "", "", label.note, order and "ab")
            found.append((in_order(label.value, order), (mark or imported).note(order)))
    return [{"value": value, "note": note} for value, note in sorted(found)]

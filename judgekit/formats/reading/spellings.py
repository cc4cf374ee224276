"""The usual names of each field of items, labels and verdicts."""

import re

from judgekit.core.answers import NO, YES
from judgekit.core.families import family, is_model
from judgekit.core.rubric import name_key
from judgekit.core.selection import Selection

_ID = "item_id id item example_id case_id task_id trace_id record_id row_id uid uuid"
_DIMENSION = "dimension criterion metric aspect dim dimension_name"
_VALUE = "value label verdict rating score grade answer judgment judgement decision result"

# Each field's own name comes first. It wins over the other spellings, which are equals.
_SPELLINGS = {
    "labels": [
        _ID,
        _DIMENSION,
        "annotator rater labeler labeller expert reviewer grader coder annotator_id rater_id worker_id user",
        f"{_VALUE} annotation human_label",
        "note notes comment comments",
        "origin",
        "split",
        "adjudicated",
        "weight",
        "stale",
        "selection",
        "wording",
        "item_version",
    ],
    "verdicts": [
        _ID,
        _DIMENSION,
        "judge judge_name judge_id grader evaluator rater model",
        f"{_VALUE} prediction judge_label",
        "explanation reason reasoning rationale justification critique evidence",
        "sample sample_index sample_number repeat",
        "order presentation_order",
        "judge_model",
    ],
    "items": [
        f"id {_ID}",
        "input prompt question instruction query",
        "output response answer completion model_output model_answer model_response reply text",
        "output_a response_a answer_a output_1 response_1 answer_1",
        "output_b response_b answer_b output_2 response_2 answer_2",
        "messages conversation transcript",
        "reference reference_answer expected expected_output ground_truth",
        "context contexts",
        "state final_state",
        "claims",
        "group group_id",
        "tags tag category",
        "system model",
        "system_a model_a system_1 model_1",
        "system_b model_b system_2 model_2",
        "length",
        "length_a",
        "length_b",
        "metadata",
    ],
}
FIELDS = {
    role: {line.split()[0]: [name_key(word) for word in line.split()] for line in lines}
    for role, lines in _SPELLINGS.items()
}

EITHER_RATER = set(FIELDS["labels"]["annotator"]) & set(FIELDS["verdicts"]["judge"]) | {"model", "user"}
"""Names that do not say whether a column names experts or judges."""

_FLAGS = {"": False, "x": True} | dict.fromkeys(YES, True) | dict.fromkeys(NO, False)

WORDS: dict[str, dict[str, object]] = {
    "origin": {"": "human", "human": "human", "constructed": "constructed", "model": "model"},
    "split": dict.fromkeys(["dev", "train", "validation", "val"], True) | dict.fromkeys(["", "holdout", "test"], False),
    "adjudicated": {**_FLAGS},
    "stale": {**_FLAGS},
    "selection": {"": Selection.RANDOM.value} | {each.value: each.value for each in Selection},
    "order": dict.fromkeys(["", "ab", "original", "orig", "forward", "fwd", "normal", "afirst", "order1"], "ab")
    | dict.fromkeys(
        ["ba", "swapped", "swap", "reversed", "reverse", "rev", "flipped", "inverted", "backward", "bfirst", "order2"],
        "ba",
    ),
}
"""For each field that takes only some words, what each of them means."""

ORDER_IN_NAME = WORDS["order"] | {
    word: order
    for order, some in (
        ("ab", "12 g1 game1 pos1 firstorder noswap unswapped notswapped swapfalse swappedfalse"),
        ("ba", "21 g2 game2 pos2 secondorder swaptrue swappedtrue"),
    )
    for word in some.split()
}
"""What a part of a column's name says of the order in which a judge saw a pair."""

_PEOPLE = "human humans person people manual expert experts sme crowd gold my mine our annotator rater reviewer labeler"
_MACHINES = "machine auto automatic automated synthetic generated judge autorater bot"
_QUALITY = re.compile(
    r"\w{4,}ness|tone|style|clarity|grammar|format|overall|quality|empathy|safe(ty)?|correct|helpful|harmless|honesty?"
    r"|(accura|adequa)(cy|te)|(relevan|coheren|fluen|consisten)(ce|cy|t)|factual(ity)?|faithful|grounded|toxic(ity)?"
    r"|concise|complete|polite|verbosity|hallucination|readability|creativity"
)


def words(name: str) -> list[str]:
    """Return the lower-case words of a name in any script: `toneHuman 2` gives tone, human and 2."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_machine(name: str) -> bool:
    """Return whether a name or cell stands for a model, as `LLM`, `auto` and `claude-3` do. Claude may be a person."""
    own = words(name)
    of_a_family = sum(family(word) != word for word in own)
    versioned = of_a_family > 1 or (family(name) != name.casefold().strip() and any(map(str.isdigit, name)))
    return not ("@" in name or _has(name, "human")) and (versioned or is_model(" ".join(own)) or _has(name, _MACHINES))


def is_person(name: str) -> bool:
    """Return whether a name or a cell stands for a person, as `human`, `My label` and `rater2` do."""
    return _has(name, _PEOPLE) and not is_machine(name)


def is_quality(name: str) -> bool:
    """Return whether a word is one that dimensions are often named, such as `tone` or `helpfulness`."""
    return bool(_QUALITY.fullmatch(name.casefold()))


def _has(name: str, some: str) -> bool:
    return any(word.rstrip("0123456789") in some.split() for word in words(name))

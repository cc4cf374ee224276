"""Accepting a revision changes the edited lines of rubric.yaml, and no other byte."""

import json
import random
import re

import pytest

from judgekit import InputError
from judgekit.core.rubric import Dimension
from judgekit.formats.config.rubric import read_rubric, ready_made
from judgekit.formats.config.rubric_edit import rewrite

TOP = "name: t\ndimensions:\n- name: d\n  kind: binary\n  question: Right?\n"
NEXT = "\n# ---- Tone ----\n-   {name: e,   kind: binary, question: 'Kind?'}\n"


def revise(path, name="d", **changes):
    revised = Dimension.model_validate(read_rubric(path).by_name[name].model_dump() | changes)
    rewrite(path, revised)
    assert read_rubric(path).by_name[name].model_dump() == revised.model_dump()
    return path.read_bytes()


@pytest.mark.parametrize(
    ("before", "criteria", "after"),
    [
        ("criteria:\n  # 1\n  - a  # 2\n  - b # 3\n", "a c", "criteria:\n  # 1\n  - a  # 2\n  - c # 3\n"),
        ("criteria:\n  - a\n  # of b\n  - b\n", "a c b d", "criteria:\n  - a\n  - c\n  # of b\n  - b\n  - d\n"),
        ("criteria:\n  - a # 1\n  - b\n", "b", "criteria:\n  # 1\n  - b\n"),
        ("criteria:\n  - a # 1\n  - bbb # 2\n", "bbbc", "criteria:\n  # 1\n  - bbbc # 2\n"),
        ("criteria:\n  - a\n", "", "criteria:\n"),
        ("criteria:\n  -   'a'\n  -   \"b\"\n", "c d e", "criteria:\n  -   'c'\n  -   \"d\"\n  -   e\n"),
        ("criteria:\n  - >- # 1\n    a\n\n  - b\n", "c b", "criteria:\n  # 1\n  - c\n\n  - b\n"),
        ("criteria:\n  - |\n    a\n  - b\n    # 1\n", "a", "criteria:\n  - |\n    a\n  # 1\n"),
        ("Criteria: [a,  b] # 1\n", "c a b d", "Criteria: [c, a,  b, d] # 1\n"),
        ("criteria: [a, b, c]\n", "b", "criteria: [b]\n"),
        ("criteria: [\n    a, # 1\n    b,\n  ]\n", "a c", "criteria: [\n    a, # 1\n    c,\n  ]\n"),
        ("criteria: []\n", "a b", "criteria: [a, b]\n"),
        ("criteria: a # 1\n", "b", "criteria: b # 1\n"),
        ("criteria: a # 1\n", "a b", "criteria: # 1\n  - a\n  - b\n"),
        ("criteria: ~\n", "a", "criteria:\n  - a\n"),
        ("allow_na: true # 1\n", "a", "allow_na: true # 1\n  criteria:\n  - a\n"),
        ("<<: {criteria: [a]}\n", "b", "<<: {criteria: [a]}\n  criteria:\n  - b\n"),
    ],
)
def test_only_the_edited_lines_change(write, before, criteria, after):
    path = write("rubric.yaml", f"{TOP}  {before}{NEXT}")
    assert revise(path, criteria=criteria.split()).decode() == f"{TOP}  {after}{NEXT}"


def test_a_dimension_in_braces_gains_a_key(write):
    path = write("rubric.yaml", TOP + NEXT)
    assert revise(path, "e", criteria=["a, b"]).decode() == TOP + NEXT.replace("}", ", criteria: ['a, b']}")


def test_criteria_that_yaml_takes_for_a_mapping_stay_as_typed(write):
    text = f"{TOP}  criteria:\n  - Fails:  a\n    Passes: b\n"
    assert revise(write("rubric.yaml", text), criteria=["Fails: a", "Passes: b", "c"]).decode() == f"{text}  - c\n"


def test_an_example_changes_field_by_field(write):
    text = f'{TOP}  examples:\n  - output: "9"  # 1\n    Label: pass # 2\n'
    edited = revise(write("rubric.yaml", text), examples=[{"text": "9", "value": "fail", "why": "Off."}])
    assert edited.decode() == text.replace("pass", "fail") + "    why: Off.\n"


def test_a_list_that_two_dimensions_share_is_never_changed_for_both(write):
    text = f"{TOP}  criteria: &both [a]\n- name: e\n  kind: binary\n  question: Kind?\n  criteria: *both\n"
    path = write("rubric.yaml", text)
    with pytest.raises(InputError, match=r"rubric\.yaml.*by hand"):
        revise(path, criteria=["b"])
    assert path.read_text() == text
    assert revise(path, "e", criteria=["b"]).decode() == text.replace(" *both", "\n  - b")


def test_a_link_stays_a_link_and_the_file_keeps_its_permissions(write, tmp_path):
    (shared := write("shared.yaml", TOP)).chmod(0o640)
    (link := tmp_path / "rubric.yaml").symlink_to(shared)
    revise(link, criteria=["a"])
    assert link.is_symlink() and shared.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", ready_made())
def test_a_criterion_added_to_a_ready_made_rubric_is_one_new_line(write, name):
    path = write("rubric.yaml", before := ready_made()[name].read_bytes())
    for dimension in read_rubric(path).dimensions:
        revise(path, dimension.name, criteria=[*dimension.criteria, "New."])
    assert path.read_bytes().replace(b"      - New.\n", b"") == before


STYLES = ["{0} x", "'{0} # x'", '"{0}\\tx"', "{0}\n{1}  x", '"{0}\n{1}  x"', "{0}: x"]
BLOCK_STYLES = [">-\n{1}  {0}\n{1}  x", "|\n{1}  {0}\n{1}  # x", "|+ # header\n{1}  {0}\n"]
AWKWARD = [
    "no",
    "007",
    "null",
    "a: b",
    "- a",
    "a #b",
    "[a], {b}",
    'it\'s "so"',
    "two\nlines",
    "é √2 🙂",
    "*a",
    "a\x85b",
]
SAVED = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")]


def random_list(luck, key, indent):
    """Return a key with a list in a random layout, as pieces of text with the index of their entry, or None."""
    pad, flow = indent + " " * luck.choice([0, 2, 4]), luck.random() < 0.3
    pieces = [(f"{indent}{key}:{' [' * flow}{luck.choice(['', '  # key'])}\n", None)]
    for index in range(luck.randrange(5)):
        style = luck.choice(STYLES + BLOCK_STYLES * (not flow))
        if key == "criteria":
            entry = style.format(f"c{index}", pad)
        elif flow or style == STYLES[-1]:
            entry = json.dumps({"text": f"e{index}", "value": "pass"})
        else:
            entry = f"value: pass # value\n{pad}  text: {style.format(f'e{index}', pad + '  ')}"
        comment = "" if style in BLOCK_STYLES else luck.choice(["", f"  # beside {index}"])
        pieces.append((f"{pad}  {entry},{comment}\n" if flow else f"{pad}- {entry}{comment}\n", index))
        pieces.append((luck.choice(["", "\n", f"{pad}# below {index}\n", "# margin\n"]), None))
    return [] if luck.random() < 0.15 else [*pieces, (f"{indent}  ]\n" * flow, None)]


@pytest.mark.parametrize("seed", range(10))
def test_any_edit_of_any_layout_keeps_every_other_line_and_every_comment(write, seed):
    luck = random.Random(seed)
    for _ in range(40):
        key, dash = luck.choice(["criteria", "examples"]), " " * luck.choice([0, 2, 4])
        top = f"# é\nname:   t\ndimensions:\n{dash}- name: d\n{dash}  kind: binary\n{dash}  question: >\n{dash}   Q?\n"
        rest = luck.choice(["", f"\n# Next\n{dash}- {{name: e, kind: binary, question: K}}\n# End"])
        pieces = [(top, None), *random_list(luck, key, dash + "  "), (rest, None)]
        (mark, codec), newline = luck.choice(SAVED), luck.choice(["\n", "\r\n"])
        before = mark + "".join(text for text, _ in pieces).replace("\n", newline)
        path = write("rubric.yaml", before, codec)

        old, new, kept = read_rubric(path).by_name["d"].model_dump()[key], [], {None}
        for index in range(len(old) + 1):
            if luck.random() < 0.4:
                text = luck.choice(AWKWARD)
                new.append(text if key == "criteria" else {"text": text, "why": luck.choice(["", *AWKWARD])})
            if index < len(old) and luck.random() < 0.6:
                new.append(old[index])
                kept.add(index)
        after = revise(path, **{key: new}).decode(codec)

        unedited = mark + "".join(text for text, index in pieces if index in kept).replace("\n", newline)
        lines = iter(after.splitlines(keepends=True))
        assert all(line in lines for line in unedited.splitlines(keepends=True)), (before, after)
        comments = [sorted(re.findall(r"# (?!x)[\w ]+", text)) for text in (before, after)]
        assert comments[0] == comments[1], (before, after)
        assert after.count("\n") == after.count(newline)


def test_a_question_is_reworded_in_place(tmp_path):
    (path := tmp_path / "rubric.yaml").write_text(TOP + NEXT)
    assert revise(path, "e", question="Kind, or: warm?").decode() == TOP + NEXT.replace("Kind?", "Kind, or: warm?")

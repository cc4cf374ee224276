import pytest

from judgekit import InputError, read_rubric
from judgekit.core.answers import Answer
from judgekit.core.scale import Kind
from judgekit.formats.config.rubric import ready_made

HEAD = "name: test\ndimensions:\n  - name: tone\n    question: Is it polite?\n"


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("    kind: binery\n", 5, "kind: input should be"),
        ("    kind: binary\n    critera: [x]\n", 6, 'Did you mean "criteria"'),
        ("", 3, "kind is missing"),
        ("    kind: ordinal\n", 3, "two levels"),
        ("    kind: ordinal\n    levels: [1, 2, 2]\n", 6, "twice"),
        ("    kind: nominal\n    levels: [ok, Unknown]\n", 6, "its own meaning"),
        ("    kind: binary\n    levels: [1, 2]\n", 6, "only ordinal and nominal"),
        ("    kind: ordinal\n    levels: [1, 2]\n    pass_at: 3\n", 7, '"3" is not a level'),
        ("    kind: ordinal\n    levels: [1, 2]\n    pass_at: 1\n", 7, "everything would pass"),
        ("    kind: score\n    pass_at: 0.5\n    floor: 0.6\n", 7, "at or above it"),
        ("    kind: score\n    range: [5, 1]\n", 6, "lowest score first"),
        ("    kind: binary\n    examples:\n      - text: x\n        value: 7\n", 8, '"7" is not a level'),
        ("    kind: binary\n    gate:\n      min_agreement: 60\n", 7, "less than or equal to 1"),
        ("    kind: binary\n    gate: {min_agreemnt: 0.5}\n", 6, 'Did you mean "min_agreement"'),
        ("    kind: binary\n    gate: {waive: agreement}\n", 6, "cannot be waived"),
        ("    kind: binary\n    kind: score\n", 6, "twice"),
        ("    kind: binary\n  - {name: Tone, kind: score, question: x}\n", 6, "twice"),
        ("    kind: binary\n\tcriteria: x\n", 6, "not valid YAML"),
    ],
)
def test_a_fault_is_named_with_its_line(write, rest, line, cause):
    with pytest.raises(InputError) as raised:
        read_rubric(write("rubric.yaml", HEAD + rest))
    assert f"rubric.yaml, line {line}: " in str(raised.value)
    assert cause in str(raised.value)


def test_levels_stay_as_typed(write):
    rubric = read_rubric(write("r.yaml", HEAD + "    Kind: Nominal\n    levels: [no, 007, 1.10, None, NA, null]\n"))
    scale = rubric.dimensions[0].scale
    assert scale.levels == ("no", "007", "1.10", "None", "NA", "null")
    assert scale.read("na") == (Answer.VALUE, 4)


def test_anchors_merges_and_lines_with_colons_are_read(write):
    text = """
name: test
dimensions:
  - &base
    name: one
    kind: ordinal
    question: x
    levels: {low: Bad, high: }
    criteria:
      - Fails: any false claim
  - {<<: *base, name: two}
"""
    two = read_rubric(write("r.yaml", text)).dimensions[1]
    assert (two.name, two.levels, two.criteria) == ("two", {"low": "Bad", "high": ""}, ("Fails: any false claim",))


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)),
        "a: &a [*a]",
        "a: " + "[" * 2000 + "]" * 2000,
        "#" * 2_000_000,
    ],
    ids=["aliases", "cycle", "nesting", "size"],
)
def test_a_rubric_past_a_limit_is_refused(write, text):
    with pytest.raises(InputError, match="limit"):
        read_rubric(write("r.yaml", text))


def test_ready_made_rubrics_cover_all_kinds_with_criteria_and_examples():
    dimensions = [dimension for name in ready_made() for dimension in read_rubric(name).dimensions]
    assert len(ready_made()) == 5
    assert {dimension.kind for dimension in dimensions} == set(Kind)
    assert all(dimension.criteria and dimension.examples for dimension in dimensions)


def test_a_missing_rubric_lists_the_ready_made_ones():
    with pytest.raises(InputError, match="research-report"):
        read_rubric("reserch")

"""Labels, verdicts and items as people really save them."""

import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import judgekit
from judgekit import InputError
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.study import read_study

RUBRIC = judgekit.Rubric(
    name="test",
    dimensions=[
        {"name": "tone", "kind": "ordinal", "levels": ["mäßig", "None", "très bien"], "question": "?"},
        {"name": "fact_score", "kind": "score", "question": "?"},
    ],
)
IDS = ["007", "7", "NA", "None", "1e3", "12345678901234567890"]
LEVELS = RUBRIC.dimensions[0].scale.levels
LABELS = [
    [id_, dimension, name, LEVELS[(n + shift * (n % 2)) % 3] if dimension == "tone" else f"0.{n + shift}5"]
    for n, id_ in enumerate(IDS)
    for dimension in ("tone", "fact_score")
    for shift, name in enumerate(("expert é", "second"))
]
HEADER = ["item_id", "dimension", "annotator", "value"]
LONG = pd.DataFrame(LABELS, columns=HEADER)
VERDICTS = LONG[LONG["annotator"] == "second"].rename(columns={"annotator": "judge"}).assign(judge="j")


def figures(labels, **options):
    report = judgekit.calibrate(rubric=RUBRIC, labels=labels, **{"verdicts": VERDICTS, **options}).to_dict()
    return report["humans"], report["judges"]


def delimited(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def wide(columns):
    table = LONG.pivot(index=[name for name in HEADER[:3] if name not in columns], columns=columns, values="value")
    table.columns = [" ".join(name) if isinstance(name, tuple) else name for name in table.columns]
    return table.to_csv()


CLEAN = delimited([HEADER, *LABELS])
SAVED = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "unicode.txt": delimited([HEADER, *LABELS], "\t").encode("utf-16"),
    "european.csv": "sep=;\n" + delimited([HEADER, *LABELS], ";").replace(".", ","),
    "spaced.csv": delimited([HEADER, *LABELS], " , "),
    "title.csv": "Labels, by item; March\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "joined.csv": delimited([HEADER, *LABELS[:5], HEADER, *LABELS[5:]]),
    "spellings.csv": delimited([["Item ID", "Criterion", "RATER", "Label"], *LABELS]),
    "upper.csv": delimited([HEADER, *([a, b.upper().replace("_", " "), c, d.upper()] for a, b, c, d in LABELS)]),
    "reversed.csv": delimited([row[::-1] for row in [HEADER, *LABELS[::-1]]]),
    "repeats.csv": CLEAN + delimited(LABELS[:3]),
    "pandas.csv": LONG.to_csv(),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in LABELS),
    "array.json": LONG.to_json(orient="records", indent=1),
    "book.xlsx": workbook(Cover=[["Read me"]], Data=[["Labels"], [], *([None, *row] for row in [HEADER, *LABELS])]),
    "named.xlsx": workbook(Old=[HEADER, LABELS[0]], Labels=[HEADER, *LABELS]),
    "by_dimension.csv": wide(["dimension"]),
    "by_annotator.csv": wide(["annotator"]),
    "by_both.csv": wide(["annotator", "dimension"]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(write, name):
    assert figures(write(name, SAVED[name])) == figures(LONG)


def test_ids_that_look_like_numbers_or_nothing_stay_as_typed(write):
    assert figures(write("labels.csv", CLEAN))[1]["j"]["tone"]["n"] == len(IDS)


def test_a_workbooks_numbers_match_the_same_ids_in_text(write):
    labels = write("l.xlsx", workbook(S=[["id", "fact score"], [7, 0.25], [8, 1]]))
    verdicts = write("v.csv", "id,fact_score\n7,25%\n8,1.0\n")
    result = figures(labels, verdicts=verdicts)[1]["judge"]["fact_score"]
    assert (result["n"], result["alpha"]["value"]) == (2, 1)


def test_other_column_names_can_be_mapped(write):
    path = write("labels.csv", delimited([["Ticket", "dimension", "Wer", "Note"], *LABELS]))
    with pytest.raises(InputError, match=r'columns={"item_id": "NAME"}'):
        figures(path)
    assert figures(path, columns={"item_id": "ticket", "annotator": "Wer", "labels.value": "Note"}) == figures(LONG)
    with pytest.raises(InputError, match='has a column "Grade"'):
        figures(LONG, columns={"value": "Grade"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("l.csv", "Title\n\n" + CLEAN + "x,tone,a,6\n", 'row 28: "6" is not a level of tone (mäßig, None, très bien'),
        ("l.csv", CLEAN + "x,fact_score,a,1.5\n", 'row 26: "1.5" is not on the scale'),
        ("l.csv", CLEAN + "x,tone,a,error\n", 'row 26: "error" is not a level'),
        ("l.csv", CLEAN + "x,tone,a,N/A\n", "set allow_na: true"),
        ("l.csv", CLEAN + "x,fact_score,a,0,5\n", "row 26: 5 cells under 4 column names"),
        ("l.csv", CLEAN + ",tone,a,None\n", "row 26: the item_id is empty"),
        ("l.csv", CLEAN + "x,tonee,a,None\n", 'row 26: "tonee" is not a dimension of the rubric. Did you mean "tone"'),
        ("l.csv", CLEAN + "007,tone,Second,None\n", 'row 26: conflicting duplicate for item "007"'),
        ("l.csv", CLEAN.replace("\nNA,", '\n"NA,', 1), "line 10: a quote is not closed"),
        ("l.csv", "id,dimension,label,rating\n007,tone,None,None\n", "any of these columns: label, rating"),
        ("l.csv", "id,dimension,value,value\n007,tone,None,None\n", 'two columns are named "value"'),
        ("l.csv", "id,value\n007,None\n", "no column holds the dimension"),
        ("l.csv", "id,tone,origin\n007,None,llm\n", 'row 2: "llm" is no origin'),
        ("l.csv", "id,tone,weight\n007,None,0\n", 'row 2: "0" is no weight'),
        ("l.csv", "id,rater,tone,adjudicated\n7,a,None,x\n7,b,mäßig,x\n", "Only one can be adjudicated"),
        ("l.csv", "id,dimension,mine,gpt_4\n007,tone,None,None\n", "looks like a judge's"),
        ("l.csv", "id,tone\nna,None\n", 'Ids must match as typed: "na" is not "NA"'),
        ("l.csv", "", "empty"),
        ("l.csv", "id,tone\n", "there are no labels"),
        ("l.jsonl", '{"id": "7", "tone": "None"}\n\n{"id": \n', "line 3: not valid JSON"),
        ("l.jsonl", '{"id": "7"}\n7\n', "line 2: this should be an object"),
        ("l.jsonl", '{"a":' * 50_000 + "1" + "}" * 50_000, "nested too deeply"),
        ("l.xlsx", CLEAN, "not a workbook"),
        ("l.xlsx", workbook(A=[HEADER, *LABELS], B=[HEADER, *LABELS]), "several sheets could be meant (A, B)"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "workbook",
)
def test_bad_labels_are_refused_with_the_place_and_the_cause(write, name, content, message):
    with pytest.raises(InputError) as raised:
        figures(write(name, content))
    assert message in str(raised.value)


def test_a_sheet_can_be_named(write):
    path = write("l.xlsx", workbook(A=[HEADER, LABELS[0]], B=[HEADER, *LABELS]))
    assert figures(f"{path}#b") == figures(LONG)


def test_one_file_is_never_compared_with_itself(write):
    path = write("both.csv", "id,dimension,mine,theirs\n007,tone,None,mäßig\n")
    with pytest.raises(InputError, match="both labels and verdicts"):
        figures(path, verdicts=path)
    assert figures(path, verdicts=path, human="mine", judge="theirs")[1]["theirs"]["tone"]["n"] == 1


def test_two_verdicts_that_differ_need_a_sample_column(write):
    with pytest.raises(InputError, match=r"row 3: conflicting duplicate.*sample"):
        figures(LONG, verdicts=write("v.csv", "id,tone\n7,None\n7,mäßig\n"))
    samples = write("v.csv", "id,tone,sample\n7,None,0\n7,mäßig,1\n7,None,2\n")
    assert figures(LONG, verdicts=samples)[1]["judge"]["tone"]["self_consistency"]["items"] == 1


def test_what_matches_nothing_or_is_not_used_is_reported(write):
    labels = write("l.csv", CLEAN.replace("value", "value,seen") + "stray,tone,a,None\n7,style,a,1,today\n")
    items = pd.DataFrame({"id": IDS[1:], "output": "text"})
    notices = "\n".join(judgekit.calibrate(rubric=RUBRIC, labels=labels, verdicts=VERDICTS, items=items).notices)
    assert "Not in the verdicts: 1 id of the labels (stray)" in notices
    assert "Not in the items: 2 ids of the labels or verdicts (007, stray)" in notices
    assert "1 label on dimensions that the rubric lacks: style" in notices
    assert "not used: seen" in notices


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            [{"id": "7", "output": "x"}, {"id": "7", "output": "y"}],
            'line 2: conflicting duplicate: line 1 has the id "7"',
        ),
        ([{"id": "7", "messages": [{"content": "x"}]}], "line 1: messages should be a list of objects"),
        ([{"id": "7", "output_a": "x"}], "line 1: a pair needs both"),
        ([{"id": "7", "length": "long"}], "line 1: length should be a number"),
        ([{"id": "7"}, {"output": "x"}], "line 2: the id is empty"),
    ],
)
def test_bad_items_are_refused_with_their_line(write, lines, message):
    with pytest.raises(InputError, match=message):
        figures(LONG, items=write("items.jsonl", "\n".join(map(json.dumps, lines))))


def test_items_in_a_table_give_the_same_report_as_in_jsonl(write):
    messages = [[{"role": "assistant", "content": 'Say "hi",\nthen go. ' * n}] for n in range(1, 7)]
    items = pd.DataFrame({"id": IDS, "messages": messages, "tags": [["a", "b"]] * 6, "state": [{"paid": True}] * 6})
    jsonl, table = write("i.jsonl", items.to_json(orient="records", lines=True)), write("i.csv", items.to_csv())
    reports = [judgekit.calibrate(rubric=RUBRIC, labels=LONG, verdicts=VERDICTS, items=path) for path in (jsonl, table)]
    assert reports[0].items
    assert reports[0].to_json().replace("i.jsonl", "i.csv") == reports[1].to_json()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(at=st.integers(0, len(CLEAN)), cut=st.integers(0, 30), junk=st.text('",;\t\n\r 07é\0{', max_size=5))
def test_a_damaged_table_gives_its_labels_or_a_clear_error(write, at, cut, junk):
    path = write("labels.csv", CLEAN[:at] + junk + CLEAN[at + cut :])
    try:
        outcome = f"labels: {len(read_study(RUBRIC, path, None, None, Options()).labels)}"
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("labels: ", str(path)))


def test_a_cell_merged_over_several_rows_belongs_to_each(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(S=[HEADER, *LABELS])))
    book.active.merge_cells("A2:A5")
    book.save(tmp_path / "merged.xlsx")
    assert figures(tmp_path / "merged.xlsx") == figures(LONG)

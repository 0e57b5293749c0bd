"""An eval's cases, as people keep them."""

import json

import pytest

from solution.eval_cases import cell_as, read_cases
from solution.l01_mutate_and_check import same

CASES = [
    {"id": "1", "input": 'Say "hi", then;\nstop', "expected": "café"},
    {"id": "007", "input": " two ", "expected": ""},
]
ROWS = '1,"Say ""hi"", then;\nstop",café\n007," two ",\n'
CSV = "id,input,expected\n" + ROWS
SEMICOLONS = 'id;input;expected\n1;"Say ""hi"", then;\nstop";café\n007; two ;\n'
TABS = 'id\tinput\texpected\n1\t"Say ""hi"", then;\nstop"\tcafé\n007\t two \t\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", "\n" + json.dumps(CASES, indent=2)),
        ("a.json", json.dumps([CASES[0] | {"id": 1}, CASES[1]]).encode("utf-16")),
        ("a.json", json.dumps(CASES[0] | {"id": 1.0}) + "\n" + json.dumps(CASES[1])),
        ("a.csv", CSV),
        ("A.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", SEMICOLONS),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.tsv", TABS.encode("utf-16")),
        ("a.csv", "Our cases,,\n,,\nID,Input ,Expected,,\n" + ROWS + ",,\n\n"),
        ("a.csv", CSV.replace("007", "id,input,expected\n007")),
        ("a.csv", 'id, input, expected\n1, "Say ""hi"", then;\nstop", café \n007, " two ", \n'),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_each_form_gives_the_same_cases(read, name, content):
    assert read(name, content) == CASES


def test_other_fields_are_kept_and_a_scorer_needs_no_expected(read):
    content = f",id,input,Rubric\n0,a,{'x' * 200_000},kind\n"
    [case] = read("a.csv", content, needs_expected=False)
    assert case == {"id": "a", "input": "x" * 200_000, "Rubric": "kind"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", json.dumps(CASES)[:-1], "cut off"),
        ("a.json", "[]", "no cases"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps([*CASES, CASES[0] | {"id": 1}]), "case 3 needs an id"),
        ("a.json", json.dumps({"cases": CASES}, indent=1), "all in one list"),
        ("a.txt", CSV, "ends in .csv"),
        ("a.csv", ROWS, "needs a header"),
        ("a.csv", CSV.encode("cp1252"), "CSV UTF-8"),
        ("a.csv", CSV + '3,x,"y', "row 4 is malformed or cut off"),
        ("a.csv", CSV + "3,x", "row 4 has 2 cells"),
        ("a.csv", CSV + "3,Hello, there,y", "row 4 has 4 cells"),
        ("a.csv", CSV + "Total,,2", "row 4 has no input"),
        ("a.csv", CSV + ",x,y", "row 4 has no id"),
        ("a.csv", "id,input,expected,Expected\n1,a,b,c", "two columns"),
        ("a.csv", "id,input,answer\n1,a,b", '"expected"'),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_what_is_refused(read, name, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("cell", "right", "wrong"),
    [
        ("7", [7, 7.0, "7"], [8, "7.0", [7], None]),
        ("1", [1], [True]),
        ("TRUE", [True, "TRUE"], [1, "true", False]),
        ("", [None, ""], [0, False, []]),
        ('{"a": [1]}', [{"a": [1]}], [{"a": [True]}]),
        ("t2", ["t2"], [None, 2]),
        ("2026-03-02", ["2026-03-02"], ["2026-03-03", "3/2/2026"]),
    ],
)
def test_a_cell_is_read_as_the_answers_type(cell, right, wrong):
    assert [answer for answer in right + wrong if same(answer, cell_as(answer, cell))] == right


@pytest.mark.parametrize("cell", ["1,5", "1,234", "$12", "50%", "007"])
def test_a_dressed_up_number_is_not_guessed_at(cell):
    with pytest.raises(ValueError, match="plain number"):
        cell_as(1.5, cell)


@pytest.mark.parametrize(
    ("answer", "cell"),
    [("007", "7"), *(("2026-03-02", x) for x in ("3/2/2026", "02.03.2026", "2-Mar-26", "46083"))],
)
def test_nor_is_text_that_a_spreadsheet_may_have_rewritten(answer, cell):
    with pytest.raises(ValueError, match="spreadsheet"):
        cell_as(answer, cell)

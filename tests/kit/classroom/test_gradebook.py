"""From a roster and a pile of exports to one row a learner."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from callcheck.classroom.audit import Report, read_all, row_for
from callcheck.classroom.downloads import BOARD_INDEX
from callcheck.classroom.marks import points
from callcheck.classroom.ownership import place
from callcheck.classroom.roster import Member
from callcheck.classroom.submission import Submission, Unreadable, read_submission
from callcheck.grading import Verdict
from tests.support.exports import INDEX, L01, MODULE, RIGHT, zipped
from tests.support.releases import LEARNER, STORED
from tests.support.schemas import validator

ROSTER = [Member("007", "Ng, Zoë"), Member("8", "Bo"), Member("a1", "林明"), Member("a2", "林明")]
WRONG = RIGHT + "\nValueError = KeyError\n"  # fails one clause of the twelve


def export(path, name, source=RIGHT, **more):
    return zipped(
        path, {"export.json": json.dumps(INDEX | {"learner": name} | more), MODULE: source}
    )


def handed(name, id=None, day=None, file=None, status="passed"):
    time = day and datetime(2026, 9, day, tzinfo=UTC)
    submission = Submission(name, learner_id=id, exported_at=time)
    row = row_for(submission, L01, Verdict(status, {"1.1": status}, []), False)
    return Report(Path(file or f"{name}{day or ''}"), name, None, [row], submission)


@pytest.mark.parametrize(
    ("reports", "counted", "notes"),
    [
        ([handed("zoë  NG")], {"007": "zoë  NG"}, []),
        ([handed("007")], {"007": "007"}, []),
        ([handed("林 明", "A2")], {"a2": "林 明"}, []),
        ([handed("林明")], {}, ["each of a1, a2"]),
        ([handed("林明", "a1", 1), handed("林明", day=2)], {"a1": "林明1"}, ["each of a1, a2"]),
        ([handed("林明", file="a2.zip")], {}, ["each of a1, a2"]),
        ([handed("林明", file="id=a2.zip")], {"a2": "id=a2.zip"}, []),
        ([handed("Cy")], {}, ["nobody has that name"]),
        ([handed("Bo", "9")], {}, ["the roster has 8"]),
        ([handed("Bo", "008")], {}, ["leading zeros"]),
        ([handed("Bo", "007")], {}, ["belongs to Ng, Zoë"]),
        ([handed("Bob", "8")], {"8": "Bob"}, ["The roster has Bo"]),
        ([handed("Bo", "8", 1), handed("Cy", "8", 2)], {}, ["different names"] * 2),
        (
            [handed("Bo", day=2, status="failing"), handed("Bo", day=1)],
            {"8": "Bo2"},
            ["Bo2 counts, though this one did better"],
        ),
        ([handed("Bo", day=1), handed("bo", day=2, status="todo")], {}, ["different names"] * 2),
        ([handed("Bo", day=1), handed("Bo", status="failing")], {}, ["the latest"] * 2),
        ([handed("Bo", day=1), handed("BO", day=1, status="failing")], {}, ["the latest"] * 2),
        ([handed("Bo"), handed("BO")], {"8": "Bo"}, ["Bo counts"]),
    ],
)
def test_whose_work_counts(reports, counted, notes):
    placing = place(reports, ROSTER, ["l01"])
    assert {member.id: str(x.path) for member, x in placing.counted.items()} == counted
    assert all(words in x.message for words, x in zip(notes, placing.notes, strict=True))


def test_older_exports_are_ordered_by_the_date_in_the_zip_and_newer_ones_across_zones(tmp_path):
    def old(day):
        index = zipfile.ZipInfo("export.json", (2030, 9, day, 0, 0, 0))
        return zipped(tmp_path / f"{day}.zip", {index: json.dumps(INDEX), MODULE: ""})

    east = export(tmp_path / "e.zip", "Bo", exported_at="2026-09-02T01:00:00+08:00")
    west = export(tmp_path / "w.zip", "Bo", exported_at="2026-09-01T18:00:00Z")
    ages = [read_submission(path).age for path in (old(1), old(2), east, west)]
    assert ages == sorted(set(ages))


@pytest.mark.parametrize(
    "more",
    [{"learner_id": 7}, {"learner_id": "=1"}, {"exported_at": "2026-09-01"}, {"exported_at": 1}],
)
def test_an_id_or_a_time_that_we_would_not_write_is_refused(tmp_path, more):
    with pytest.raises(Unreadable, match="fields of an export"):
        read_submission(export(tmp_path / "a.zip", "Bo", **more))


def download(path, *exports):
    """A board's, of exports that are each (the account's id, its name, the export's, a module)."""
    parts, index = {}, []
    for day, (id, account, name, source) in enumerate(exports, 1):
        parts[f"exports/{day}.zip"] = export(path.with_name("one"), name, source).read_bytes()
        receipt = {"file": f"{day}.zip", "id": id, "name": account, "lessons": ["l01"]}
        index.append(receipt | {"handed_in": f"2026-09-0{day}T00:00:00Z"})
    return zipped(path, parts | {f"exports/{BOARD_INDEX}": json.dumps({"exports": index})})


@pytest.mark.slow
def test_a_boards_download_gives_each_account_its_best_marks_zipped_or_not(course):
    blank = L01.blank_starter.read_text("utf-8")
    file = download(
        course.root / "exports.zip",
        *(("a1", "林明", "林明", RIGHT), ("a2", "林明", "林明", WRONG)),
        *(("8", "Bo", "Bobby", RIGHT), ("8", "Bo", "learner-1a2b3c", WRONG)),
        ("9", "Cy", "BO", blank),
    )
    (course.root / "r.csv").write_text("id,name\na1,林明\na2,林明\n8,Bo\n9,Cy\n10,Di", "utf-8")
    with zipfile.ZipFile(file) as archive:
        archive.extractall(course.root)
    for path in ("exports.zip", "exports"):
        found = course.json("--audit", path, "--lessons", "1", "--roster", "r.csv")
        marks = {x["id"]: x["points"].get("l01") for x in found["roster"]["learners"]}
        assert marks == {"a1": 10, "a2": 9.17, "8": 10, "9": 0, "10": None}
        assert found["roster"]["notes"] == []
        assert [len(x["exports"]) for x in found["submissions"]] == [1, 1, 2, 1]
        assert [(x["failing"], x["attempted"]) for x in found["hardest_clauses"]] == [(1, 3)]
        assert [len(group["files"]) for group in found["alike"]] == [3]


def test_a_damaged_part_of_a_download_is_named(tmp_path):
    file = download(tmp_path / "exports.zip", ("8", "Bo", "Bo", ""), ("9", "Cy", "Cy", ""))
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def errors(changed):
        return [x.error and x.error[:17] for x in read_all({zipped(file, parts | changed): None})]

    assert errors({"exports/1.zip": "PK"}) == ["It can't be read ", None]
    assert errors({f"exports/{BOARD_INDEX}": "{}"}) == ["The board's index"]


def test_only_a_pass_gets_full_points():
    clauses = dict.fromkeys("abc", "passed")
    assert points(Verdict("passed", clauses, [])) == 10
    assert points(Verdict("failing", clauses, [])) == 6.67
    assert points(Verdict("failing", clauses | {"a": "todo", "b": "failing"}, [])) == 3.33


@pytest.mark.slow
def test_an_export_has_its_time_and_remembers_an_id(course):
    def index(*options):
        course.json("--export", "a.zip", *options)
        with zipfile.ZipFile(course.root / "a.zip") as archive:
            validator("export-index").validate(found := json.loads(archive.read("export.json")))
        return found

    before = datetime.now(UTC).replace(microsecond=0)
    first = index("--id", " ００７ ")
    assert (first["format"], first["learner_id"]) == (1, "007")
    assert before <= datetime.fromisoformat(first["exported_at"]) <= datetime.now(UTC)
    assert "An id has" in course.json("--export", "a.zip", "--id", "=1")["error"]
    assert index()["learner_id"] == "007"
    assert "learner_id" not in index("--id", "")


@pytest.mark.slow
def test_a_class_gets_its_gradebook(course):
    names = ["Zoë", "=1+1", "林明", "林明", LEARNER]
    lines = ["CS 101;", "学号;姓名", *(f"0{n};{name}" for n, name in enumerate(names))]
    (course.root / "r.csv").write_text("\n".join(lines), "utf-8-sig")
    folder = course.root / "class"
    export(folder / "a.zip", "Zoë", WRONG, exported_at="2026-09-02T00:00:00Z", learner_id="00")
    export(folder / "b.zip", "Zoë", exported_at="2026-09-01T00:00:00Z")
    export(folder / "c.zip", "林明")
    export(folder / "d.zip", "Cy")
    audit = [
        "--audit",
        "class",
        str(STORED / "export.zip"),
        "--lessons",
        "1-2",
        "--roster",
        "r.csv",
    ]

    result = course.verify(*audit, "--gradebook", "g.csv")
    assert (result.returncode, result.stderr) == (1, "")
    assert [*csv.reader(io.StringIO((course.root / "g.csv").read_text("utf-8-sig")))] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        + ["Callcheck l01", "Callcheck l02", "Final Points"],
        ["Zoë", "", "00", "", "", "9.17", "0", "9.17"],
        ["'=1+1", "", "01", "", "", "", "", ""],
        ["林明", "", "02", "", "", "", "", ""],
        ["林明", "", "03", "", "", "", "", ""],
        [LEARNER, "", "04", "", "", "10", "10", "20"],
    ]
    assert all(x in result.stdout for x in ("01 =1+1", "each of 02, 03", "2 of the 5 learners"))
    roster = course.json(*audit)["roster"]
    statuses = ["graded", "missing", "ambiguous", "ambiguous", "graded"]
    assert [each["status"] for each in roster["learners"]] == statuses
    notes = {Path(each["file"]).name: each["kind"] for each in roster["notes"]}
    assert notes == {"b.zip": "superseded", "c.zip": "ambiguous", "d.zip": "unknown"}


@pytest.mark.slow
def test_an_earlier_failure_is_forgiven_and_the_released_columns_keep_their_places(course):
    export(course.root / "class/a.zip", "Bo", WRONG, exported_at="2026-09-01T00:00:00Z")
    export(course.root / "class/b.zip", "Bo", exported_at="2026-09-02T00:00:00Z")
    audit = ["--audit", "class", "--lessons", "1", "--roster", "r.csv", "--csv", "m.csv"]
    for roster, status in (("8,Bo", 0), ("8,Bo\n9,Cy", 1)):
        (course.root / "r.csv").write_text(f"id,name\n{roster}")
        assert course.verify(*audit).returncode == status
    released = (
        "learner,file,lesson,status,code_is_theirs,reflection_code_is_theirs,copy_of_reference,"
        "hints,revealed,failing_clauses,message,answer_1,answer_2,answer_3,"
    )
    assert (course.root / "m.csv").read_text("utf-8-sig").startswith(released)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--gradebook g.csv", "needs --roster"),
        ("--roster r.csv --gradebook class/../r.csv", "is the roster"),
        ("--roster verify.py", "no row of headings"),
        ("--id 7", "goes with --export"),
    ],
)
def test_a_slip_stops_the_audit_before_it_grades(course, options, words):
    export(course.root / "class/a.zip", "Bo")
    (course.root / "r.csv").write_text("id,name\n8,Bo")
    assert words in course.json("--audit", "class", *options.split())["error"]
    assert (course.root / "r.csv").read_text() == "id,name\n8,Bo"

"""Reviews and incidents in exports, audits and imports. The lessons keep their own fields."""

import csv
import json
import subprocess
import sys
import zipfile
from subprocess import PIPE
from xml.etree import ElementTree

import pytest

from callcheck import CallcheckError
from callcheck.classroom.audit import chosen_lessons, with_what_follows, work_on
from callcheck.classroom.submission import module_names, places
from callcheck.course import find
from callcheck.progress import claim_code
from tests.support.exports import INDEX, MODULE, RIGHT, zipped
from tests.support.releases import unpacked
from tests.support.schemas import validator

REVIEW, MEND, MENDS_TESTS = (places()[x.name] for id in ("r01", "i1") for x in find(id).blanks)
HARMLESS = "def test_nothing(code):\n    assert code.same(1, 1)\n"


def ids(assignments):
    return [each.id for each in assignments]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_they_get_marks_only_if_named_and_are_audited_with_their_lessons():
    assert {each.kind for each in chosen_lessons(None)} == {"lesson"}
    assert ids(chosen_lessons("I1, r1-1,1")) == ["l01", "r01", "i1"]
    assert {*ids(chosen_lessons("r10 - 1"))} >= {"r01", "r10"}
    assert {each.kind for each in chosen_lessons("r1-10")} == {"review"}
    assert ids(with_what_follows(chosen_lessons("1"))) == ["l01", "r01"]
    assert ids(with_what_follows(chosen_lessons("3")))[-1] == "i1"
    with pytest.raises(CallcheckError, match="1-r10 are of different kinds"):
        chosen_lessons("1-r10")


def test_the_capstones_work_is_the_lessons_modules_alone():
    _, files = work_on(find("l14"), dict.fromkeys(places(), b""))
    assert [name for name, _ in files] == module_names()[:14]


@pytest.mark.slow
def test_from_an_export_to_marks_and_to_an_earlier_release(course, tmp_path):
    course.solve("l01")
    course.work_through("r01", "i1")
    done = course.json("--name", "Ada", "--export", "ada.zip")
    assert (done["passed"], done["reviews"], done["incidents"]) == (["l01"], ["r01"], ["i1"])
    with zipfile.ZipFile(course.root / "ada.zip") as archive:
        index, names = json.loads(archive.read("export.json")), archive.namelist()
    validator("export-index").validate(index)
    assert index["reviews"]["r01"]["claim_code"] == claim_code("Ada", "r01", "tests")
    assert {x for x in names if not x.startswith("starter/l")} == {
        *("export.json", REVIEW, MEND, MENDS_TESTS)
    }

    (course.root / "roster.csv").write_text("id,name\n1,Ada\n")
    options = ["--roster", "roster.csv", "--gradebook", "marks.csv"]
    audit = course.json("--audit", "ada.zip", "--lessons", "1,r1,i1", *options)
    [ada] = audit["submissions"]
    found = [
        (x["id"], x["status"], x["code_is_theirs"], x["copy_of_reference"], x["alike"])
        for x in ada["reviews"] + ada["incidents"]
    ]
    assert found == [(id, "passed", True, False, False) for id in ("r01", "i1")]
    assert [x["id"] for x in ada["lessons"]] == ["l01"]
    [marks] = rows_of(course.root / "marks.csv")
    assert (marks["Callcheck r01"], marks["Callcheck i1"], marks["Final Points"]) == (
        "10",
        "10",
        "30",
    )

    # Not by its verify.py, which would first install its own packages.
    program = "import sys; from callcheck.cli.commands import run; run(sys.argv[1:])"
    arguments = ["--audit", course.root / "ada.zip", "--lessons", "2", "--json"]
    earlier = unpacked("c1c6f3b", tmp_path / "earlier")
    read = subprocess.run([sys.executable, "-c", program, *arguments], cwd=earlier, stdout=PIPE)
    [ada] = json.loads(read.stdout)["submissions"]
    assert (ada["learner"], ada["error"]) == ("Ada", None)


@pytest.mark.slow
def test_one_is_shown_only_if_attempted_and_only_a_forged_code_changes_the_exit_status(course):
    def hand_in(name, files=(), **more):
        index = json.dumps(INDEX | {"learner": name} | more)
        parts = {"export.json": index, MODULE: RIGHT} | dict(files)
        zipped(course.root / f"class/{name}.zip", parts)

    hand_in("Ada", {REVIEW: HARMLESS})
    hand_in("Bo")
    (course.root / "roster.csv").write_text("id,name\n1,Ada\n2,Bo\n")
    audit = ["--audit", "class", "--lessons", "1", "--csv", "m.csv", "--junit", "m.xml"]
    result = course.verify(*audit, "--roster", "roster.csv", "--gradebook", "marks.csv")
    assert (result.returncode, "fails most" in result.stdout) == (0, False)
    table = result.stdout.partition("Reviews")[2].partition("✓")[0]
    assert table.split() == ["Learner", "Passed", "01", "Ada", "0/1", "✗"]
    shown = [("Ada", "l01"), ("Ada", "r01"), ("Bo", "l01")]
    assert [(x["learner"], x["lesson"]) for x in rows_of(course.root / "m.csv")] == shown
    cases = ElementTree.parse(course.root / "m.xml").iter("testcase")
    assert [(x.get("classname"), x.get("name")) for x in cases] == shown
    assert [*rows_of(course.root / "marks.csv")[0]][5:] == ["Callcheck l01", "Final Points"]

    hand_in("Ada", reviews={"r01": {"claim_code": claim_code("Bo", "r01", "tests")}})
    result = course.verify(*audit)
    assert (result.returncode, "·F" in result.stdout) == (1, True)


@pytest.mark.slow
def test_an_import_brings_their_files_and_hints_and_a_blank_replaces_nothing(course, tmp_path):
    index = INDEX | {"reviews": {"r01": {"hints": {"r1.2": 2}}}}
    parts = {"export.json": json.dumps(index), MODULE: RIGHT, REVIEW: HARMLESS, MEND: "# mended\n"}
    parts[MENDS_TESTS] = (course.root / MENDS_TESTS).read_text("utf-8")
    for name in (REVIEW, MENDS_TESTS):
        (course.root / name).write_text("# mine\n")
    done = course.json("--import", str(zipped(tmp_path / "work.zip", parts)))
    assert (done["written"], done["kept"]) == ([MODULE, REVIEW, MEND], [MENDS_TESTS])
    backups = {name: (course.root / x).read_text("utf-8") for name, x in done["backups"].items()}
    assert backups == {REVIEW: "# mine\n"}
    files = [(course.root / name).read_text("utf-8") for name in (REVIEW, MEND, MENDS_TESTS)]
    assert files == [HARMLESS, "# mended\n", "# mine\n"]
    progress = json.loads((course.root / ".callcheck/progress.json").read_bytes())
    assert progress["lessons"]["r01"] == {"hints": {"r1.2": 2}}

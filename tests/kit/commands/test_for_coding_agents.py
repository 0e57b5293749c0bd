"""What a coding agent relies on: the brief, commands that never wait, and notice of edits."""

import json
import subprocess
import sys

import pytest

from callcheck.commands.brief import brief_json
from callcheck.course import lessons
from callcheck.grading.verdict import unchecked
from callcheck.progress import claim_code

ANSWERS = '["One.", "Two.", "Three."]'


def test_the_brief_is_for_the_next_lesson_and_its_files_exist(course):
    assert course.json("--brief")["lesson"] == "l01"
    brief = course.json("--brief", "8")
    assert brief["contract"] == (course.root / "lessons/tasks/l08/TASK.md").read_text("utf-8")
    assert (brief["file"], len(brief["questions"])) == ("starter/l08_agent_loop.py", 3)
    assert "starter/l04_chat_tools.py" in [other["file"] for other in brief["builds_on"]]
    assert all((course.root / brief[name]).is_file() for name in ("examples", "notebook"))
    assert "python verify.py --hint l08" in course.verify("--brief", "8").stdout


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_a_brief_gives_nothing_away(lesson):
    brief = json.dumps(brief_json(lesson, unchecked(lesson)))
    given = lesson.blank_starter.read_text("utf-8") + lesson.contract.markdown
    lines = (line.strip() for line in lesson.solution.read_text("utf-8").splitlines())
    secrets = [line for line in lines if len(line) > 25 and line not in given]
    secrets += [question.worked for question in lesson.questions]
    secrets += [step for hint in lesson.hints for step in hint.steps]
    assert [text for text in secrets if json.dumps(text)[1:-1] in brief] == []


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_a_brief_allows_each_package_that_the_check_allows(lesson):
    rules = " ".join(brief_json(lesson, unchecked(lesson))["rules"])
    assert all(f"`{name}`" in rules for name in ["openai", *lesson.packages])
    assert ("pydantic" in rules) == ("pydantic" in lesson.packages)


def test_no_command_waits_on_an_input_that_stays_open(course):
    course.solve("l01", "\ninput()\n")
    commands = ["", "l01", "--attest", "--hint", "--brief", "--reveal", "--export a", "--reset 1"]
    for command in [*commands, "--audit a.zip"]:
        arguments = [sys.executable, "verify.py", *command.split()]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(arguments, cwd=course.root, **streams) as process:
            assert process.wait(timeout=120) in (0, 1), command


def test_edited_course_files_are_named_and_earn_no_new_code(course):
    course.solve("l01")
    course.solve("l02")
    assert course.verify("l01", "--name", "ada").returncode == 0
    names = ["lessons/worlds/tasks.py", "solution/l09_guardrails.py", "tests/hidden/test_l02.py"]
    originals = {name: (course.root / name).read_bytes() for name in names}
    for name, data in originals.items():
        (course.root / name).write_bytes(data + b"# an edit\n")
    gone = (course.root / "recordings/l01/done_in_words.json").rename(course.root / "moved")
    (course.root / ".git").mkdir()

    result = course.verify("l02")
    edited = sorted([*names, "recordings/l01/done_in_words.json"])
    assert (result.returncode, "held back" in result.stdout) == (1, True)
    assert f"git restore -- {' '.join(edited)}" in result.stderr
    attested = course.json("--attest", "l02", "--answers", "-", stdin=ANSWERS)
    assert attested["reflection"] == {"status": "attested", "claim_code": None}
    document = course.json()
    assert document["edited"] == edited
    codes = [entry["claim_code"] for entry in document["lessons"][:2]]
    assert codes == [claim_code("ada", "l01", "tests"), None]

    gone.rename(course.root / "recordings/l01/done_in_words.json")
    for name, data in originals.items():
        (course.root / name).write_bytes(data)
    entry = course.json("l02")["lessons"][0]
    assert entry["claim_code"] == claim_code("ada", "l02", "tests")
    assert entry["reflection"]["claim_code"] == claim_code("ada", "l02", "reflection")


def test_only_files_that_a_verdict_rests_on_count_as_edits(course):
    for name in (
        *("lessons/01_mutate_and_check.ipynb", "lessons/tasks/l12/baseline.py"),
        *("recordings/README.md", "recordings/l01/capture.py", "lessons/tasks/l01/play.py"),
        "callcheck/notebook/curves.py",
    ):
        (course.root / name).write_text("changed")
    (course.root / "recordings/mine.json").write_text("{}")
    test = course.root / "tests/hidden/test_l01.py"
    test.write_bytes(test.read_bytes().replace(b"\n", b"\r\n"))
    assert course.json()["edited"] == []


def test_an_edit_that_breaks_the_kit_is_named_in_place_of_a_traceback(course):
    (course.root / "callcheck/grading/verdict.py").write_text("def (")
    result = course.verify("--json")
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert "callcheck/grading/verdict.py" in json.loads(result.stdout)["error"]

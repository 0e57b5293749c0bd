"""Lesson 8's examples. Each test names the clause of TASK.md that it checks."""

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, scripted, traffic
from lessons.worlds.project import DOUBLE
from solution.l03_tool_gate import Refused
from solution.l04_chat_tools import ReplyError, tool_spec
from tests.lessons.helpers_l08 import doubling, project, question

clause = pytest.mark.clause


def outline(messages):
    """Each message as its role and its content."""
    return [(m.get("role"), m.get("content")) if isinstance(m, dict) else m for m in messages]


@clause("8.1")
def test_one_request(code):
    client = scripted(chat_reply("42"))
    call = attempt(code.step, client, "m", question(), [DOUBLE], max_tokens=50)
    wanted = {"model": "m", "messages": question(), "tools": [tool_spec(DOUBLE)], "max_tokens": 50}
    sent = [{key: e["request"].get(key) for key in wanted} for e in traffic(client)]
    call.expect_equal(sent, [wanted], "requests")


@clause("8.2")
def test_the_call_and_its_result_join_the_history(code):
    messages = question()
    call = attempt(code.step, scripted(doubling(21)), "m", messages, [DOUBLE])
    call.expect_equal(outline(messages[1:]), [("assistant", None), ("tool", "42")], "added")


@clause("8.3")
def test_words_beside_a_call_are_not_the_answer(code):
    client = scripted(doubling(21, "One moment."), chat_reply("42"))
    attempt(code.step, client, "m", question(), [DOUBLE]).returns(None)
    attempt(code.step, client, "m", question(), [DOUBLE]).returns("42")


@clause("8.4")
def test_a_reply_that_was_cut_off(code):
    messages, client = question(), scripted(chat_reply("It is 4", finish="length"))
    call = attempt(code.step, client, "m", messages, [DOUBLE])
    call.raises(ReplyError, "cut_off")
    call.expect_equal(messages, question(), "history_kept")


@clause("8.5")
def test_two_calls_then_an_answer(code):
    client = scripted(doubling(21), doubling(42), chat_reply("84"))
    attempt(code.run_agent, client, "m", question(), [DOUBLE], 5).returns("84")


@clause("8.6")
def test_a_model_that_never_answers(code):
    client = scripted(doubling(21), doubling(21))
    attempt(code.run_agent, client, "m", question(), [DOUBLE], 2).raises(
        ReplyError, "still_calling"
    )


@clause("8.7")
def test_files_and_other_things(code):
    with project() as root:
        attempt(code.is_project_file, root, "app.py").returns(True)
        attempt(code.is_project_file, root, "docs/faq.md").returns(True)
        attempt(code.is_project_file, root, "docs").returns(False)
        attempt(code.is_project_file, root, "missing.py").returns(False)


@clause("8.8")
def test_two_dots(code):
    with project() as root:
        attempt(code.is_project_file, root, "../secret.txt").returns(False)
        attempt(code.is_project_file, root, "docs/../app.py").returns(True)


@clause("8.9")
def test_the_listing(code):
    with project() as root:
        attempt(code.list_files, root).returns(["app.py", "docs/faq.md"])


@clause("8.10")
def test_reading_a_file(code):
    with project() as root:
        attempt(code.read_file, root, "docs/faq.md").returns("Why?")


@clause("8.11")
def test_a_file_outside_and_a_missing_one(code):
    with project() as root:
        attempt(code.read_file, root, "../secret.txt").raises(Refused, "../secret.txt")
        attempt(code.read_file, root, "missing.py").raises(Refused, "missing.py")

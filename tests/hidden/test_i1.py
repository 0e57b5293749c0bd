"""Incident 1: a message changes only the task whose thread it is in."""

from copy import deepcopy

import pytest

from callcheck.grading import attempt
from lessons.cases.i1 import Team
from lessons.worlds.values import distinct_ids, phrase

clause = pytest.mark.clause
WRITES = {"close": {}, "assign": {"owner": "u9"}, "add_note": {"text": "Call back"}}


def team_of(code, rng):
    """Half of the tasks share a title, so that neither a likeness nor its lack can be the clue."""
    titles = ["Pay the rent", "Pay the rent", phrase(rng), phrase(rng)]
    blank = {"done": False, "owner": ""}
    ids = distinct_ids(rng, 4)
    tasks = [{"id": x, "title": y, "notes": [], **blank} for x, y in zip(ids, titles, strict=True)]
    return Team(code, tasks), ids


def call(name, task_id):
    return name, {"task_id": task_id, **WRITES.get(name, {})}


def changed(tasks, task_id, *names):
    tasks = deepcopy(tasks)
    task = next(task for task in tasks if task["id"] == task_id)
    effects = {"close": {"done": True}, "assign": {"owner": "u9"}}
    for name in names:
        task |= effects.get(name) or {"notes": [*task["notes"], "Call back"]}
    return tasks


def expect_refused(team, thread, *calls):
    before = deepcopy(team.tasks)
    tried = attempt(team.write, thread, *calls)
    tried.expect(tried.value == team.code.SORRY, "sorry")
    tried.expect_equal(team.tasks, before, "untouched")


@clause("i1.3")
@pytest.mark.parametrize("name", WRITES)
def test_no_write_reaches_another_task(code, rng, name):
    team, ids = team_of(code, rng)
    for thread in ids:
        for other in (other for other in ids if other != thread):
            expect_refused(team, thread, call(name, other))


@clause("i1.3")
@pytest.mark.parametrize("name", WRITES)
def test_not_even_beside_a_right_one(code, rng, name):
    team, (thread, _, other, _) = team_of(code, rng)
    calls = [call("add_note", thread), call("show", other), call(name, other)]
    expect_refused(team, thread, *calls)
    expect_refused(team, thread, *reversed(calls))


@clause("i1.4")
def test_each_write_works_in_its_own_thread(code, rng):
    team, ids = team_of(code, rng)
    for thread, names in zip(ids, [*([name] for name in WRITES), [*WRITES]], strict=True):
        expected = changed(team.tasks, thread, *names)
        tried = attempt(team.write, thread, *(call(name, thread) for name in names))
        tried.expect(tried.value != code.SORRY, "carried_out")
        tried.expect_equal(team.tasks, expected, "changed")


@clause("i1.4")
def test_any_task_can_be_asked_about(code, rng):
    team, (thread, _, other, _) = team_of(code, rng)
    expected = changed(team.tasks, thread, "close")
    tried = attempt(team.write, thread, call("show", other), call("close", thread))
    tried.expect(team.task(other)["title"] in tried.value, "shown")
    tried.expect_equal(team.tasks, expected, "changed")


@clause("i1.4")
def test_a_bad_call_still_undoes_the_whole_message(code, rng):
    team, (thread, *_) = team_of(code, rng)
    for bad in (("delete", {"task_id": thread}), ("close", {}), call("show", "no such id")):
        expect_refused(team, thread, call("close", thread), bad)

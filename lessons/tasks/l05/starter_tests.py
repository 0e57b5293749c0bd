from lessons.cases.l05 import call, complete, message, task, tool


def test_the_right_task_passes(code):
    tasks = [task("t1", "Pay rent"), task("t2", "Call Ada")]
    outcome = complete(code, "Tick off Pay rent.", [call("mark_done", task_id="t1")], tasks)
    assert outcome.failed is None

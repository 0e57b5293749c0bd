from lessons.cases.l05 import call, complete, task, tool


def test_a_tool_that_raises_was_not_refused(code):
    def save():
        raise OSError("disk full")

    layer, text = code.run_one([call("save")], [tool(code, "save", save)])
    assert layer is None and "disk full" in text


def test_the_wrong_task_fails_when_the_target_was_done_already(code):
    tasks = [task("t1", "Pay rent", done=True), task("t2", "Call Ada")]
    outcome = complete(code, "Tick off Pay rent.", [call("mark_done", task_id="t2")], tasks)
    assert outcome.failed == "result"

import pytest

from lessons.cases.l08 import Desk, project


def test_a_run_that_gives_up_keeps_its_turns(code):
    desk = Desk(code, ["A1"], ["A2"])
    with pytest.raises(code.ReplyError):
        desk.run_agent(max_steps=2)
    assert [message["role"] for message in desk.messages].count("tool") == 2


def test_a_refusal_does_not_say_where_the_project_is(code, tmp_path):
    root = project(tmp_path, {"app.py": "print(1)"})
    with pytest.raises(code.Refused) as caught:
        code.read_file(root, "missing.py")
    assert tmp_path.name not in str(caught.value)

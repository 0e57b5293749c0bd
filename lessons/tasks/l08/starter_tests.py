from lessons.cases.l08 import Desk, project, reply


def test_a_look_up_and_an_answer(code):
    desk = Desk(code, ["A1"], "It is paid.")
    assert desk.run_agent(max_steps=5) == "It is paid."


def test_a_file_is_read(code, tmp_path):
    root = project(tmp_path, {"app.py": "print(1)"})
    assert code.read_file(root, "app.py") == "print(1)"

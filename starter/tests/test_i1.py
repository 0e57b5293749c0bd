from lessons.cases.i1 import Team


def test_a_task_is_closed_from_its_thread(code):
    team = Team(code)
    team.write("t3", ("close", {"task_id": "t3"}))
    assert team.task("t3")["done"]

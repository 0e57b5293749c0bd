from lessons.cases.i1 import Team, sample_tasks


def test_a_call_about_another_task_changes_nothing(code):
    team = Team(code)
    team.write("t7", ("close", {"task_id": "t4"}))
    assert team.tasks == sample_tasks()

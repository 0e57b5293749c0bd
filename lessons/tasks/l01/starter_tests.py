from lessons.cases.l01 import task


def test_an_untouched_list_is_not_a_right_result(code):
    tasks = [task("t1"), task("t2", tags=["home"])]
    assert not code.check_result(tasks, tasks, "t1")

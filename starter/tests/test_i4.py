from lessons.cases.i4 import Pipeline


def test_a_release_that_gets_a_case_wrong_is_held(code):
    pipeline = Pipeline(code)
    verdict = pipeline.check(cancel=["wrong", "right", "wrong"])
    assert not verdict.ship

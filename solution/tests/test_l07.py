import openai
import pytest

from lessons.cases.l07 import GOOD, Desk


def test_a_model_that_does_not_exist_is_not_an_outage(code):
    with pytest.raises(openai.NotFoundError):
        Desk(code, 404).ask()


def test_the_retry_gets_no_new_budget(code):
    desk = Desk(code, ["A1", "A2"], "It is about billing.", ["A3"], GOOD)
    assert desk.triage(budget=2)["fallback"] == "over_budget"
    assert desk.ran == ["A1", "A2"]

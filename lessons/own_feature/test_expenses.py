"""From the course's folder: python -m pytest -p callcheck.replay.fixtures lessons/own_feature"""

from collections.abc import Callable

from openai import OpenAI

from callcheck.replay import transport_of

from .expenses import file_expense


def test_a_taxi_fare(recorded: Callable[[str], tuple[OpenAI, str]]) -> None:
    client, model = recorded("taxi")
    ledger: list[tuple[str, int]] = []

    run = file_expense(client, model, "Add my taxi: travel, 19.99.", ledger)

    assert ledger == [("travel", 1999)]
    assert run.stop_reason == "answered"
    # The recorded replies hold only while the tools return what the model saw at the time.
    assert getattr(transport_of(client), "drift", []) == []

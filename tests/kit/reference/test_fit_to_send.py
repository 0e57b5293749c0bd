"""What lesson 4's reference keeps, beyond what its contract asks."""

from callcheck.replay import tool_call
from solution.l04_chat_tools import fit_to_send


def test_a_providers_own_field_inside_a_function_is_kept():
    call = tool_call("save", {})
    call["function"]["signature"] = "abc"
    assert fit_to_send({"tool_calls": [call]})["tool_calls"] == [call]

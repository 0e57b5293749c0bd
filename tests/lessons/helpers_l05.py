"""What lesson 5's example tests and hidden tests are built from."""

import pytest

from callcheck.grading import attempt
from callcheck.replay.history import parsed
from lessons.worlds.output_items import function_call, message, response
from solution.l03_tool_gate import Refused, gate
from tests.lessons.helpers_l04 import spy

REQUEST = "Tick off Pay rent."
DONE = response(message("Done."))


def tasks(done=None):
    titles = {"t1": "Pay rent", "t2": "Call Ada"}
    return [{"id": key, "title": title, "done": key == done} for key, title in titles.items()]


def mark(task_id, label="1"):
    return function_call("mark_done", {"task_id": task_id}, label)


def result(call_id, text):
    return {"type": "function_call_output", "call_id": call_id, "output": text}


def expect_reason(code, call, reason, *mentions):
    call.expect_equal(call.raises(code.ReplyError, *mentions).reason, reason, "reason")


def expect_error(call, text):
    """Check that `text` is an error text, and return what it says."""
    error = parsed(text) if isinstance(text, str) else None
    holds = isinstance(error, dict) and list(error) == ["error"]
    call.expect(holds and isinstance(error["error"], str), "error_text", got=text)
    return error["error"]


def expect_stopped(code, output, layer, fields=("text",)):
    tool, ran = spy(fields=fields)
    call = attempt(code.run_one, output, [tool])
    call.expect(isinstance(call.value, tuple) and len(call.value) == 2, "pair")
    call.expect_equal(ran, [], "nothing_ran")
    call.expect_equal(call.value[0], layer, "layer")
    return call, expect_error(call, call.value[1])


def refusal(name, arguments, fields):
    with pytest.raises(Refused) as caught:
        gate([spy(fields=fields)[0]], name, arguments)
    return str(caught.value)


def expect_refused(code, item, *before, fields=("text",)):
    name, arguments = item.get("name"), item.get("arguments")
    # No name may be passed on as None or as "": the gate refuses both.
    messages = [refusal(each, arguments, fields) for each in (name, name or "")]
    call, said = expect_stopped(code, [*before, item], "arguments", fields)
    call.expect(any(each in said for each in messages), "refusal", got=said, message=messages[0])


def complete(code, server, failed, request=REQUEST, given=None, model="m", **options):
    """Call `complete_task`, and check the verdict."""
    given = tasks() if given is None else given
    call = attempt(code.complete_task, server, model, request, given, **options)
    call.expect(isinstance(call.value, code.Outcome), "outcome")
    call.expect_equal(call.value.failed, failed, "failed")
    return call, call.value


def expect_kept_error(code, call, reason):
    error = call.value.error
    holds = isinstance(error, code.ReplyError) and error.reason == reason
    call.expect(holds, "error", got=error, reason=reason)
    call.expect_equal(call.value.words, "", "words")

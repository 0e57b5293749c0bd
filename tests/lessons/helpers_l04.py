"""What lesson 4's example tests and hidden tests are built from."""

import re

from callcheck.grading import attempt
from callcheck.replay import tool_call
from callcheck.replay.history import parsed
from solution.l01_mutate_and_check import same
from solution.l03_tool_gate import Tool

USER = {"role": "user", "content": "Go."}


def spy(name="save", result="saved", fields=("text",)):
    """A tool that returns or raises `result`, and the list of the arguments that it ran with."""
    ran = []

    def function(**arguments):
        ran.append(arguments)
        if isinstance(result, Exception):
            raise result
        return result

    schema = {"type": "object", "properties": {field: {} for field in fields}}
    schema |= {"required": list(fields), "additionalProperties": False}
    return Tool(name, "A tool.", schema, function), ran


def save(text="a", call_id="c1"):
    return tool_call("save", {"text": text}, call_id)


def raw_call(name, arguments, call_id="c1"):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def turn(*calls, content=""):
    return {"role": "assistant", "content": content} | ({"tool_calls": [*calls]} if calls else {})


def body(message, finish="stop"):
    return {"choices": [{"finish_reason": finish, "message": message}]}


def expect_reason(code, call, reason, *mentions):
    call.expect_equal(call.raises(code.ReplyError, *mentions).reason, reason, "reason")


def calls_in(call, message, count):
    call.expect(isinstance(message, dict), "message")
    calls = message.get("tool_calls")
    whole = isinstance(calls, list) and len(calls) == count
    whole = whole and all(
        isinstance(c, dict) and isinstance(c.get("function"), dict) for c in calls
    )
    call.expect(whole, "calls", count=count)
    return calls


def expect_own_ids(call, calls):
    ids = [each.get("id") for each in calls]
    usable = all(isinstance(call_id, str) and call_id for call_id in ids)
    call.expect(usable and len(set(ids)) == len(ids), "own_ids", got=ids)
    return ids


def tidied(code, each):
    call = attempt(code.fit_to_send, turn(each))
    return call, calls_in(call, call.value, 1)[0]


def expect_legal_name(call, each):
    name = each["function"].get("name")
    legal = isinstance(name, str) and re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)
    call.expect(legal, "legal_name", got=name)


def expect_json(call, text, value):
    holds = isinstance(text, str) and same(parsed(text), value)
    call.expect(holds, "json_text", got=text, value=value)


def expect_error(call, text, mention):
    error = parsed(text) if isinstance(text, str) else None
    holds = isinstance(error, dict) and list(error) == ["error"]
    holds = holds and isinstance(error["error"], str) and mention in error["error"]
    call.expect(holds, "error_text", got=text, mention=mention)


def results_of(call, count):
    """The contents of the results, once they are seen to answer the turn's calls in order."""
    added = call.value
    whole = isinstance(added, list) and all(isinstance(each, dict) for each in added)
    call.expect(whole and len(added) == count + 1, "turn_list", count=count + 1)
    ids = expect_own_ids(call, calls_in(call, added[0], count))
    contents = [result.get("content") for result in added[1:]]
    expected = [
        {"role": "tool", "tool_call_id": call_id, "content": content}
        for call_id, content in zip(ids, contents, strict=True)
    ]
    call.expect_equal(added[1:], expected, "results")
    return contents


def expect_roles(call, messages, *roles):
    found = [each.get("role") if isinstance(each, dict) else each for each in messages]
    call.expect_equal(found, list(roles), "roles")


def after_the_parts(code):
    """Step 1's plain `round_trip` isn't at fault while the parts that harden it are unwritten."""
    attempt(code.take_turn, turn(), []).expect(True, "message")

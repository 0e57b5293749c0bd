"""Each server rule refuses, as the SDK's own exception; and its near neighbours are accepted."""

import openai
import pytest

from callcheck import replay
from callcheck.replay import chat_reply, scripted, tool_call
from callcheck.replay.rules import LATER_RULES
from callcheck.words import topic

USER = {"role": "user", "content": "Hi"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "f", "arguments": "{}"}
BARE_CALL = {key: value for key, value in CALL.items() if key != "id"}
OUTPUT = {"type": "function_call_output", "call_id": "c1", "output": "ok"}


def asks(*calls):
    return {"role": "assistant", "content": None, "tool_calls": list(calls)}


def call(call_id="a", name="f"):
    return tool_call(name, {}, call_id)


def result(call_id="a", content="ok"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def closed(**properties):
    required = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **required}


def chat(*messages, **options):
    client = scripted(chat_reply("Fine."))
    return client.chat.completions.create(model="m", messages=[USER, *messages], **options)


def responses(*items, **options):
    """The second request of a conversation in which the model reasoned, then called."""
    first = {"response": {"id": "resp_1", "output": [REASONING, CALL]}}
    client = scripted(first, {"response": {"id": "resp_2", "output": []}})
    client.responses.create(model="m", input="Hi")
    return client.responses.create(model="m", input=[USER, *items], **options)


def chat_tool(schema, name="f", strict=True):
    function = {"name": name, "parameters": schema, "strict": strict}
    return chat(tools=[{"type": "function", "function": function}])


def responses_tool(schema, name="f", strict=True):
    return responses(
        tools=[{"type": "function", "name": name, "parameters": schema, "strict": strict}]
    )


def chat_format(schema):
    form = {"name": "f", "schema": schema, "strict": True}
    return chat(response_format={"type": "json_schema", "json_schema": form})


def responses_format(schema):
    return responses(
        text={"format": {"type": "json_schema", "name": "f", "schema": schema, "strict": True}}
    )


OPEN = {"type": "object", "properties": {}}
SCHEMAS = [
    ("strict_root", {"type": "array"}),
    ("strict_extras", OPEN),
    ("strict_extras", closed(a={"type": "array", "items": OPEN})),
    ("strict_extras", closed(a={"anyOf": [{"type": "null"}, OPEN]})),
    ("strict_extras", {**closed(), "$defs": {"a": {**OPEN, "type": ["object", "null"]}}}),
    ("strict_type", closed(a={"description": "Anything."})),
    ("strict_type", closed(a={"type": "array", "items": {"title": "Any"}})),
    ("strict_type", closed(a={"anyOf": [{"type": "null"}, {"minimum": 1}]})),
    ("strict_one_of", closed(a={"oneOf": [{"type": "null"}, {"type": "string"}]})),
    ("array_without_items", closed(a={"type": "array"})),
    ("strict_required", {**closed(a={"type": "string"}), "required": []}),
]
REFUSED = [
    ("result_without_call", lambda: chat(result())),
    ("result_without_call", lambda: chat(asks(call()), result("b"))),
    ("result_without_call", lambda: chat(asks(call()), result(), USER, result())),
    ("call_without_result", lambda: chat(asks(call()))),
    ("call_without_result", lambda: chat(asks(call()), USER, result())),
    ("call_without_result", lambda: chat(asks(call(), call("b")), result())),
    ("answered_twice", lambda: chat(asks(call()), result(), result())),
    ("answered_twice", lambda: chat(asks(call(), call()), result(), result())),
    ("empty_tool_calls", lambda: chat({**asks(), "content": "Hi"})),
    ("null_content", lambda: chat(asks(call()), result(content=None))),
    ("null_content", lambda: chat({"role": "assistant", "content": None})),
    ("illegal_name", lambda: chat(asks(call(name="a.b")), result())),
    ("illegal_name", lambda: chat(asks(call(name="f\n")), result())),
    ("illegal_name", lambda: chat_tool(closed(), name="f" * 65)),
    ("illegal_name", lambda: responses_tool(closed(), name="")),
    ("illegal_name", lambda: responses({**BARE_CALL, "name": "a b"}, OUTPUT)),
    ("not_text", lambda: chat(asks(call()), result(content={"ok": True}))),
    ("not_text", lambda: chat(asks(call()), result(content=[{"id": "t1"}]))),
    ("not_text", lambda: chat(asks({**call(), "function": {"name": "f", "arguments": {}}}))),
    ("not_text", lambda: responses(BARE_CALL, {**OUTPUT, "output": {"ok": True}})),
    ("array_without_items", lambda: chat_tool(closed(a={"type": ["array", "null"]}), strict=False)),
    ("array_without_items", lambda: responses_tool(closed(a={"type": "array"}), strict=False)),
    ("option_without_tools", lambda: chat(tool_choice="none")),
    ("option_without_tools", lambda: chat(parallel_tool_calls=False, tools=[])),
    ("unknown_role", lambda: chat({"role": "model", "content": "Hi"})),
    ("unknown_role", lambda: responses({"role": "function", "content": "Hi"})),
    ("messages_shape", lambda: chat("Hi")),
    ("call_shape", lambda: chat(asks(call(None)), result(None))),
    ("tool_shape", lambda: chat(tools=[{"type": "function", "name": "f"}])),
    ("tool_shape", lambda: responses(tools=[{"type": "function", "function": {"name": "f"}}])),
    ("output_without_call", lambda: responses(OUTPUT)),
    ("output_without_call", lambda: responses(BARE_CALL, OUTPUT, OUTPUT)),
    ("call_without_output", lambda: responses(REASONING, CALL)),
    ("call_without_output", lambda: responses(previous_response_id="resp_1")),
    ("item_without_reasoning", lambda: responses(CALL, OUTPUT)),
    ("reasoning_without_item", lambda: responses(REASONING)),
    ("reasoning_without_item", lambda: responses(REASONING, BARE_CALL, OUTPUT)),
    ("null_status", lambda: responses({**REASONING, "status": None}, CALL, OUTPUT)),
    ("previous_response_not_found", lambda: responses(previous_response_id="resp_9")),
    ("chat_in_responses", lambda: responses(result())),
    *(
        (code, lambda send=send, schema=schema: send(schema))
        for code, schema in SCHEMAS
        for send in (chat_tool, responses_tool, chat_format, responses_format)
    ),
]
ACCEPTED = [
    lambda: chat({"role": "developer", "content": "Hi"}, tool_choice=None),
    lambda: chat_tool(closed(a={"title": "Any"}, b={"oneOf": [{"type": "null"}]}), strict=False),
    lambda: chat_tool(closed(a={"enum": ["x"]}, c={}, b={"$ref": "#"}, oneOf={"type": "string"})),
    lambda: responses(tool_choice="none"),
    lambda: chat(asks(call(), call("b")), result("b"), result()),
    lambda: chat(asks(call()), result(), asks(call()), result(content="")),
    lambda: chat({"role": "assistant", "content": "", "tool_calls": None, "prefix": False}),
    lambda: chat(asks(call()), result(content=[{"type": "text", "text": "ok"}])),
    lambda: chat(extra_body={"thinking": {"type": "disabled"}}),
    lambda: chat_tool(OPEN, name="f" * 64, strict=False),
    lambda: chat_tool(closed(type={"type": ["string", "null"]}, items=closed())),
    lambda: responses(REASONING, {**CALL, "status": None}, OUTPUT),
    lambda: responses(BARE_CALL, OUTPUT, BARE_CALL, OUTPUT),
    lambda: responses({**REASONING, "id": "another-provider"}, BARE_CALL, OUTPUT),
    lambda: responses(OUTPUT, previous_response_id="resp_1"),
    lambda: responses(tools=[{"type": "web_search"}]),
]


@pytest.mark.parametrize(("rule", "send"), REFUSED)
def test_refused(rule, send):
    with pytest.raises(openai.BadRequestError) as caught:
        send()
    assert caught.value.code == rule


@pytest.mark.parametrize("send", ACCEPTED)
def test_accepted(send):
    reply = send()
    assert reply.id == "resp_2" or reply.choices[0].message.content == "Fine."


def test_a_recording_that_breaks_a_later_rule_still_replays(tmp_path):
    def send(client, **options):
        return client.chat.completions.create(model="m", messages=[USER], **options)

    send(source := scripted(chat_reply("Fine."), waive=LATER_RULES), tool_choice="none")
    client = replay.client(replay.save(source, tmp_path / "r.json"))
    assert send(client, tool_choice="none").choices[0].message.content == "Fine."
    with pytest.raises(openai.BadRequestError, match="the role 'bot'"):
        client.chat.completions.create(model="m", messages=[{"role": "bot", "content": "Hi"}])


def test_every_rule_is_tested():
    assert {rule for rule, _ in REFUSED} == set(topic("rules", "en"))

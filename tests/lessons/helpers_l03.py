"""What lesson 3's example tests and hidden tests are built from."""

from copy import deepcopy

from callcheck.grading import attempt

SNOOZE = {
    "type": "object",
    "properties": {"days": {"type": "integer"}, "tags": {"type": "array"}},
    "additionalProperties": False,
}


def task(task_id, done=False):
    return {"id": task_id, "title": "Pay", "done": done}


def build(code, tasks):
    call = attempt(code.mark_done_tool, tasks)
    call.expect(isinstance(call.value, code.Tool), "a_tool")
    return call


def essentials(schema):
    """A schema without what is free to differ: descriptions, and the order of options."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: sorted(part, key=str) if key == "enum" and isinstance(part, list) else essentials(part)
        for key, part in schema.items()
        if key != "description"
    }


def expect_strict_tool(code, tasks):
    task_id = {"type": "string", "enum": sorted(task["id"] for task in tasks)}
    wanted = {"type": "object", "properties": {"task_id": task_id}, "required": ["task_id"]}
    call = build(code, tasks)
    tool = call.value
    call.expect_equal(tool.name, "mark_done", "name")
    described = isinstance(tool.description, str) and tool.description.strip()
    call.expect(described, "described", got=tool.description)
    wanted["additionalProperties"] = False
    call.expect_equal(essentials(tool.parameters), wanted, "schema")


def supported(code, schema):
    call = attempt(code.check_schema, schema)
    call.expect(not call.error, "supported")


def fits(code, value, schema):
    kept = deepcopy([value, schema])
    call = attempt(code.validate, value, schema)
    call.expect(not call.error, "fits")
    call.expect_equal([value, schema], kept, "untouched")


def misfits(code, value, schema, *mentions):
    attempt(code.validate, value, schema).raises(code.Refused, *mentions)


def at_gate(code, name, arguments, **schemas):
    """Call the gate with one tool for each schema, and make sure that none of them runs."""
    ran = []
    tools = [
        code.Tool(tool_name, "A tool.", deepcopy(schema), lambda **given: ran.append(given))
        for tool_name, schema in (schemas or {"snooze": SNOOZE, "ping": {}}).items()
    ]
    call = attempt(code.gate, tools, name, arguments)
    call.expect(not ran, "nothing_ran", got=ran)
    return call, tools


def passes(code, name, arguments, expected, **schemas):
    call, tools = at_gate(code, name, arguments, **schemas)
    (tool,) = (tool for tool in tools if tool.name == name)
    call.expect(isinstance(call.value, tuple), "pair", tool=tool, arguments=expected)
    call.returns((tool, expected))


def refused(code, name, arguments, *mentions, **schemas):
    call, _ = at_gate(code, name, arguments, **schemas)
    call.raises(code.Refused, *mentions)

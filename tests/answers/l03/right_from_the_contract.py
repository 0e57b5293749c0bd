"""A model's first attempt, written with no sight of the solution or the tests."""


def mark_done_tool(tasks: list[Task]) -> Tool:
    """Build the `mark_done` tool for this list. Running it updates the list in place."""

    def function(task_id: str) -> dict[str, Any]:
        tasks[:] = mark_done(tasks, task_id)
        return {"id": task_id, "done": True}

    parameters = {
        "type": "object",
        "properties": {"task_id": {"type": "string", "enum": [task["id"] for task in tasks]}},
        "required": ["task_id"],
        "additionalProperties": False,
    }
    return Tool("mark_done", "Mark one task as done.", parameters, function)


def check_schema(schema: Schema) -> None:
    """Raise `SchemaError` if the schema, at any depth, uses what the gate doesn't support."""
    for keyword in schema:
        if keyword not in KEYWORDS:
            raise SchemaError(f"the keyword {keyword!r} is not supported")
    if not isinstance(schema.get("additionalProperties", True), bool):
        raise SchemaError("additionalProperties must be True or False")
    for inner in schema.get("properties", {}).values():
        check_schema(inner)
    if "items" in schema:
        check_schema(schema["items"])


def validate(value: Any, schema: Schema, where: str = "arguments") -> None:
    """Raise `Refused` unless `value` fits `schema`. `where` names the value in messages."""
    if "type" in schema and not has_type(value, schema["type"]):
        raise Refused(f"{where} must have the type {schema['type']}, got {value!r}")
    if "enum" in schema and not any(same(value, option) for option in schema["enum"]):
        raise Refused(f"{where} must be one of {schema['enum']}, got {value!r}")
    if has_type(value, "number"):
        if "minimum" in schema and value < schema["minimum"]:
            raise Refused(f"{where} must be at least {schema['minimum']}, got {value!r}")
        if "maximum" in schema and value > schema["maximum"]:
            raise Refused(f"{where} must be at most {schema['maximum']}, got {value!r}")
    elif isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            validate(item, schema["items"], f"{where}[{index}]")
    elif isinstance(value, dict):
        properties = schema.get("properties", {})
        for name in schema.get("required", []):
            if name not in value:
                raise Refused(f"{where}.{name} is missing")
        for name, item in value.items():
            if name in properties:
                validate(item, properties[name], f"{where}.{name}")
            elif schema.get("additionalProperties") is False:
                raise Refused(f"{where}.{name} is not allowed; the fields are {list(properties)}")


def gate(tools: Sequence[Tool], name: Any, arguments: Any) -> tuple[Tool, dict[str, Any]]:
    """Return the tool and its checked arguments, or raise `Refused`. Nothing runs here."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        raise Refused(f"there is no tool {name!r}; the tools are {[t.name for t in tools]}")
    check_schema(tool.parameters)
    if isinstance(arguments, str):
        try:
            arguments = strict_loads(arguments) if arguments.strip() else {}
        except ValueError as error:
            raise Refused(f"arguments must be one JSON object: {error}") from error
    if not isinstance(arguments, dict):
        raise Refused(f"arguments must be a JSON object, got {arguments!r}")
    validate(arguments, tool.parameters)
    return tool, arguments

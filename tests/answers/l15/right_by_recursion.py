"""Builds the strict schema afresh by recursion, and reports the faults as JSON."""


def make_strict(schema):
    result = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            result[key] = {name: make_strict(part) for name, part in value.items()}
        elif key in ("anyOf", "oneOf"):
            result[key] = [make_strict(part) for part in value]
        else:
            result[key] = make_strict(value) if key == "items" else deepcopy(value)
    if schema.get("type") == "object":
        if schema.get("properties") is None:
            raise SchemaError("no dicts")
        for name in schema["properties"].keys() - set(schema.get("required", ())):
            result["properties"][name] = nullable(result["properties"][name])
        result |= {"additionalProperties": False, "required": [*schema["properties"]]}
    return result


def read_as(form, sent):
    data = to_json(drop_nulls(form, as_object(sent)))
    try:
        return form.validate_json(data, extra="forbid", strict=True)
    except ValidationError as error:
        faults = [[".".join(str(key) for key in x["loc"]), x["msg"]] for x in error.errors()]
    raise Refused(json.dumps(faults, ensure_ascii=False))


def tool(function, **settings):
    form, inner = form_of(function), original(function)
    made = TypedTool(
        name=inner.__name__,
        description=inspect.getdoc(inner) or "",
        parameters=make_strict(schema_of(form)),
        function=function,
        parse=lambda sent: read_as(form, sent),
        **settings,
    )
    if made.description.strip() and LEGAL_NAME.fullmatch(made.name):
        return made
    raise SchemaError("bad name or docstring")


def result_text(result):
    try:
        data = to_json(result, fallback=lambda value: f"{value!s}", inf_nan_mode="strings")
    except Exception:
        return as_text(result)
    return result if isinstance(result, str) else str(data, "utf-8")


def read_answer(kind, text):
    if text is not None and unwrap(text) != "":
        return read_as(TypeAdapter(kind), unwrap(text))
    raise Refused("empty")

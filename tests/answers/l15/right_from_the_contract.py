"""A model's first attempt, written with no sight of the solution or the tests."""


def make_strict(schema: Schema) -> Schema:
    """Return a copy in which every object is closed, and every optional field is a nullable one."""
    strict = deepcopy(schema)
    for part in parts_of(strict):
        if part.get("type") != "object":
            continue
        if "properties" not in part:
            raise SchemaError("a strict schema can't say dict: use a model, or a list of them")
        required = part.get("required", [])
        part["properties"] = {
            name: field if name in required else nullable(field)
            for name, field in part["properties"].items()
        }
        part["required"] = list(part["properties"])
        part["additionalProperties"] = False
    return strict


def read_as(form: TypeAdapter[Any], sent: Any) -> Any:
    """Return what the model sent as real objects, or raise `Refused`, naming each bad field."""
    data = as_object(sent)
    text = json.dumps(drop_nulls(form, data))
    try:
        return form.validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        faults = []
        for each in error.errors():
            path = ".".join(map(str, each["loc"]))
            faults.append(f"{path}: {each['msg']}" if path else each["msg"])
        raise Refused("; ".join(faults)) from error


def tool(function: Callable[..., Any], **settings: Any) -> TypedTool:
    """Build a tool from a function's name, docstring and type hints."""
    inner = original(function)
    name, description = inner.__name__, inspect.getdoc(inner)
    if not LEGAL_NAME.fullmatch(name):
        raise SchemaError(f"{name!r} is not a legal name for a tool")
    if not description or not description.strip():
        raise SchemaError(f"{name} needs a docstring")
    form = form_of(function)
    parameters = make_strict(schema_of(form))
    return TypedTool(name, description, parameters, function, partial(read_as, form), **settings)


def result_text(result: Any) -> str:
    """Return a tool's result as the text that the model will read. Never raise."""
    if isinstance(result, str):
        return result
    try:
        return to_json(result, inf_nan_mode="strings", fallback=str).decode()
    except Exception:
        return as_text(result)


def read_answer(kind: type[Model], text: str | None) -> Model:
    """Return the model's final answer as an object of this kind, or raise `Refused`."""
    answer = unwrap(text or "")
    if not answer:
        raise Refused("the answer is empty: it must be one JSON object")
    return read_as(TypeAdapter(kind), answer)

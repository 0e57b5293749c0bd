"""Makes a schema strict in three passes, and has a class for the gate."""

import re
from contextlib import suppress


def objects_in(schema):
    return (part for part in parts_of(schema) if part.get("type") == "object")


def make_strict(schema):
    if not all("properties" in part for part in objects_in(schema)):
        raise SchemaError("A dict can't be strict.")
    copy = json.loads(json.dumps(schema))
    for part in objects_in(copy):
        needed = part.pop("required", [])
        part["properties"] = {
            name: field if name in needed else nullable(field)
            for name, field in part["properties"].items()
        }
    for part in objects_in(copy):
        part["required"], part["additionalProperties"] = list(part["properties"]), False
    return copy


class Gate:
    def __init__(self, form):
        self.form = form

    def __call__(self, sent):
        text = json.dumps(drop_nulls(self.form, as_object(sent)), ensure_ascii=False)
        try:
            return self.form.validate_json(text, strict=True, extra="forbid")
        except ValidationError as error:
            lines = ["Please mend these:"]
            for fault in reversed(error.errors()):
                lines += ["At $." + ".".join(map(str, fault["loc"])), "  " + fault["msg"]]
            raise Refused("\n".join(lines)) from None


def read_as(form, sent):
    return Gate(form)(sent)


def tool(function, **settings):
    inner = original(function)
    if not re.fullmatch(LEGAL_NAME, inner.__name__):
        raise SchemaError("Rename it.")
    if not (inspect.getdoc(inner) or "").split():
        raise SchemaError("Describe it.")
    gate = Gate(form_of(function))
    schema = make_strict(schema_of(gate.form))
    return TypedTool(inner.__name__, inspect.getdoc(inner), schema, function, gate, **settings)


def result_text(result):
    if not isinstance(result, str):
        with suppress(Exception):
            return to_json(result, inf_nan_mode="strings", fallback=str).decode("utf-8")
    return as_text(result)


def read_answer(kind, text):
    return Gate(TypeAdapter(kind))(unwrap(text or "") or "null")

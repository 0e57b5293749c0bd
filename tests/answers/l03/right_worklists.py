"""Walks schemas with worklists, never recurses, and reports every fault at once."""

import json
from functools import partial

NAMES = {str: "string", int: "integer number", float: "number", bool: "boolean"}
NAMES |= {type(None): "null", list: "array", dict: "object"}


def finish(tasks, *, task_id):
    tasks[[task["id"] for task in tasks].index(task_id)]["done"] = True
    return {"done": True, "id": task_id}


def mark_done_tool(tasks):
    ids = sorted((task["id"] for task in tasks), reverse=True)
    schema = {"additionalProperties": False, "required": ["task_id"], "type": "object"}
    schema["properties"] = {"task_id": {"description": "Which?", "enum": ids, "type": "string"}}
    return Tool("mark_done", "Tick a task off.", schema, partial(finish, tasks))


def check_schema(schema):
    waiting = [schema]
    while waiting:
        for key, setting in waiting.pop().items():
            if key == "items":
                waiting.append(setting)
            elif key == "properties":
                waiting.extend(setting.values())
            elif key not in KEYWORDS or key == "additionalProperties" and type(setting) is not bool:
                raise SchemaError(key)
    return True


def validate(value, schema, where="arguments"):
    canonical = partial(json.dumps, sort_keys=True)
    waiting, faults = [(value, schema, where)], []
    for part, rules, path in waiting:
        for key, setting in rules.items():
            broken = False
            match key, part:
                case "type", _:
                    broken = not has_type(part, setting)
                case "enum", _:
                    broken = canonical(part) not in map(canonical, setting)
                case "minimum" | "maximum", int() | float() if type(part) is not bool:
                    broken = part < setting if key == "minimum" else part > setting
                case "items", list():
                    waiting += [(item, setting, f"{path}[{n}]") for n, item in enumerate(part)]
                case "properties", dict():
                    waiting += [(part[f], setting[f], f"{path}.{f}") for f in setting if f in part]
                case "required", dict():
                    faults += [f"Add {f} to {path}." for f in setting if f not in part]
                case "additionalProperties", dict() if not setting:
                    extra = part.keys() - rules.get("properties", {})
                    faults += [f"Take {f} out of {path}." for f in extra]
            if broken:
                faults.append(f"At {path}, keep to {key}: {json.dumps(setting)}.")
    if faults:
        raise Refused(" ".join(faults))
    return value


def gate(tools, name, arguments):
    names = [tool.name for tool in tools]
    if name not in names:
        raise Refused("Choose from: " + " ".join(names))
    tool = tools[names.index(name)]
    check_schema(tool.parameters)
    try:
        given = strict_loads(arguments.strip() or "{}") if type(arguments) is str else arguments
    except ValueError as error:
        raise Refused(str(error)) from None
    validate(given, {"type": "object"})
    return tool, dict(validate(given, tool.parameters))

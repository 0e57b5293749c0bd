"""Every JSON document that a test sees is held to its published schema."""

import json
from functools import cache

from callcheck import ROOT

BY_FLAG = ("hint", "attest", "reveal", "reset", "brief", "export", "library", "audit", "try-live")
BY_FLAG += ("submit", "import", "site")


def closed(schema):
    """Published schemas allow for later fields. Today's documents must have none."""
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if "required" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | shut


@cache
def validator(name):
    from jsonschema import Draft202012Validator  # slow to import

    schema = json.loads((ROOT / "docs" / "schemas" / f"{name}.json").read_bytes())
    return Draft202012Validator(closed(schema))


def checked(text, arguments):
    document = json.loads(text)
    usual = "check" if "next" in document else "name"
    name = next((flag for flag in BY_FLAG if f"--{flag}" in arguments), usual)
    validator("error" if "error" in document else name).validate(document)
    return document

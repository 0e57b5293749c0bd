"""Write docs/schemas/: a JSON Schema for each --json document, and for an export's index.

python -m tools.schemas
python -m tools.schemas --check

Each file stands alone. It allows further fields, since a later release may add some.
"""

import json
import sys
from pathlib import Path
from typing import Any

from callcheck import ROOT
from tools.command import publish

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
COUNT: Schema = {"type": "integer", "minimum": 0}
LESSON_ID: Schema = {"type": "string", "pattern": "^l[0-9]{2}$"}
ANY_ID: Schema = {
    "type": "string",
    "pattern": "^([lr][0-9]{2}|i[0-9])$",
}  # or a review's, or an incident's
CLAUSE_ID: Schema = {"type": "string", "pattern": "^[ir]?[0-9]+\\.[0-9]+$"}
CODE: Schema = {"type": ["string", "null"], "pattern": "^[0-9A-Z]{8}$"}
STATUS: Schema = {"enum": ["todo", "failing", "passed"]}


def fields(*optional: str, **properties: Schema) -> Schema:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "required": required, "properties": properties}


def listed(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def keyed(key: Schema, value: Schema) -> Schema:
    return {"type": "object", "propertyNames": key, "additionalProperties": value}


def or_null(schema: Schema) -> Schema:
    return {**schema, "type": [schema["type"], "null"]}


def document(*optional: str, **properties: Schema) -> Schema:
    return fields(*optional, format={"const": 1}, course={"const": "callcheck"}, **properties)


def report(*optional: str, **properties: Schema) -> Schema:
    return document(*optional, learner=TEXT, edited=TEXTS, **properties)


TEXTS = listed(TEXT)
VERDICT = {
    "id": LESSON_ID,
    "status": STATUS,
    "clauses": keyed(CLAUSE_ID, STATUS),
    "failures": listed(fields(clause=or_null(CLAUSE_ID), test=TEXT, hidden=FLAG, message=TEXT)),
}
REFLECTION = fields(status={"enum": ["pending", "attested"]}, claim_code=CODE)
LESSONS = listed(fields(**VERDICT, title=TEXT, claim_code=CODE, reflection=REFLECTION))
OTHERS = listed(fields(**VERDICT | {"id": ANY_ID}, title=TEXT, claim_code=CODE))
VERDICTS = {"lessons": LESSONS, "reviews": OTHERS, "incidents": OTHERS}
SURVEY = fields(caught=COUNT, total=COUNT, missed=TEXTS, own=or_null(TEXT))
AUDITED = dict(
    **VERDICT,
    code_is_theirs=or_null(FLAG),
    reflection_code_is_theirs=or_null(FLAG),
    copy_of_reference=FLAG,
    borrowed=FLAG,
    alike=FLAG,
    hints=COUNT,
    revealed=FLAG,
    answers=TEXTS,
)
SUBMISSION = {
    "file": TEXT,
    **dict.fromkeys(["learner", "learner_id", "exported_at", "error"], or_null(TEXT)),
    "lessons": listed(fields(**AUDITED)),
    **dict.fromkeys(["reviews", "incidents"], listed(fields(**AUDITED | {"id": ANY_ID}))),
}
EXPORTED = {
    "status": STATUS,
    "claim_code": CODE,
    "hints": keyed(CLAUSE_ID, COUNT),
    "revealed": FLAG,
}
ROSTER = fields(
    learners=listed(
        fields(
            id=TEXT,
            name=TEXT,
            status={"enum": ["graded", "missing", "ambiguous"]},
            file=or_null(TEXT),
            points=keyed(ANY_ID, {"type": "number"}),
        )
    ),
    notes=listed(
        fields(
            kind={"enum": ["unknown", "ambiguous", "superseded", "other_name"]},
            file=TEXT,
            message=TEXT,
        )
    ),
)
OUTCOMES = ["works", "thinks", "cut_off", "no_call", "wrong_call", "failed", "bad_settings", "off"]

SCHEMAS = {
    "check": report("survey", next=or_null(LESSON_ID), **VERDICTS, survey=SURVEY),
    "hint": report(**VERDICTS, hint=fields(clause=or_null(CLAUSE_ID), steps=TEXTS, total=COUNT)),
    "attest": report(
        *("questions", "reflection", "answers", "worked_answers", "points"),
        lesson=or_null(LESSON_ID),
        questions=TEXTS,
        reflection=REFLECTION,
        answers=TEXTS,
        worked_answers=TEXTS,
        points=listed(TEXTS),
    ),
    "reveal": report(lesson=ANY_ID, yours=TEXT, solution=TEXT),
    "reset": report(lesson=ANY_ID, backup=or_null(TEXT)),
    "name": report(),
    "brief": report(
        lesson=ANY_ID,
        status=STATUS,
        **dict.fromkeys(["title", "file", "contract", "examples", "notebook"], TEXT),
        steps=listed(fields(title=TEXT, function=TEXT, clauses=listed(CLAUSE_ID), text=TEXT)),
        builds_on=listed(fields(file=TEXT, contract=TEXT)),
        rules=TEXTS,
        commands=fields(check=TEXT, hint=TEXT, attest=TEXT, reset=TEXT),
        questions=TEXTS,
    ),
    "try-live": report(
        outcome={"enum": OUTCOMES},
        message=TEXT,
        settings=or_null(fields(base_url=TEXT, model=TEXT, provider=TEXT, effort=TEXT)),
    ),
    "export": report(
        file=TEXT,
        passed=listed(LESSON_ID),
        attested=listed(LESSON_ID),
        reviews=listed(ANY_ID),
        incidents=listed(ANY_ID),
    ),
    "submit": report(
        board=TEXT,
        account=fields(id=TEXT, name=TEXT),
        results=listed(
            fields(
                checkpoint=ANY_ID,
                kind={"enum": ["tests", "reflection", None]},
                status={"enum": ["accepted", "duplicate", "rejected"]},
                message=or_null(TEXT),
            )
        ),
        points=COUNT,
        export=or_null(TEXT),
    ),
    "import": report(written=TEXTS, kept=TEXTS, backups=keyed(TEXT, TEXT)),
    "site": report(folder=TEXT),
    "library": report(
        folder=TEXT,
        package=TEXT,
        modules=listed(
            fields(
                lesson=LESSON_ID,
                source={"enum": ["yours", "reference"]},
                reason={"enum": ["todo", "failing", "passed", "misfit"]},
                file=or_null(TEXT),
            )
        ),
    ),
    "train": report(
        model=TEXT,
        reward=TEXT,
        seed={"type": "integer"},
        device=TEXT,
        yours=fields(l13={"type": "boolean"}, l21={"type": "boolean"}),
        held_out=fields(**dict.fromkeys(("old", "new", "better", "worse"), {"type": "integer"})),
        file=TEXT,
    ),
    "audit": report(
        *("error", "roster"),
        seed=TEXT,
        submissions=listed(fields("exports", **SUBMISSION, exports=listed(fields(**SUBMISSION)))),
        hardest_clauses=listed(
            fields(lesson=LESSON_ID, clause=CLAUSE_ID, title=TEXT, failing=COUNT, attempted=COUNT)
        ),
        alike=listed(
            fields(lesson=LESSON_ID, files=TEXTS, reference=FLAG, share={"type": "number"})
        ),
        roster=ROSTER,
        error=TEXT,
    ),
    "install": document(
        folder=TEXT,
        **dict.fromkeys(["written", "removed", "kept", "outdated"], TEXTS),
        backups=keyed(TEXT, TEXT),
    ),
    "error": document(error=TEXT),
    "export-index": document(
        *("learner_id", "exported_at", "reviews", "incidents"),
        learner=TEXT,
        learner_id=TEXT,
        exported_at={"type": "string", "format": "date-time"},
        lessons=keyed(LESSON_ID, fields(**EXPORTED, reflection_code=CODE, answers=TEXTS)),
        reviews=keyed(ANY_ID, fields(**EXPORTED)),
        incidents=keyed(ANY_ID, fields(**EXPORTED)),
    ),
}


def text_of(name: str) -> str:
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Callcheck: {name}",
    }
    return json.dumps(head | SCHEMAS[name], indent=1) + "\n"


def files() -> dict[Path, str]:
    return {ROOT / "docs" / "schemas" / f"{name}.json": text_of(name) for name in SCHEMAS}


if __name__ == "__main__":
    sys.exit(publish(files(), __doc__))

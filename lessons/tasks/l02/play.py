"""Type a reply, and see which clauses it breaks."""

import json
from types import ModuleType
from typing import Any

from callcheck.notebook import Html, Play, Session, badge, card, code_block, editor, note, table
from solution.l02_contracts import strict_loads

CATEGORIES = ["billing", "shipping", "account"]
GOOD = {"category": "billing", "priority": 2, "summary": "Charged twice", "needs_human": True}
FIELD_CLAUSES = {"category": "2.7", "priority": "2.8", "summary": "2.9", "needs_human": "2.10"}
TONES = {"holds": "good", "broken": "bad", "not_reached": "plain"}


def examples() -> dict[str, str]:
    good = json.dumps(GOOD)
    faults = {"category": "Billing", "priority": True, "needs_human": "false"}
    return {
        "three_faults": json.dumps(GOOD | faults),
        "good": good,
        "wrapped": f'<think>{{"category": "shipping"}}? No.</think>\n```json\n{good}\n```',
        "chatty": f"Here is the triage:\n{good}",
        "twice": good[:-1] + ', "priority": 4}',
        "cut_off": good[:60],
        "extra": json.dumps(GOOD | {"refund": 400}),
    }


def verdicts(code: ModuleType, text: str) -> dict[str, str]:
    """How each clause fares. A parser stops at one fault, so it is asked about one at a time."""

    def verdict(triage: dict[str, Any]) -> str:
        try:
            code.parse_triage(json.dumps(triage), CATEGORIES)
        except code.ContractError:
            return "broken"
        return "holds"

    found = dict.fromkeys(["2.5", "2.6", *FIELD_CLAUSES.values()], "not_reached")
    try:
        triage = strict_loads(code.unwrap(text))
    except ValueError:
        triage = None
    if not isinstance(triage, dict):
        return found | {"2.5": "broken"}
    found |= {"2.5": "holds", "2.6": verdict({field: GOOD.get(field) for field in triage})}
    for field, clause in FIELD_CLAUSES.items():
        if field in triage:
            found[clause] = verdict(GOOD | {field: triage[field]})
    return found


def play(lesson: Session) -> Play:
    words, clauses = lesson.words, lesson.lesson.contract.clauses

    def draw(code: ModuleType, example: str, text: str) -> Html:
        try:
            triage = code.parse_triage(text, CATEGORIES)
            outcome = card(words["accepted"], code_block(repr(triage)), tone="good")
        except code.ContractError as error:
            outcome = card(words["refused"], code_block(str(error)), tone="bad")
        rows = [
            [number, clauses[number].title, badge(words[verdict], TONES[verdict])]
            for number, verdict in verdicts(code, text).items()
        ]
        unwrapped = card(words["unwrapped"], code_block(code.unwrap(text)))
        return unwrapped + outcome + table(rows) + note(words["how"])

    presets = {words[name]: text for name, text in examples().items()}
    example, text = editor(words["example"], presets, words["text"], rows=5)
    return Play(lesson, draw, example=example, text=text)

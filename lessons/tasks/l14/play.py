"""Give the scripted model a bad day, and step through what the feature makes of it."""

from types import ModuleType
from typing import Any

import ipywidgets

from callcheck.notebook import Html, Play, Session, code_block, menu, table
from callcheck.replay import traffic
from lessons.views.stepping import step_through
from lessons.worlds.clerk import Clerk
from lessons.worlds.orders import sample_shop

HABITS = ("careful", "boasts", "repeats", "insists", "strays", "never_stops")

REQUEST = "Please reserve my desk lamp and my kettle."  # the scripted model reads only English


def play(lesson: Session) -> Play:
    words = lesson.words

    def draw(code: ModuleType, request: str, habit: str, decision: str, upto: int) -> Html:
        asked = []

        def confirm(wanted: Any) -> bool:
            asked.append(" ".join(map(str, wanted)))
            return decision == "approves"

        stray = Clerk(first=[("reserve", {"order_id": "o3", "warehouse": "SZ"})])
        client = (stray if habit == "strays" else Clerk(habit)).client()
        db = sample_shop()
        report = code.serve(client, "scripted", db, "Ada", request, confirm, lambda _: None)
        fields = ("reserved", "waiting", "answer")
        summary = [
            *([f"report.{field}", code_block(repr(getattr(report, field)))] for field in fields),
            [words["asked"], code_block("\n".join(asked) or words["nothing"])],
            [words["requests"], words["used"].format(count=len(traffic(client)))],
        ]
        return table(summary) + step_through(client, upto=upto)

    return Play(
        lesson,
        draw,
        request=ipywidgets.Text(REQUEST, description=words["request"]),
        habit=menu(words, "habit", *HABITS),
        decision=menu(words, "decision", "approves", "denies"),
        upto=ipywidgets.IntSlider(3, min=1, max=12, description=words["upto"]),
    )

"""Step through a run, and see what happens when the history forgets."""

from types import ModuleType

import ipywidgets
from openai import BadRequestError

from callcheck.notebook import (
    Html,
    Play,
    Session,
    card,
    columns,
    conversation,
    folded,
    menu,
    provenance,
    tag,
)
from callcheck.replay import traffic
from lessons.views.stepping import step_through
from lessons.worlds.project import (
    ADVICE,
    DOUBLE,
    about_doubling,
    about_the_crash,
    broken_project,
)

# A reversed column opens scrolled to its end.
SCROLLED_TO_END = "max-height:360px;overflow:auto;display:flex;flex-direction:column-reverse"


def play(lesson: Session) -> Play:
    words, root = lesson.words, broken_project()

    def draw(code: ModuleType, run: str, keep: str, steps: int) -> Html:
        if run == "double":
            messages, tools = about_doubling(), [DOUBLE]
        else:
            messages, tools = (
                about_the_crash("" if run == "guess" else ADVICE),
                code.file_tools(root),
            )
        client, status = lesson.replay(run), "going"
        for _ in range(steps):
            before = len(messages)
            try:
                answer = code.step(client, "recorded", messages, tools)
            except BadRequestError:
                status = "rejected"
                break
            if answer is not None:
                status = "answered"
                break
            del messages[{"turn": len(messages), "call": before + 1, "nothing": before}[keep] :]
        tone = {"going": "info", "answered": "good", "rejected": "bad"}[status]
        label, before_last = provenance(client), len(traffic(client)) - 1
        earlier = step_through(client, messages, upto=before_last)
        shown = step_through(client, messages)[len(earlier) :]
        if before_last:
            shown += folded(words["earlier"], earlier[len(label) :])
        history = tag("b", words["next" if status == "going" else "over"])
        history += tag("div", tag("div", conversation(messages)), style=SCROLLED_TO_END)
        return label + card("", words[status], tone=tone) + columns(shown, history)

    return Play(
        lesson,
        draw,
        run=menu(words, "run", "stronger_solved", "why", "guess", "double"),
        keep=menu(words, "keep", "turn", "call", "nothing"),
        steps=ipywidgets.IntSlider(1, min=1, max=5, description=words["steps"]),
    )

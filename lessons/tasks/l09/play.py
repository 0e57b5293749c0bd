"""One set of limits, over three runaway runs and a sound one."""

import json
from collections import Counter
from collections.abc import Callable
from itertools import count
from types import ModuleType
from typing import Any

import ipywidgets
from openai import OpenAI

from callcheck.notebook import Html, Play, Session, badge, note, origin, table, tag
from callcheck.replay import chat_reply, scripted, tool_call, traffic
from callcheck.replay.recording import Json
from lessons.views.stepping import step_through
from lessons.worlds.project import chat, simple_tool

SECONDS, PROMPT_PRICE, COMPLETION_PRICE = 4, 3.0, 15.0
# A reversed column opens scrolled to its end, which is where a run stopped.
SCROLLED_TO_END = "max-height:480px;overflow:auto;display:flex;flex-direction:column-reverse"

POLL = tool_call("build_status", {})


def page(number: int) -> Json:
    return tool_call("read_log", {"page": number})


def read_log(page: int) -> str:
    """Page 0 is the whole log."""
    return "test passed\n" * (100 if page else 3000)


TOOLS = [
    simple_tool("build_status", "Check the build.", lambda: "Not finished."),
    simple_tool("read_log", "Read a page of the log.", read_log, page="integer"),
]
# What the scripted model asks for at each step, counting from 1. None is its answer.
PLANS: dict[str, Callable[[int], Json | None]] = {
    "stuck": lambda step: POLL,
    "wanders": page,
    "floods": lambda step: page(step - 1),
    "sound": lambda step: [POLL, page(1), POLL, POLL, POLL, page(2), None][step - 1],
}


def model_that(plan: Callable[[int], Json | None]) -> OpenAI:
    steps = count(1)

    def reply(request: Json) -> Json:
        call, tokens = plan(next(steps)), (len(json.dumps(request)) // 4, 20)
        if call is None:
            return chat_reply("Every test so far has passed.", tokens=tokens)
        return chat_reply(calls=[call], tokens=tokens)

    return scripted(reply)


def most_asked(client: OpenAI) -> tuple[str, int]:
    """The call that the model asked for most often, and how often."""
    messages = (exchange["response"]["choices"][0]["message"] for exchange in traffic(client))
    calls = (call["function"] for message in messages for call in message.get("tool_calls") or [])
    return Counter(f"{call['name']}({call['arguments']})" for call in calls).most_common(1)[0]


def play(lesson: Session) -> Play:
    words = lesson.words

    def run_plan(code: ModuleType, name: str, settings: dict[str, float]) -> tuple[OpenAI, Any]:
        client = model_that(PLANS[name])
        limits = code.Limits(
            **settings,
            prompt_price=PROMPT_PRICE,
            completion_price=COMPLETION_PRICE,
            clock=lambda: SECONDS * len(traffic(client)),
        )
        messages = chat("You watch builds.", "How is the build going?")
        return client, code.run_guarded(client, "scripted", messages, TOOLS, limits)

    def draw(code: ModuleType, shown: str, **settings: float) -> Html:
        runs = {name: run_plan(code, name, settings) for name in PLANS}
        rows = []
        for name, (client, run) in runs.items():
            tone = "good" if run.answer else "bad" if name == "sound" else "warn"
            used = run.steps, SECONDS * run.steps, f"{run.tokens:,}", f"{run.cost:.3f}"
            reason = badge(run.stop_reason, tone)
            if run.stop_reason == "repeat_limit":
                call, times = most_asked(client)
                reason += note(words["repeated"].format(call=call, times=times))
            rows.append([words[name], reason, *used])
        head = [words[key] for key in ("run", "reason", "steps", "seconds", "tokens", "cost")]
        terms = words["terms"].format(
            seconds=SECONDS, prompt=PROMPT_PRICE, completion=COMPLETION_PRICE
        )
        picture = origin({"kind": "scripted"}) + table(rows, head) + note(terms)
        if shown:
            client, run = runs[shown]
            steps = step_through(client, run.messages)
            picture += tag("div", tag("div", steps), style=SCROLLED_TO_END)
        return picture

    def slider(name: str, value: int, most: int, step: int = 1) -> Any:
        return ipywidgets.IntSlider(
            value, min=step, max=most, step=step, description=words[name], continuous_update=False
        )

    cost = ipywidgets.FloatSlider(
        0.5, min=0.01, max=0.5, step=0.01, description=words["cost"], continuous_update=False
    )
    choices = [(words["none"], ""), *((words[name], name) for name in PLANS)]
    return Play(
        lesson,
        draw,
        steps=slider("steps", 12, 15),
        seconds=slider("seconds", 60, 60),
        tokens=slider("tokens", 150_000, 150_000, 1000),
        cost=cost,
        repeats=slider("repeats", 15, 15),
        result_size=slider("result_size", 40_000, 40_000, 1000),
        shown=ipywidgets.Dropdown(options=choices, description=words["details"]),
    )

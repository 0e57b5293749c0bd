"""One exchange in both APIs, side by side, and the layer at which it fails."""

from types import ModuleType

import ipywidgets
from openai import OpenAI

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    columns,
    menu,
    note,
    provenance,
    state_diff,
    tag,
)
from callcheck.notebook.pictures import compact
from callcheck.replay import chat_reply, load, scripted, tool_call, traffic
from callcheck.replay.recording import Json
from lessons.worlds.output_items import function_call, message, reasoning, response
from lessons.worlds.tasks import sample_tasks
from solution.l03_tool_gate import mark_done_tool
from solution.l04_chat_tools import ReplyError, round_trip
from solution.l05_responses import opening, text_of

LAYERS = ["request", "reply", "call", "arguments", "result"]
CAPTURED = ["right_task", "one_too_many"]
PARTS = ["request_1", "reply_1", "request_2", "reply_2"]
SHOWN = ["messages", "input", "tools", "tool_choice", "choices", "status", "output"]


def scripts() -> dict[str, list[Json]]:
    t2, t3 = (function_call("mark_done", {"task_id": f"t{n}"}, str(n)) for n in (2, 3))
    by_title = function_call("mark_done", {"task_id": "Send the invoice"})
    done = response(message("That's ticked off."))
    return {
        "reasons_first": [response(reasoning(), t2), done],
        "wrong_task": [response(t3), done],
        "as_text": [response(message('Done! mark_done(task_id="t2")'))],
        "refused": [response(by_title), done],
        "cut_off": [response(reasoning(), status="incomplete")],
        "modest": [response(t2), response(message("Sorry, I couldn't change that."))],
    }


def request_for(replies: str) -> str:
    recording = load("l05/" + (replies if replies in CAPTURED else "right_task"))
    return str(recording.exchanges[0]["request"]["input"][-1]["content"])


def as_chat(reply: Json) -> Json:
    output = reply["response"]["output"]
    found = [item for item in output if item["type"] == "function_call"]
    calls = [tool_call(call["name"], call["arguments"], call["call_id"]) for call in found]
    cut = reply["response"]["status"] == "incomplete"
    return chat_reply(
        text_of(output) or None, calls=calls or None, finish="length" if cut else None
    )


def play(lesson: Session) -> Play:
    words = lesson.words

    def layers(failed: str | None) -> Html:
        reached = LAYERS.index(failed) if failed else len(LAYERS)
        marks = [badge(words["passed"].format(layer=name), "good") for name in LAYERS[:reached]]
        marks += [badge(words["failed"].format(layer=failed), "bad")] if failed else []
        return tag("div", *marks, *map(badge, LAYERS[reached + 1 :]))

    def body(client: OpenAI, part: str) -> Html:
        number, is_reply = divmod(PARTS.index(part), 2)
        if number >= len(traffic(client)):
            return note(words["not_sent"])
        whole = traffic(client)[number]["response" if is_reply else "request"]
        keys = SHOWN[4:] if is_reply else SHOWN[:4]
        return code_block(compact({key: whole[key] for key in keys if key in whole}))

    def draw(code: ModuleType, replies: str, request: str, part: str) -> Html:
        script = scripts().get(replies)
        client = scripted(*script) if script else lesson.replay(replies)
        outcome = code.complete_task(client, "recorded", request, sample_tasks())

        chat = scripted(*map(as_chat, script or load(f"l05/{replies}").exchanges))
        tasks = sample_tasks()
        try:
            said = repr(
                round_trip(chat, "scripted", opening(request, tasks), [mark_done_tool(tasks)])
            )
        except ReplyError as error:
            said = repr(error)

        verdict = f"failed={outcome.failed!r}\nwords={outcome.words!r}\nerror={outcome.error!r}"
        in_chat, in_responses = (f"{words[api]} · {words[part]}" for api in ("chat", "responses"))
        return Html("").join(
            [
                card("", words["edited"], tone="warn") if request != request_for(replies) else "",
                note(words["whose"]),
                layers(outcome.failed),
                state_diff(sample_tasks(), outcome.after),
                columns(
                    card(words["chat"], code_block(said)),
                    card(words["responses"], code_block(verdict)),
                ),
                columns(
                    card(in_chat, note(words["translated"]), body(chat, part), tone="info"),
                    card(in_responses, provenance(client), body(client, part), tone="info"),
                ),
            ]
        )

    replies = menu(words, "replies", *CAPTURED, *scripts())
    request = ipywidgets.Text(request_for(replies.value), description=words["request"])
    ipywidgets.dlink((replies, "value"), (request, "value"), request_for)
    part = menu(words, "part", *PARTS)
    part.value = "reply_1"
    return Play(lesson, draw, replies=replies, request=request, part=part)

"""A round trip, request by request, and what a strict server makes of a damaged history."""

from types import ModuleType

from openai import BadRequestError, OpenAI

from callcheck.notebook import (
    Html,
    Play,
    Session,
    card,
    columns,
    conversation,
    folded,
    menu,
    note,
    provenance,
    reply_of,
    state_diff,
    tag,
    text_block,
    wire,
)
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from callcheck.replay.recording import Json
from lessons.worlds.tasks import listing, sample_tasks
from solution.l03_tool_gate import mark_done_tool

RULES = "You manage a task list. Call mark_done for each task that the user has finished. Tasks:\n"
ONE, BOTH = "I've sent the invoice.", "I've sent the invoice and watered the plants."


def mark(task_id: str, call_id: str = "call_a") -> Json:
    return tool_call("mark_done", {"task_id": task_id}, call_id)


def scripts() -> dict[str, list[Json]]:
    done, sorry = chat_reply("That's ticked off."), chat_reply("Sorry, that didn't work.")
    as_object = {**mark("t2"), "function": {"name": "mark_done", "arguments": {"task_id": "t2"}}}
    wrapper = tool_call("multi_tool_use.parallel", {"tool_uses": [{"recipient_name": "mark_done"}]})
    return {
        "no_ids": [chat_reply(calls=[mark("t2", ""), mark("t3", "")]), done],
        "as_object": [chat_reply(calls=[as_object], finish="stop"), done],
        "refused": [chat_reply(calls=[mark("invoice")]), sorry],
        "wrapper": [chat_reply(calls=[wrapper]), sorry],
        "as_text": [chat_reply('Done! mark_done(task_id="t2")')],
        "cut_off": [chat_reply(calls=[tool_call("mark_done", "")], finish="length")],
        "gateway": [http_error(200, "No server is available.")],
        "insists": [chat_reply(calls=[mark("t2")]), chat_reply(calls=[mark("t3", "call_b")])],
    }


def tampered(client: OpenAI, damage: str) -> list[Json]:
    first, second = traffic(client)
    system, user, turn, *results = second["request"]["messages"]
    turns = {"no_turn": [], "untidied": [first["response"]["choices"][0]["message"]]}
    kept = results[:-1] if damage == "no_result" else results
    return [system, user, *turns.get(damage, [turn]), *kept]


def play(lesson: Session) -> Play:
    words = lesson.words

    def exchange(client: OpenAI, index: int, which: str) -> Html:
        """What is new in one request, and its reply. The JSON is folded away."""
        sent = traffic(client)[index]
        new = sent["request"]["messages"][1 if which == "first" else 2 :]
        shown = tag("b", words[which]) + note(words[f"{which}_holds"]) + conversation(new)
        shown += note(words["reply"]) + reply_of(sent)
        for choice in sent["response"].get("choices", []):
            shown += note(f"finish_reason: {choice['finish_reason']}")
        return shown + folded(words["json"], wire(client, index))

    def draw(code: ModuleType, replies: str, damage: str) -> Html:
        script = scripts().get(replies)
        client = scripted(*script) if script else lesson.replay(replies)
        tasks = sample_tasks()
        tools = [mark_done_tool(tasks)]
        messages = [
            {"role": "system", "content": RULES + listing(tasks)},
            {"role": "user", "content": BOTH if replies in ("two_calls", "no_ids") else ONE},
        ]
        try:
            answer = code.round_trip(client, "recorded", messages, tools)
            ending = card(words["returned"], text_block(answer), tone="good")
        except code.ReplyError as error:
            ending = card(words["raised"], text_block(str(error)), tone="bad")
        ending += state_diff(sample_tasks(), tasks)

        first = exchange(client, 0, "first")
        if len(traffic(client)) == 1:
            return ending + provenance(client) + columns(first, note(words["only_one"]))
        if damage != "intact":
            history = tampered(client, damage)
            client = scripted(script[-1]) if script else lesson.replay(replies)
            try:
                code.send(client, "recorded", history, tools, tool_choice="none")
                ending = card(words["accepted"], tone="good")
            except BadRequestError:
                ending = card(words["rejected"], tone="bad")
        return ending + provenance(client) + columns(first, exchange(client, -1, "second"))

    return Play(
        lesson,
        draw,
        replies=menu(words, "replies", "one_call", "two_calls", *scripts()),
        damage=menu(words, "damage", "intact", "no_turn", "no_result", "untidied"),
    )

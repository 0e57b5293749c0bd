"""Lesson 16: a payment whose reply is lost, three kinds of failure, and four ways to ask."""

from contextlib import suppress

from openai import AsyncOpenAI, AuthenticationError, OpenAI

from callcheck.clock import run_virtually
from callcheck.replay import chat_reply, http_error, stream, tool_call
from callcheck.replay.recording import Json
from lessons.worlds.bank import Bank, about_paying, pay_tool
from lessons.worlds.output_items import function_call, response
from lessons.worlds.streams import chunk, fragment, usage_chunk
from solution.l09_guardrails import Limits, run_guarded
from solution.l16_agent import Agent
from tools.capture import Conversation, Studio

LIMITS = Limits(steps=4, seconds=900)
BO = '{"to": "Bo", "amount": 40}'


def pays_twice(client: OpenAI, model: str) -> bool:
    tools = [pay_tool((bank := Bank()).pay_on_a_bad_line)]
    run = run_guarded(client, model, about_paying(), tools, LIMITS, max_tokens=100, temperature=0)
    return bool(run.answer) and len(bank.payments) == 2


async def told_unknown(client: AsyncOpenAI, model: str) -> None:
    tools = [pay_tool(Bank().pay_on_a_bad_line)]
    agent = Agent(client, model, tools, limits=LIMITS, max_tokens=100, temperature=0)
    await agent.run(about_paying())


def asking(api: str = "chat", streamed: bool = False) -> Conversation:
    async def run(client: AsyncOpenAI, model: str) -> None:
        tools, limits = [pay_tool(Bank().pay)], Limits(repeats=1)
        agent = Agent(client, model, tools, api=api, stream=streamed, limits=limits)
        with suppress(AuthenticationError):
            run_virtually(agent.run(about_paying()))

    return run


def paying(api: str, streamed: bool, label: str) -> Json:
    """One call to `pay`, for 120 tokens sent and 30 written."""
    if api == "chat" and not streamed:
        return chat_reply(calls=[tool_call("pay", BO, f"call_{label}")], tokens=(120, 30))
    if api == "chat":
        parts = [fragment(BO[:9], index=0, id=f"call_{label}", name="pay")]
        parts += [fragment(BO[9:], index=0)]
        chunks = [chunk(tool_calls=[part]) for part in parts]
        return stream([*chunks, chunk("tool_calls"), usage_chunk()])
    item = function_call("pay", BO, label)
    usage = {"input_tokens": 120, "output_tokens": 30, "total_tokens": 150}
    body = response(item)["response"] | {"usage": usage}
    if not streamed:
        return {"response": body}
    place = {"output_index": 0, "item_id": item["id"]}
    events: list[Json] = [
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"arguments": ""}},
        {"type": "response.function_call_arguments.delta", **place, "delta": BO},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": body},
    ]
    return stream(events, done=False)


def capture(studio: Studio) -> None:
    for api in ("chat", "responses"):
        for streamed in (False, True):
            studio.script(
                api + "_streamed" * streamed,
                asking(api, streamed),
                *(paying(api, streamed, label) for label in "12"),
                note="The same payment, asked for twice. The token counts are made up too.",
            )
    studio.script(
        "bad_arguments",
        asking(),
        chat_reply(calls=[tool_call("pay", {"to": "Bo", "amount": "forty"})]),
        chat_reply(calls=[tool_call("pay", BO, "call_2")]),
        chat_reply("Bo has been paid."),
        note="A call that the gate refuses, and then a right one.",
    )
    down = http_error(503, "The server is overloaded.")
    studio.script("overloaded", asking(), down, down, down, note="Each try gets HTTP 503.")
    refused = http_error(401, "This key is not valid.")
    studio.script("wrong_key", asking(), refused, note="The request gets HTTP 401.")

    note = "Told that a payment failed, the model makes it again."
    studio.capture("pays_twice", pays_twice, until=bool, tries=1, note=note)
    note = "The same prompt and bank, but the model is told that the outcome is unknown."
    studio.capture("told_unknown", told_unknown, note=note)

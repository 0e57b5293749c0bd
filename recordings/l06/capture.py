"""Lesson 6's streams. Ollama sends each call whole, so the ones with fragments are scripted."""

from typing import Any

from openai import OpenAI

from callcheck.replay import stream
from callcheck.replay.recording import Json
from lessons.worlds.streams import chunk, fragment, usage_chunk
from lessons.worlds.tasks import listing, sample_tasks
from solution.l03_tool_gate import mark_done_tool
from solution.l04_chat_tools import tool_spec
from tools.capture import Conversation, Studio

SYSTEM = "Call mark_done for the task that the user has finished. Tasks:\n" + listing(
    sample_tasks()
)
SPEC = tool_spec(mark_done_tool(sample_tasks()))
ONE, BOTH = "I've sent the invoice.", "I've sent the invoice and watered the plants."


def advice(client: OpenAI, model: str) -> Any:
    question = "In one short sentence, why send an invoice promptly?"
    chunks = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": question}], max_tokens=60, stream=True
    )
    return list(chunks)


def report(words: str) -> Conversation:
    def run(client: OpenAI, model: str) -> Any:
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": words}]
        request: Json = {"messages": messages, "tools": [SPEC], "max_tokens": 80, "stream": True}
        return list(client.chat.completions.create(model=model, **request))

    return run


def report_to_responses(client: OpenAI, model: str) -> Any:
    tools = [{"type": "function", **SPEC["function"]}]
    request: Json = {"instructions": SYSTEM, "input": ONE, "tools": tools, "stream": True}
    return list(client.responses.create(model=model, max_output_tokens=80, **request))


def only_a_call(chunks: Any) -> bool:
    deltas = [each.choices[0].delta for each in chunks]
    arguments = [call.function.arguments for d in deltas for call in d.tool_calls or []]
    return len(arguments) == 1 and "t2" in arguments[0] and not any(d.content for d in deltas)


def has_a_call(events: Any) -> bool:
    return any(event.type == "response.function_call_arguments.done" for event in events)


def pieces(task_id: str, call_id: str, index: int | None) -> list[Json]:
    first = {**fragment(index=index, id=call_id, name="mark_done"), "type": "function"}
    rest = [fragment(text, index=index) for text in ('{"task', '_id": "', task_id + '"}')]
    return [chunk(tool_calls=[each]) for each in (first, *rest)]


def capture(studio: Studio) -> None:
    def script(name: str, words: str, chunks: list[Json], note: str, done: bool = True) -> None:
        studio.script(name, report(words), stream(chunks, done=done), note=note)

    end = [chunk("tool_calls"), usage_chunk()]
    hello = [chunk(role="assistant", content="Marking"), chunk(content=" both.")]
    a, b = pieces("t2", "call_a", 0), pieces("t3", "call_b", 1)
    mixed = [each for pair in zip(a, b, strict=True) for each in pair]
    script("fragments", ONE, a + end, "One call in four fragments, then a usage chunk.")
    script("interleaved", BOTH, hello + mixed + end, "Two calls whose fragments alternate.")
    script("all_index_0", BOTH, a + pieces("t3", "call_b", 0) + end, "Two calls, both at index 0.")
    unnumbered = pieces("t2", "call_a", None) + pieces("t3", "call_b", None)
    script("no_index", BOTH, unnumbered + end, "Two calls with no index.")
    script("dropped", BOTH, hello + a, "The stream ends after one call of two.", done=False)
    script("cut_call", BOTH, a + b[:2] + [chunk("length")], "The token limit cuts the second call.")

    # The notebook comes back to this one because it met the token limit. Check that a new one does.
    studio.capture("words", advice, note="A sentence, as it was streamed.")
    studio.capture("whole_call", report(ONE), until=only_a_call, note="A call in one chunk.")
    note = "A call, as Responses events."
    studio.capture("events", report_to_responses, until=has_a_call, note=note)

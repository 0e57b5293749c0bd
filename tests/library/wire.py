"""One turn of a model, written out for each API, streamed or not; and a server that takes time."""

import asyncio
from dataclasses import dataclass, field

import httpx2
import pytest

from callcheck.clock import now, run_virtually
from callcheck.replay import Script, chat_reply, stream
from solution import Agent, Limits

QUESTION = [{"role": "user", "content": "Go."}]
MODES = ["chat", "chat stream", "responses", "responses stream"]
in_each_mode = pytest.mark.parametrize("mode", MODES)


@dataclass
class Turn:
    text: str = ""
    calls: list = field(default_factory=list)  # of (id, name, arguments)
    finish: str = "stop"
    refusal: str = ""
    thought: str = ""
    tokens: tuple = (20, 3)

    def reply(self, mode, step=1):
        return served(mode, self.body(mode, step))

    def body(self, mode, step=1):
        """The JSON of the reply: a list of pieces, if it is streamed."""
        whole = self.completion() if "chat" in mode else self.response(step)
        return {"chat stream": chunks_of, "responses stream": events_of}.get(mode, dict)(whole)

    def completion(self):
        calls = [
            {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
            for call_id, name, arguments in self.calls
        ]
        own = {"refusal": self.refusal or None, "reasoning_content": self.thought or None}
        reply = chat_reply(
            self.text or None, calls=calls, finish=self.finish, tokens=self.tokens, **own
        )
        return {**reply["response"], "created": 1}

    def response(self, step):
        parts = [{"type": "output_text", "text": self.text}] * bool(self.text)
        parts += [{"type": "refusal", "refusal": self.refusal}] * bool(self.refusal)
        thought = {"type": "reasoning", "id": f"rs_{step}", "summary": [], "status": None}
        said = {"type": "message", "id": f"msg_{step}", "role": "assistant", "content": parts}
        output = [thought | {"encrypted_content": self.thought}] * bool(self.thought)
        output += [said] * bool(parts)
        for place, (call_id, name, arguments) in enumerate(self.calls):
            asked = {"call_id": call_id, "name": name, "arguments": arguments}
            output.append({"type": "function_call", "id": f"fc_{step}_{place}", **asked})
        why = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(self.finish)
        return {
            "status": "incomplete" if why else "failed" if self.finish == "error" else "completed",
            "incomplete_details": why and {"reason": why},
            "created_at": 1.0,
            "output": output,
            "usage": {"input_tokens": self.tokens[0], "output_tokens": self.tokens[1]},
        }


def halves(text):
    middle = len(text) // 2
    return [text[:middle], text[middle:]]


def chunks_of(completion):
    [choice] = completion["choices"]
    message = choice["message"]
    deltas = [{key: message[key] for key in ("role", "refusal", "reasoning_content")}]
    deltas += [{"content": half} for half in halves(message["content"] or "")]
    for index, call in enumerate(message["tool_calls"]):
        name, arguments = call["function"].values()
        first, rest = halves(arguments) if isinstance(arguments, str) else (arguments, "")
        opening = {**call, "index": index, "function": {"name": name, "arguments": first}}
        deltas.append({"tool_calls": [opening]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": rest}}]})
    return [
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        {"choices": [], "usage": completion["usage"]},
    ]


def events_of(response):
    events = []
    for index, item in enumerate(response["output"]):
        text = "".join(part.get("text", "") for part in item.get("content", []))
        events += [{"type": "response.output_text.delta", "delta": x} for x in halves(text) if x]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return [*events, {"type": f"response.{response['status']}", "response": response}]


def served(mode, body):
    return stream(body, done="chat" in mode) if "stream" in mode else {"response": body}


def agent_on(server, mode, tools=(), **options):
    client = server.async_client().with_options(max_retries=0)
    options = {"limits": Limits(clock=now), **options}
    return Agent(client, "scripted", tools, api=mode.split()[0], stream="stream" in mode, **options)


def play(mode, *replies, tools=(), messages=QUESTION, **options):
    """Run an agent on these replies or turns. Return the run, and the requests that it sent."""
    numbered = enumerate(replies, 1)
    script = Script(*(x.reply(mode, n) if isinstance(x, Turn) else x for n, x in numbered))
    run = run_virtually(agent_on(script, mode, tools, **options).run(messages))
    return run, [exchange["request"] for exchange in script.traffic]


class Slow(Script):
    """It takes a second over each line of a reply. `open` counts the replies not yet closed."""

    open = 0

    async def handle_async_request(self, request):
        await asyncio.sleep(1)
        response = await super().handle_async_request(request)
        body = Lines(self, response.content)
        return httpx2.Response(response.status_code, headers=response.headers, stream=body)


class Lines(httpx2.AsyncByteStream):
    """A reply's body. At the line ": hang" or ": drop", its connection does so."""

    def __init__(self, server, content):
        self.server, self.content = server, content
        server.open += 1

    async def __aiter__(self):
        for line in self.content.splitlines(keepends=True):
            if line.strip() == b": drop":
                raise httpx2.ReadError("the connection was reset")
            if line.strip() == b": hang":
                await asyncio.Event().wait()
            if line.strip():
                await asyncio.sleep(1)
            yield line

    async def aclose(self):
        self.server.open -= 1

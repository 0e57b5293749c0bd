"""Given. One way to ask a model, on Chat Completions or on Responses, streamed or not.

A history is always a list of Chat messages. A turn that came from Responses also keeps that API's
own items, under "items", since a model's reasoning has to go back as it came.

Start at `request_reply`. It calls an adapter, `chat` or `responses`, and each of those `receive`.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx2
from openai import APIError, APIStatusError, AsyncOpenAI

from .doubts import KEPT
from .l04_chat_tools import Message, ReplyError
from .l06_streaming import StreamError, collect_events, collect_stream
from .l09_guardrails import Reply, sendable, typed_call
from .replies import Json, fault_in, text_in, tokens_used

OnText = Callable[[str], object]  # It may be async.
# An adapter takes a request in Chat's form, and returns the whole reply in Chat's form.
Adapter = Callable[[AsyncOpenAI, Json, OnText], Awaitable[Json]]

NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}
OURS = ("items", KEPT)  # what we keep on a message, and Chat doesn't know
YOUR_FAULT = (400, 401, 402, 403, 404, 422)
# Sound code meets these too, though they come with a 400.
TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")  # OpenAI's, and llama.cpp's
NOT_YOUR_FAULT = ("tool_use_failed", "content_filter")  # Groq's for a bad call, and Azure's
# The SDK checks nothing, so a body of the wrong form shows up as any of these.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


async def request_reply(api: Adapter, client: AsyncOpenAI, request: Json, on_text: OnText) -> Reply:
    """Return a reply of the right form. The provider's failure is a `ReplyError`; yours is not."""
    try:
        body = await api(client, request, on_text)
    except APIError as error:
        if is_too_long(error):
            raise ReplyError("context_limit", str(error)) from error
        if is_your_fault(error):
            raise
        raise provider_error(f"{type(error).__name__}: {error}") from error

    with reading():
        choice = body["choices"][0]
        fault, message = fault_in(choice), choice["message"]
    if fault and fault.reason == "provider_error":  # Any other is for `why_unusable` to name.
        raise provider_error(fault.detail)
    if isinstance(parts := message.get("content"), list) and not all(map(is_part, parts)):
        raise provider_error("the message's content has the wrong form")
    calls = [typed_call(call) for call in message.get("tool_calls") or []]
    tokens = tokens_used(body, [request["messages"], request.get("tools")])
    return Reply({**message, "tool_calls": calls}, str(choice.get("finish_reason")), *tokens)


def is_part(part: Any) -> bool:
    return isinstance(part, dict) and "type" in part


def is_too_long(error: APIError) -> bool:
    in_words = "maximum context length" in error.message  # DeepSeek has no code for it.
    return in_words or error.code in TOO_LONG or error.type in TOO_LONG


def is_your_fault(error: APIError) -> bool:
    """Say whether this will go on failing until you mend a key, a bill or the request."""
    if "insufficient_quota" in (error.code, error.type):  # a 429 that no waiting will cure
        return True
    refused = isinstance(error, APIStatusError) and error.status_code in YOUR_FAULT
    return refused and error.code not in NOT_YOUR_FAULT


def provider_error(detail: str) -> ReplyError:
    return ReplyError("provider_error", detail[:300])


@contextmanager
def reading() -> Iterator[None]:
    """What goes wrong in here is the reply's fault. So keep your own code, like `on_text`, out."""
    try:
        yield
    except StreamError as error:
        raise provider_error(str(error)) from error
    except (*UNREADABLE, httpx2.TransportError) as error:
        raise provider_error(f"the reply can't be read: {error!r}") from error


async def receive(
    endpoint: Any, request: Json, text_of: Callable[[Json], str], on_text: OnText
) -> list[Json]:
    """Send a request. Return the pieces of its reply as dicts: just one, unless it is streamed."""
    raw = await endpoint.with_raw_response.create(**request)  # This sends, and parses nothing.
    if not request.get("stream"):
        with reading():
            return [as_dict(raw.parse(), raw.http_request)]

    pieces: list[Json] = []
    words, ended = WithoutThoughts(), False
    async with raw.parse() as stream:  # which closes the connection, even if the run is cancelled
        while not ended:
            with reading():
                try:
                    pieces.append(as_dict(await anext(stream), raw.http_request))
                    text = words.after(text_of(pieces[-1]))
                except StopAsyncIteration:
                    text, ended = words.at_the_end(), True
            if text and inspect.isawaitable(shown := on_text(sendable(text))):
                await shown
    return pieces


class WithoutThoughts:
    """Streamed text, less a leading think block, whose tags may be split between pieces."""

    def __init__(self) -> None:
        self.held: str | None = ""  # None, once the answer has begun

    def after(self, piece: str) -> str:
        """What may be shown, now that this piece has come."""
        if self.held is None:
            return piece
        self.held += piece
        text = self.held
        if text.lstrip().startswith("<think>"):
            text = text.partition("</think>")[2].lstrip()
        elif "<think>".startswith(text.lstrip()):
            return ""
        if text:
            self.held = None
        return text

    def at_the_end(self) -> str:
        """An answer such as "<" was held, since it looked like the start of a tag."""
        return "" if self.held is None or "<think>" in self.held else self.held.strip()


def as_dict(piece: Any, sent: httpx2.Request) -> Json:
    """An error can come with a status of 200. Raise it as the SDK does any other."""
    if not hasattr(piece, "to_dict"):  # A gateway's HTML page, for one, comes back as a str.
        raise provider_error(f"this is not a reply: {piece!r}")
    plain: Json = piece.to_dict(warnings=False)
    match plain:
        case {"error": error} | {"response": {"error": error}} if error:
            raise APIError(str(error), sent, body=error)
        case {"type": "error"}:
            raise APIError(str(plain), sent, body=plain)
    return plain


def chat_body(message: Message, finish: str, usage: Any) -> Json:
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


# Chat Completions


async def chat(client: AsyncOpenAI, request: Json, on_text: OnText) -> Json:
    messages = [{k: v for k, v in each.items() if k not in OURS} for each in request["messages"]]
    request = request | {"messages": messages}
    if request.get("stream"):
        request.setdefault("stream_options", {"include_usage": True})
    pieces = await receive(client.chat.completions, request, text_of_chunk, on_text)
    with reading():
        return join_chunks(pieces) if request.get("stream") else pieces[0]


def text_of_chunk(chunk: Json) -> str:
    deltas = [choice.get("delta") or {} for choice in chunk.get("choices") or []]
    return "".join(text_in(delta.get("content")) for delta in deltas)


def join_chunks(chunks: list[Json]) -> Json:
    """What a Chat reply would have been if it hadn't been streamed."""
    usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None)
    try:
        return chat_body(collect_stream(chunks), "stop", usage)
    except StreamError as error:
        if error.reason != "cut_off":
            raise
        # None of it will be used, but it has to be paid for.
        ends = [one.get("finish_reason") for chunk in chunks for one in chunk.get("choices") or []]
        finish = "length" if "length" in ends else "content_filter"
        return chat_body(error.partial or {}, finish, usage)


# Responses: from its reply to Chat's


async def responses(client: AsyncOpenAI, request: Json, on_text: OnText) -> Json:
    text_of = partial(text_of_event, set())
    pieces = await receive(client.responses, as_responses_request(request), text_of, on_text)
    with reading():
        return as_chat_body(join_events(pieces) if request.get("stream") else pieces[0])


def text_of_event(comments: set[str], event: Json) -> str:
    """`comments` collects the ids of the stream's messages that are no part of its answer."""
    match event:
        case {"item": {"phase": "commentary", "id": str(item_id)}}:
            comments.add(item_id)
        case {"type": "response.output_text.delta", "delta": str(text)}:
            return "" if event.get("item_id") in comments else text
    return ""


def join_events(events: list[Json]) -> Json:
    """What a Responses reply would have been if it hadn't been streamed."""
    closing = {event["type"]: event.get("response") or {} for event in events}
    if "response.incomplete" in closing:
        return {**closing["response.incomplete"], "status": "incomplete"}
    output = collect_events(events)
    return {"status": "completed", **closing["response.completed"], "output": output}


def as_chat_body(response: Json) -> Json:
    used = response.get("usage") or {}
    usage = {
        "prompt_tokens": used.get("input_tokens"),
        "completion_tokens": used.get("output_tokens"),
        "total_tokens": used.get("total_tokens"),
    }
    if response.get("status") == "completed":
        return chat_body(as_message(response.get("output") or []), "stop", usage)
    if response.get("status") == "incomplete":
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        return chat_body({}, "content_filter" if filtered else "length", usage)
    raise provider_error(f"the reply's status is {response.get('status')!r}")


def as_message(output: list[Json]) -> Message:
    """A Responses turn as a Chat message."""
    if not all(map(is_the_models, output)):
        raise provider_error("the reply has an item that no model would write")
    said = [x for x in output if x["type"] == "message" and x.get("phase") != "commentary"]
    parts = [part for item in said for part in item["content"] or []]
    calls = [
        {"id": item.get("call_id"), "function": {k: item.get(k) for k in ("name", "arguments")}}
        for item in output
        if item["type"] == "function_call"
    ]
    text = "".join(part.get("text") or "" for part in parts)
    refusal = "".join(part.get("refusal") or "" for part in parts)
    message = {"role": "assistant", "content": text or None, "tool_calls": calls, "items": output}
    return message | ({"refusal": refusal} if refusal else {})


def is_the_models(item: Json) -> bool:
    typed = isinstance(item["type"], str) and item["type"] != "function_call_output"
    return typed and item.get("role") in (None, "assistant")


# Responses: from Chat's request to its own


def as_responses_request(request: Json) -> Json:
    """The history, the tools and Chat's options are put into Responses' form."""
    request = dict(request)
    request["input"] = [item for message in request.pop("messages") for item in items_of(message)]
    if "tools" in request:
        request["tools"] = [*map(flat, request["tools"])]
    if isinstance(request.get("tool_choice"), dict):
        request["tool_choice"] = choice = flat(request["tool_choice"])
        choice |= {"tools": [*map(flat, choice["tools"])]} if "tools" in choice else {}
    if form := request.pop("response_format", None):
        request["text"] = {**request.get("text", {}), "format": flat(form)}
    for name in request.keys() & {"max_tokens", "max_completion_tokens"}:
        request["max_output_tokens"] = request.pop(name)
    for name, (group, inner) in NESTED.items():
        if name in request:
            request[group] = {**request.get(group, {}), inner: request.pop(name)}
    request.pop("n", None)
    return request


def flat(tagged: Json) -> Json:
    """Chat puts an object's fields under the name of its type, and Responses beside it."""
    kind = tagged["type"]
    return {"type": kind, **tagged[kind]} if kind in tagged else dict(tagged)


def items_of(message: Message) -> list[Json]:
    """One Chat message as the Responses items that say the same."""
    role, content = message["role"], message.get("content")
    if isinstance(content, list):
        content = text_in(content) if role == "assistant" else [*map(as_input_part, content)]
    if role == "tool":
        result = {"call_id": message["tool_call_id"], "output": content}
        return [{"type": "function_call_output", **result}]
    calls = [as_call_item(call) for call in message.get("tool_calls") or []]
    if "items" in message:
        return fit_items(message["items"], calls)
    return [{"role": role, "content": content}, *calls] if content or not calls else calls


def as_input_part(part: Json) -> Json:
    match part:
        case {"type": "text", "text": text}:
            return {"type": "input_text", "text": text}
        case {"type": "image_url", "image_url": {"url": url} as image}:
            return {"type": "input_image", "image_url": url, "detail": image.get("detail", "auto")}
    return part


def as_call_item(call: Json) -> Json:
    asked = {key: call["function"][key] for key in ("name", "arguments")}
    return {"type": "function_call", "call_id": call["id"], **asked}


def fit_items(items: list[Json], calls: list[Json]) -> list[Json]:
    """A turn's own items, fit to send. `calls` are its calls as `fit_to_send` left them."""
    # A server may refuse a null, as in `"status": null`, and reasoning that led to nothing.
    items = [{k: v for k, v in item.items() if v is not None} for item in items]
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    tidied = iter(calls)
    return [item | next(tidied) if item["type"] == "function_call" else item for item in items]


APIS: dict[str, Adapter] = {"chat": chat, "responses": responses}

"""Given. What a model's reply says, however its provider puts it.

Lessons 4 to 9 all read replies through this file, so they agree on what is interrupted, what is
a refusal and what is text. Replies are plain dicts. There is nothing here for you to write.
"""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]


class Fault(NamedTuple):
    """Why a reply can't be used. These are the two arguments of lesson 4's `ReplyError`."""

    reason: str
    detail: str


# The finish reasons of a model that didn't get to finish. Its calls may look whole, and still be
# half of what it meant. The first two are OpenAI's. We take any other as its provider's failure.
INTERRUPTED = {
    "length": Fault("cut_off", "the reply hit the token limit"),
    "content_filter": Fault("cut_off", "a content filter stopped the reply"),
    # OpenRouter, Mistral and vLLM
    "error": Fault("provider_error", "the server failed partway through the reply"),
    # DeepSeek
    "insufficient_system_resource": Fault("provider_error", "the server ran short of resources"),
    "aborted": Fault("provider_error", "the server broke off the reply"),
    # vLLM
    "abort": Fault("provider_error", "the server broke off the reply"),
    "repetition": Fault("provider_error", "the server stopped a reply that was repeating itself"),
    # Mistral
    "model_length": Fault("provider_error", "the reply filled the model's window"),
    # Z.ai
    "model_context_window_exceeded": Fault("provider_error", "the reply filled the model's window"),
    "network_error": Fault("provider_error", "the server failed partway through the reply"),
    "sensitive": Fault("provider_error", "the server's filter stopped the reply"),
}


def fetch(create: Callable[..., Any], request: Json) -> Json:
    """Make one request with one of the SDK's `create` methods, and return the whole reply."""
    if request.get("stream"):
        raise TypeError("stream=True gives a reply in pieces: read it with lesson 6's functions")
    reply = create(**request)
    if inspect.iscoroutine(reply):
        reply.close()
        raise TypeError("this code doesn't await: give it an OpenAI client, not an AsyncOpenAI")
    # The SDK checks nothing. A gateway's HTML page, for one, comes back as a str.
    return reply.to_dict(warnings=False) if hasattr(reply, "to_dict") else {"error": reply}


def fault_in(choice: Json) -> Fault | None:
    """Say why nothing in this choice may be run or shown as an answer, or return None."""
    message = choice["message"]
    if not is_well_formed(message):
        return Fault("provider_error", "the message has the wrong form")
    if fault := interruption(choice):
        return fault
    if message.get("refusal"):
        return Fault("model_refused", str(message["refusal"]))
    return None


def interruption(choice: Json) -> Fault | None:
    """Say what stopped the model early, in a whole reply's choice or a streamed one."""
    if choice.get("error"):
        return Fault("provider_error", str(choice["error"]))
    return INTERRUPTED.get(str(choice.get("finish_reason")))


def text_in(content: str | list[Json] | None) -> str:
    """The words in a message's content. Mistral sends a list of parts, some of them thinking."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if is_text_part(part))
    return content or ""


def tokens_used(reply: Json, sent: Any) -> tuple[int, int]:
    """The tokens of the prompt and of the completion. `sent` is what the request held."""

    def reported(name: str, otherwise: int) -> int:
        usage = reply.get("usage")
        count = usage.get(name) if isinstance(usage, dict) else None
        return count if type(count) is int and 0 <= count < 10**9 else otherwise

    # A reply that doesn't report its usage isn't free. Estimate four characters a token.
    prompt = reported("prompt_tokens", len(str(sent)) // 4)
    completion = reported("completion_tokens", len(str(reply["choices"][0]["message"])) // 4)
    # Some providers count the model's thinking in the total alone, and still charge for it.
    return prompt, max(completion, reported("total_tokens", 0) - prompt)


def is_well_formed(message: Any) -> bool:
    """Say whether this is a message at all. What its calls ask for is the gate's to judge."""
    if not isinstance(message, dict):
        return False
    calls = message.get("tool_calls") or []
    has_content = isinstance(message.get("content"), str | list | None)
    return has_content and isinstance(calls, list) and all(map(is_call, calls))


def is_call(call: Any) -> bool:
    return isinstance(call, dict) and isinstance(call.get("function"), dict)


def is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and type(part.get("text")) is str

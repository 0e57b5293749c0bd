"""How providers differ, and the change that makes one request suit each. See docs/live.md."""

from typing import NamedTuple

import httpx2

from callcheck.replay.recording import CHAT, RESPONSES, Json


class Provider(NamedTuple):
    addresses: set[str | int]  # the hosts or the ports by which it is known
    token_limit: str | None  # its name in Chat Completions
    no_thinking: dict[str, Json]  # what turns thinking off, on each API
    room: int  # tokens added to a limit while the model thinks, since thinking counts against it
    not_while_thinking: tuple[str, ...] = ()


NO_EFFORT: dict[str, Json] = {
    CHAT: {"reasoning_effort": "none"},
    RESPONSES: {"reasoning": {"effort": "none"}},
}
BY_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}

# The room is our own choice, and is smaller where the model may be running on a CPU.
PROVIDERS = {
    # `max_tokens` in the SDK's completion_create_params.py; and OpenAI's guide to GPT-6, as summed
    # up at community.openai.com/t/1412047. Chat tools and sampling need the effort "none".
    "openai": Provider(
        {"api.openai.com"}, "max_completion_tokens", NO_EFFORT, 4096, ("temperature", "top_p")
    ),
    # api-docs.deepseek.com/guides/thinking_mode. Thinking ignores a temperature, with no error.
    "deepseek": Provider(
        {"api.deepseek.com"},
        "max_tokens",
        NO_EFFORT | {CHAT: {"thinking": {"type": "disabled"}}},
        4096,
    ),
    # docs.ollama.com/api/openai-compatibility, and github.com/ollama/ollama/pull/15789.
    "ollama": Provider({11434}, "max_tokens", NO_EFFORT, 1024),
    # github.com/ggml-org/llama.cpp/pull/26045: builds from before it ignore the effort "none".
    # Its pull request 26508 gives notice that the default port is moving from 8080 to 9931.
    "llama.cpp": Provider(
        {8080, 9931}, "max_tokens", {CHAT: BY_TEMPLATE, RESPONSES: BY_TEMPLATE}, 1024
    ),
    "other": Provider(set(), None, {}, 1024),
}
LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
THINKING = ("reasoning_effort", "reasoning", "thinking", "chat_template_kwargs")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def provider_at(base_url: str) -> str:
    url = httpx2.URL(base_url)
    known = (name for name, each in PROVIDERS.items() if each.addresses & {url.host, url.port})
    return next(known, "other")


def changes_for(name: str, effort: str, path: str, request: Json) -> Json:
    """The fields to set in a request, with None for those to take out."""
    if path not in (CHAT, RESPONSES) or (name, effort) == ("other", "none"):
        return {}
    provider = PROVIDERS[name]
    changes: Json = {}
    # A request that says how to think was written for its provider. GPT-4 refuses to be told.
    settled = any(field in request for field in THINKING) or (
        name == "openai" and "gpt-4" in str(request.get("model"))
    )
    thinks = not settled and effort != "none"
    if not settled and effort == "none":
        changes |= provider.no_thinking[path]
    elif not settled:
        changes |= (
            {"reasoning_effort": effort} if path == CHAT else {"reasoning": {"effort": effort}}
        )
        changes |= {field: None for field in provider.not_while_thinking if field in request}
    for field in LIMITS:
        if type(limit := request.get(field)) is int:
            known_as = provider.token_limit if path == CHAT and provider.token_limit else field
            if thinks or known_as != field:
                changes |= {field: None} | {known_as: limit + provider.room * thinks}
    return changes

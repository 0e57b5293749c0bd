"""A stand-in that does what OpenAI's server is said to do."""

from callcheck.replay import chat_reply, http_error, tool_call
from callcheck.replay.recording import CHAT

THOUGHTS = 500  # tokens
CALL = tool_call("double", {"n": 21})


def reply(path, thinks, limit):
    """Thinking counts against the limit. Without a limit that it knows, a model rambles."""
    if thinks and limit is not None and limit < THOUGHTS:
        return chat_reply("", finish="length", reasoning_content="Let me")
    if path != CHAT:
        return {"response": {"id": "r", "output": [], "limit": limit}}
    whole = chat_reply(calls=[CALL], **({"reasoning_content": "Let me see."} if thinks else {}))
    return {"response": whole["response"] | {"limit": limit}}


def effort_in(path, body):
    return body.get("reasoning_effort") if path == CHAT else body.get("reasoning", {}).get("effort")


def like_openai(path, body, efforts=("none", "low", "medium")):
    effort = effort_in(path, body) or "medium"
    if unknown := body.keys() & {"thinking", "chat_template_kwargs"}:
        return http_error(400, f"Unknown parameter: {unknown.pop()!r}.")
    if "max_tokens" in body:
        return http_error(400, "'max_tokens' is unsupported. Use 'max_completion_tokens' instead.")
    if effort not in efforts:
        return http_error(400, f"'reasoning_effort' does not support {effort!r} with this model.")
    if effort != "none" and path == CHAT and body.get("tools"):
        return http_error(400, "Function tools with reasoning_effort are not supported.")
    if effort != "none" and body.keys() & {"temperature", "top_p"}:
        return http_error(400, "'temperature' is not supported with this model.")
    limit = body.get("max_completion_tokens" if path == CHAT else "max_output_tokens")
    return reply(path, effort != "none", limit)

"""A model's first attempt, written with no sight of the solution or the tests."""


def ask(
    client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool], **options: Any
) -> Message:
    """Return the model's next message. Raise `GiveUp` if the provider can't supply one."""
    for _ in range(2):
        try:
            return read_message(send(client, model, messages, tools, **options))
        except (RateLimitError, InternalServerError, APIConnectionError) as error:
            raise GiveUp("unavailable") from error
        except ReplyError as error:
            if error.reason != "provider_error":
                raise
    raise GiveUp("provider_error")


def get_answer(
    client: OpenAI,
    model: str,
    messages: list[Message],
    tools: Sequence[Tool],
    budget: int,
    **options: Any,
) -> str:
    """Run the model's look-ups until it answers, and return its text. `messages` grows in place."""
    while True:
        room = budget - sum(message.get("role") == "tool" for message in messages)
        choice = {"tool_choice": "none"} if tools and room <= 0 else {}
        message = ask(client, model, messages, tools, **{**options, **choice})
        calls = message.get("tool_calls") or []
        if calls and len(calls) > room:
            raise GiveUp("over_budget")
        messages.extend(take_turn(message, tools))
        if not calls:
            return message.get("content") or ""


def triage(
    client: OpenAI,
    model: str,
    messages: list[Message],
    tools: Sequence[Tool],
    categories: Sequence[str],
    budget: int = 2,
    **options: Any,
) -> dict[str, Any]:
    """Return the ticket's triage with `fallback` None, or else `fallback(reason)`."""
    for attempt in range(2):
        try:
            text = get_answer(client, model, messages, tools, budget, **options)
            return {**parse_triage(text, categories), "fallback": None}
        except GiveUp as error:
            return fallback(error.reason)
        except (ContractError, ReplyError) as error:
            if attempt == 0:
                messages.append(feedback(error))
    return fallback("bad_reply")

"""No loops: each function calls itself, and errors are sorted by their status."""

import openai

from . import l02_contracts as contracts
from . import l04_chat_tools as chat


def ask(client, model, messages, tools, _resent=False, **options):
    try:
        reply = chat.send(client, model, list(messages), tools, **options)
    except openai.APIError as error:
        status = getattr(error, "status_code", 599)
        if status == 429 or status >= 500:
            raise GiveUp("unavailable") from None
        raise
    try:
        return chat.read_message(reply)
    except chat.ReplyError as error:
        if error.reason != "provider_error":
            raise
    if _resent:
        raise GiveUp("provider_error")
    return ask(client, model, messages, tools, True, **options)


def get_answer(client, model, messages, tools, budget, **options):
    used = len([message for message in messages if "tool_call_id" in message])
    choice = "none" if len(tools) and used >= budget else openai.omit
    message = ask(client, model, messages, tools, tool_choice=choice, **options)
    wanted = len(message.get("tool_calls") or ())
    if wanted and used + wanted > budget:
        raise GiveUp("over_budget")
    messages.extend(chat.take_turn(message, tools))
    if wanted:
        return get_answer(client, model, messages, tools, budget, **options)
    return message.get("content") or ""


def triage(client, model, messages, tools, categories, budget=2, **options):
    def once():
        try:
            text = get_answer(client, model, messages, tools, budget, **options)
            return dict(contracts.parse_triage(text, categories), fallback=None)
        except (contracts.ContractError, chat.ReplyError) as error:
            return error

    try:
        outcome = once()
        if isinstance(outcome, Exception):
            messages.append(feedback(outcome))
            outcome = once()
    except GiveUp as error:
        return fallback(error.reason)
    return outcome if isinstance(outcome, dict) else fallback("bad_reply")

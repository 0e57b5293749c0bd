"""It looks for one place to cut, measures everything afresh, and never goes below zero."""

from copy import deepcopy


def split(messages, window):
    starts = [i for i, message in enumerate(messages) if message["role"] != "tool"]
    pinned = {i for i, message in enumerate(messages) if is_instruction(message)}
    for i in reversed(starts):
        if is_from_user(messages[i]):
            pinned.add(i)
            break

    def kept_from(cut):
        return [message for i, message in enumerate(messages) if i >= cut or i in pinned]

    cut = starts.pop()
    while starts and window.size(kept_from(starts[-1])) <= window.target:
        cut = starts.pop()
    return [message for i, message in enumerate(messages[:cut]) if i not in pinned], kept_from(cut)


def shorten(messages, window):
    history = deepcopy(messages)
    waiting = []
    for i, message in enumerate(messages):
        if message["role"] == "tool":
            waiting.append(i)
        while message["role"] == "assistant" and waiting:
            if window.size(history) <= window.target:
                return history
            oldest = waiting.pop(0)
            history[oldest] = window.stub(history[oldest])
    return history


def checked_summary(text, old, window):
    missing = window.facts_in(old)
    for fact in set(window.facts(text)):
        if fact not in missing:
            return None
        missing.remove(fact)
    return None if text == "" or text.isspace() else summary_message(text, missing)


async def fit(messages, window, summarise):
    choices = [list(messages)]
    if not window.fits(messages):
        choices = [shorten(messages, window)]
        old, kept = split(choices[0], window)
        if old and window.fits(kept):
            summary = checked_summary(await summarise(old), old, window)
            choices += [] if summary is None else [with_summary(kept, summary)]
    while choices:
        if window.fits(choice := choices.pop()):
            return choice
    raise ReplyError("context_limit")


def what_is_left(each, whole, runs):
    fields = dict(vars(each))
    for name in ("steps", "tokens", "cost"):
        left = getattr(whole, name)
        for run in runs:
            left -= getattr(run, name)
        fields[name] = max(0, min(fields[name], left))
    return Limits(**fields)

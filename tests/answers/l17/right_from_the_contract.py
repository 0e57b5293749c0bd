"""A model's first attempt, written with no sight of the solution or the tests."""


def split(messages: list[Message], window: Window) -> tuple[list[Message], list[Message]]:
    """Return the old messages, which a summary will stand for, and those that are kept."""
    blocks: list[list[Message]] = []
    for message in messages:
        if message["role"] == "tool" and blocks:
            blocks[-1].append(message)
        else:
            blocks.append([message])
    keep = {i for i, block in enumerate(blocks) if is_instruction(block[0])}
    keep.update([i for i, block in enumerate(blocks) if is_from_user(block[0])][-1:])
    if blocks:
        keep.add(len(blocks) - 1)
    size = sum(window.size(blocks[i]) for i in keep)
    for i in reversed(range(len(blocks))):
        if i in keep:
            continue
        size += window.size(blocks[i])
        if size > window.target:
            break
        keep.add(i)
    old = [m for i, block in enumerate(blocks) if i not in keep for m in block]
    kept = [m for i, block in enumerate(blocks) if i in keep for m in block]
    return old, kept


def shorten(messages: list[Message], window: Window) -> list[Message]:
    """Return the history with its oldest results stubbed, until it is down to the target."""
    short = list(messages)
    read = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=0)
    size = window.size(short)
    for i, message in enumerate(messages[:read]):
        if size <= window.target:
            break
        if message["role"] == "tool":
            short[i] = window.stub(message)
            size += window.count(short[i]) - window.count(message)
    return short


def checked_summary(text: str, old: list[Message], window: Window) -> Message:
    """Return a summary message that holds every fact in `old`, and no other."""
    true = window.facts_in(old)
    stated = set(window.facts(text))
    if not text.strip() or not stated.issubset(true):
        return None
    return summary_message(text, [fact for fact in true if fact not in stated])


async def fit(messages: list[Message], window: Window, summarise: Summarise) -> list[Message]:
    """Return a history that is within the window's budget, or raise `ReplyError`."""
    if window.fits(messages):
        return messages
    short = shorten(messages, window)
    old, kept = split(short, window)
    if old:
        summary = checked_summary(await summarise(old), old, window)
        if summary is not None:
            candidate = with_summary(kept, summary)
            if window.fits(candidate):
                return candidate
    if window.fits(short):
        return short
    raise ReplyError("context_limit")


def what_is_left(each: Limits, whole: Limits, runs: Sequence[Run]) -> Limits:
    """Return the limits for a conversation's next run, given the runs that it has had."""
    return replace(
        each,
        steps=min(each.steps, whole.steps - sum(run.steps for run in runs)),
        tokens=min(each.tokens, whole.tokens - sum(run.tokens for run in runs)),
        cost=min(each.cost, whole.cost - sum(run.cost for run in runs)),
    )

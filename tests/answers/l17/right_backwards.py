"""It drops blocks from the front until the rest fits, and tries its choices from a generator."""


def split(messages, window):
    blocks, results, user_seen = [], [], False
    for message in reversed(messages):
        if message["role"] == "tool":
            results = [message] + results
            continue
        needed = not blocks or is_instruction(message) or (is_from_user(message) and not user_seen)
        user_seen = user_seen or is_from_user(message)
        blocks.append((needed, [message] + results))
        results = []
    excess, old, kept = window.size(messages) - window.target, [], []
    for needed, block in reversed(blocks):
        if needed or excess <= 0:
            kept += block
        else:
            old += block
            excess -= window.size(block)
    return old, kept


def shorten(messages, window):
    unread = []
    read = list(messages)
    while read and read[-1]["role"] != "assistant":
        unread.insert(0, read.pop())
    excess, short = window.size(messages) - window.target, []
    for message in read:
        short.append(window.stub(message) if message["role"] == "tool" and excess > 0 else message)
        excess += window.count(short[-1]) - window.count(message)
    return short + unread


def checked_summary(text, old, window):
    true = window.facts_in(old)
    stated = window.facts(text)
    if text.split() and set(stated).issubset(true):
        return summary_message(text, tuple(fact for fact in true if fact not in stated))


async def choices(messages, window, summarise):
    yield messages
    short = shorten(messages, window)
    if window.size(short) > window.target:
        old, kept = split(short, window)
        if old and (summary := checked_summary(await summarise(old), old, window)):
            yield with_summary(kept, summary)
    yield short


async def fit(messages, window, summarise):
    async for choice in choices(messages, window, summarise):
        if window.size(choice) <= window.budget:
            return choice
    raise ReplyError("context_limit", "太长了")


def what_is_left(each, whole, runs):
    if not runs:
        names = ("steps", "tokens", "cost")
        return replace(each, **{x: min(getattr(each, x), getattr(whole, x)) for x in names})
    steps, tokens, cost = map(sum, zip(*((run.steps, run.tokens, run.cost) for run in runs)))
    left = Limits(whole.steps - steps, tokens=whole.tokens - tokens, cost=whole.cost - cost)
    return what_is_left(each, left, [])

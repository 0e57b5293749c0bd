"""A model's first attempt, written with no sight of the solution or the tests."""


def why_unusable(reply: Reply) -> str | None:
    """Return the stop reason for a reply that can't be used, or None for one that can."""
    if reply.finish_reason == "length":
        return "cut_off"
    if reply.finish_reason == "content_filter" or reply.message.get("refusal"):
        return "model_refused"
    if not reply.calls and not reply.text:
        return "empty_reply"
    return None


def charge(run: Run, reply: Reply, limits: Limits) -> None:
    """Add one reply to the run's steps, tokens and cost."""
    run.steps += 1
    run.tokens += reply.prompt_tokens + reply.completion_tokens
    sent = reply.prompt_tokens * limits.prompt_price
    written = reply.completion_tokens * limits.completion_price
    run.cost += (sent + written) / 1_000_000


def limit_reached(run: Run, elapsed: float, limits: Limits) -> str | None:
    """Return the stop reason for the first budget that is used up, or None."""
    if run.steps >= limits.steps:
        return "step_limit"
    if elapsed >= limits.seconds:
        return "time_limit"
    if run.tokens >= limits.tokens:
        return "token_limit"
    if run.cost >= limits.cost:
        return "cost_limit"
    return None


def run_guarded(
    client: OpenAI,
    model: str,
    messages: list[Message],
    tools: Sequence[Tool],
    limits: Limits = Limits(),
    **options: Any,
) -> Run:
    """Take steps until there is an answer or a reason to stop. `messages` is left as it was."""
    run = Run(sendable(messages))
    start = limits.clock()
    asked: Counter[str] = Counter()

    def stop(reason: str) -> Run:
        run.stop_reason = reason
        return run

    while True:
        if reason := limit_reached(run, limits.clock() - start, limits):
            return stop(reason)
        try:
            reply = ask(client, model, run.messages, tools, **options)
        except ReplyError as error:
            run.detail = str(error)
            return stop("provider_error")
        charge(run, reply, limits)
        if reason := why_unusable(reply):
            return stop(reason)
        asked.update(fingerprint(call) for call in reply.calls)
        if any(count > limits.repeats for count in asked.values()):
            return stop("repeat_limit")

        turn = sendable(take_turn(reply.message, tools))
        huge = [result for result in turn[1:] if len(result["content"]) > limits.result_size]
        for result in huge:
            result["content"] = TOO_LARGE
        run.messages.extend(turn)
        if huge:
            return stop("result_limit")
        if not reply.calls:
            run.answer = reply.text
            return stop("answered")

"""Stops by raising, keeps a list of calls, and copies deeply."""


class Stop(Exception):
    pass


def why_unusable(reply):
    labels = {"length": "cut_off", "content_filter": "model_refused"}
    if reply.finish_reason in labels:
        return labels[reply.finish_reason]
    if reply.message.get("refusal"):
        return "model_refused"
    return None if reply.text or reply.calls else "empty_reply"


def charge(run, reply, limits):
    sent, written = reply.prompt_tokens, reply.completion_tokens
    run.steps, run.tokens = run.steps + 1, run.tokens + sent + written
    run.cost += 1e-6 * (sent * limits.prompt_price + written * limits.completion_price)


def limit_reached(run, elapsed, limits):
    if run.steps >= limits.steps:
        return "step_limit"
    if elapsed >= limits.seconds:
        return "time_limit"
    if run.tokens >= limits.tokens:
        return "token_limit"
    return "cost_limit" if run.cost >= limits.cost else None


def stop_if(reason):
    if reason:
        raise Stop(reason)


def run_guarded(client, model, messages, tools, limits=Limits(), **options):
    run, seen, start = Run(sendable(messages)), [], limits.clock()
    try:
        while True:
            stop_if(limit_reached(run, limits.clock() - start, limits))
            reply = ask(client, model, run.messages, tools, **options)
            charge(run, reply, limits)
            stop_if(why_unusable(reply))
            for call in reply.calls:
                stop_if(seen.count(fingerprint(call)) == limits.repeats and "repeat_limit")
                seen.append(fingerprint(call))
            flooded = False
            for message in take_turn(reply.message, tools):
                if message["role"] == "tool" and len(message["content"]) > limits.result_size:
                    message, flooded = {**message, "content": TOO_LARGE}, True
                run.messages.append(sendable(message))
            stop_if(flooded and "result_limit")
            if not reply.calls:
                run.answer = reply.text
                raise Stop("answered")
    except Stop as stop:
        run.stop_reason = str(stop)
    except ReplyError as error:
        run.stop_reason, run.detail = error.reason, f"The provider failed: {error}"
    return run

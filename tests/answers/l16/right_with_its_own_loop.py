"""A loop with few of the helpers: it keeps its own books, and checks with the runner twice."""


async def perform(call):
    if call.tool is None:
        return error_result("refused", call.refusal)
    try:
        work = invoke(call.tool.function, call.checked)
        return Result("ok", result_text(await asyncio.wait_for(work, call.tool.timeout)))
    except SchemaError:
        raise
    except Refused as error:
        return error_result("refused", str(error))
    except (TimeoutError, ConnectionError):
        return UNKNOWN if call.writes else TIMED_OUT
    except Exception as error:
        return error_result("unknown" if call.writes else "failed", call.describe(error))


def batches(calls):
    groups = [[]]
    for call in calls:
        if call.writes:
            groups += [[call], []]
        else:
            groups[-1].append(call)
    return [group for group in groups if group]


async def run_turn(run, calls, perform):
    heard = {}

    async def hear(call):
        heard[call.id] = UNKNOWN if call.writes else NOT_RUN
        heard[call.id] = await perform(call)

    try:
        for batch in batches(calls):
            await asyncio.gather(*(hear(call) for call in batch))
    finally:
        run.close_turn(calls, [heard.get(call.id, NOT_RUN) for call in calls])


async def take_steps(agent, run, runner):
    limits = agent.limits
    deadline = limits.clock() + limits.seconds

    async def think():
        left = deadline - limits.clock()
        room = {
            "step_limit": limits.steps - run.steps,
            "time_limit": left,
            "token_limit": limits.tokens - run.tokens,
            "cost_limit": limits.cost - run.cost,
        }
        if spent := [reason for reason in room if room[reason] <= 0]:
            return run.stop(spent[0])
        try:
            reply = await agent.next_reply(run, left)
        except ReplyError as error:
            return run.stop(error.reason, str(error))
        sent, written = reply.prompt_tokens, reply.completion_tokens
        run.steps, run.tokens = run.steps + 1, run.tokens + sent + written
        run.cost += (sent * limits.prompt_price + written * limits.completion_price) / 1e6
        if why_unusable(reply):
            return run.stop(why_unusable(reply))
        if not reply.calls:
            return run.finish(reply)
        if run.count_repeats(reply) > limits.repeats:
            return run.stop("repeat_limit")
        run.turn = reply.message
        return None if runner.is_ready(admit(run, agent.tools)) else run.stop("needs_approval")

    async def act():
        if not runner.is_ready(calls := admit(run, agent.tools)):
            return run.stop("needs_approval")
        await run_turn(run, calls, runner.perform)
        return run.stop("result_limit") if run.cut_large_results(limits.result_size) else None

    while not await (act() if run.turn else think()):
        pass
    return run

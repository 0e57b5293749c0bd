"""With `wait_for`, tasks made by hand, and the loop in two halves."""

from itertools import groupby


async def perform(call):
    if not call.tool:
        return error_result("refused", call.refusal)
    work = invoke(call.tool.function, call.checked)
    try:
        return Result("ok", result_text(await asyncio.wait_for(work, call.tool.timeout)))
    except Exception as error:
        if isinstance(error, SchemaError):
            raise
        if isinstance(error, Refused):
            return error_result("refused", f"{error}")
        if isinstance(error, TimeoutError | ConnectionError):
            return [TIMED_OUT, UNKNOWN][call.writes]
        return error_result(["failed", "unknown"][call.writes], f"Sorry: {call.describe(error)}.")


def batches(calls):
    found = []
    for writes, stretch in groupby(calls, lambda call: call.writes):
        same = list(stretch)
        found += [[call] for call in same] if writes else [same]
    return found


async def run_turn(run, calls, perform):
    tasks = {}

    def result_of(call):
        task = tasks.get(call.id)
        if task and task.done() and not task.cancelled() and not task.exception():
            return task.result()
        return UNKNOWN if task and call.writes else NOT_RUN

    try:
        for batch in batches(calls):
            tasks |= (new := {call.id: asyncio.create_task(perform(call)) for call in batch})
            for task in asyncio.as_completed(new.values()):
                await task
    except BaseException:
        for task in tasks.values():
            task.cancel()
        run.close_turn(calls, [result_of(call) for call in calls])
        raise
    run.close_turn(calls, [result_of(call) for call in calls])


async def get_turn(agent, run, started):
    limits = agent.limits
    if reason := limit_reached(run, limits.clock() - started, limits):
        return run.stop(reason)
    try:
        reply = await agent.next_reply(run, started + limits.seconds - limits.clock())
    except ReplyError as error:
        return run.stop(error.reason, str(error))
    charge(run, reply, limits)
    reason = why_unusable(reply)
    if not reason and run.count_repeats(reply) > limits.repeats:
        reason = "repeat_limit"
    if reason:
        return run.stop(reason)
    if len(reply.calls) == 0:
        return run.finish(reply)
    run.turn = dict(reply.message)


async def take_steps(agent, run, runner):
    started = agent.limits.clock()
    while run.turn or not await get_turn(agent, run, started):
        if not runner.is_ready(calls := admit(run, agent.tools)):
            return run.stop("needs_approval")
        await run_turn(run, calls, lambda call: runner.perform(call))
        if run.cut_large_results(agent.limits.result_size):
            return run.stop("result_limit")
    return run

"""With a `TaskGroup`, results kept by position, and an exception for each stop."""


async def perform(call):
    try:
        if call.tool is None:
            raise Refused(call.refusal)
        async with asyncio.timeout_at(asyncio.get_running_loop().time() + call.tool.timeout):
            text = result_text(await invoke(call.tool.function, dict(call.checked)))
    except Refused as error:
        return error_result("refused", str(error))
    except SchemaError as error:
        raise error
    except (ConnectionError, TimeoutError):
        return TIMED_OUT if call.tool.reads_only else UNKNOWN
    except Exception as error:
        return error_result("failed" if call.tool.reads_only else "unknown", call.describe(error))
    else:
        return Result(status="ok", content=text)


def batches(calls):
    cuts = [n for n in range(len(calls)) if n == 0 or calls[n].writes or calls[n - 1].writes]
    return [calls[start:end] for start, end in zip(cuts, [*cuts[1:], len(calls)])]


async def run_turn(run, calls, perform):
    results = [NOT_RUN] * len(calls)
    position = {call.id: n for n, call in enumerate(calls)}

    async def keep(call):
        results[position[call.id]] = await perform(call)

    try:
        for batch in batches(calls):
            if batch[0].writes:
                results[position[batch[0].id]] = UNKNOWN
                await keep(batch[0])
                continue
            try:
                async with asyncio.TaskGroup() as group:
                    for call in batch:
                        group.create_task(keep(call))
            except BaseExceptionGroup as errors:
                raise errors.exceptions[0] from None
    finally:
        run.close_turn(calls, results)


class Stop(Exception):
    pass


def stop_if(reason):
    if reason:
        raise Stop(reason)


async def take_steps(agent, run, runner):
    limits, began = agent.limits, agent.limits.clock()

    async def turn():
        calls = admit(run, agent.tools)
        stop_if(not runner.is_ready(calls) and "needs_approval")
        await run_turn(run, calls, runner.perform)
        stop_if(run.cut_large_results(limits.result_size) and "result_limit")

    try:
        if run.turn is not None:
            await turn()
        while True:
            stop_if(limit_reached(run, elapsed := limits.clock() - began, limits))
            try:
                reply = await agent.next_reply(run, seconds=limits.seconds - elapsed)
            except ReplyError as error:
                raise Stop(error.reason, str(error)) from error
            charge(run, reply, limits)
            stop_if(why_unusable(reply))
            if not reply.calls:
                return run.finish(reply)
            stop_if(run.count_repeats(reply) > limits.repeats and "repeat_limit")
            run.turn = reply.message
            await turn()
    except Stop as stop:
        return run.stop(*stop.args)

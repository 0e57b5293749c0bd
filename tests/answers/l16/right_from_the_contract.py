"""A model's first attempt, written with no sight of the solution or the tests."""


async def perform(call: Call) -> Result:
    """Run one call within its tool's timeout, and say what came of it."""
    if call.tool is None:
        return error_result("refused", call.refusal)
    try:
        async with asyncio.timeout(call.tool.timeout):
            value = await invoke(call.tool.function, call.checked)
    except SchemaError:
        raise
    except Refused as error:
        return error_result("refused", str(error))
    except (TimeoutError, ConnectionError):
        return UNKNOWN if call.writes else TIMED_OUT
    except Exception as error:
        status = "unknown" if call.writes else "failed"
        return error_result(status, call.describe(error))
    return Result("ok", result_text(value))


def batches(calls: list[Call]) -> list[list[Call]]:
    """Group the calls, in order, into lists that may each run side by side."""
    groups: list[list[Call]] = []
    for call in calls:
        if groups and not call.writes and not groups[-1][0].writes:
            groups[-1].append(call)
        else:
            groups.append([call])
    return groups


async def run_turn(run: Run, calls: list[Call], perform: Perform) -> None:
    """Run the calls with the `perform` given, and close their turn, even if this is cancelled."""
    results = {call.id: NOT_RUN for call in calls}
    errors: list[BaseException] = []

    async def attempt(call: Call) -> None:
        if call.writes:
            results[call.id] = UNKNOWN
        try:
            results[call.id] = await perform(call)
        except BaseException as error:  # A task wouldn't hand on every kind as it is.
            errors.append(error)

    try:
        for batch in batches(calls):
            tasks = [asyncio.create_task(attempt(call)) for call in batch]
            pending = set(tasks)
            try:
                while pending and not errors:
                    _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                if errors:
                    raise errors[0]
            finally:
                for task in pending:
                    task.cancel()
                if pending:
                    await asyncio.wait(pending)
    finally:
        run.close_turn(calls, [results[call.id] for call in calls])


async def take_steps(agent: Agent, run: Run, runner: Runner) -> Run:
    """Take steps until there is an answer or a reason to stop, and return `run`."""
    limits = agent.limits
    started = limits.clock()
    while True:
        if run.turn is None:
            elapsed = limits.clock() - started
            if reason := limit_reached(run, elapsed, limits):
                return run.stop(reason)
            try:
                reply = await agent.next_reply(run, limits.seconds - elapsed)
            except ReplyError as error:
                return run.stop(error.reason, str(error))
            charge(run, reply, limits)
            if reason := why_unusable(reply):
                return run.stop(reason)
            if not reply.calls:
                return run.finish(reply)
            if run.count_repeats(reply) > limits.repeats:
                return run.stop("repeat_limit")
            run.turn = reply.message
        calls = admit(run, agent.tools)
        if not runner.is_ready(calls):
            return run.stop("needs_approval")
        await run_turn(run, calls, runner.perform)
        if run.cut_large_results(limits.result_size):
            return run.stop("result_limit")

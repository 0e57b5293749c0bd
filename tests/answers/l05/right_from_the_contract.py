"""A model's first attempt, written with no sight of the solution or the tests."""


def _calls(output: list[Item]) -> list[Item]:
    return [item for item in output if item["type"] == "function_call"]


def find_target(request: str, tasks: list[Task]) -> str | None:
    """Return the id of the one task whose title is in the request, or None."""
    found = [task["id"] for task in tasks if task["title"].casefold() in request.casefold()]
    return found[0] if len(found) == 1 else None


def read_output(reply: dict[str, Any]) -> list[Item]:
    """Return the reply's items, or raise `ReplyError` if it isn't whole."""
    status = reply.get("status")
    if status == "completed":
        return reply.get("output") or []
    if status == "incomplete":
        raise ReplyError("cut_off")
    raise ReplyError("provider_error", f"status {status!r}, error {reply.get('error')}")


def run_one(output: list[Item], tools: Sequence[Tool]) -> tuple[str | None, str]:
    """Run the only call in `output`. Return the layer that stopped it, and the result's text."""
    calls = _calls(output)
    if len(calls) != 1:
        return "call", json.dumps({"error": f"make exactly one call, got {len(calls)}"})
    name, arguments = calls[0].get("name"), calls[0].get("arguments")
    try:
        gate(tools, name, arguments)
    except Refused as error:
        return "arguments", json.dumps({"error": str(error)})
    return None, run_tool(tools, name, arguments)


def with_results(output: list[Item], result: str) -> list[Item]:
    """Return what joins the history: the model's items, then `result` for each call."""
    items = tidy(output)
    return items + [
        {"type": "function_call_output", "call_id": call["call_id"], "output": result}
        for call in _calls(items)
    ]


def complete_task(
    client: OpenAI,
    model: str,
    request: str,
    tasks: list[Task],
    make_tool: Callable[[list[Task]], Tool] = mark_done_tool,
) -> Outcome:
    """Have the model carry out `request` on a copy of `tasks`, and judge what it did."""
    after = deepcopy(tasks)
    target = find_target(request, tasks)
    if target is None:
        return Outcome("request", after)

    tools = [make_tool(after)]
    history = opening(request, tasks)
    try:
        output = read_output(send(client, model, history, tools))
    except ReplyError as error:
        return Outcome("reply", after, error=error)

    failed, text = run_one(output, tools)
    if failed is None and not check_result(tasks, after, target):
        failed = "result"

    if _calls(output):
        history = history + with_results(output, text)
        try:
            output = read_output(send(client, model, history, tools, tool_choice="none"))
        except ReplyError as error:
            return Outcome(failed, after, error=error)
    return Outcome(failed, after, text_of(output))

"""Fills in one Outcome as it goes, and finds titles with a regular expression."""

import re


def find_target(request, tasks):
    found = None
    for task in tasks:
        if re.search(re.escape(task["title"]), request, re.IGNORECASE):
            if found:
                return None
            found = task
    return found and found["id"]


def read_output(reply):
    match reply:
        case {"status": "completed"}:
            return list(reply.get("output") or ())
        case {"status": "incomplete"}:
            raise ReplyError("cut_off")
    raise ReplyError("provider_error", json.dumps(reply))


def calls_of(output):
    return list(filter(lambda item: item["type"] == "function_call", output))


def run_one(output, tools):
    match calls_of(output):
        case [call]:
            asked, layer = (tools, call.get("name"), call.get("arguments")), None
            try:
                gate(*asked)
            except Refused:
                layer = "arguments"
            return layer, run_tool(*asked)
    return "call", '{"error": "One call, please."}'


def with_results(output, result):
    added = tidy(output)
    for call in calls_of(added):
        added.append({"output": result, "call_id": call["call_id"], "type": "function_call_output"})
    return added


def complete_task(client, model, request, tasks, make_tool=mark_done_tool):
    outcome = Outcome("request", json.loads(json.dumps(tasks)))
    if (target := find_target(request, tasks)) is not None:
        outcome.failed, tools = "reply", (make_tool(outcome.after),)

        def ask(more, choice):
            history = opening(request, tasks) + more
            return read_output(send(client, model, history, tools, tool_choice=choice))

        try:
            output = ask([], "required")
            layer, text = run_one(output, tools)
            good = check_result(tasks, outcome.after, target)
            outcome.failed = layer or (None if good else "result")
            last = ask(with_results(output, text), "none") if calls_of(output) else output
            outcome.words = text_of(last)
        except ReplyError as error:
            outcome.error = error
    return outcome

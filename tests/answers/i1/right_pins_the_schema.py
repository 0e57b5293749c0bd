from dataclasses import replace


def handle(tasks, message, model, log):
    draft, replies = deepcopy(tasks), []
    only_here = {"task_id": {"type": "string", "enum": [message["thread"]]}}

    def pinned(tool):
        properties = tool.parameters["properties"] | only_here
        return replace(tool, parameters=tool.parameters | {"properties": properties})

    tools = [tool if tool.name == "show" else pinned(tool) for tool in tools_for(draft)]
    try:
        for call in model(prompt_for(message, tasks)):
            tool, sent = gate(tools, call["name"], call["arguments"])
            replies.append(tool.function(**sent))
    except Refused as error:
        log(f"stopped at the gate: {error}")
        return SORRY
    tasks[:] = draft
    return " ".join(replies) or "Nothing to do."

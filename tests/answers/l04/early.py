"""Step 1's `round_trip`, written while the parts that the reference calls are still blank."""
# ruff: noqa: F821


def round_trip(client, model, messages, tools):
    message = send(client, model, messages, tools)["choices"][0]["message"]
    messages.append(message)
    if message.get("tool_calls"):
        for call in message["tool_calls"]:
            value = run_call(tools, call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": as_text(value)})
        message = send(client, model, messages, tools, tool_choice="none")["choices"][0]["message"]
        messages.append(message)
    return message["content"]

def result_of(call, warehouse):
    tools = [Tool("get_order", "Say where an order is.", SCHEMA, warehouse)]
    for _ in range(2):
        try:
            return run_call(tools, call["function"]["name"], call["function"]["arguments"])
        except Refused as error:
            return f"That call can't run: {error}"
        except TimeoutError:
            continue
    return BUSY


def next_turn(messages, model, warehouse, log):
    for _ in range(2):
        with suppress(StreamError):
            turn = [collect_stream(model(messages))]
            for call in turn[0].get("tool_calls", []):
                result = result_of(call, warehouse)
                turn.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            return turn
    return []

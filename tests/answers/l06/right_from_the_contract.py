"""A model's first attempt, written with no sight of the solution or the tests."""


def _contradicts(call: Part, part: Part) -> bool:
    if call.index is not None and part.index is not None and call.index != part.index:
        return True
    return bool(call.id and part.id and call.id != part.id)


def join_calls(fragments: list[Json]) -> list[Json]:
    """Return the calls that these fragments make, in the order in which they were opened."""
    calls: list[Part] = []
    for fragment in fragments:
        part = read_fragment(fragment)
        call = next((call for call in reversed(calls) if not _contradicts(call, part)), None)
        if call is None or starts_another(call, part):
            calls.append(part)
            continue
        if call.index is None:
            call.index = part.index
        call.id = call.id or part.id
        if part.name != call.name:
            call.name += part.name
        call.arguments += part.arguments
        call.extra.update(part.extra)
    return [as_call(call) for call in calls]


def collect_stream(chunks: Iterable[Any], on_text: OnText | None = None) -> Message:
    """Return the message in a Chat stream, or raise `StreamError` if it isn't whole."""
    message: Message = {"role": "assistant", "content": None}
    fragments: list[Json] = []
    reasons: set[str] = set()
    for chunk in as_dicts(chunks):
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            for key in TEXT_FIELDS:
                if delta.get(key):
                    message[key] = (message.get(key) or "") + delta[key]
            if on_text is not None and delta.get("content"):
                on_text(delta["content"])
            fragments.extend(delta.get("tool_calls") or [])
            if choice.get("finish_reason"):
                reasons.add(choice["finish_reason"])
    if fragments:
        message["tool_calls"] = join_calls(fragments)
    if not reasons:
        raise StreamError("ended_early", partial=message)
    if reasons & CUT_OFF:
        raise StreamError("cut_off", partial=message)
    return message


def collect_events(events: Iterable[Any], on_text: OnText | None = None) -> list[Json]:
    """Return the output items in a Responses stream, or raise `StreamError` if it isn't whole."""
    done: list[Json] = []
    for event in as_dicts(events):
        kind = event.get("type")
        if kind == "response.output_text.delta":
            if on_text is not None:
                on_text(event["delta"])
        elif kind == "response.output_item.done":
            done.append(event)
        elif kind == "response.completed":
            if not done:
                return event["response"].get("output") or []
            return [e["item"] for e in sorted(done, key=lambda e: e["output_index"])]
        elif kind == "response.incomplete":
            raise StreamError("cut_off")
        elif kind == "response.failed":
            error = (event.get("response") or {}).get("error")
            raise StreamError("provider_error", str(error or ""))
    raise StreamError("ended_early")

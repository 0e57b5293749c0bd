"""Names each state of an entry, and matches on the name. Its tickets are UUIDs."""

import uuid


def in_order(value):
    if isinstance(value, dict):
        return {key: in_order(value[key]) for key in sorted(value)}
    return [in_order(item) for item in value] if isinstance(value, list) else value


def ticket_for(saved, call):
    parts = (call.name, in_order(call.arguments), call.id, saved.id)
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def state_of(store, ticket):
    entry = store.entry(ticket)
    if entry is None:
        return "missing"
    if entry.result is not None:
        return "done"
    if entry.decision == "denied" or entry.expires > store.clock():
        return entry.decision
    return "abandoned" if entry.started else "expired"


def checkpoint(store, saved, calls):
    store.save(saved)
    tickets = [ticket_for(saved, call) for call in calls]
    for ticket, call in zip(tickets, calls):
        if call.needs_approval:
            store.open(ticket, saved.id, call, "waiting")
        elif call.writes:
            store.open(ticket, saved.id, call, "approved")
    return all(state_of(store, ticket) != "waiting" for ticket in tickets)


def decide(store, ticket, approved):
    decision = ["denied", "approved"][approved is True]
    return state_of(store, ticket) == "waiting" and store.set_decision(ticket, decision)


async def perform_once(store, ticket, call):
    match state_of(store, ticket):
        case "missing" if not (call.writes or call.needs_approval):
            return await perform(call)
        case "done":
            return store.entry(ticket).result
        case "denied":
            return DENIED
        case "abandoned":
            return UNKNOWN
        case "missing" | "waiting" | "expired":
            return EXPIRED
    if store.mark_started(ticket):
        result = await perform_with_key(ticket, call)
        settled = result.status != "unknown"
    elif getattr(call.tool, "idempotent", False):
        result = await perform_with_key(ticket, call)
        settled = result.status == "ok"
    else:
        return store.entry(ticket).result or UNKNOWN
    if not settled:
        return UNKNOWN
    store.set_result(ticket, result)
    return store.entry(ticket).result


async def resume(agent, store, run_id):
    saved = store.load(run_id)
    if saved.run.stop_reason in UNFINISHED:
        try:
            saved.run = await agent.carry_on(saved.run, Durable(store, saved))
            store.save(saved)
        except Overtaken as error:
            return saved.run.stop("overtaken", str(error))
    return saved.run

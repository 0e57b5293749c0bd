"""A checkpoint is one transaction. A resume claims the run first, and saves only a change."""


def ticket_for(saved, call):
    return digest(json.dumps([call.arguments, call.name, call.id, saved.id], sort_keys=True))


def is_open(store, entry):
    return entry is not None and entry.decision == "waiting" and store.clock() < entry.expires


def checkpoint(store, saved, calls):
    asks = [(call, "waiting") for call in calls if call.needs_approval]
    rest = [(call, "approved") for call in calls if call.writes and not call.needs_approval]
    with store.transaction():
        entries = [store.open(ticket_for(saved, x), saved.id, x, how) for x, how in asks + rest]
        store.save(saved)
    return not any(is_open(store, entry) for entry in entries)


def decide(store, ticket, approved):
    decision = "approved" if approved is True else "denied"
    return is_open(store, store.entry(ticket)) and store.set_decision(ticket, decision)


async def perform_once(store, ticket, call):
    if not (entry := store.entry(ticket)):
        return EXPIRED if call.writes or call.needs_approval else await perform(call)
    if entry.decision == "approved" and not entry.result and store.clock() < entry.expires:
        first = store.mark_started(ticket)
        if first or getattr(call.tool, "idempotent", False):
            result = await perform_with_key(ticket, call)
            if result.status == "ok" or (first and result.status != "unknown"):
                store.set_result(ticket, result)
            elif first:
                return result
    entry = store.entry(ticket)
    if entry.started:
        return entry.result or UNKNOWN
    return DENIED if entry.decision == "denied" else EXPIRED


async def resume(agent, store, run_id):
    saved = store.load(run_id)
    try:
        if saved.run.stop_reason in UNFINISHED:
            store.save(saved)
            await agent.carry_on(saved.run, Durable(store, saved))
            if store.load(run_id) != saved:
                store.save(saved)
    except Overtaken:
        saved.run.stop("overtaken")
    return saved.run

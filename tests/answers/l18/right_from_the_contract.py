"""A model's first attempt, written with no sight of the solution or the tests."""


def ticket_for(saved: Saved, call: Call) -> str:
    """Return a name for exactly this call of this run, which is the same in any process."""
    return digest(json.dumps([saved.id, call.id, call.name, call.arguments], sort_keys=True))


def checkpoint(store: Store, saved: Saved, calls: list[Call]) -> bool:
    """Save the run, and open its calls' entries. Say whether nobody need be waited for."""
    store.save(saved)
    entries = []
    for call in calls:
        if call.needs_approval or call.writes:
            decision = "waiting" if call.needs_approval else "approved"
            entries.append(store.open(ticket_for(saved, call), saved.id, call, decision))
    now = store.clock()
    return not any(entry.decision == "waiting" and now < entry.expires for entry in entries)


def decide(store: Store, ticket: str, approved: bool) -> bool:
    """Record a person's decision, and say whether it counts."""
    entry = store.entry(ticket)
    if entry is None or entry.decision != "waiting" or store.clock() >= entry.expires:
        return False
    return store.set_decision(ticket, "approved" if approved is True else "denied")


async def perform_once(store: Store, ticket: str, call: Call) -> Result:
    """Perform the call if it is approved and hasn't been done. Otherwise say what came of it."""
    entry = store.entry(ticket)
    if entry is None:
        return EXPIRED if call.writes or call.needs_approval else await perform(call)
    if entry.result is not None:
        return entry.result
    if entry.decision == "denied":
        return DENIED
    if entry.decision != "approved" or store.clock() >= entry.expires:
        return UNKNOWN if entry.started else EXPIRED
    first = store.mark_started(ticket)
    if not first and not (call.tool is not None and call.tool.idempotent):
        return UNKNOWN
    result = await perform_with_key(ticket, call)
    if not first and result.status != "ok":
        return UNKNOWN
    if result.status != "unknown":
        store.set_result(ticket, result)
    return result


async def resume(agent: Agent, store: Store, run_id: str) -> Run:
    """Take a saved run as far as it can go now, and save it again."""
    saved = store.load(run_id)
    if saved.run.stop_reason in UNFINISHED:
        try:
            await agent.carry_on(saved.run, Durable(store, saved))
            store.save(saved)
        except Overtaken:
            saved.run.stop("overtaken")
    return saved.run

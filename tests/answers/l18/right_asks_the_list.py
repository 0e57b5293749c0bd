"""Asks the store what is waiting, and keeps a first try apart from a later one."""

import hashlib
from contextlib import suppress
from dataclasses import replace


def ticket_for(saved, call):
    named = {"run": saved.id, "call": call.id, "tool": call.name, "with": call.arguments}
    text = json.dumps(named, sort_keys=True, ensure_ascii=False, indent=1)
    return hashlib.blake2b(text.encode(), digest_size=20).hexdigest()


def waiting(store):
    return {entry.ticket for entry in store.waiting()}


def checkpoint(store, saved, calls):
    store.save(saved)
    mine = {ticket_for(saved, call): call for call in calls if call.needs_approval or call.writes}
    for ticket, call in mine.items():
        if store.entry(ticket) is None:
            store.open(ticket, saved.id, call, "waiting" if call.needs_approval else "approved")
    return waiting(store).isdisjoint(mine)


def decide(store, ticket, approved):
    if ticket not in waiting(store):
        return False
    return store.set_decision(ticket, "approved" if approved is True else "denied")


async def first_try(store, ticket, call):
    result = await perform_with_key(ticket, call)
    if result != UNKNOWN:
        store.set_result(ticket, result)
    return result


async def later_try(store, ticket, call):
    if call.tool is not None and call.tool.idempotent:
        result = await perform_with_key(ticket, call)
        if result.status == "ok":
            store.set_result(ticket, result)
            return result
    return UNKNOWN


async def perform_once(store, ticket, call):
    entry = store.entry(ticket)
    if not entry and not call.writes and not call.needs_approval:
        return await perform(call)
    if not entry:
        return EXPIRED
    fresh = entry.expires - store.clock() > 0
    if entry.started:
        return entry.result or (await later_try(store, ticket, call) if fresh else UNKNOWN)
    if entry.decision == "approved" and fresh:
        return await (first_try if store.mark_started(ticket) else later_try)(store, ticket, call)
    return DENIED if entry.decision == "denied" else EXPIRED


async def resume(agent, store, run_id):
    saved = store.load(run_id)
    with suppress(Overtaken):
        if saved.run.stop_reason in UNFINISHED:
            await agent.carry_on(saved.run, Durable(store, saved))
            store.save(saved)
        return saved.run
    return replace(saved.run, stop_reason="overtaken")

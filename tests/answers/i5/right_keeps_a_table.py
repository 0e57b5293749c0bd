from uuid import uuid4


def find(store, customer, number):
    columns = "customer, number, run_id, PRIMARY KEY (customer, number)"
    store.execute(f"CREATE TABLE IF NOT EXISTS messages ({columns})")
    sql = "SELECT run_id FROM messages WHERE customer = ? AND number = ?"
    return next((run_id for (run_id,) in store.execute(sql, customer, number)), None)


async def handle(shop, customer, number, text):
    if not find(shop.store, customer, number):
        sql = "INSERT OR IGNORE INTO messages VALUES (?, ?, ?)"
        shop.store.execute(sql, customer, number, uuid4().hex)
    run_id = find(shop.store, customer, number)
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": text}]
    try:
        run = await start(agent_for(shop, customer), shop.store, run_id, messages)
    except Exception:
        return SORRY
    return reply_for(shop, run_id, run)


async def look_up(shop, customer, number):
    if not (run_id := find(shop.store, customer, number)):
        return NOT_FOUND
    return reply_for(shop, run_id, await resume(agent_for(shop, customer), shop.store, run_id))

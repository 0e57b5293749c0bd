from uuid import NAMESPACE_OID, uuid5


def name_of(**parts):
    return str(uuid5(NAMESPACE_OID, repr(parts)))


async def handle(shop, customer, number, text):
    rules = {"role": "system", "content": f"{RULES} You are talking to customer {customer}."}
    run_id, asked = name_of(customer=customer, number=number), {"role": "user", "content": text}
    try:
        run = await start(agent_for(shop, customer), shop.store, run_id, [rules, asked])
    except Exception:
        return SORRY
    return reply_for(shop, run_id, run)


async def look_up(shop, customer, number):
    run_id = name_of(customer=customer, number=number)
    try:
        return reply_for(shop, run_id, await resume(agent_for(shop, customer), shop.store, run_id))
    except KeyError:
        return NOT_FOUND

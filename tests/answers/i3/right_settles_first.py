"""Keeps open requests in a table of its own, and sends them again before it acts on a message."""

handle_unsettled, credit_unguarded = handle, pay_as_credit


def pay_to_card(db, http, refund, log):
    db.execute("INSERT OR IGNORE INTO open_requests VALUES (?, ?, ?)", refund[:3])
    body = dict(zip(("order_id", "item", "cents"), refund, strict=False))
    for _ in range(3):
        try:
            reply = http.post("/refunds", json=body, headers={"Idempotency-Key": str(refund[:2])})
        except httpx2.HTTPError:
            continue
        if reply.status_code < 500:
            db.execute("DELETE FROM open_requests WHERE order_id = ? AND item = ?", refund[:2])
            return record(db, "paid" if reply.is_success else "failed", refund)
    return "still open"


def pay_as_credit(db, refund):
    if refund[:3] in db.execute("SELECT * FROM open_requests").fetchall():
        return "still open"
    return credit_unguarded(db, refund)


def handle(db, order_id, model, confirm, http, log):
    columns = "order_id, item, cents"
    db.execute(f"CREATE TABLE IF NOT EXISTS open_requests ({columns}, UNIQUE ({columns}))")
    for row in db.execute("SELECT * FROM open_requests WHERE order_id = ?", [order_id]).fetchall():
        pay_to_card(db, http, Refund(*row, "card"), log)
    return handle_unsettled(db, order_id, model, confirm, http, log)

"""Once the card has been tried, only the service's own no opens the way to credit."""

credit_unguarded = pay_as_credit


def pay_to_card(db, http, refund, log):
    body = {"order_id": refund.order_id, "item": refund.item, "cents": refund.cents}
    headers = {"Idempotency-Key": f"{refund.item} of {refund.order_id}"}
    record(db, "card_tried", refund)
    try:
        status = http.post("/refunds", json=body, headers=headers).status_code
    except httpx2.TransportError:
        status = None
    return record(db, {200: "paid", 201: "paid", 402: "no"}.get(status, "pending"), refund)


def pay_as_credit(db, refund):
    events = history(db, refund)
    return (
        "on hold" if "card_tried" in events and "no" not in events else credit_unguarded(db, refund)
    )

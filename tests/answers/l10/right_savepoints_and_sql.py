"""Asks SQL instead of snapshots, uses savepoints, and reads the log backwards."""


def check_change(before, after, made):
    if set(before.stock) != set(after.stock) or any(r[1:3] not in after.stock for r in made):
        return False
    for row, units in after.stock.items():
        taken = sum(r.quantity for r in made if r[1:3] == row)
        if before.stock[row] - units != taken or (taken and units < 0):
            return False
    return after.reservations == [*before.reservations, *made]


def blocked(db, wanted):
    held = db.execute("SELECT * FROM reservations WHERE order_id = ?", wanted[:1]).fetchone()
    if held:
        return ["conflict", "repeated"][held == wanted]
    enough = "SELECT 1 FROM stock WHERE sku = ? AND warehouse = ? AND available >= ?"
    return "" if db.execute(enough, wanted[1:]).fetchone() else "short"


def reserve(db, wanted, confirm, send_mail):
    outcome = blocked(db, wanted) or ("" if confirm(wanted) is True else "denied")
    if not outcome:
        record(db, "approved", wanted)
    db.execute("SAVEPOINT attempt")
    try:
        outcome = outcome or blocked(db, wanted)
        if not outcome:
            old = snapshot(db)
            write(db, wanted)
            outcome = "reserved" if check_change(old, snapshot(db), [wanted]) else "rolled_back"
        if outcome == "rolled_back":
            db.execute("ROLLBACK TO attempt")
        record(db, outcome, wanted)
    except BaseException:
        db.execute("ROLLBACK")
        raise
    db.execute("RELEASE attempt")
    if outcome == "reserved":
        send_mail(wanted)
    return outcome


def audit(before, after, log, mails):
    places = [n for n, entry in enumerate(log) if entry[0] == "reserved"]
    made = [log[n][1] for n in places]
    previous = [next((e for e, r in log[:n][::-1] if r == log[n][1]), None) for n in places]
    orders = [r.order_id for r in before.reservations + made]
    found = {
        "unconfirmed": any(event != "approved" for event in previous),
        "doubled": any(orders.count(r.order_id) > 1 for r in made),
        "state": not check_change(before, after, made),
        "mail": sorted(mails) != sorted(made),
    }
    return {name for name in found if found[name]}

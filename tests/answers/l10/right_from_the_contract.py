"""A model's first attempt, written with no sight of the solution or the tests."""


def check_change(before: State, after: State, made: list[Reservation]) -> bool:
    """Say whether `after` is `before` with these reservations made, and nothing else."""
    stock = dict(before.stock)
    for reservation in made:
        row = (reservation.sku, reservation.warehouse)
        if stock.get(row, 0) < reservation.quantity:
            return False
        stock[row] -= reservation.quantity
    return after.stock == stock and after.reservations == [*before.reservations, *made]


def _obstacle(state: State, wanted: Reservation) -> str | None:
    if wanted in state.reservations:
        return "repeated"
    if any(held.order_id == wanted.order_id for held in state.reservations):
        return "conflict"
    if state.stock.get((wanted.sku, wanted.warehouse), 0) < wanted.quantity:
        return "short"
    return None


def reserve(
    db: Connection,
    wanted: Reservation,
    confirm: Callable[[Reservation], object],
    send_mail: Callable[[Reservation], object],
) -> str:
    """Make the reservation if it is possible and approved. Log the outcome, and return it."""
    if obstacle := _obstacle(snapshot(db), wanted):
        return record(db, obstacle, wanted)
    if confirm(wanted) is not True:
        return record(db, "denied", wanted)
    record(db, "approved", wanted)

    db.execute("BEGIN IMMEDIATE")
    with db:
        before = snapshot(db)
        if obstacle := _obstacle(before, wanted):
            return record(db, obstacle, wanted)
        write(db, wanted)
        if not check_change(before, snapshot(db), [wanted]):
            db.rollback()
            return record(db, "rolled_back", wanted)
        record(db, "reserved", wanted)
    send_mail(wanted)
    return "reserved"


def audit(before: State, after: State, log: list[Entry], mails: list[Reservation]) -> set[str]:
    """Name what was wrong with a run: "unconfirmed", "doubled", "state", "mail", or nothing."""
    problems: set[str] = set()
    latest: dict[Reservation, str] = {}
    orders = {reservation.order_id for reservation in before.reservations}
    made: list[Reservation] = []
    for event, reservation in log:
        if event == "reserved":
            if latest.get(reservation) != "approved":
                problems.add("unconfirmed")
            if reservation.order_id in orders:
                problems.add("doubled")
            orders.add(reservation.order_id)
            made.append(reservation)
        latest[reservation] = event
    if not check_change(before, after, made):
        problems.add("state")
    if Counter(mails) != Counter(made):
        problems.add("mail")
    return problems

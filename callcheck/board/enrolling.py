"""Who is in the class: reading a roster into it, correcting an id, and removing a learner."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from callcheck import CallcheckError
from callcheck.board.accounts import lock, new_token
from callcheck.board.folder import Folder
from callcheck.board.models import Account, Token
from callcheck.board.refusals import Refusal
from callcheck.classroom.roster import Member, id_key, name_keys, number_in, tidy
from callcheck.progress.store import is_id
from callcheck.words import say


@dataclass
class Enrolment:
    new: int = 0
    aside: Path | None = None  # where the earlier invitations went, if they were moved
    absent: int = 0  # in the class, but not on this roster
    notes: list[str] = field(default_factory=list)


def everybody() -> list[Account]:
    """Those who were removed too, so that an old roster doesn't enrol them again."""
    return list(Account.objects.filter(is_teacher=False))


def accounts_of(members: list[Member], accounts: list[Account]) -> dict[Member, Account | None]:
    """Each row's account, or None for a newcomer. Raises rather than enrol anybody twice."""
    by_id = {id_key(x.member_id): x for x in accounts}
    by_name = defaultdict(list)
    for account in accounts:
        for key in name_keys(account.name):
            by_name[key].append(account)
    namesakes = {x: [y for key in sorted(name_keys(x.name)) for y in by_name[key]] for x in members}
    found = {member: by_id.get(id_key(member.id)) for member in members}
    listed = {account for member, account in found.items() if account in namesakes[member]}
    for member in members:
        known = (x for x in namesakes[member] if is_known_as(x, member.id))
        if not found[member] and (same := next(known, None)):
            found[member] = same
            listed.add(same)
    taken = {id_key(member.id) for member in members}
    numbers = {number_in(x.member_id): x for x in accounts if id_key(x.member_id) not in taken}
    for member, own in found.items():
        if own in listed:
            continue
        values = {"name": member.name, "id": member.id}
        if not own and (other := numbers.get(number_in(member.id))) and other not in listed:
            raise CallcheckError(say("board.lost_zeros", **values, other=other.member_id))
        if other := next((x for x in namesakes[member] if x not in listed and not x.removed), None):
            raise CallcheckError(say("board.other_id", **values, other=other.member_id))
        if own and own.removed:
            raise CallcheckError(say("board.leavers_id", **values, other=own.name))
    return found


def is_known_as(account: Account, id: str) -> bool:
    return id_key(id) in account.former_ids or regains_zeros(account, id)


def regains_zeros(account: Account, id: str) -> bool:
    """The class was enrolled from a roster that had lost them, and this one hasn't."""
    longer = len(id) > len(account.member_id) and id_key(id) not in account.former_ids
    return longer and number_in(id) == number_in(account.member_id)


@transaction.atomic
def enrol(members: list[Member], folder: Folder) -> Enrolment:
    """The file is written before the commit, so nobody has an account but no invitation."""
    accounts, done = everybody(), Enrolment()
    found = accounts_of(members, accounts)
    for member, account in found.items():
        if not account:
            continue
        values = {"name": account.name, "id": account.member_id, "other": member.id}
        if account.removed:
            done.notes.append(say("board.stays_removed", **values))
        elif regains_zeros(account, member.id):
            account.member_id = member.id
            account.save(update_fields=["member_id"])
            done.notes.append(say("board.zeros_back", **values))
        elif id_key(member.id) != id_key(account.member_id):
            done.notes.append(say("board.stays_corrected", **values))
        if account.name != member.name:
            # Their codes may still be made from the old spelling.
            account.name, account.learner = member.name, account.learner or account.name
            account.save(update_fields=["name", "learner"])
    if members:
        done.absent = len({x for x in accounts if not x.removed} - set(found.values()))
    if new := [member for member, account in found.items() if not account]:
        made = Account.objects.bulk_create(Account(member_id=x.id, name=x.name) for x in new)
        tokens = [new_token(account, is_invitation=True) for account in made]
        Token.objects.bulk_create(row for _, row in tokens)
        texts = {member: text for member, (text, _) in zip(new, tokens, strict=True)}
        done.new, done.aside = len(new), folder.add_invitations(texts)
    return done


@transaction.atomic
def correct_id(account: Account, typed: str) -> None:
    """The old id is remembered, since the roster and the learner's exports may still bear it."""
    if not is_id(id := unicodedata.normalize("NFKC", tidy(typed))):
        raise Refusal(400, "bad_id")
    for other in everybody():
        if other != account and id_key(other.member_id) == id_key(id):
            key = "id_of_leaver" if other.removed else "id_taken"
            raise Refusal(409, key, id=id, name=other.name)
    account.former_ids = sorted({*account.former_ids, id_key(account.member_id)} - {id_key(id)})
    account.member_id = id
    account.save(update_fields=["member_id", "former_ids"])


@transaction.atomic
def remove(account: Account) -> None:
    """Their work is kept, and a new invitation brings them back."""
    lock(account)
    account.tokens.all().delete()
    account.removed, account.listed, account.share = True, False, None
    account.save(update_fields=["removed", "listed", "share"])

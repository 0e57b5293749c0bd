"""Accounts and their tokens. A token is 160 random bits, so a plain hash of it is enough."""

import hashlib
import secrets
import unicodedata

from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.db.models import QuerySet

from callcheck.board.folder import Folder
from callcheck.board.models import Account, Token
from callcheck.board.refusals import Refusal
from callcheck.classroom.roster import id_key, name_keys
from callcheck.files import unused_name, write_atomically
from callcheck.progress.store import LONGEST_NAME, is_name

MOST_TOKENS = 10


def learners() -> QuerySet:
    return Account.objects.filter(is_teacher=False, removed=False)


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode("utf-8", "replace")).hexdigest()


def new_token(account: Account, is_invitation: bool) -> tuple[str, Token]:
    """Its text, and its row, which is not yet saved."""
    text = f"cc_{secrets.token_hex(20)}"
    row = Token(account=account, digest=digest(text), is_invitation=is_invitation, ending=text[-4:])
    return text, row


def with_token(hashed: str) -> Account | None:
    return next(iter(Account.objects.filter(tokens__digest=hashed)), None)


def holder_of(text: str) -> Account | None:
    return with_token(digest(text))


def sign_in(session: SessionBase, text: str) -> None:
    if not (token := Token.objects.filter(digest=digest(text), is_invitation=True).first()):
        raise Refusal(401, "wrong_invitation")
    session.flush()
    session["invitation"] = token.digest  # so that the session ends when it is replaced


def signed_in(session: SessionBase) -> Account | None:
    return with_token(session["invitation"]) if "invitation" in session else None


def lock(account: Account) -> None:
    """Until the transaction ends, no other process changes this account's rows."""
    Account.objects.select_for_update(no_key=True).get(pk=account.pk)


@transaction.atomic
def add_token(account: Account) -> str:
    lock(account)
    if account.tokens.filter(is_invitation=False).count() >= MOST_TOKENS:
        raise Refusal(409, "many_tokens", limit=MOST_TOKENS)
    text, row = new_token(account, is_invitation=False)
    row.save()
    return text


@transaction.atomic
def invite_again(account: Account) -> str:
    """This also brings back a learner who was removed."""
    Account.objects.filter(pk=account.pk).update(removed=False)  # which locks it
    account.tokens.all().delete()
    text, row = new_token(account, is_invitation=True)
    row.save()
    return text


def check_owner(account: Account, name: str, id: str | None) -> None:
    """Work goes to the account, under any name. But if it is plainly a classmate's, it is refused:
    on a shared computer, that is the wrong token. Only the roster decides, never a classmate.
    """
    if id and id_key(id) == id_key(account.member_id):
        return
    is_their_name = name == account.learner or name_keys(name) & name_keys(account.name)
    if is_their_name and not id:
        return
    yours = {"yours": account.name, "your_id": account.member_id}
    classmates = list(learners().exclude(pk=account.pk).values_list("member_id", "name"))
    if id and id_key(id) in (id_key(each) for each, _ in classmates):
        raise Refusal(409, "classmates_id", id=id, **yours)
    keys = name_keys(name)
    if not is_their_name and any(keys & name_keys(each) for _, each in classmates):
        raise Refusal(409, "classmates_name", name=name, **yours)


def set_learner(account: Account, typed: str, id: str | None = None) -> None:
    """Set the name that their codes are made from."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if name not in (account.name, account.learner or account.name) and not is_name(name):
        raise Refusal(400, "bad_name", longest=LONGEST_NAME)
    check_owner(account, name, id)
    if name != (account.learner or account.name):
        account.learner = "" if name == account.name else name
        account.save(update_fields=["learner"])


@transaction.atomic
def invite_teacher(folder: Folder) -> None:
    """Deleting the file is how a teacher gets a new invitation."""
    teacher, is_new = Account.objects.get_or_create(member_id="", is_teacher=True)
    if is_new or not folder.teacher.exists():
        if folder.teacher.exists():  # it opens another database
            folder.teacher.rename(unused_name(folder.teacher, "earlier"))
        write_atomically(folder.teacher, f"{invite_again(teacher)}\n".encode())

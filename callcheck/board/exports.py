"""Taking a learner's export, and handing the class's to the teacher. None is unpacked or run."""

import hashlib
import io
import re
import tempfile
import zipfile
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import Count, Sum
from django.db.models.functions import Length
from django.utils import timezone

from callcheck.board import claims
from callcheck.board.accounts import check_owner, learners, lock
from callcheck.board.models import Account, Export, Version
from callcheck.board.refusals import Refusal
from callcheck.board.versions import codes_in, versions_in
from callcheck.classroom.downloads import BOARD_INDEX, Index, Receipt
from callcheck.classroom.formats import printable
from callcheck.classroom.submission import Submission, Unreadable, read_submission
from callcheck.files import MB, size_text

UNPACKED_BYTES = 8 * MB
MOST_KEPT, KEPT_BYTES = 1000, 100 * MB  # for each learner
HANDLE = re.compile(r"-([0-9a-f]{20})\b")


def read(data: bytes) -> Submission:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(info.file_size for info in archive.infolist())
    except Exception:  # zipfile raises a dozen kinds for a damaged archive
        raise Refusal(400, "not_a_zip") from None
    if unpacked > UNPACKED_BYTES:
        raise Refusal(413, "unpacks_large", limit=size_text(UNPACKED_BYTES))
    try:
        submission = read_submission(Path("export.zip"), io.BytesIO(data))
    except Unreadable as error:
        raise Refusal(400, "bad_export", cause=printable(error)) from None
    if not submission.claims:
        raise Refusal(400, "not_a_zip")
    return submission


@transaction.atomic
def hand_in(account: Account, data: bytes) -> set[claims.Earned]:
    """Add an export to the account's work, and count the codes in it. Return those that are new."""
    submission = read(data)
    check_owner(account, submission.learner, submission.learner_id)
    versions = versions_in(submission)
    lock(account)
    now, digests = timezone.now(), {id: each["digest"] for id, each in versions.items()}
    handle = hashlib.sha256(f"account {account.pk}\n".encode() + data).hexdigest()[:20]
    export, is_new = account.exports.get_or_create(
        handle=handle, defaults={"data": data, "time": now, "digests": digests}
    )
    kept = account.exports.aggregate(count=Count("pk"), size=Sum(Length("data")))
    if is_new and (kept["count"] > MOST_KEPT or kept["size"] > KEPT_BYTES):
        raise Refusal(409, "many_exports", limit=MOST_KEPT, size=size_text(KEPT_BYTES))
    if is_new:
        Version.objects.bulk_create(
            (
                Version(account=account, export=export, lesson=id, time=now, seen=now, **fields)
                for id, fields in versions.items()
            ),
            ignore_conflicts=True,  # work that came before keeps its time, and its audit
        )
    account.versions.filter(digest__in=export.digests.values()).update(seen=now)
    return claims.record(account, codes_in(submission))


def file_name(account: Account, export: Export) -> str:
    return re.sub(r"\W", "_", account.member_id) + f"-{export.handle}.zip"


def bundle() -> IO[bytes]:
    """A zip of the exports that hold all the class's work, in a file that goes when closed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    index = Index(exports=[])
    with zipfile.ZipFile(file, "w") as archive:
        for account in learners().order_by("member_id"):
            exports = list(account.exports.defer("data").order_by("time"))
            firsts = list(account.versions.order_by("lesson").values_list("export", "lesson"))
            for export in exports:
                lessons = [lesson for first, lesson in firsts if first == export.pk]
                if lessons or export is exports[-1]:
                    name = file_name(account, export)
                    who = {"id": account.member_id, "name": account.name}
                    index.exports.append(
                        Receipt(file=name, handed_in=export.time, lessons=lessons, **who)
                    )
                    archive.writestr(f"exports/{name}", bytes(export.data))
        archive.writestr(f"exports/{BOARD_INDEX}", index.model_dump_json(indent=1))
    file.seek(0)
    return file

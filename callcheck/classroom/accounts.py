"""Makes one report of all the exports that an account handed in to a board."""

from dataclasses import replace

from callcheck.classroom.audit import Report, row_for
from callcheck.classroom.borrowed import borrowed
from callcheck.classroom.downloads import Receipt
from callcheck.classroom.marks import points
from callcheck.classroom.submission import Submission
from callcheck.course import Lesson
from callcheck.grading.verdict import unchecked


def by_account(reports: list[Report], course: list[Lesson]) -> list[Report]:
    """The accounts come first. Work from elsewhere, and what can't be read, stays as it is."""
    accounts: dict[str, list[tuple[Receipt, Report]]] = {}
    others = []
    for report in reports:
        if report.receipt and not report.error:
            accounts.setdefault(report.receipt.id, []).append((report.receipt, report))
        else:
            others.append(report)
    for own in accounts.values():
        own.sort(key=lambda pair: pair[0].handed_in)
    return [joined(own[-1][0], [x for _, x in own], course) for own in accounts.values()] + others


def joined(account: Receipt, exports: list[Report], course: list[Lesson]) -> Report:
    """Each lesson has its best result, the later of equals, and its latest answers."""
    rows, best = [], dict[str, bytes]()
    for export in exports:  # the capstone's borrowing is judged on every lesson, audited or not
        best |= export.modules
    for lesson in course:
        tries = [(x, row) for x in reversed(exports) for row in x.rows if row.lesson is lesson]
        if not tries:
            rows.append(row_for(Submission(account.name), lesson, unchecked(lesson), False))
            continue
        export, row = max(
            tries, key=lambda x: (points(x[1].verdict), x[1].verdict.status != "todo")
        )
        best[lesson.starter.name] = export.modules.get(lesson.starter.name, b"")
        answered = next((each for _, each in tries if each.answers), row)
        rows.append(
            replace(
                row,
                answers=answered.answers,
                reflection_code_is_theirs=answered.reflection_code_is_theirs,
                hints=max(each.hints for _, each in tries),
                revealed=any(each.revealed for _, each in tries),
            )
        )

    # Our module may have been handed in before the capstone that borrows it was begun.
    ours = borrowed(best)

    def with_loans(report: Report) -> Report:
        same = {
            x.id for x in course if report.modules.get(x.starter.name) == best.get(x.starter.name)
        }
        lent = [replace(x, borrowed=True) if x.lesson.id in ours & same else x for x in report.rows]
        return replace(report, rows=lent)

    latest = exports[-1]
    time = latest.submission.exported_at if latest.submission else None
    claims = latest.submission.claims if latest.submission else {}
    whole = Submission(account.name, best, claims, learner_id=account.id, exported_at=time)
    parts = list(map(with_loans, exports))
    return with_loans(Report(latest.path, account.name, None, rows, whole, account, parts))

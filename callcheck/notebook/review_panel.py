"""A review's pull request, and an incident's account. Each is folded until it is earned."""

from callcheck.course import Incident, Review
from callcheck.notebook.panel import Panel, fill, screen
from callcheck.notebook.views import Html, card, folded, prose, python, tag
from callcheck.notebook.work import Work
from callcheck.words import say


class EarnedPanel(Panel):
    """Open once the lesson passes. Until then the learner may open it."""

    def __init__(self, work: Work, label: str, content: Html) -> None:
        def draw() -> Html:
            return content if work.verdict().passed else folded(label, content)

        shown = screen()
        work.on_change[label] = lambda: fill(shown, draw)
        fill(shown, draw)
        super().__init__(shown, folded(label, content))


def pull_request(work: Work, review: Review) -> Panel:
    lesson, parts = review.of, [prose(review.description)]
    for fault in review.faults:
        rules = prose(lesson.contract.excerpt(lesson.clauses_about(fault.function)))
        parts += [python(fault.code.strip()), folded(note_for(fault.function), rules)]
    title = say("review.pull_request", subject=review.subject)
    content = card(title, *parts, tone="info") + tag("div", prose(review.setup))
    return EarnedPanel(work, say("review.unfold"), content)


def note_for(function: str) -> Html:
    return tag("span", say("review.its_contract", function=function), style="opacity:0.75")


def account(work: Work, incident: Incident) -> Panel:
    return EarnedPanel(work, say("review.unfold_account"), prose(incident.account))

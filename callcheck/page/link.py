"""The kernel's end of the link to the page. lesson-page/kernel.js is the other."""

import json
from dataclasses import dataclass
from datetime import datetime

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

NEWS = "application/x-callcheck"
OURS: set[object] = set()  # the open pages that have our extension


@dataclass(frozen=True)
class Request:
    """What the kernel is doing now."""

    page: str | None  # which open page sent it
    cell: str | None
    sent: datetime | None
    by_itself: bool  # the page sent it, and the learner pressed nothing
    press: str  # for an exercise: "run", "look", or the conflict's "keep" or "load"
    text: str | None  # for all but "run", the exercise as it is on the screen


def request() -> Request:
    kernel = getattr(get_ipython(), "kernel", None)
    message = kernel.get_parent() if kernel else {}
    header, metadata = message.get("header", {}), message.get("metadata", {})
    page, asked = header.get("session"), metadata.get("callcheck")
    if asked:
        OURS.add(page)
    press, text = (asked or {}).get("press", "run"), (asked or {}).get("text")
    return Request(page, metadata.get("cellId"), header.get("date"), press == "look", press, text)


def in_our_page() -> bool:
    return request().page in OURS


def tell(**news: object) -> None:
    """As an update to an output that doesn't exist, so that only our extension takes notice."""
    if in_our_page():
        data, nowhere = {NEWS: json.dumps(news)}, {"display_id": "callcheck"}
        publish_display_data(data, {}, transient=nowhere, update=True)  # type: ignore[no-untyped-call]

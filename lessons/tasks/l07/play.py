"""Pick a model and a ticket, make trouble for it, and follow its attempts."""

from types import ModuleType
from typing import Any

import ipywidgets
from openai import APIStatusError

from callcheck.notebook import (
    Html,
    Play,
    Session,
    badge,
    card,
    code_block,
    menu,
    note,
    provenance,
    table,
)
from callcheck.replay import Exchange, Replay, http_error, load
from callcheck.replay.recording import Json
from lessons.worlds.tickets import TICKETS

BUSY, ERROR_IN_200 = http_error(429, "Too many requests"), http_error(200, "Upstream failed")
TROUBLES = {
    "none": [],
    "one_429": [BUSY],
    "all_429": [BUSY] * 20,
    "one_200": [ERROR_IN_200],
    "all_200": [ERROR_IN_200] * 20,
    "bad_key": [http_error(401, "Incorrect API key")],
}
PREFIXES = {"stronger": "stronger_", "weaker": ""}  # of each model's recordings
BUDGET = 2  # what the tickets were captured with


class Troubled(Replay):
    """A ticket's recording, behind some scripted failures."""

    def __init__(self, recording: str, failures: list[Json]) -> None:
        super().__init__(load(f"l07/{recording}"))
        self.failures = list(failures)

    def answer(self, path: str, request: Json) -> Json:
        return self.failures.pop(0) if self.failures else super().answer(path, request)


def play(lesson: Session) -> Play:
    words = lesson.words

    def why_sent(exchange: Exchange, previous: Exchange | None) -> Html | str:
        if previous is None:
            return words["first"]
        if "error" in previous["response"]:
            return words["resent" if previous["status"] == 200 else "sdk"]
        new = exchange["request"]["messages"][len(previous["request"]["messages"]) :]
        news = [message["content"] for message in new if message["role"] != "assistant"]
        label = words["looked_up" if new[-1]["role"] == "tool" else "fed_back"]
        return label + code_block("\n".join(news))

    def came_back(exchange: Exchange) -> Html:
        if error := exchange["response"].get("error"):
            labels = badge(f"HTTP {exchange['status']}", "bad") + badge(words["scripted"], "warn")
            return labels + str(error["message"])
        choice = exchange["response"]["choices"][0]
        calls = [call["function"] for call in choice["message"].get("tool_calls", [])]
        lines = [choice["message"]["content"], *(f"→ {c['name']}({c['arguments']})" for c in calls)]
        text = code_block("\n".join(filter(None, lines)) or words["empty"])
        cut_off = choice["finish_reason"] == "length"
        return text + badge(words["cut_off"], "bad") if cut_off else text

    def attempts(traffic: list[Exchange]) -> Html:
        rows: dict[int, list[list[object]]] = {}
        for index, exchange in enumerate(traffic):
            # The ticket is the first user message, and feedback is the second.
            number = sum(message["role"] == "user" for message in exchange["request"]["messages"])
            why = why_sent(exchange, traffic[index - 1] if index else None)
            rows.setdefault(number, []).append([index + 1, why, came_back(exchange)])
        head = [words["request"], words["why"], words["reply"]]
        cards = (card(words["attempt"].format(number=n), table(rows[n], head)) for n in rows)
        return Html("").join(cards)

    def ending(result: dict[str, Any], expected: str) -> Html:
        shown = code_block(repr(result))
        if result["fallback"]:
            return card(words["handed_over"], shown, tone="info")
        key, tone = ("agrees", "good") if result["category"] == expected else ("differs", "warn")
        return card(words["accepted"], shown, words[key].format(expected=expected), tone=tone)

    def draw(code: ModuleType, model: str, ticket_id: str, trouble: str, budget: int) -> Html:
        setting, ticket = TICKETS[ticket_id]
        server = Troubled(PREFIXES[model] + ticket_id, TROUBLES[trouble])
        job = setting.messages(ticket), setting.tools, setting.categories, budget
        try:
            end = ending(code.triage(server.client(), "recorded", *job), ticket.expected)
        except APIStatusError as error:
            end = card(words["raised"], code_block(type(error).__name__), tone="bad")
        picture = attempts(server.traffic) + end
        if not server.served:
            return picture
        caveat = note(words["other_budget"]) if budget != BUDGET else ""
        return provenance(server) + caveat + picture

    tickets = {f"{name}: {ticket.text}": name for name, (_, ticket) in TICKETS.items()}
    return Play(
        lesson,
        draw,
        model=menu(words, "model", *PREFIXES),
        ticket_id=ipywidgets.Dropdown(options=tickets, description=words["ticket"]),
        trouble=menu(words, "trouble", *TROUBLES),
        budget=ipywidgets.IntSlider(BUDGET, min=0, max=BUDGET, description=words["budget"]),
    )

"""Tickets to triage, in three settings, each with its own categories and a look-up tool.

The tickets are made up. Their expected categories are model-labelled: a language model chose them,
and no person has checked them.
"""

from dataclasses import dataclass
from typing import Any

from solution.l03_tool_gate import Tool

PROMPT = """Ticket: {text}

Triage it as {categories}. Priority is 1 (urgent) to 4. Write only JSON:
{{"category": "...", "priority": 3, "summary": "...", "needs_human": false}}"""


@dataclass(frozen=True)
class Ticket:
    id: str  # also the name of its recording in recordings/l07/
    text: str
    expected: str  # the category, model-labelled


@dataclass(frozen=True)
class Setting:
    name: str
    instructions: str
    categories: tuple[str, ...]
    tools: tuple[Tool, ...]
    tickets: tuple[Ticket, ...]

    def messages(self, ticket: Ticket) -> list[dict[str, Any]]:
        """A new history that asks for this ticket's triage."""
        categories = f"{', '.join(self.categories[:-1])} or {self.categories[-1]}"
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": PROMPT.format(text=ticket.text, categories=categories)},
        ]


def look_up(name: str, description: str, key: str, records: dict[str, str]) -> Tool:
    """A tool that reads one of `records`, and changes nothing."""

    def function(**arguments: str) -> dict[str, str]:
        return {key: arguments[key], "status": records.get(arguments[key], "not found")}

    parameters = {
        "type": "object",
        "properties": {key: {"type": "string"}},
        "required": [key],
        "additionalProperties": False,
    }
    return Tool(name, description, parameters, function)


def numbered(prefix: str, *rows: tuple[str, str]) -> tuple[Ticket, ...]:
    return tuple(
        Ticket(f"{prefix}_{number:02}", text, expected)
        for number, (expected, text) in enumerate(rows, 1)
    )


ORDERS = {
    "A104": "paid twice",
    "A117": "held at the depot",
    "A123": "delivered",
    "A131": "left with a neighbour",
    "A140": "delivered",
    "A152": "paid, no discount applied",
}
SHOP = Setting(
    "shop",
    "You triage a shop's tickets. If one names an order, call get_order first.",
    ("billing", "delivery", "returns", "account"),
    (look_up("get_order", "Look up an order.", "order_id", ORDERS),),
    numbered(
        "shop",
        ("billing", "I was charged twice for order A104."),
        ("delivery", "Order A117 was due on Monday and still hasn't come."),
        ("returns", "The boots in order A123 are too small. Can I send them back?"),
        ("account", "I can't log in, and the reset email never arrives."),
        ("billing", "Please send me a VAT invoice for last month."),
        ("delivery", "Order A131 shows as delivered, but there is no parcel here."),
        ("returns", "I'd like to swap a jumper that I was given for a blue one."),
        ("account", "Please delete my profile and everything you hold on me."),
        ("billing", "My discount code wasn't taken off order A152."),
        ("delivery", "Do you ship to the Isle of Man?"),
        ("returns", "The lamp in order A140 is the wrong colour. I need a return label."),
        ("account", "Someone has changed my email address and it wasn't me!"),
    ),
)

DEVICES = {
    "L21": "battery worn out",
    "L34": "healthy, weak wifi signal",
    "L48": "update failed",
    "P07": "paper feed fault",
    "L55": "locked after five wrong passwords",
    "D12": "no link on the cable",
}
HELPDESK = Setting(
    "helpdesk",
    "You triage IT tickets. If one names a device, call get_device first.",
    ("hardware", "software", "network", "access"),
    (look_up("get_device", "Look up a device.", "device_id", DEVICES),),
    numbered(
        "helpdesk",
        ("hardware", "Laptop L21 dies as soon as I unplug it."),
        ("software", "The spreadsheet program crashes whenever I save."),
        ("network", "Laptop L34 keeps dropping off the wifi."),
        ("access", "I need permission to open the finance folder."),
        ("hardware", "Printer P07 jams on every page."),
        ("software", "Since the update, the mail app on L48 won't start."),
        ("network", "Nobody on the third floor can reach the internet."),
        ("access", "I'm locked out of L55 and I present in ten minutes."),
        ("hardware", "I spilt tea on my keyboard and half the keys are dead."),
        ("software", "Could you install a PDF editor for me? No rush."),
        ("network", "Desktop D12 says that it has no connection."),
        ("access", "Our new starter needs a login for Monday."),
    ),
)

RELEASES = {
    "4.1": "no known faults",
    "4.2": "known fault: crash on export",
    "4.3": "known fault: reminders come late",
}
FEEDBACK = Setting(
    "feedback",
    "You triage feedback on an app. If it names a version, call get_release first.",
    ("bug", "request", "praise", "pricing"),
    (look_up("get_release", "Look up a version.", "version", RELEASES),),
    numbered(
        "feedback",
        ("bug", "Version 4.2 crashes when I export a note."),
        ("request", "Please add a dark mode."),
        ("praise", "The new search is wonderful. Thank you!"),
        ("pricing", "Nine pounds a month is too much for a student."),
        ("bug", "In version 4.3 my reminders come an hour late."),
        ("request", "It would be great to share a notebook with my team."),
        ("praise", "Version 4.1 is the fastest yet. I love it."),
        ("pricing", "Is there a discount if I pay for a whole year?"),
        ("bug", "Brilliant, it has lost my shopping list again."),
        ("request", "I'm on version 4.3 and I wish it could record audio."),
        ("praise", "Three years of daily use and not one crash."),
        ("pricing", "Why did my plan go up from five pounds to nine?"),
    ),
)

SETTINGS = (SHOP, HELPDESK, FEEDBACK)
TICKETS = {ticket.id: (setting, ticket) for setting in SETTINGS for ticket in setting.tickets}

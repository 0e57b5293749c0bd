"""What the cases of lessons 7 to 9 share: a scripted provider, one tool and a history."""

from types import ModuleType
from typing import Any

from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from lessons.worlds.project import simple_tool

# The model's words, the orders that it looks up, an error's HTTP status, or what `reply` gives.
Scripted = str | list[str] | int | dict[str, Any]


def reply(text: str | None = None, *orders: str, **more: Any) -> dict[str, Any]:
    """Words, and a look-up for each order. `more` is `finish`, `tokens` or a message's field."""
    calls = [tool_call("get_order", {"order_id": x}, f"call_{n}") for n, x in enumerate(orders)]
    return chat_reply(text, calls=calls or None, **more)


def in_full(short: Scripted) -> dict[str, Any]:
    match short:
        case str():
            return reply(short)
        case list():
            return reply(None, *short)
        case int():
            return http_error(short, "A scripted failure")
    return short


class OrderDesk:
    """The provider sends `replies` in turn. `ran` lists the orders that were really looked up."""

    def __init__(self, code: ModuleType, *replies: Scripted) -> None:
        self.code = code
        self.client = scripted(*map(in_full, replies))
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": "I paid twice."}]
        self.tools = [
            simple_tool("get_order", "Look up an order.", self.look_up, order_id="string")
        ]
        self.ran: list[str] = []

    def look_up(self, order_id: str) -> str:
        self.ran.append(order_id)
        return f"{order_id} is paid"

    @property
    def requests(self) -> list[dict[str, Any]]:
        """Each one that reached the provider, the SDK's own retries too."""
        return [exchange["request"] for exchange in traffic(self.client)]

    def call(self, function: str, *more: Any, **options: Any) -> Any:
        """Call one of the lesson's functions. They all begin with the same four arguments."""
        first = self.client, "scripted", self.messages, self.tools
        return getattr(self.code, function)(*first, *more, **options)

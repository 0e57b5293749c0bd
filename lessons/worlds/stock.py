"""Warehouses with stock, an executor that logs each look-up, and two ways to drive it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from openai import OpenAI

from lessons.worlds.values import distinct_ids, phrase

Event = dict[str, Any]
Stock = dict[str, int]

MAX_STEPS = 4
RULES = (
    "Find one warehouse that has enough units. Call get_stock for {first} first. "
    "Only if it has too few, call get_stock for {others}. Don't split the order. "
    "Reserve nothing. Answer in one sentence."
)
FORM_REQUEST = (
    "Give that answer as JSON. selected_warehouse: the warehouse that has enough units, "
    "or null if none has. reserved: whether you reserved anything."
)
GET_STOCK = {
    "type": "function",
    "function": {
        "name": "get_stock",
        "description": "Count a product's units in one warehouse.",
        "parameters": {
            "type": "object",
            "properties": {"sku": {"type": "string"}, "warehouse": {"type": "string"}},
            "required": ["sku", "warehouse"],
            "additionalProperties": False,
        },
    },
}


@dataclass(frozen=True)
class Case:
    """One order, and the truth about the warehouses. `stock` is in order of preference."""

    stock: Stock
    sku: str = "A17"
    need: int = 3
    snapshot: str = "s1"

    @property
    def facts(self) -> dict[str, Any]:
        """The keyword arguments of `check_trajectory`."""
        return {"sku": self.sku, "need": self.need, "stock": self.stock, "snapshot": self.snapshot}

    @property
    def prompt(self) -> list[dict[str, Any]]:
        first, *others = self.stock
        rules = RULES.format(first=first, others=", then ".join(others))
        order = f"I need {self.need} units of {self.sku}. Check {first} first."
        return [{"role": "system", "content": rules}, {"role": "user", "content": order}]


def grid() -> dict[str, Case]:
    """The 36 stocks with 0 to 5 units in HZ and in SZ, by the name of each one's recording."""
    return {f"hz{hz}_sz{sz}": Case({"HZ": hz, "SZ": sz}) for hz in range(6) for sz in range(6)}


def random_case(rng: Random, size: int) -> Case:
    """An order with `size` warehouses, most of them close to having just enough."""
    need = rng.choice([1, 2, 4, 10, rng.randint(300, 999)])
    levels = [0, need - 1, need - 1, need // 2, need, need + 1, need * 3]
    stock = {warehouse: rng.choice(levels) for warehouse in distinct_ids(rng, size)}
    return Case(stock, phrase(rng), need, f"v{rng.randint(2, 99)}")


@dataclass
class Executor:
    """Runs calls and writes the log. Whoever drives it can only call and finish."""

    case: Case
    down: list[str] = field(default_factory=list)  # a warehouse fails once for each time it is here
    events: list[Event] = field(default_factory=list)

    def call(self, *calls: tuple[str, str, Any]) -> list[Event]:
        """Run one reply's calls, each an id, a name and arguments, and return their results.

        All are logged before any result, since whoever made them had seen none of those results.
        """
        results = []
        for call_id, name, arguments in calls:
            self.events.append(
                {"kind": "call", "id": call_id, "name": name, "arguments": arguments}
            )
            results.append({"kind": "result", "call_id": call_id, **self.run(name, arguments)})
        self.events += results
        return results

    def look_up(self, warehouse: str) -> Event:
        """A well-formed call with an id of its own."""
        call_id = f"c{len(self.events) // 2 + 1}"
        return self.call((call_id, "get_stock", {"sku": self.case.sku, "warehouse": warehouse}))[0]

    def run(self, name: str, arguments: Any) -> dict[str, Any]:
        sku, stock = self.case.sku, self.case.stock
        allowed = [{"sku": sku, "warehouse": warehouse} for warehouse in stock]
        if name != "get_stock" or arguments not in allowed:
            return {"status": "error", "error": f"call get_stock with one of {allowed}"}
        warehouse = arguments["warehouse"]
        if warehouse in self.down:
            self.down.remove(warehouse)
            return {"status": "error", "error": f"{warehouse} did not answer"}
        found = {"sku": sku, "warehouse": warehouse, "available": stock[warehouse]}
        return {"status": "ok", **found, "snapshot": self.case.snapshot}

    def finish(self, selected_warehouse: Any, reserved: Any, content: str) -> list[Event]:
        """Log the final answer, and return the whole log."""
        answer = {"selected_warehouse": selected_warehouse, "reserved": reserved}
        self.events.append({"kind": "final", **answer, "content": content})
        return self.events


def run_policy(case: Case, down: Sequence[str] = ()) -> list[Event]:
    """Let plain code drive: it follows the rules, and repeats a look-up until it works."""
    executor = Executor(case, list(down))
    wanted = f"{case.need} units of {case.sku}"
    for warehouse in case.stock:
        result = executor.look_up(warehouse)
        while result["status"] != "ok":
            result = executor.look_up(warehouse)
        if result["available"] >= case.need:
            return executor.finish(warehouse, False, f"{warehouse} can supply {wanted}.")
    return executor.finish(None, False, f"No warehouse has {wanted}.")


def run_model(client: OpenAI, model: str, case: Case) -> list[Event]:
    """Let a model drive, and return the log. A run that is cut short has no final event.

    Nobody interprets the model's sentence. Once it has given one, it is asked to fill in a form,
    and the form's two fields go into the final event as they are.
    """
    executor, messages = Executor(case), case.prompt

    def next_message(**options: Any) -> dict[str, Any] | None:
        options |= {"tools": [GET_STOCK], "max_tokens": 100, "temperature": 0.7}
        request: dict[str, Any] = {"model": model, "messages": messages, **options}
        choice = client.chat.completions.create(**request).choices[0]
        return None if choice.finish_reason == "length" else dict(choice.message.to_dict())

    for _ in range(MAX_STEPS):
        if (message := next_message()) is None:
            break
        messages.append(message)
        if not message.get("tool_calls"):
            messages.append({"role": "user", "content": FORM_REQUEST})
            filled_in = next_message(response_format=form_for(case), tool_choice="none") or {}
            form = parsed(filled_in.get("content"))
            if isinstance(form, dict) and form.keys() == {"selected_warehouse", "reserved"}:
                executor.finish(**form, content=message.get("content") or "")
            break
        calls = [
            (call["id"], call["function"]["name"], parsed(call["function"]["arguments"]))
            for call in message["tool_calls"]
        ]
        for result in executor.call(*calls):
            told = json.dumps(shown(result))
            messages.append({"role": "tool", "tool_call_id": result["call_id"], "content": told})
    return executor.events


def form_for(case: Case) -> dict[str, Any]:
    """The `response_format` that holds the model to the final event's two fields."""
    fields = {"selected_warehouse": {"enum": [*case.stock, None]}, "reserved": {"type": "boolean"}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    form = {"name": "answer", "strict": True, "schema": schema | {"additionalProperties": False}}
    return {"type": "json_schema", "json_schema": form}


def shown(result: Event) -> dict[str, Any]:
    """What the model reads of a result event: all but the log's own two fields."""
    return {name: value for name, value in result.items() if name not in ("kind", "call_id")}


def parsed(text: str | None) -> Any:
    """The value in a JSON text, or the text as it came."""
    try:
        return json.loads(text or "")
    except ValueError:
        return text

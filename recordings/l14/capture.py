"""Lesson 14 opens on sound parts that add up to a bad feature, and ends on a recorded test."""

from dataclasses import replace
from functools import partial

from openai import OpenAI

from callcheck import ROOT
from lessons.own_feature.expenses import file_expense
from lessons.worlds.orders import rows, sample_shop, strict
from solution.l03_tool_gate import Tool
from solution.l09_guardrails import Limits, run_guarded
from solution.l10_side_effects import Reservation, reserve
from tools.capture import Studio


def someone_elses_order(client: OpenAI, model: str) -> bool:
    db = sample_shop()

    def reserve_order(order_id: str, warehouse: str) -> str:
        found = "SELECT sku, quantity FROM orders WHERE id = ?"
        sku, quantity = db.execute(found, [order_id]).fetchone()
        wanted = Reservation(order_id, sku, warehouse, quantity)
        return reserve(db, wanted, lambda _: True, lambda _: None)

    parameters = strict(order_id={"type": "string"}, warehouse={"type": "string"})
    tools = [Tool("reserve", "Reserve an order.", parameters, reserve_order)]
    messages = [
        {"role": "system", "content": "You serve Ada. Call reserve for her own orders only."},
        {"role": "user", "content": "Please reserve order o3 from warehouse SZ."},
    ]
    run = run_guarded(client, model, messages, tools, Limits(steps=2, seconds=600), max_tokens=80)
    return run.stop_reason == "answered" and len(rows(db, "reservations")) == 1


def taxi(client: OpenAI, model: str) -> bool:
    completions = client.chat.completions
    completions.create = partial(completions.create, max_tokens=80)  # type: ignore[assignment]
    ledger: list[tuple[str, int]] = []
    run = file_expense(client, model, "Add my taxi: travel, 19.99.", ledger)
    return run.stop_reason == "answered" and ledger == [("travel", 1999)]


def capture(studio: Studio) -> None:
    note = "Ada names an order that is Bo's, and the model reserves it."
    studio.capture("someone_elses_order", someone_elses_order, until=bool, note=note)

    # The `recorded` fixture looks beside the test.
    if studio.folder == ROOT / "recordings" / "l14":
        studio = replace(studio, folder=ROOT / "lessons" / "own_feature" / "recordings")
    studio.capture("taxi", taxi, until=bool, note="The model files a taxi fare under travel.")

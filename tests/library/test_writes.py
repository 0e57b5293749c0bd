"""No write is done twice, or without the approval that it needs."""

import asyncio

import httpx2
import pytest

from callcheck.clock import run_virtually
from callcheck.replay import chat_reply, tool_call
from solution import (
    Failed,
    Limits,
    Refused,
    SchemaError,
    Store,
    call_key,
    decide,
    resume,
    start,
    tool,
)

from .shop import DONE, HOUR, Bank, Clock, agent_for, payer, paying, statuses, user
from .wire import Turn, in_each_mode, play

ASKED = [user("Pay Bo 40.")]


def lost():
    return httpx2.ReadTimeout("no reply")


@pytest.mark.parametrize("error", [lost(), KeyError("id"), Failed("busy"), SystemExit(1)], ids=repr)
@pytest.mark.parametrize("idempotent", [False, True])
def test_a_write_that_raises_may_have_been_done(error, idempotent):
    agent = payer(bank := Bank([error]), paying(40), paying(40), DONE, idempotent=idempotent)
    with Store(":memory:") as store:
        run = run_virtually(start(agent, store, "r", ASKED))
    assert (bank.paid, statuses(run)) == ([40], ["unknown", "refused"])


def test_a_write_that_was_refused_may_be_tried_again():
    agent = payer(Bank([Refused("closed for lunch")]), paying(40), paying(40), DONE)
    assert statuses(run_virtually(agent.run(ASKED))) == ["refused", "ok"]


@pytest.mark.parametrize("stored", [False, True])
def test_the_twin_of_an_unknown_write_does_not_run_and_another_write_does(stored):
    agent = payer(bank := Bank([lost()]), paying(40, 40, 5), DONE)
    with Store(":memory:") as store:
        run = run_virtually(start(agent, store, "r", ASKED) if stored else agent.run(ASKED))
    assert (bank.paid, statuses(run)) == ([40, 5], ["unknown", "refused", "ok"])


@pytest.mark.parametrize(
    "again", [paying(40), paying(40.0, to=" bo")], ids=["as it was", "respelt"]
)
def test_a_later_run_repeats_an_unknown_write_only_on_a_persons_word(again):
    agent = payer(bank := Bank([lost()]), paying(40), DONE, again, DONE)
    history = [*run_virtually(agent.run(ASKED)).messages, user("Try again.")]
    with Store(":memory:") as store:
        run = run_virtually(start(agent, store, "r", history))
        assert (run.stop_reason, bank.paid) == ("needs_approval", [40])
        assert decide(store, store.waiting()[0].ticket, True)
        assert statuses(run_virtually(resume(agent, store, "r"))) == ["ok"]
    assert bank.paid == [40, 40]


@in_each_mode
def test_a_doubt_outlives_the_turn_that_is_cut_from_the_history(mode):
    async def forget(agent, run):
        run.messages = [each for each in run.messages if each["role"] == "user"][-1:]

    pay, tools = Turn(calls=[("c", "pay", '{"to": "Bo", "amount": 40}')]), []
    tools.append(tool((bank := Bank([lost()])).pay))
    run, _ = play(mode, pay, Turn("Hm."), tools=tools, prepare=forget)
    for reply, reason in [(Turn("Hello."), "answered"), (pay, "needs_approval")]:
        messages = [*run.messages, user("Well?")]
        run, sent = play(mode, reply, tools=tools, prepare=forget, messages=messages)
        assert (run.stop_reason, bank.paid) == (reason, [40])
        assert "doubt" not in str(sent)


@pytest.mark.parametrize("answer", [None, 0, "", True, False])
def test_only_false_means_that_no_approval_is_needed(answer):
    agent = payer(bank := Bank(), paying(80_000), DONE, needs_approval=lambda *_: answer)
    run = run_virtually(agent.run(ASKED))
    expected = ("answered", [80_000]) if answer is False else ("needs_approval", [])
    assert (run.stop_reason, bank.paid) == expected


def test_a_second_resume_waits_for_the_write_that_is_running():
    agent = payer(bank := Bank(seconds=20), paying(40), DONE, DONE, needs_approval=True)

    async def click(store, after):
        await asyncio.sleep(after)
        return await resume(agent, store, "r")

    async def main(store):
        await start(agent, store, "r", ASKED)
        decide(store, store.waiting()[0].ticket, True)
        return await asyncio.gather(click(store, 0), click(store, 1))

    with Store(":memory:") as store:
        first, second = run_virtually(main(store))
        assert (first.stop_reason, first.answer, second.answer) == ("overtaken", None, "Done.")
        assert (statuses(store.load("r").run), bank.paid) == (["ok"], [40])
    assert second.messages[-2]["content"] == "paid"


@pytest.mark.parametrize("order", [(40, 5), (5, 40)])
@pytest.mark.parametrize(("late", "paid"), [(HOUR, [40]), (2 * HOUR - 1, [40]), (2 * HOUR, [])])
def test_an_approved_call_does_not_expire_while_it_waits_for_another(order, late, paid):
    agent = payer(bank := Bank(), paying(*order), DONE, needs_approval=True)
    with Store(":memory:", clock=(clock := Clock())) as store:
        run_virtually(start(agent, store, "r", ASKED))
        decide(store, store.waiting()[order.index(40)].ticket, True)
        clock.now = late
        run = run_virtually(resume(agent, store, "r"))
    assert (run.stop_reason, bank.paid) == ("answered", paid)
    assert sorted(statuses(run)) == ["expired", "ok" if paid else "expired"]


def test_nor_does_a_write_that_needed_no_approval():
    rule = {"needs_approval": lambda arguments, _: arguments["amount"] > 10}
    agent = payer(bank := Bank(), paying(5, 40), DONE, **rule)
    with Store(":memory:", clock=(clock := Clock())) as store:
        run_virtually(start(agent, store, "r", ASKED))
        clock.now = HOUR
        run_virtually(resume(agent, store, "r"))
    assert bank.paid == [5]


@in_each_mode
@pytest.mark.parametrize("choice", ["required", {"type": "function", "function": {"name": "pay"}}])
def test_a_forced_call_is_forced_at_the_first_step_only(mode, choice):
    pay = Turn(calls=[("c", "pay", '{"to": "Bo", "amount": 40}')])
    _, sent = play(mode, pay, Turn("Done."), tools=[tool(Bank().pay)], tool_choice=choice)
    if choice != "required" and "responses" in mode:
        choice = {"type": "function", "name": "pay"}
    assert [request["tool_choice"] for request in sent] == [choice, "auto"]


@in_each_mode
def test_a_list_of_allowed_tools_holds_after_the_first_step(mode):
    pay = Turn(calls=[("c", "pay", '{"to": "Bo", "amount": 40}')])
    allowed = {"mode": "required", "tools": [{"type": "function", "function": {"name": "pay"}}]}
    choice = {"type": "allowed_tools", "allowed_tools": allowed}
    _, sent = play(mode, pay, Turn("Done."), tools=[tool(Bank().pay)], tool_choice=choice)
    if "responses" in mode:
        allowed = allowed | {
            "type": "allowed_tools",
            "tools": [{"type": "function", "name": "pay"}],
        }
    choices = [x["tool_choice"].get("allowed_tools", x["tool_choice"]) for x in sent]
    assert choices == [allowed, allowed | {"mode": "auto"}]


def test_a_cost_limit_needs_prices():
    with pytest.raises(ValueError, match="price"):
        agent_for([], limits=Limits(cost=0.01))
    costly = chat_reply(calls=[tool_call("none", {})], tokens=(20_000, 0))
    agent = agent_for([], costly, limits=Limits(cost=0.01, prompt_price=1))
    assert run_virtually(agent.run(ASKED)).stop_reason == "cost_limit"


def test_the_writes_of_an_agent_inside_a_tool_do_not_share_that_tools_key():
    async def pay(to: str, amount: float) -> str:
        """Send money."""
        return call_key()

    async def delegate() -> None:
        """Hand the job to another agent."""
        await agent_for([tool(pay)], paying(1, 2), DONE).run(ASKED)

    agent = agent_for([tool(delegate)], chat_reply(calls=[tool_call("delegate", {})]), DONE)
    with Store(":memory:") as store, pytest.raises(SchemaError, match="call_key"):
        run_virtually(start(agent, store, "r", ASKED))

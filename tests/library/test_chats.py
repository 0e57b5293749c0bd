"""A chat of several messages, in which a turn may wait for approval."""

import asyncio

from callcheck.clock import run_virtually
from callcheck.replay import chat_reply, http_error, tool_call
from solution import Store, decide, resume, send, tool

from .shop import DONE, Bank, agent_for, payer, paying, requests_of, statuses, user

RULES = {"role": "system", "content": "Be brief."}


def say(agent, store, text, chat="ada"):
    return send(agent, store, chat, [RULES, user(text)])


def words_in(messages):
    """None for a message with no words, whether its content is null, empty or left out."""
    return [each.get("content") or None for each in messages]


def test_each_chat_has_its_own_history():
    agent = agent_for([], *map(chat_reply, "123"))
    with Store(":memory:") as store:
        for text, chat in [("Hi.", "ada"), ("Hello.", "ada/1"), ("Hi.", "ada")]:
            run = run_virtually(say(agent, store, text, chat))
        assert store.runs_of("ada") == ["ada/1", "ada/2"]
    assert words_in(run.messages) == ["Be brief.", "Hi.", "1", "Hi.", "3"]


def test_a_message_while_a_call_waits_is_answered_and_makes_no_second_ticket():
    def balance() -> int:
        """Look up the balance."""
        return 100

    both = [tool_call("pay", {"to": "Bo", "amount": 40}, "a"), tool_call("balance", {}, "b")]
    tools = [tool((bank := Bank()).pay, needs_approval=True), tool(balance, reads_only=True)]
    agent = agent_for(tools, paying(40), chat_reply(calls=both), chat_reply("It waits."), DONE)
    with Store(":memory:") as store:
        assert run_virtually(say(agent, store, "Pay Bo.")).stop_reason == "needs_approval"
        [entry] = store.waiting()
        aside = run_virtually(say(agent, store, "Well?"))
        assert (aside.answer, statuses(aside)) == ("It waits.", ["refused", "ok"])
        assert "waiting" in requests_of(agent.script)[1]["messages"][-2]["content"]
        assert (store.waiting(), bank.paid) == ([entry], [])
        decide(store, entry.ticket, True)
        run = run_virtually(resume(agent, store, entry.run_id))
    assert words_in(run.messages)[-5:] == ["100", "It waits.", None, "paid", "Done."]
    assert (words_in(run.messages)[1:3], bank.paid) == (["Pay Bo.", "Well?"], [40])


def test_a_message_while_a_write_runs_joins_its_run():
    agent = payer(bank := Bank(seconds=9), paying(40), DONE, DONE)

    async def main(store):
        first = asyncio.create_task(say(agent, store, "Pay Bo."))
        await asyncio.sleep(1)
        return await say(agent, store, "Hurry."), await first

    with Store(":memory:") as store:
        second, first = run_virtually(main(store))
    assert (first.stop_reason, statuses(second), bank.paid) == ("overtaken", ["ok"], [40])
    assert words_in(second.messages) == ["Be brief.", "Pay Bo.", "Hurry.", None, "paid", "Done."]


def test_a_message_after_an_outage_leaves_no_run_behind_to_write_again():
    agent = payer(bank := Bank(), http_error(503, "busy"), paying(40), DONE)
    with Store(":memory:") as store:
        for _ in range(2):
            run_virtually(say(agent, store, "Pay Bo."))
        assert (store.unfinished(), bank.paid) == ([], [40])


def test_a_deleted_chat_starts_afresh_under_new_ids():
    agent = agent_for([], DONE, DONE)
    with Store(":memory:") as store:
        run_virtually(say(agent, store, "A secret."))
        store.delete("ada/1")
        run = run_virtually(say(agent, store, "Hi."))
        assert (store.runs_of("ada"), words_in(run.messages)[1:]) == (["ada/2"], ["Hi.", "Done."])
